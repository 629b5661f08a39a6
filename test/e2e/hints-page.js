import { defineGame, defineInput, joinRoom, keyboard, runLoop } from '../../dist/index.js';
import { simplePeer } from '../../dist/simple-peer.js';
import { withConditions } from '../../dist/testing.js';
import { switchHints } from '../../examples/side-by-side/hints.js';

const { url, delay, options } = JSON.parse(new URLSearchParams(location.search).get('setup'));
const game = defineGame({
  version: 'hints-1',
  players: 2,
  input: defineInput({ left: 'button', right: 'button', punch: 'button' }),
  init: () => ({ x: [0, 0], punches: 0 }),
  step(state, pads) {
    pads.forEach(({ left, right, punch }, player) => {
      state.x[player] += right - left;
      state.punches += +punch;
    });
  },
});

const room = await joinRoom({ transport: simplePeer({ url }), game, code: 'hints', create: true });
const match = await room.play(game, { ...options, wrap: (transport) => withConditions(transport, { delay }) });
const keys = keyboard({ left: 'KeyA', right: 'KeyD', punch: 'KeyJ' });
Object.assign(window, { match, hinting: true, framesDrawn: 0 });
runLoop(match, { input: switchHints(keys, () => window.hinting), render: () => window.framesDrawn++ });
