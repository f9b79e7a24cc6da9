export * from './map-settings.ts';
export * from './setting.ts';
export * from './shared-settings.ts';
export * from './bundled-file.ts';
