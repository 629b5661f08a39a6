// What must hold after any schedule, however it went.
import { expect } from 'vitest';
import { openReplay } from '../../../src/index.js';
import { expectSameHistory, expectSound, expectWatchedOnlyWhatWasPlayed } from '../../support/oracle.js';
import { watchedGame } from '../../support/table.js';

const playersOf = ({ pages }) => pages.filter(({ spectator }) => !spectator);
const endsOf = (stage) => playersOf(stage).flatMap((page) => page.ends.map((end) => ({ ...end, page })));
const outcomeOf = ({ result: { winners, reason, frame }, hash }) => ({ winners, reason, frame, hash });

function expectNoComplaints(stage) {
  const somebodyWasLost = playersOf(stage).some(({ everLost }) => everLost.size);
  for (const { name: page, spectator, complaints } of stage.pages) {
    // A page may come too late for its seat, and a spectator may move from one side of a split to the other.
    const expected = ({ name, event }) =>
      spectator ? name === 'desync' && somebodyWasLost : event.code === 'rejoin-refused';
    expect(
      complaints.filter((complaint) => !expected(complaint)),
      page,
    ).toEqual([]);
  }
}

function expectOneEnd(stage) {
  const ends = endsOf(stage);
  for (const [i, ours] of ends.entries()) {
    for (const theirs of ends.slice(0, i).filter(({ key }) => key === ours.key)) {
      const pair = `${ours.page.name} and ${theirs.page.name}`;
      if (ours.result.majority && theirs.result.majority)
        expect(outcomeOf(ours), `${pair} both have a majority`).toEqual(outcomeOf(theirs));
      if (ours.page.id === theirs.page.id || ours.lost.has(theirs.page.id) || theirs.lost.has(ours.page.id)) continue;
      expect(outcomeOf(ours), `${pair} ended together`).toEqual(outcomeOf(theirs));
      expectSameHistory(ours.history, theirs.history);
    }
  }
}

/** Lines may be missing only to or from a peer that was away. */
function expectChatOnceAndInOrder(stage) {
  const players = playersOf(stage);
  const wasAway = ({ id, name }) => name !== id || players.some(({ everLost }) => everLost.has(id));
  for (const receiver of players) {
    for (const sender of players) {
      const lines = receiver.chatFrom.get(sender.name) ?? [];
      const expected =
        wasAway(sender) || wasAway(receiver) ? [...new Set(lines)].sort((a, b) => a - b) : [...lines.keys()];
      expect(lines, `chat from ${sender.name} to ${receiver.name}`).toEqual(expected);
    }
  }
}

function expectSpectatorsSawTheMatch(stage) {
  const outcomes = endsOf(stage).map(outcomeOf);
  for (const { name, witness, ends } of stage.pages.filter(({ spectator }) => spectator)) {
    expectWatchedOnlyWhatWasPlayed(witness);
    for (const end of ends.filter(({ result }) => !['connection-lost', 'closed'].includes(result.reason)))
      expect(outcomes, `the end that ${name} saw`).toContainEqual(outcomeOf(end));
  }
}

function expectRecordingsOpen(stage) {
  for (const { name, recordings, ends } of stage.pages) {
    for (const bytes of recordings.map((recording) => recording.bytes()).filter(({ length }) => length)) {
      const replay = openReplay(watchedGame({}, stage.game), bytes);
      replay.seek(replay.length);
      if (replay.result.reason !== 'ko') continue;
      const outcome = outcomeOf({ result: replay.result, hash: replay.state.hash });
      // A page that goes just after the last frame has recorded an end that it was never told of.
      if (ends.length) expect(endsOf(stage).map(outcomeOf), `a recording of ${name}`).toContainEqual(outcome);
    }
  }
}

export function expectPromisesKept(stage) {
  const { ledger } = stage.table;
  expectNoComplaints(stage);
  for (const history of ledger.histories) expectSound(history, ledger);
  expectOneEnd(stage);
  expectChatOnceAndInOrder(stage);
  expectSpectatorsSawTheMatch(stage);
  expectRecordingsOpen(stage);
}

function describePages({ alive }) {
  return alive.map(({ name, match }) => `${name} ${match.result?.reason ?? match.status} at ${match.tick}`).join(', ');
}

/** Plays until no step is left to take and `settled()` holds, for at most `patience` milliseconds after the last. */
export function playUntil(stage, settled, patience) {
  const { network } = stage;
  // `settled` may let time pass, and with it set off another step.
  const over = () => !stage.pending && settled() && !stage.pending;
  for (let limit = patience; !over(); network.run(500)) {
    if (stage.pending) limit = network.now + patience;
    if (network.now > limit) expect.fail(`somebody hangs: ${describePages(stage)}`);
  }
}

/** Plays until every player and spectator is in one running match again. */
export function playUntilWhole(stage) {
  const { seats } = stage.table;
  const whole = () => {
    const before = new Map(stage.alive.map(({ match }) => [match, match.frame]));
    stage.network.run(3000);
    return stage.alive.every(
      ({ match }) =>
        match.players.length >= seats.length &&
        match.players.every(({ away, gone }) => !away && !gone) &&
        match.stats.peers.every(({ status }) => status === 'connected') &&
        match.frame > before.get(match) &&
        Math.abs(match.tick - seats[0].match.tick) < 90,
    );
  };
  playUntil(stage, whole, 60_000);
}
