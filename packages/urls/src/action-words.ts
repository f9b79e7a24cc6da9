// Regular expression alternatives for lower-case words, shared by page-kinds.ts and state-changes.ts.

export const SIGN_OUT =
  '(?:log|sign)[_-]?(?:out|off)|abmelden|ausloggen|uitloggen|wyloguj|deconnexion|cerrar[_-]sesion';
export const SIGN_IN =
  '(?:log|sign)[_-]?(?:in|on)|sign[_-]?up|register|(?:lost|forgot|reset|send)[_-]?password|password[_-]?reset';
export const DELETE = 'delete|destroy|remove';
export const ADD_TO_CART = 'add[_-]?to[_-]?(?:cart|basket|bag|wishlist)';
