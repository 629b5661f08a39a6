import { describe, expect, test } from 'vitest';
import { openReplay, recordReplay } from '../../src/index.js';
import { Behaviour, synced } from '../../src/world.js';
import { worldOf } from '../support/worlds.js';
import { game, recorded, verified } from './replay-support.js';

class Fighter extends Behaviour {
  static fields = { steps: synced.int };
  onSyncedUpdate() {
    this.steps += this.input.n;
  }
}
const world = worldOf({ behaviours: { Fighter }, player: Fighter });

describe.each([
  ['a plain game', game, (state) => [...state.scores]],
  ['a world', world, (state) => state.entities.map((entity) => entity.behaviours[0].steps)],
])('%s', (_, played, look) => {
  test.each([
    ['a pause and a forfeit', 2, [([, b]) => b.pause(), ([, b]) => b.resume(), ([a]) => a.forfeit()]],
    ['a player who quits', 3, [([, , c]) => c.close(), ([a]) => a.end()]],
    ['a player who is lost', 3, [(_, network) => network.disconnect('2'), () => {}, () => {}, ([a]) => a.end()]],
    ['a resync', 2, [(all) => all.map((match) => match.resync('1')), ([a]) => a.end()]],
  ])('with %s replays alike from both players’ files, and seeks anywhere', (_, peers, acts) => {
    const { network, matches, recordings } = recorded({ game: played, peers, frames: 9000 });
    for (const act of [() => {}, ...acts]) {
      act(matches, network);
      network.run(3000);
      recordings[0].bytes();
    }
    const [ours, theirs] = recordings.slice(0, 2).map((recording) => verified(recording.bytes(), played));
    expect(ours).toMatchObject({ badTick: undefined, decided: true, result: matches[0].result });
    expect(theirs.inputsHash).toBe(ours.inputsHash);
    const replay = openReplay(played, recordings[0].bytes());
    const view = () => [replay.tick, replay.frame, look(replay.state), replay.players.map(({ gone }) => gone)];
    const history = [view()];
    while (!replay.result) history.push(replay.step() ?? view());
    expect([look(replay.state), replay.result]).toEqual([look(matches[0].state), matches[0].result]);
    const { length } = replay;
    for (const tick of [length - 1, length, 0, length, length, 301, 299, 300, 1, length - 2, 200, length]) {
      replay.seek(tick);
      expect([view(), replay.status === 'ended']).toEqual([history[tick], tick === length]);
    }
  });
});

describe('onData', () => {
  const streamed = (listen) => {
    const pieces = [];
    const onData = (piece) => {
      made.whenData?.();
      pieces.push(piece);
    };
    const made = recorded({ frames: 300, record: { onData } });
    listen(made.matches[0], made);
    made.network.run(8000);
    expect(made.recordings[0].finished).toBe(true);
    expect(new Uint8Array(Buffer.concat(pieces))).toEqual(made.recordings[0].bytes());
    return verified(Buffer.concat(pieces));
  };

  test.each([
    ['never', 'points', () => {}],
    ['when it ends', 'points', (match) => match.on('ended', () => match.close())],
    [
      'in an effect',
      'closed',
      (match) => match.onEffect('beat', { confirm: ({ frame }) => frame === 119 && match.close() }),
    ],
    ['in onData', 'closed', (match, made) => Object.assign(made, { whenData: () => match.tick > 99 && match.close() })],
    ['between updates', 'closed', (match, { network }) => network.at(3000, () => match.close())],
  ])('gets the whole file if the match is closed %s', (_, reason, listen) => {
    expect(streamed(listen)).toMatchObject({ badTick: undefined, result: { reason }, decided: reason === 'points' });
  });

  test('gets all up to a stop that a close follows', () => {
    const facts = streamed((match, { network, recordings }) =>
      network.at(3000, () => recordings[0].stop() ?? match.close()),
    );
    expect([facts.complete, facts.ticks > 150]).toEqual([false, true]);
  });
});

test('a recording that begins late starts from a stored state, and leaves out the rematch', () => {
  const { network, matches } = recorded();
  network.run(5000);
  const recording = recordReplay(matches[0]);
  const { confirmedTick } = matches[0];
  network.run(9000);
  const { result } = matches[0];
  for (const match of matches) match.rematch();
  network.run(3000);
  expect(verified(recording.bytes())).toMatchObject({
    firstTick: confirmedTick,
    restores: 1,
    result,
    badTick: undefined,
  });
  expect(openReplay(game, recording.bytes()).tick).toBe(confirmedTick);
});

test('a match that is closed while its end awaits the others’ word opens, with nothing decided', () => {
  const { network, matches, recordings } = recorded({ frames: 100 });
  matches[0].onEffect('beat', { confirm: ({ frame }) => frame === 99 && matches[0].close() });
  network.run(4000);
  const expected = { badTick: undefined, ticks: 100, decided: false, result: { reason: 'closed' } };
  expect(verified(recordings[0].bytes())).toMatchObject(expected);
});

test('recordReplay names what it cannot record', () => {
  const { network, matches, recordings } = recorded();
  network.run(1000);
  expect(() => recordReplay({})).toThrow('needs a match');
  expect(() => recordReplay(matches[0], { onData: 1 })).toThrow('onData must be a function');
  expect(() => recordReplay(openReplay(game, recordings[0].bytes()))).toThrow('cannot be recorded again');
  matches[0].close();
  expect(() => recordReplay(matches[0])).toThrow('is closed');
});
