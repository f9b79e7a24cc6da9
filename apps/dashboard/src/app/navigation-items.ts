import type { Scope } from '@mapmill/contracts';
import {
  ChartColumn,
  KeyRound,
  Layers,
  List,
  Radar,
  Waypoints,
  type LucideIcon,
} from 'lucide-react';
import { PATHS } from './paths.ts';

interface NavigationItem {
  group: string;
  label: string;
  path: string;
  icon: LucideIcon;
  /** The scope that the API key needs for this item to be shown. */
  scope?: Scope;
}

/**
 * Navigation items in display order. The first one that the key's scopes allow is the home page.
 */
const ITEMS: readonly NavigationItem[] = [
  {
    group: 'Playground',
    label: 'Map',
    path: PATHS.playground,
    icon: Waypoints,
    scope: 'runs:write',
  },
  { group: 'Runs', label: 'Maps', path: PATHS.maps, icon: List, scope: 'runs:read' },
  { group: 'Runs', label: 'Batches', path: PATHS.batches, icon: Layers, scope: 'runs:read' },
  { group: 'Runs', label: 'Monitors', path: PATHS.monitors, icon: Radar, scope: 'runs:read' },
  { group: 'Workspace', label: 'API keys', path: PATHS.keys, icon: KeyRound, scope: 'keys:manage' },
  { group: 'Workspace', label: 'Usage', path: PATHS.usage, icon: ChartColumn },
];

export function getNavigationItems(can: (scope: Scope) => boolean): NavigationItem[] {
  return ITEMS.filter(({ scope }) => scope === undefined || can(scope));
}
