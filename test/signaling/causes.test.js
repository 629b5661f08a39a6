import { expect, it } from 'vitest';
import { enter, serve } from './clients.js';

const refusals = new AggregateError([new Error('refused ::1'), new Error('refused 127.0.0.1')]);
const circular = new Error('again');
circular.cause = circular;

it.each([
  [refusals, 'refused ::1; refused 127.0.0.1'],
  [new TypeError('fetch failed', { cause: refusals }), 'fetch failed: refused ::1; refused 127.0.0.1'],
  [Object.assign(new Error(), { code: 'ETIMEDOUT' }), 'ETIMEDOUT'],
  [new RangeError(), 'RangeError'],
  [circular, 'again: again: again: again'],
  [{ status: 500 }, '{ status: 500 }'],
  [undefined, 'undefined'],
  ['', "''"],
])('the log gives a cause for failure %#', async (error, reason) => {
  const server = await serve({ authenticate: () => Promise.reject(error) });
  await enter(server);
  expect(server.logged[0]).toMatchObject({ level: 'error', reason });
});
