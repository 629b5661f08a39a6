// Pages in one process. Each has its own copy of the library and of the game's modules, which the plugin has prepared.
import { transformSync } from 'esbuild';
import { expect } from 'vitest';
import { RUNTIME, transform } from '../../src/plugin/transform.js';
import { createNetwork, randomInput } from '../../src/testing.js';
import { bundle } from '../games/bundle.js';

const ENTRIES = `export * from 'hitconfirm'; export * from 'hitconfirm/state'; export * from 'hitconfirm/testing';
  export * as runtime from '${RUNTIME}';`;
const loadLibrary = new Function(`${await bundle(ENTRIES, { plugins: [] })}; return bundled;`);
export const peers = ['0', '1'];

/** `rules` is the text of rules.js, which exports `step` and perhaps `init`. */
export function openPage(rules, { files, state } = {}) {
  const library = loadLibrary();
  const loaded = { [RUNTIME]: { exports: library.runtime } };
  function load(path) {
    if (!loaded[path]) {
      loaded[path] = {};
      const { code } = transform(files?.[path] ?? rules, path.slice(2), true);
      new Function('module', 'require', transformSync(code, { format: 'cjs' }).code)(loaded[path], load);
    }
    return loaded[path].exports;
  }
  const own = load('./rules.js');
  const input = library.defineInput({ a: 'button' });
  const define = (parts) =>
    library.defineGame({ version: '1', players: 2, input, init: () => ({}), ...library.objectState(state), ...parts });
  const game = define({ step: own.step, ...(own.init && { init: own.init }) });

  /** A local match. `play` holds a pad for so many frames, and returns the state. */
  function practise(played = game) {
    const match = library.createLocalMatch({ game: played, seed: 1, inputDelay: 0 });
    let now = 0;
    const play = (frames, pad = {}) => {
      for (const last = match.tick + frames; match.tick < last && !match.result; now += 1000 / 60)
        match.update(now, () => pad);
      return match.state;
    };
    return { match, play };
  }
  return { ...library, own, load, define, game, practise };
}

/** Two pages play, with many rollbacks. */
export function duel(pages, options, sourceOf = (side) => randomInput(pages[side].game.input, side + 1)) {
  const network = createNetwork({ seed: 3, conditions: { delay: 70, loss: 0.03 } });
  const matches = pages.map(({ createMatch, game }, side) => {
    const match = createMatch({ game, peers, transport: network.transport(peers[side]), ...options });
    network.drive(match, sourceOf(side, match));
    return match;
  });
  const recording = pages[0].recordReplay(matches[0]);
  const expectAgreement = (judge) => {
    expect(matches[1].stats.total.rollbacks).toBeGreaterThan(0);
    for (const { stats } of matches) expect([stats.total.desyncs, stats.peers[0].checksum]).toEqual([0, 'equal']);
    if (judge) expect(judge.verifyReplay(judge.game, recording.bytes())).toMatchObject({ ok: true });
  };
  return { network, matches, recording, expectAgreement };
}
