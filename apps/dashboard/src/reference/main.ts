import '../app/no-eval.ts';
import 'swagger-ui-dist/swagger-ui.css';
import '../design/base.css';
import '../app/brand.css';
import './reference.css';
import { CSRF_HEADER, MapmillClient } from '@mapmill/sdk';
import type { ComponentType, createElement } from 'react';
import showSwaggerUi from 'swagger-ui-dist/swagger-ui-bundle.js';
import { onSessionChange, reloadRestoredPages } from '../session/session-events.ts';

/** Syntax highlighting creates one element per token, which freezes the tab on a long response. */
const MAX_SHOWN_CHARACTERS = 30_000;

interface SwaggerRequest {
  method?: string;
  headers: Record<string, string>;
}

/** Adds the session's CSRF token to write requests that have no API key. */
async function addCsrfToken(request: SwaggerRequest): Promise<SwaggerRequest> {
  const { method = 'GET', headers } = request;
  const hasKey = Object.keys(headers).some((name) => /^(?:authorization|x-api-key)$/i.test(name));
  if (method === 'GET' || hasKey) return request;

  const session = await new MapmillClient({
    baseUrl: location.origin,
    maxRetries: 0,
  }).session.get();
  if (session.csrf_token !== null) headers[CSRF_HEADER] = session.csrf_token;
  return request;
}

/**
 * Truncates the displayed text to `MAX_SHOWN_CHARACTERS`. Copy and Download use the complete text.
 */
function withTruncatedText(
  Highlighter: ComponentType<{ children: string }>,
  system: { React: { createElement: typeof createElement } },
) {
  return ({ children: text = '', ...props }: { children?: string }) => {
    const children =
      text.length > MAX_SHOWN_CHARACTERS
        ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}\n\n… Response truncated. Use Download for the complete response.`
        : text;
    return system.React.createElement(Highlighter, { ...props, children });
  };
}

// Swagger UI keeps responses and the entered API key in memory, which only a reload clears.
onSessionChange(() => location.reload());
reloadRestoredPages();

// Swagger UI selects its dark theme with the `dark-mode` class.
const { classList, dataset } = document.documentElement;
const systemIsDark = matchMedia('(prefers-color-scheme: dark)').matches;
classList.toggle(
  'dark-mode',
  dataset.theme === 'dark' || (dataset.theme !== 'light' && systemIsDark),
);

showSwaggerUi({
  url: '/openapi.json',
  dom_id: '#reference',
  defaultModelsExpandDepth: 0,
  // The default validator is an external service.
  validatorUrl: null,
  requestInterceptor: addCsrfToken,
  plugins: [{ wrapComponents: { SyntaxHighlighter: withTruncatedText } }],
});
