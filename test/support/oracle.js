// What must hold once a match at a table has been played. witness.js has what must hold while it is.
import { expect } from 'vitest';
import { misplacedInput } from './input-oracle.js';
import { chain, GONE, NEUTRAL } from './watched-game.js';

/** For plain data. With many spectators, a general comparison would take a quarter of a test's time. */
function isSame(ours, theirs) {
  if (!(ours instanceof Object && theirs instanceof Object)) return Object.is(ours, theirs) || ours === theirs;
  if (Array.isArray(ours))
    return ours.length === theirs.length && ours.findIndex((item, i) => !isSame(item, theirs[i])) < 0;
  for (const key in theirs) if (ours[key] === undefined && theirs[key] !== undefined) return false;
  for (const key in ours) if (!isSame(ours[key], theirs[key])) return false;
  return true;
}

function expectSameWhereBothHave(ours, theirs, what) {
  const at = ours.findIndex((item, i) => item && theirs[i] && !isSame(item, theirs[i]));
  if (at >= 0) expect(ours[at], `${what} ${at}`).toEqual(theirs[at]);
}

const flowOf = ({ events }) =>
  events.filter(({ name, tick }) => ['paused', 'playerLeft', 'running'].includes(name) && tick > 0);

/** The frames, played again without the match. Those after a hole start from the hash and the input before them. */
function playedOffline({ frames, start }) {
  return frames.map(({ frame, codes, hash }) => {
    const before = frame ? frames[frame - 1] : !start.tick && { hash: start.hash, codes: codes.map(() => NEUTRAL) };
    if (!before) return { frame, codes, hash };
    const edges = codes.map((now, p) => +(now !== GONE && now % 2 > before.codes[p] % 2));
    return { frame, codes, hash: chain(before.hash, [...codes, ...edges]) };
  });
}

/** One page's match is made of what its players did, and equals an offline run. */
export function expectSound(history, ledger) {
  const { peer, frames, ticks, simulated } = history;
  expectSameWhereBothHave(frames, playedOffline(history), `${peer}: offline frame`);
  const played = simulated.map((entry, tick) => entry?.codes?.map((now, p) => (now === GONE ? ticks[tick]?.[p] : now)));
  expectSameWhereBothHave(played, ticks, `${peer}: inputs of tick`);
  expect(misplacedInput(history, ledger), `${peer}: a misplaced input`).toBeUndefined();
}

/** This covers the frames of catching up too, which have no effects. */
export function expectWatchedOnlyWhatWasPlayed({ peer, watched, ledger }) {
  const invented = watched.find(({ frame, hash }) => !ledger.wasConfirmed(frame, hash));
  expect(invented, `${peer} showed a frame that no player confirmed`).toBeUndefined();
}

export function expectSameHistory(ours, theirs) {
  const pair = `${ours.peer} and ${theirs.peer}:`;
  expectSameWhereBothHave(ours.ticks, theirs.ticks, `${pair} tick`);
  expectSameWhereBothHave(ours.frames, theirs.frames, `${pair} frame`);
}

/** For peers who stayed together or came together again, and their spectators. */
export function expectAgreement(seats) {
  const begun = seats.filter(({ history }) => history);
  for (const seat of seats) expect(seat.heard('desync')).toEqual([]);
  for (const [i, { history, witness }] of begun.entries()) {
    if (witness.spectator) expectWatchedOnlyWhatWasPlayed(witness);
    for (const other of begun.slice(0, i)) expectSameHistory(history, other.history);
    expectSound(history, witness.ledger);
  }
  const [first, ...rest] = begun.filter(({ history, witness }) => !history.start.tick && !witness.spectator);
  for (const { history } of rest) expectSameWhereBothHave(flowOf(history), flowOf(first.history), 'event');
}

/** Agreement means little unless the game really ran, and guesses really went wrong. */
export function expectPlayed(seats, frames) {
  expectAgreement(seats);
  for (const { match, frames: confirmed } of seats) {
    expect(confirmed.length).toBeGreaterThan(frames);
    expect(match.stats.total.rollbacks).toBeGreaterThan(0);
  }
}
