export const RUN_ACTIONS = ['cancel', 'retry', 'delete'] as const;

export type RunAction = (typeof RUN_ACTIONS)[number];

/** Only an active run can be cancelled, and only an ended run can be retried or deleted. */
export function isActionApplicable(action: RunAction, hasEnded: boolean): boolean {
  return action === 'cancel' ? !hasEnded : hasEnded;
}
