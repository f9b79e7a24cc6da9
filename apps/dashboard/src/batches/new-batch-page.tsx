import { MAX_NAME_LENGTH } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { TextField } from '../design/field.tsx';
import { Page } from '../design/page.tsx';
import { useToast } from '../design/toasts.tsx';
import { MapForm, SubmitBar } from '../options/map-form.tsx';
import { useOptionsForm } from '../options/use-options-form.ts';
import { useSession } from '../session/session.ts';
import { useDraft } from '../session/use-draft.ts';
import { SiteListField } from '../sites/site-list-field.tsx';
import { useSiteList } from '../sites/use-site-list.ts';

export function NewBatchPage() {
  const { client, can, sendOnce } = useSession();
  const navigate = useNavigate();
  const showToast = useToast();
  const [text, setText] = useDraft('batch');
  const [name, setName] = useState('');
  const sites = useSiteList(text, setText);
  const form = useOptionsForm();

  const createMutation = useMutation({
    gcTime: 0,
    mutationFn(urls: string[]) {
      const request = { name: name.trim() || undefined, urls, config: form.config };
      return sendOnce(['batch', request], (options) => client.batches.create(request, options));
    },
    onSuccess: () => setText(''),
    onError: form.fail,
  });

  function openBatch({ id }: { id: string }) {
    if (can('runs:read')) void navigate(PATHS.batch(id), { replace: true, flushSync: true });
    else showToast({ tone: 'success', message: `Started batch ${id}. Your key cannot read it.` });
  }

  function submit() {
    const urls = sites.readUrls();
    if (urls && form.isValid) createMutation.mutate(urls, { onSuccess: openBatch });
    else form.fail();
  }

  const footer = (
    <SubmitBar submitLabel="Start batch" busy={createMutation.isPending} error={form.otherError}>
      {sites.list && `Starts ${formatCount(sites.list.sites.length, 'map')}, one for each site.`}
    </SubmitBar>
  );
  return (
    <Page
      title="New batch"
      parent={{ label: 'Batches', to: PATHS.batches }}
      description="Many sites, mapped with the same options."
    >
      <MapForm form={form} onSubmit={submit} footer={footer}>
        <SiteListField sites={sites} wasSubmitted={form.failedSubmits > 0} />
        <TextField
          label="Name"
          hint="Optional."
          maxLength={MAX_NAME_LENGTH}
          value={name}
          onChange={setName}
        />
      </MapForm>
    </Page>
  );
}
