/** Replaces each header value, and the credentials of a URL, wherever they would be shown. */
export const HIDDEN_HEADER_VALUE = '[hidden]';
