import { describe, expect, test } from 'vitest';
import { expectAgreement, expectPlayed, table } from '../support/table.js';

const conditions = { delay: 60, jitter: 10, loss: 0.05 };
const started = (settings) => {
  const made = table({ conditions, ...settings });
  made.run(1500);
  return made;
};
/** Gives the commands on one tick, each from its own peer. */
function onTick(tick, commands, settings = {}) {
  const source = (i) => () => {
    if (made.seats[i].match.tick === tick) made.seats[i].match[commands[i]]?.();
    return {};
  };
  const made = table({ conditions, peers: commands.length, source, ...settings });
  return made;
}

describe('pause', () => {
  test('stops frames on one tick for everyone, while ticks go on', () => {
    const hooks = {
      onPause: (state, player) => Object.assign(state, { by: player }),
      onResume: (state) => delete state.by,
    };
    const { seats, run } = started({ game: hooks });
    seats[1].match.pause();
    run(1000);
    const { frame, tick } = seats[0].match;
    for (const { match, heard } of seats) {
      expect(match).toMatchObject({ status: 'paused', frame, state: { by: 1 } });
      expect(heard('paused')).toEqual([{ tick: frame, player: 1 }]);
    }
    run(20_000);
    expect(seats[0].match).toMatchObject({ frame, tick: expect.closeTo(tick + 1200, -1) });
    seats[0].match.resume();
    run(2000);
    expect(seats[1].match.status).toBe('running');
    expect(seats[1].match.state.by).toBeUndefined();
    expectPlayed(seats, frame + 100);
  });

  test('obeys the rules of who, how often and how long', () => {
    const allow = ({ command, player, pausedBy }) => command !== 'end' && (command !== 'resume' || player === pausedBy);
    const { seats, run } = started({ game: { rules: { pausesPerPlayer: 1, maxPauseSeconds: 3, allow } } });
    const [a, b] = seats;
    a.match.pause();
    run(500);
    b.match.resume();
    b.match.end();
    run(3500);
    expect(b.heard('refused').map(({ command }) => command)).toEqual(['resume', 'end']);
    expect(b.heard('running')[1].tick - b.heard('paused')[0].tick).toBe(180);
    a.match.pause();
    run(500);
    expect(a.heard('refused')).toMatchObject([{ player: 0, command: 'pause' }]);
    b.match.pause();
    run(500);
    expect(a.heard('paused').map(({ player }) => player)).toEqual([0, 1]);
    expectAgreement(seats);
  });

  test('ends when the player who paused leaves', () => {
    const { seats, run } = started({ peers: 3 });
    seats[2].match.pause();
    run(500);
    seats[2].quit();
    run(1500);
    expect(seats[0].match.status).toBe('running');
    expectAgreement(seats.slice(0, 2));
  });
});

test.each([
  [['pause', 'pause'], { status: 'paused' }],
  [['pause', 'resume'], { status: 'paused' }],
  [['pause', 'forfeit'], { result: { winners: [0], reason: 'forfeit' } }],
  [['forfeit', 'forfeit'], { result: { winners: [], reason: 'forfeit' } }],
  [['end', 'forfeit'], { result: { winners: [0], reason: 'forfeit' } }],
  [['end', 'pause'], { result: { winners: [], reason: 'ended' } }],
])('%j on one tick resolves alike everywhere', (commands, outcome) => {
  const { seats, run } = onTick(50, commands);
  run(2500);
  for (const { match } of seats) expect(match).toMatchObject({ ...outcome, frame: 52 });
  expect(seats[0].heard('paused').length).toBeLessThanOrEqual(1);
  expectAgreement(seats);
});

describe('the end', () => {
  test('a KO that was only predicted is never announced', () => {
    let predicted = false;
    const step = (_, [, defender], frame) => {
      if (frame.number !== 60 || defender.left) return;
      predicted = true;
      frame.end([0], 'ko');
    };
    const source = (i) => () => ({ left: i === 1 && seats[1].match.tick >= 58 });
    const { seats, run } = table({ conditions: { delay: 100 }, game: { step }, source });
    run(3000);
    expect(predicted).toBe(true);
    for (const { heard, frames } of seats) expect([heard('ended'), frames.length > 120]).toEqual([[], true]);
  });

  test.each([1, 2, 3, 4, 5, 6])(
    'reaches everyone under 40%% loss, even if the first to see it closes at once (seed %i)',
    (seed) => {
      const game = {
        step: (_, __, frame) => frame.number === 100 && frame.end([1], 'ko'),
        onEnd: (state, { reason }) => Object.assign(state, { reason }),
      };
      const { seats, run } = table({ seed, peers: 3, conditions: { delay: 50, loss: 0.4 }, game });
      if (seed % 2) for (const seat of seats) seat.match.on('ended', seat.quit);
      run(15_000);
      for (const { heard, match } of seats) {
        expect(heard('ended')).toEqual([{ winners: [1], reason: 'ko', frame: 101, majority: true }]);
        expect(match.state.reason).toBe('ko');
      }
      expectAgreement(seats);
    },
  );

  test('has no majority if the winning input never reached the others', () => {
    const step = (_, [first], frame) => (first.punch ? frame.end([0]) : frame.number === 200 && frame.end([1]));
    const source = (i) => () => ({ punch: i === 0 && network.now > 1500 });
    const { network, seats, run } = table({ peers: 3, conditions: { delay: 20 }, game: { step }, source });
    run(1500);
    for (const to of ['1', '2']) network.setLink('0', to, { loss: 1 });
    run(15_000);
    expect(seats.map(({ match }) => `${match.result.winners} ${match.result.majority}`)).toEqual([
      '0 false',
      '1 true',
      '1 true',
    ]);
  });

  test.each([
    ['another winner', (i) => (_, __, frame) => frame.number === 70 && frame.end([i])],
    [
      'another last state',
      (i) => (state, _, frame) => frame.number === 70 && Object.assign(state, { i }) && frame.end([0]),
    ],
    ['no end at all', (i) => (_, __, frame) => frame.number === 70 && i === 0 && frame.end([0])],
  ])('with %s on the other peer is a desync, and has no majority', (_, step) => {
    const { seats, run } = table({ conditions, game: (i) => ({ step: step(i) }) });
    run(2500);
    expect(seats[1].heard('desync')).toEqual([{ peer: '0', tick: 70 }]);
    run(15_000);
    for (const { match } of seats) expect(match.result.majority).toBe(false);
  });

  test('comes after the effects of its last frame', () => {
    const { seats, run } = table({ peers: 1, game: { step: (_, __, frame) => frame.number === 9 && frame.end([0]) } });
    seats[0].match.on('ended', seats[0].quit);
    run(500);
    expect(seats[0].frames).toHaveLength(10);
  });

  test('two couches play until both players of one have forfeited', () => {
    const { seats, run } = started({ options: { localPlayers: [{}, {}] } });
    seats[0].match.forfeit(1);
    run(1000);
    expect(seats[1].match.players.map(({ gone }) => gone)).toEqual([false, true, false, false]);
    expectPlayed(seats, 100);
    seats[0].match.forfeit();
    run(1000);
    for (const { match } of seats) expect(match.result).toMatchObject({ winners: [2, 3], reason: 'forfeit' });
  });
});

describe('ready checks', () => {
  test('hold the start without counting as a lost connection, and carry the last picks', () => {
    const { seats, run } = started({ options: (i) => ({ ready: i === 0 }) });
    run(60_000);
    for (const { match } of seats) expect(match).toMatchObject({ status: 'waiting', waitingFor: ['1'] });
    seats[1].match.ready([{ name: 'Bo', data: 'grappler' }]);
    run(2000);
    expect(seats[0].setup.players[1]).toEqual({ name: 'Bo', data: 'grappler' });
    expect(seats[0].heard('interrupted')).toEqual([]);
    expect(() => seats[0].match.ready([{}])).toThrow(/sent already/);
    expectPlayed(seats, 90);
  });

  test('hold play between rounds, each time, and an early ready counts once', () => {
    const { seats, run } = started({
      game: { step: (_, __, frame) => [150, 250].includes(frame.number) && frame.hold() },
    });
    seats[0].match.ready();
    run(10_000);
    seats[0].match.ready();
    for (const { match } of seats) expect(match).toMatchObject({ status: 'waiting', frame: 151, waitingFor: ['1'] });
    seats[1].match.ready();
    run(4000);
    for (const { match } of seats)
      expect(match).toMatchObject({ status: 'waiting', frame: 251, waitingFor: ['0', '1'] });
    for (const { match } of seats) match.ready();
    run(1000);
    expect(seats[0].events.map(({ name }) => name)).toEqual([
      'waiting',
      'running',
      'waiting',
      'running',
      'waiting',
      'running',
    ]);
    expectPlayed(seats, 280);
  });

  test('what is said while still connecting counts', () => {
    const { seats, run } = table({
      conditions,
      game: { step: (_, __, frame) => frame.number === 0 && frame.hold() },
      options: (i) => ({ ready: i === 0 }),
    });
    run(1000);
    expect(seats[1].heard('peerReady')).toEqual([{ peer: '0' }]);
    seats[0].match.setInputDelay(6);
    for (const i of [0, 1, 1]) seats[i].match.ready();
    run(2000);
    expect(seats[0].match).toMatchObject({ status: 'running', players: [{ inputDelay: 6 }, {}] });
  });

  test('a peer who quits before the start abandons the match', () => {
    const { seats, run } = started({ options: { ready: false } });
    seats[1].quit();
    run(1000);
    expect(seats[0].match.result).toMatchObject({ winners: [], reason: 'abandoned' });
    expect(seats[0].match.rematch()).toBe(false);
  });
});

describe('rematch', () => {
  const game = { step: (_, __, frame) => frame.number === 99 && frame.end([0]) };

  test('begins within one round trip of the last yes, with new picks, settings and seed', () => {
    const { network, seats, run } = table({ peers: 3, conditions: { delay: 50 }, game });
    run(3000);
    const { seed } = seats[0].setup;
    for (const { match, id } of seats) {
      run(7000);
      expect(match.rematch({ localPlayers: [{ data: `pick ${id}` }], settings: { stage: 2 }, rollbackWindow: 4 })).toBe(
        true,
      );
      expect(match).toMatchObject({ status: 'waiting', result: undefined });
    }
    const agreed = network.now;
    while (!seats.every(({ match }) => match.status === 'running' && match.tick > 0)) run(1);
    expect(network.now - agreed).toBeLessThanOrEqual(100);
    run(3000);
    expect(seats[1].setup).toMatchObject({
      settings: { stage: 2 },
      players: [{ data: 'pick 0' }, { data: 'pick 1' }, { data: 'pick 2' }],
    });
    expect(seats[1].setup.seed).not.toBe(seed);
    expect(seats[1].heard('ended')).toHaveLength(2);
    expectPlayed(seats, 99);
  });

  test('ignores packets of the last match', () => {
    const old = [];
    const tamper = (packet) => void (seats?.[0].heard('ended').length || old.push(packet));
    let seats;
    const made = table({ conditions, game, tamper });
    ({ seats } = made);
    made.run(3000);
    for (const { match } of seats) match.rematch();
    const packets = old.splice(0);
    expect(packets.length).toBeGreaterThan(200);
    for (const { from, to, bytes, reliable } of packets) {
      seats[from].wire.send(to, bytes, reliable);
      made.run(6);
    }
    made.run(3000);
    expect(seats[0].heard('misbehaved')).toEqual([]);
    expect(seats[0].heard('ended')).toMatchObject([{ reason: 'finished' }, { reason: 'finished' }]);
    expectPlayed(seats, 99);
  });

  test('on different settings is refused, and may be tried again', () => {
    const { seats, run } = table({ conditions, game });
    run(3000);
    for (const { match, id } of seats) match.rematch({ settings: id });
    run(1000);
    for (const { match } of seats) expect(match.result.reason).toBe('mismatch');
    for (const { match } of seats) match.rematch({ settings: 'same' });
    run(4000);
    for (const { match } of seats) expect(match.result.reason).toBe('finished');
  });

  test('goes ahead without a peer who has left', () => {
    const { seats, run } = table({ peers: 3, conditions, game });
    run(3000);
    seats[1].match.rematch();
    seats[2].match.rematch();
    run(500);
    seats[0].quit();
    run(4000);
    expect(seats[2].heard('peerLeft')).toEqual([{ peer: '0', reason: 'quit' }]);
    expect(seats[2].match.players.map(({ peer }) => peer)).toEqual(['1', '2']);
    expectPlayed(seats.slice(1), 99);
  });
});

describe('channels', () => {
  const isText = (data) => typeof data === 'string';
  const listen = ({ match }, accepts = isText) => {
    const heard = [];
    match.channel('chat', accepts).onMessage((data, from) => heard.push(`${from}: ${data}`));
    return heard;
  };

  test('deliver everything once and in order, from before the handshake, across a dead link', () => {
    const { seats, run, cut } = table({ peers: 3, conditions: { delay: 40, loss: 0.3 }, options: { ready: false } });
    cut(0, 2);
    const heard = seats.map((seat) => listen(seat));
    const chat = seats[0].match.channel('chat', isText);
    const lines = Array.from({ length: 300 }, (_, i) => `🥊 ${i}`);
    for (const line of lines) {
      chat.send(line);
      run(40);
    }
    run(10_000);
    expect(heard).toEqual([[], ...[1, 2].map(() => lines.map((line) => `0: ${line}`))]);
  });

  test('drop what the check refuses or throws on', () => {
    const { seats, run } = started();
    const heard = listen(seats[1], (data) => data.text.length < 5);
    const chat = seats[0].match.channel('chat', () => true);
    for (const data of [null, { text: 'far too long' }, { text: 'hi' }]) chat.send(data);
    run(1000);
    expect(heard).toHaveLength(1);
  });

  test('tell the sender what is too big, too fast or wrong', () => {
    const chat = started().seats[0].match.channel('chat', isText);
    expect(() => chat.send('x'.repeat(9000))).toThrow(/may take 8192 bytes/);
    expect(() => chat.send(5)).toThrow(/does not accept/);
    expect(() => Array.from({ length: 200 }, () => chat.send('spam'))).toThrow(/30 messages a second/);
  });
});
