import { expect, test } from 'vitest';
import { createDispatcher } from './dispatcher.ts';

function createTestDispatcher(findDue) {
  const added = [];
  const errors = [];
  const dispatcher = createDispatcher({
    queue: { add: async (jobs) => void added.push(...jobs) },
    findDue,
    onError: (error) => errors.push(error.message),
  });
  return { ...dispatcher, added, errors };
}

test('coalesces dispatch calls that arrive during a dispatch', async () => {
  let latest = 0;
  const { dispatch, close, added } = createTestDispatcher(async () => [latest]);
  for (latest = 1; latest < 100; latest += 1) dispatch('busy');
  await close();
  expect(added).toEqual([1, 100]);
});

test('a slow or failing dispatch does not delay another workspace', async () => {
  const slow = Promise.withResolvers();
  const { dispatch, close, added, errors } = createTestDispatcher(async (workspaceId) =>
    workspaceId === 'slow' ? slow.promise : [workspaceId],
  );
  dispatch('slow');
  dispatch('quick');
  await expect.poll(() => added).toEqual(['quick']);

  slow.reject(new Error('down'));
  await close();
  expect(errors).toEqual(['down']);
});
