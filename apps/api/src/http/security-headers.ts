import type { RequestHandler } from 'express';
import helmet from 'helmet';

export function setSecurityHeaders(): RequestHandler {
  return helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'", 'data:'],
        fontSrc: ["'self'"],
        connectSrc: ["'self'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
    // Whether a host is HTTPS-only is for the proxy in front to say.
    strictTransportSecurity: false,
    // Browsers complain about these two on a plain-HTTP origin.
    crossOriginOpenerPolicy: false,
    originAgentCluster: false,
  });
}
