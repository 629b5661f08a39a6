import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import wrtc from '@roamhq/wrtc';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { codeBlocks } from './package-apps.js';

const [server, page] = codeBlocks('docs/online/ranked.md', 'js');
const FILES = {
  'server.js': server,
  'page.js': `${page}\nexport { simplePeer } from 'hitconfirm/simple-peer';`,
  'accounts.js': `
    export const saved = [];
    export const findPlayer = (token) => ({ name: token, rating: 1500 });
    export const saveResult = (...result) => saved.push(result);`,
  'game.js': `
    import { defineGame, defineInput } from 'hitconfirm';
    export const game = defineGame({
      version: '1',
      input: defineInput({ punch: 'button' }),
      init: () => ({ hits: [0, 0] }),
      step({ hits }, inputs, frame) {
        for (const [player, { punch }] of inputs.entries()) if (punch && ++hits[player] === 30) frame.end([player]);
      },
    });`,
};

test("the guide's server and page play a ranked match, and both learn what is saved", async () => {
  // Inside the package, where 'hitconfirm' is its build.
  const parent = fileURLToPath(new URL('../../.ladder/', import.meta.url));
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(`${parent}guide-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(`${folder}/${name}`, text);
  vi.stubEnv('PORT', '0');
  vi.stubGlobal('sessionStorage', { getItem: () => null, setItem() {}, removeItem() {} });
  const modules = await Promise.all(Object.keys(FILES).map((name) => import(`${folder}/${name}`)));
  const { server, fightRanked, simplePeer, game, saved } = Object.assign({}, ...modules);
  onTestFinished(server.close);

  const fight = (auth, punch) =>
    fightRanked({
      transport: simplePeer({ url: server.url, auth, wrtc, WebSocket }),
      game,
      run(match) {
        const timer = setInterval(() => match.update(performance.now(), () => ({ punch })), 8);
        onTestFinished(() => clearInterval(timer));
      },
    });
  const [ann, bob] = await Promise.all([fight('ann', false), fight('bob', true)]);
  expect(ann).toMatchObject({ outcome: 'decided', winners: ['bob'] });
  expect(bob).toEqual(ann);
  expect(saved).toEqual([[ann.id, ann.users, ['bob']]]);
});
