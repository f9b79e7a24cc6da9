import { redactCredentials, tryParseSeedWithCredentials } from '@mapmill/contracts';
import { useMutation } from '@tanstack/react-query';
import { ArrowRight } from 'lucide-react';
import { useState } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { describeError } from '../api/describe-error.ts';
import { PATHS } from '../app/paths.ts';
import { Button } from '../design/button.tsx';
import { Field, VERBATIM } from '../design/field.tsx';
import { Notice } from '../design/notice.tsx';
import { Page } from '../design/page.tsx';
import { redactHeaders, type FormValues } from '../options/form-values.ts';
import { replaceOptionNames } from '../options/labels.ts';
import { MapForm } from '../options/map-form.tsx';
import { useOptionsForm } from '../options/use-options-form.ts';
import { useOpenNewRun } from '../run-detail/run-queries.ts';
import { RecentMaps } from '../run-list/recent-maps.tsx';
import { useSession } from '../session/session.ts';
import { toSentence } from '../text/sentences.ts';
import { SnippetCard } from './snippet-card.tsx';
import './playground-page.css';

/** History state that prefills the form. */
export interface PlaygroundState {
  url: string;
  options: FormValues;
}

export function PlaygroundPage() {
  const { client, can, sendOnce } = useSession();
  const navigate = useNavigate();
  const openNewRun = useOpenNewRun();
  const entry: { state: PlaygroundState | null } = useLocation();
  const [url, setUrl] = useState(entry.state?.url ?? '');
  const form = useOptionsForm(entry.state?.options);
  const request = { url: url.trim(), config: form.config };
  const urlError = validateSeed(request.url);

  const mapMutation = useMutation({
    gcTime: 0,
    mutationFn: () => sendOnce(['map', request], (options) => client.map(request, options)),
    onError: form.fail,
  });

  function submit() {
    if (urlError || !form.isValid) return form.fail();
    mapMutation.mutate(undefined, { onSuccess: openNewRun });
    // Lets Back restore the form. `flushSync` is needed because `useHistoryOwner` marks only
    // rendered entries.
    const filled: PlaygroundState = {
      url: redactCredentials(url),
      options: redactHeaders(form.values),
    };
    void navigate(PATHS.playground, {
      replace: true,
      state: filled,
      preventScrollReset: true,
      flushSync: true,
    });
  }

  return (
    <Page
      title="Map"
      description="List a website’s URLs, from its sitemaps or by following its links."
    >
      <div className="playground">
        <MapForm form={form} onSubmit={submit}>
          <Field
            label="Website"
            hint="A domain, a page, a sitemap or a feed."
            error={form.failedSubmits > 0 ? urlError : undefined}
          >
            {(control) => (
              <div className="playground-website">
                <input
                  {...control}
                  {...VERBATIM}
                  name="url"
                  autoComplete="off"
                  inputMode="url"
                  placeholder="example.com"
                  autoFocus
                  value={url}
                  onChange={(event) => setUrl(event.target.value)}
                />
                <Button
                  type="submit"
                  variant="primary"
                  size="large"
                  icon={ArrowRight}
                  busy={mapMutation.isPending}
                >
                  Map now
                </Button>
              </div>
            )}
          </Field>
          {form.otherError && <Notice tone="danger">{describeError(form.otherError)}</Notice>}
        </MapForm>
        <div className="stack">
          <SnippetCard request={request} />
          {can('runs:read') && <RecentMaps />}
        </div>
      </div>
    </Page>
  );
}

function validateSeed(url: string): string | undefined {
  if (!url) return 'Enter the URL of a website.';
  const seed = tryParseSeedWithCredentials(url);
  return 'problem' in seed ? toSentence(replaceOptionNames(seed.problem)) : undefined;
}
