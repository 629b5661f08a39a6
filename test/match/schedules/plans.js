// What a schedule may hold. SCHEDULES=10000 runs more of them, and SEED others.
import fc from 'fast-check';

export const TIMEOUT = 1500;
export const TICK_RATE = 20;
export const LONGEST_RUN_MS = 7_200_000;

export const runsOf = (usual) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.SCHEDULES ?? usual),
});

/** By peer, the chance that a hint of its players is made up. With undefined they give none. */
export const hands = fc.array(fc.constantFrom(0, 0, 0.05, 1, undefined), { minLength: 8, maxLength: 8 });

const peer = fc.nat(7);
/** Around the timeout, one peer gives another up while the rest do not. */
const duration = fc.oneof(
  fc.nat(3 * TIMEOUT),
  fc.integer({ min: TIMEOUT - 300, max: TIMEOUT + 300 }),
  fc.integer({ min: TIMEOUT + 1500, max: TIMEOUT + 2500 }),
);

const MISHAPS = [
  ...['reload', 'reload', 'crashAndReload', 'outage', 'split', 'newLinks', 'cutLink', 'cutOneWay', 'mute', 'deafen'],
  ...['freeze', 'resync', 'resync', 'pause', 'changeDelay', 'watch', 'watch', 'unwatch', 'record'],
];
const DEPARTURES = ['quit', 'crash', 'closeTab', 'forfeit', 'end'];
const RECOVERY_MOMENTS = ['away', 'asks', 'halt', 'halt', 'back', 'paused'];

/** A step happens `after` so many milliseconds from when any page first reaches the moment `on`. */
function steps(actions, moments, limits) {
  const details = { action: fc.constantFrom(...actions), who: peer, other: peer, ms: duration };
  const soon = fc.oneof(fc.constant(0), fc.nat(150), fc.nat(600));
  const early = fc.record({ on: fc.constantFrom('start', 'start', 'made'), after: fc.nat(4000), ...details });
  const anchored = fc.record({ on: fc.constantFrom(...moments), after: soon, ...details });
  return fc
    .tuple(fc.array(early, { minLength: 1, maxLength: 4, size: 'max' }), fc.array(anchored, { ...limits, size: 'max' }))
    .map((lists) => lists.flat());
}

const match = {
  seed: fc.nat(),
  peers: fc.oneof({ weight: 6, arbitrary: fc.integer({ min: 2, max: 4 }) }, fc.integer({ min: 5, max: 7 })),
  delay: fc.nat(120),
  loss: fc.constantFrom(0, 0, 0.02, 0.1),
  reorder: fc.constantFrom(0, 0.3),
  rollbackWindow: fc.constantFrom(8, 8, 0, 2, 20),
  inputDelay: fc.constantFrom(2, 2, 0, 5, 'auto'),
  holds: fc.boolean(),
  hands,
  /** The frame from which the state cannot travel, so that the inputs must rebuild it. */
  stuckFrom: fc.constantFrom(undefined, undefined, 0, 2 * TICK_RATE),
};

/** Mishaps pile up on each other's recovery, but one page stays, and all is over well within `rejoinTimeout`. */
export const storms = fc.record({
  ...match,
  rejoinTimeout: fc.constant(120_000),
  keeper: peer,
  steps: steps(MISHAPS, ['start', ...RECOVERY_MOMENTS], { maxLength: 5 }),
});

/** Anything may happen, to a match that ends by itself after `frames` and may have a rematch. */
export const chaos = fc.record({
  ...match,
  rejoinTimeout: fc.constantFrom(0, 4000, 12_000),
  frames: fc.integer({ min: 3 * TICK_RATE, max: 8 * TICK_RATE }),
  rounds: fc.constantFrom(1, 2),
  /** How long a page stays open after its last match. */
  linger: fc.constantFrom(undefined, 0, 500),
  steps: steps([...MISHAPS, ...DEPARTURES], [...RECOVERY_MOMENTS, 'lastFrames', 'ended', 'rematch'], { maxLength: 5 }),
});
