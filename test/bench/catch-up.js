// What it takes a returning player and a late spectator to rebuild three minutes of play from the inputs.
import { createMatch, defineGame, defineInput, spectate } from '../../dist/index.js';
import { objectState } from '../../dist/state.js';
import { createNetwork, randomInput } from '../../dist/testing.js';
import { judge } from './measure.js';

const PLAYED_MS = 180_000;
const FRAME_MS = 1000 / 60;
const input = defineInput({ left: 'button', punch: 'button' });
const realTime = performance.now.bind(performance);

function gameOf(stepMs) {
  return defineGame({
    version: 'bench',
    input,
    init: () => ({ x: 0 }),
    step(state, [first, second]) {
      state.x += first.left - second.punch;
      state.onHit ??= () => {};
      for (const until = realTime() + stepMs; stepMs && realTime() < until; );
    },
    ...objectState(),
  });
}

/** The newcomer's updates take real time, and come no sooner than a 60 Hz display has them. */
function catchUp(stepMs, join) {
  const network = createNetwork({ conditions: { delay: 30 } });
  const [, goes] = network.play(() => gameOf(0), { rejoinTimeout: 5000, spectators: true });
  network.run(PLAYED_MS);
  const match = join(network, gameOf(stepMs), goes.token);
  const [from, source] = [network.now, randomInput(input, 1)];
  let longest = 0;
  while (match.status !== 'running') {
    if (match.result) throw new Error(`It ended with ${match.result.reason}`);
    const before = realTime();
    match.update(network.now, source);
    const took = realTime() - before;
    longest = Math.max(longest, took);
    network.run(Math.max(FRAME_MS, took));
  }
  return { total: network.now - from, longest, work: match.tick * stepMs };
}

const NEWCOMERS = {
  'a returning player'(network, game, rejoin) {
    network.disconnect('1');
    network.run(300);
    return createMatch({ game, transport: network.transport('1'), peers: ['0'], rejoin });
  },
  'a spectator': (network, game) => spectate({ game, transport: network.transport('s'), peers: ['0', '1'] }),
};

export default function run() {
  return Object.entries(NEWCOMERS).flatMap(([who, join]) =>
    [0.007, 1].flatMap((stepMs) => {
      const { total, longest, work } = catchUp(stepMs, join);
      const detail = `${total.toFixed(0)} ms in all, and ${longest.toFixed(0)} ms for the longest update`;
      const what = `${who}, steps of ${stepMs} ms, time against the steps alone and one second`;
      return judge(what, total / (work + 1000), { atMost: 1.5 }, detail);
    }),
  );
}
