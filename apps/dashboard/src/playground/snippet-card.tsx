import { redactCredentials } from '@mapmill/contracts';
import { useState } from 'react';
import { Card } from '../design/card.tsx';
import { CopyButton } from '../design/copy-button.tsx';
import { Segmented } from '../design/segmented.tsx';
import {
  SNIPPET_LANGUAGES,
  buildSnippet,
  type MapRequest,
  type SnippetLanguage,
} from './snippets.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import './snippet-card.css';

const SEGMENTS = SNIPPET_LANGUAGES.map((value) => ({ value, label: value }));
const CREDENTIALS_PLACEHOLDER = 'USER:PASSWORD';
const QUOTED_TEXT = /("(?:[^"\\\n]|\\.)*")/;

export function SnippetCard({ request }: { request: MapRequest }) {
  const { defaults } = useServerLimits(request.config);
  const [language, setLanguage] = useState<SnippetLanguage>('curl');
  const url = redactCredentials(request.url, CREDENTIALS_PLACEHOLDER);
  const shown = { ...request, url: url || 'https://example.com' };
  const snippet = buildSnippet(language, shown, { origin: location.origin, defaults });

  return (
    <Card
      title="The same request in code"
      actions={<CopyButton text={() => snippet} contentLabel={`the ${language} code`} />}
    >
      <div className="card-toolbar">
        <Segmented
          label="Code language"
          segments={SEGMENTS}
          value={language}
          onChange={setLanguage}
        />
      </div>
      <pre className="snippet" tabIndex={0} role="group" aria-label={`${language} code`}>
        {snippet
          .split(QUOTED_TEXT)
          .map((token, index) => (index % 2 === 1 ? <span key={index}>{token}</span> : token))}
      </pre>
      <div className="card-footer">
        {url !== request.url && (
          <p>
            Replace <code>{CREDENTIALS_PLACEHOLDER}</code> with the site’s credentials.
          </p>
        )}
        {language === 'CLI' ? (
          <p>
            Runs on your own machine, with no server or key.
            {'proxy' in request.config &&
              ' Proxy plans do not apply there: name a proxy with --proxy.'}
          </p>
        ) : (
          <p>
            Set <code>MAPMILL_API_KEY</code> to your key first.
          </p>
        )}
      </div>
    </Card>
  );
}
