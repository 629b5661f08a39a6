import {
  createLocalMatch,
  createMatch,
  defineGame,
  defineInput,
  explainDesyncs,
  openReplay,
  recordReplay,
} from 'hitconfirm';
import { showOverlay } from 'hitconfirm/devtools';
import { createNetwork, randomInput, withConditions } from 'hitconfirm/testing';

const input = defineInput({ punch: 'button' });
const gameThatBreaksAt = (brokenFrame) =>
  defineGame({
    version: '1',
    input,
    init: () => ({ frames: 0, punches: 0, health: 100 }),
    step(state, pads) {
      for (const pad of pads) state.punches += +pad.punch;
      if (++state.frames === brokenFrame) state.health--;
    },
  });

/** Lets virtual time pass at the pace of the page's. */
function keepRunning(network) {
  let last = performance.now();
  setInterval(() => {
    const now = performance.now();
    network.run(now - last);
    last = now;
  }, 16);
}

Object.assign(window, {
  createLocalMatch,
  createMatch,
  createNetwork,
  explainDesyncs,
  gameThatBreaksAt,
  input,
  keepRunning,
  openReplay,
  randomInput,
  recordReplay,
  showOverlay,
  withConditions,
});
