/** The URL path of every page. */
export const PATHS = {
  playground: '/playground/map',
  maps: '/runs/maps',
  batches: '/runs/batches',
  newBatch: '/runs/batches/new',
  monitors: '/monitors',
  newMonitor: '/monitors/new',
  keys: '/keys',
  usage: '/usage',
  run: (id: string) => `/runs/${id}`,
  batch: (id: string) => `/runs/batches/${id}`,
  monitor: (id: string) => `/monitors/${id}`,
  editMonitor: (id: string) => `/monitors/${id}/edit`,
};
