import { expect, test } from 'vitest';
import { matchError } from './support.ts';

export function defineAccountScenarios({ connect }) {
  test('creates a key, enforces its scopes and revokes it', async () => {
    const client = connect();
    const { id, key } = await client.keys.create({ name: 'reader', scopes: ['runs:read'] });
    const reader = connect({ apiKey: ` ${key}\n` });
    expect((await reader.account()).key).toMatchObject({ id, scopes: ['runs:read'] });
    await expect(reader.map({ url: 'a.example' })).rejects.toMatchObject(matchError('FORBIDDEN'));

    expect((await client.keys.list()).keys.map((listed) => listed.id)).toContain(id);
    await client.keys.revoke(id);
    await expect(reader.account()).rejects.toMatchObject(matchError('UNAUTHORIZED'));
  });

  test('credits and the webhook secret can be read', async () => {
    expect(await connect().credits({ limit: 1 })).toMatchObject({ balance: null, limit: 1 });
    expect((await connect().webhookSecret()).secret).toMatch(/^whsec_/);
  });

  test('health() reports status "ok"', async () => {
    expect(await connect().health()).toMatchObject({ status: 'ok', problems: [] });
  });
}
