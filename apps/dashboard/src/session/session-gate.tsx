import type { Account } from '@mapmill/contracts';
import { QueryClientProvider, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { Navigate } from 'react-router';
import { createApiClient, createQueryClient } from '../api/clients.ts';
import { hasCode } from '../api/describe-error.ts';
import { createIdempotentSender } from '../api/idempotency.ts';
import { AuthLayout } from '../app/auth-layout.tsx';
import { Placeholder } from '../design/states.tsx';
import { Toasts } from '../design/toasts.tsx';
import { broadcastSignIn, broadcastSignOut, onSessionChange } from './session-events.ts';
import { SessionContext, type Session } from './session.ts';
import { SignInPage } from './sign-in-page.tsx';
import { useHistoryOwner } from './use-history-owner.ts';

interface Identity {
  csrfToken: string;
  account: Account;
}

const IDENTITY = ['identity'];

/** Returns null if there is no session. */
async function readIdentity(): Promise<Identity | null> {
  const { csrf_token: csrfToken } = await createApiClient().session.get();
  if (csrfToken === null) return null;
  return { csrfToken, account: await createApiClient(csrfToken).account() };
}

/** Renders the sign-in form instead of `children` if there is no session. The URL is unchanged. */
export function SessionGate({ children }: { children: ReactNode }) {
  const [queries] = useState(createQueryClient);
  const [expired, setExpired] = useState(false);
  const identity = useQuery({ queryKey: IDENTITY, queryFn: readIdentity }, queries);
  const isForeignEntry = useHistoryOwner(identity.data?.account.workspace.id);

  // Tabs share the session cookie, so refetch the identity when another tab signs in or out.
  useEffect(
    () => onSessionChange(() => void queries.resetQueries({ queryKey: IDENTITY })),
    [queries],
  );

  function handleUnauthorized() {
    setExpired(true);
    // The cookie may belong to a newer session, which this tab then adopts.
    void identity.refetch({ cancelRefetch: false });
  }

  function handleSignOut() {
    broadcastSignOut();
    setExpired(false);
    queries.setQueryData(IDENTITY, null);
  }

  function handleSignIn() {
    broadcastSignIn();
    return identity.refetch({ throwOnError: true });
  }

  if (isForeignEntry) return <Navigate to="/" replace />;
  if (identity.data) {
    return (
      <SignedIn
        key={identity.data.csrfToken}
        identity={identity.data}
        onUnauthorized={handleUnauthorized}
        onSignedOut={handleSignOut}
      >
        {children}
      </SignedIn>
    );
  }
  if (identity.data === null) {
    return (
      <QueryClientProvider client={queries}>
        <SignInPage expired={expired} onSignedIn={handleSignIn} />
      </QueryClientProvider>
    );
  }
  return (
    identity.error && (
      <AuthLayout title="No connection">
        <Placeholder query={identity} />
      </AuthLayout>
    )
  );
}

interface SignedInProps {
  identity: Identity;
  onUnauthorized: () => void;
  onSignedOut: () => void;
  children: ReactNode;
}

/**
 * Each session has its own query cache, so that data fetched with one key is never shown to
 * another.
 */
function SignedIn({ identity, onUnauthorized, onSignedOut, children }: SignedInProps) {
  // Requests in flight during sign-out fail with 401, which must not be reported as an expired
  // session.
  const isSigningOut = useRef(false);
  const [queries] = useState(() =>
    createQueryClient((error) => {
      if (isSigningOut.current) return;
      if (hasCode(error, 'UNAUTHORIZED', 'SESSION_CHANGED')) onUnauthorized();
    }),
  );

  const session = useMemo((): Session => {
    const client = createApiClient(identity.csrfToken);
    return {
      client,
      sendOnce: createIdempotentSender(sessionStorage),
      account: identity.account,
      can: (scope) => identity.account.key.scopes.includes(scope),
      async signOut() {
        isSigningOut.current = true;
        try {
          await client.session.signOut();
        } catch (error) {
          isSigningOut.current = false;
          throw error;
        }
        onSignedOut();
      },
    };
  }, [identity, onSignedOut]);

  return (
    <QueryClientProvider client={queries}>
      <SessionContext value={session}>
        <Toasts>{children}</Toasts>
      </SessionContext>
    </QueryClientProvider>
  );
}
