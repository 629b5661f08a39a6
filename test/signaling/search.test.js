import { expect, it } from 'vitest';
import { enter, serve } from './clients.js';
import { searchContract } from './search-contract.js';

searchContract(async (options) => Array(2).fill(await serve(options)));

it.each([['eve'], [[7]], [Array(1001).fill('eve')]])(
  'refuses a client whose account has a bad block list',
  async (block) => {
    const server = await serve({ authenticate: () => ({ user: 'ann', block }) });
    expect((await enter(server)).code).toBe('unauthorized');
  },
);

it('takes only a list of retired versions', async () => {
  await expect(serve({ retiredVersions: '1' })).rejects.toThrow(/retiredVersions must be a list/);
});
