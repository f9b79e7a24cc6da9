const SIGNED_IN_AT = 'mapmill.signedInAt';
const SIGNED_OUT_AT = 'mapmill.signedOutAt';

/** Returns a value, shared by all tabs, that changes at each sign-out. */
export function getLastSignOut(): string {
  return localStorage.getItem(SIGNED_OUT_AT) ?? 'never';
}

export function broadcastSignIn(): void {
  localStorage.setItem(SIGNED_IN_AT, String(Date.now()));
}

/** Also clears this tab's sessionStorage, which contains drafts and scroll positions. */
export function broadcastSignOut(): void {
  localStorage.setItem(SIGNED_OUT_AT, String(Date.now()));
  sessionStorage.clear();
}

/** Calls `listener` when another tab signs in or out. Returns an unsubscribe function. */
export function onSessionChange(listener: () => void): () => void {
  const handleStorage = ({ key }: StorageEvent) => {
    if (key === SIGNED_OUT_AT) sessionStorage.clear();
    if (key === SIGNED_OUT_AT || key === SIGNED_IN_AT) listener();
  };
  addEventListener('storage', handleStorage);
  return () => removeEventListener('storage', handleStorage);
}

/**
 * The back/forward cache can restore a page after its session has ended. This hides the page before
 * it is cached, and reloads it when it is restored.
 */
export function reloadRestoredPages(): void {
  addEventListener('pagehide', ({ persisted }) => (document.body.hidden = persisted));
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
}
