import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { attachSignaling } from '../../signaling/index.js';
import { enter, serve } from '../signaling/clients.js';
import { runExample } from './example.js';

const DEPLOYING = 'docs/shipping/deploying.md';
const enterAs = (server, auth) => enter(server, {}, { hello: { auth } });

test("the config file in the guide to deploying admits only the studio's users", async () => {
  const findUser = async (token) => (token === 'secret' ? { id: 'ada', rating: 1500 } : undefined);
  const modules = { './accounts.js': { findUser, saveResult() {} } };
  const { authenticate } = await runExample(DEPLOYING, { block: 0, modules });
  const server = await serve({ authenticate });
  expect(await enterAs(server, 'secret')).toMatchObject({ members: [{ user: 'ada' }] });
  expect(await enterAs(server, 'guess')).toMatchObject({ code: 'unauthorized' });
});

test('signaling that is attached as the guide shows leaves other requests to their server', async () => {
  const httpServer = createServer((_, response) => response.end('our page')).listen(0, '127.0.0.1');
  onTestFinished(() => httpServer.close());
  await once(httpServer, 'listening');
  const globals = { httpServer, isOurPlayer: (token) => token === 'secret' };
  const modules = { 'hitconfirm/server': { attachSignaling } };
  const { signaling } = await runExample(DEPLOYING, { block: 1, globals, modules, expose: ['signaling'] });
  onTestFinished(() => signaling.close());
  const site = `http://127.0.0.1:${httpServer.address().port}`;
  expect(await enterAs({ url: `${site}/hitconfirm` }, 'secret')).toMatchObject({ type: 'welcome' });
  expect(await enterAs({ url: `${site}/hitconfirm` }, 'guess')).toMatchObject({ code: 'unauthorized' });
  expect(await (await fetch(site)).text()).toBe('our page');
});

test("an engine's frame draws the newest tick, and nothing while there is no match to draw", async () => {
  const online = {};
  const moveSprites = vi.fn();
  const globals = { playOnline: () => online, game: {}, keyboard: () => () => ({}), moveSprites };
  const { onEngineFrame } = await runExample('docs/start/integrating.md', { globals, expose: ['onEngineFrame'] });
  const update = () => Object.assign(online.match, { state: 'newest' });
  for (const match of [undefined, { update() {} }, { update, closed: true }, { update, state: 'older' }]) {
    online.match = match;
    onEngineFrame();
  }
  expect(moveSprites.mock.calls).toEqual([['newest']]);
});
