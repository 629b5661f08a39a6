import { expect } from 'vitest';
import { objectState } from '../../src/state.js';

/** Game options for a state that is `size` bytes when it travels, and costs nothing until then. */
export function stateOfSize(size) {
  const MARK_EVERY = 4099;
  return {
    save: ({ hash }) => ({ hash }),
    load: (state, saved) => void Object.assign(state, saved),
    checksum: ({ hash }) => hash,
    serialize({ hash }) {
      const view = new DataView(new ArrayBuffer(size));
      for (let at = 0; at + 4 <= size; at += MARK_EVERY) view.setInt32(at, hash + at);
      return new Uint8Array(view.buffer);
    },
    deserialize(bytes) {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      const hash = view.getInt32(0);
      for (let at = 0; at + 4 <= size; at += MARK_EVERY)
        if (view.getInt32(at) !== ((hash + at) | 0)) throw new Error(`The state is damaged at byte ${at}`);
      return { hash };
    },
  };
}

/** Game options for a state that cannot travel from `frame` on, since it holds a closure. */
export const stuckState = (frame, step) => ({
  ...objectState(),
  step(state, inputs, context, seat) {
    if (context.number === frame) state.onHit = () => frame;
    step?.(state, inputs, context, seat);
  },
});

/** Game options with which one peer's state goes wrong at frame 30. */
export const desyncOf = (peer) => ({
  step: (state, _, frame, seat) => seat.id === `${peer}` && frame.number === 30 && state.hash++,
});

/** Game options with which the match ends after so many frames, with a winner that depends on all of them. */
export const endingAfter = (frames) => ({
  step: (state, inputs, frame) => frame.number === frames - 1 && frame.end([(state.hash >>> 0) % inputs.length], 'ko'),
});

export const codesOf = (seat) => seat.heard('error').map(({ code }) => code);

/** All of them play on in one state, with nobody missing. */
export function expectInStep({ run }, seats) {
  const before = seats.map(({ match }) => match.frame);
  run(3000);
  const frame = Math.min(...seats.map(({ frames }) => frames.length)) - 1;
  for (const [i, seat] of seats.entries()) {
    const { status, players } = seat.match;
    expect([seat.id, status, codesOf(seat)]).toEqual([seat.id, 'running', []]);
    expect(players.filter(({ away, gone }) => away || gone)).toEqual([]);
    expect(seat.match.frame).toBeGreaterThan(before[i] + 30);
    expect(seat.frames[frame]).toEqual({ ...seats[0].frames[frame], frame });
  }
}
