import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { createApiClient } from '../api/clients.ts';
import { describeError, hasCode } from '../api/describe-error.ts';
import { AuthLayout } from '../app/auth-layout.tsx';
import { Button } from '../design/button.tsx';
import { Field } from '../design/field.tsx';
import { Notice } from '../design/notice.tsx';

interface SignInPageProps {
  /** Whether the previous session ended without a sign-out. */
  expired: boolean;
  /** Resolves to the identity of the new session. */
  onSignedIn: () => Promise<{ data: unknown }>;
}

export function SignInPage({ expired, onSignedIn }: SignInPageProps) {
  const [apiKey, setApiKey] = useState('');
  const signInMutation = useMutation({
    gcTime: 0,
    async mutationFn() {
      if (!apiKey.trim()) throw new Error('Enter a key.');
      await createApiClient().session.signIn(apiKey);
      const identity = await onSignedIn();
      if (!identity.data)
        throw new Error('The browser did not keep the session. Allow cookies for this site.');
    },
  });

  return (
    <AuthLayout title="Sign in">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signInMutation.mutate();
        }}
      >
        <p className="muted">List, audit and monitor the URLs of websites.</p>
        {expired && (
          <Notice tone="warning">
            Your session has ended, or its key was revoked. Sign in to continue.
          </Notice>
        )}
        <Field
          label="API key"
          error={signInMutation.error ? describeSignInError(signInMutation.error) : undefined}
          hint={
            <>
              The server prints a key at its first start. To create another, run{' '}
              <code>node bin/mapmill.js keys create</code> in the clone, or{' '}
              <code>mapmill keys create</code> if mapmill is installed. Use the server’s directory
              and environment variables.
            </>
          }
        >
          {(control) => (
            <input
              {...control}
              type="password"
              autoComplete="current-password"
              autoFocus
              value={apiKey}
              onChange={(event) => setApiKey(event.target.value)}
            />
          )}
        </Field>
        <Button type="submit" variant="primary" busy={signInMutation.isPending}>
          Sign in
        </Button>
      </form>
    </AuthLayout>
  );
}

function describeSignInError(error: Error): string {
  return hasCode(error, 'UNAUTHORIZED', 'INVALID_ATTRIBUTES')
    ? 'This key is not valid, or has been revoked.'
    : describeError(error);
}
