// The game that is played at a table. It reports all that it is made to simulate to its seat's witness.
import { defineGame, defineInput } from '../../src/index.js';

export const input = defineInput({
  left: 'button',
  right: 'button',
  punch: { type: 'button', predict: 'reset' },
  lean: { type: 'int', min: -3, max: 3, predict: 'decay' },
});

/** One number for an input. It is odd while `left` is down. */
export const codeOf = ({ left, right, punch, lean }) => left + 2 * right + 4 * punch + 8 * (lean + 3);
export const NEUTRAL = codeOf(input.create());
export const GONE = -1;

/** Every input, edge and departure leaves a mark on the hash for good. */
export function chain(hash, marks) {
  return marks.reduce((sum, mark) => {
    const product = Math.imul(sum ^ mark, 0x2c1b3c6d) + 1;
    return product ^ (product >>> 15);
  }, hash);
}

/** A hold and a halt raise the same event, so only the game can tell them apart. */
function notingHolds(frame, played) {
  return new Proxy(frame, {
    get(target, name) {
      played.holds ||= name === 'hold';
      return typeof target[name] === 'function' ? target[name].bind(target) : target[name];
    },
  });
}

/** `seat` may be `{}`, for a game that nobody watches. */
export function watchedGame(seat, { init, step, afterTick, ...overrides } = {}) {
  let played;
  return defineGame({
    version: 'table-1',
    input,
    init(setup) {
      const state = init?.(setup) ?? { hash: setup.seed | 0 };
      seat.witness?.began(setup, state.hash);
      return state;
    },
    step(state, inputs, frame) {
      const codes = inputs.map((pad, p) => (frame.gone(p) ? GONE : codeOf(pad)));
      played = { frame: frame.number, before: state.hash, codes };
      state.hash = chain(state.hash, [...codes, ...inputs.map((_, p) => +frame.pressed(p, 'left'))]);
      step?.(state, inputs, notingHolds(frame, played), seat);
      frame.emit('frame', { key: frame.number, data: { codes, hash: state.hash } });
    },
    afterTick(state, tick) {
      const simulated = { tick, before: state.hash, hash: state.hash, ...played };
      played = undefined;
      seat.witness?.simulated(simulated);
      afterTick?.(state, tick);
    },
    ...overrides,
  });
}
