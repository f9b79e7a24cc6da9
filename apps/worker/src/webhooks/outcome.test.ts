import { expect, test } from 'vitest';
import { getDeliveryOutcome } from './outcome.ts';

const policy = { webhookAttempts: 12, webhookRetryMs: 5000 };

test('triples the retry delay up to six hours, and fails after webhookAttempts', () => {
  const seconds = [5, 15, 45, 135, 405, 1215, 3645, 10_935, 21_600, 21_600, 21_600];
  for (const [index, delaySeconds] of seconds.entries()) {
    const { status, retryInMs } = getDeliveryOutcome({ statusCode: 503 }, index + 1, policy);
    expect(status).toBe('pending');
    expect(retryInMs).toBeGreaterThanOrEqual(delaySeconds * 1000);
    expect(retryInMs).toBeLessThanOrEqual(delaySeconds * 1100);
  }
  expect(getDeliveryOutcome({ statusCode: 503 }, 12, policy)).toMatchObject({
    status: 'failed',
    statusCode: 503,
  });
});

test('a success on the last attempt is a delivery', () => {
  expect(getDeliveryOutcome({ statusCode: 204 }, 12, policy)).toEqual({
    status: 'delivered',
    statusCode: 204,
  });
});

test('reports the code of an error that has no message', () => {
  const refused = Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' });
  expect(getDeliveryOutcome(refused, 1, policy).error).toContain('ECONNREFUSED');
});

test.for([
  ['shorter than the backoff', 1, 5],
  ['longer than the backoff', 600, 600],
  ['longer than a day', 1e12, 86_400],
])('limits a Retry-After that is %s', ([, seconds, expectedSeconds]) => {
  const response = { statusCode: 429, retryAfterMs: seconds * 1000 };
  const { retryInMs } = getDeliveryOutcome(response, 1, policy);
  expect(retryInMs).toBeGreaterThanOrEqual(expectedSeconds * 1000);
  expect(retryInMs).toBeLessThanOrEqual(expectedSeconds * 1100);
});
