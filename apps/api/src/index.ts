export { describeDefaultApi } from './openapi/default-document.ts';
export { API_SETTINGS, type ApiSettings } from './settings.ts';
export { startApi, type ApiOptions, type RunningApi } from './start-api.ts';
