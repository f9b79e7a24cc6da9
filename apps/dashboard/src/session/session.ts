import type { Account, Scope } from '@mapmill/contracts';
import type { MapmillClient } from '@mapmill/sdk';
import { createContext, use } from 'react';
import type { SendOnce } from '../api/idempotency.ts';

export interface Session {
  client: MapmillClient;
  sendOnce: SendOnce;
  account: Account;
  can: (scope: Scope) => boolean;
  signOut: () => Promise<void>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession must be called inside SessionGate.');
  return session;
}
