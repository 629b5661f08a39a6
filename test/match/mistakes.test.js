// Mistakes of a game's own code, and messages that no honest peer sends.
import { describe, expect, test } from 'vitest';
import { createLocalMatch } from '../../src/index.js';
import { createNetwork, withConditions } from '../../src/testing.js';
import { stateOfSize } from '../recovery/recovery-support.js';
import { table, watchedGame } from '../support/table.js';

const conditions = { delay: 20 };
const withCode = (code) => expect.objectContaining({ code });

/** Plays on through whatever is thrown, as a page's frame loop does, and returns it. */
function thrownIn(network, ms) {
  const thrown = [];
  for (const until = network.now + ms; network.now < until; ) {
    try {
      network.run(until - network.now);
    } catch (error) {
      thrown.push(error);
    }
  }
  return thrown;
}

test.each([
  ['an async source', async () => ({ left: true }), {}],
  ['an async source in a list', [() => ({}), async () => ({})], {}],
  ['an async produceInput', () => ({}), { produceInput: async () => ({}) }],
])('%s is told on the first tick', (_, source, overrides) => {
  const match = createLocalMatch({ game: watchedGame({}, overrides) });
  const play = () => {
    for (let now = 0; now < 200; now += 16) match.update(now, source);
  };
  expect(play).toThrow(withCode('invalid-input'));
  expect(match.tick).toBe(0);
});

test.each([undefined, null, 'draw', 7])('the listener %j is refused where it is given', (listener) => {
  const match = createLocalMatch({ game: watchedGame({}) });
  expect(() => match.on('ended', listener)).toThrow(withCode('invalid-option'));
  expect(() => match.onEffect('frame', listener)).toThrow(withCode('invalid-option'));
  expect(() => match.channel('chat', Array.isArray).onMessage(listener)).toThrow(withCode('invalid-option'));
  expect(() => match.channel('other', listener)).toThrow(withCode('invalid-option'));
});

test('an effect handler whose stage is no function is refused where it is given', () => {
  const match = createLocalMatch({ game: watchedGame({}) });
  expect(() => match.onEffect('frame', { confirm: 'ko.wav' })).toThrow(withCode('invalid-option'));
});

test.each([
  ['of the test network', (transport) => transport],
  ['with conditions', (transport) => withConditions(transport, {})],
])('a transport %s refuses a message over 16 KiB', (_, wrap) => {
  const transport = wrap(createNetwork().transport('a'));
  transport.send('b', new Uint8Array(16 * 1024), true);
  expect(() => transport.send('b', new Uint8Array(16 * 1024 + 1), true)).toThrow(withCode('invalid-option'));
});

describe.each([
  [
    'keeps throwing',
    () => {
      throw new Error('pad unplugged');
    },
  ],
  ['keeps giving what does not fit', () => ({ lean: 99 })],
])('a peer whose input source %s', (_, broken) => {
  test.each([2, 3])('is dropped by the rest of %i, and ends too', (peers) => {
    const network = createNetwork({ conditions });
    const input = (peer) => () => (peer === 0 && network.now > 1000 ? broken() : {});
    const [faulty, other] = network.play(watchedGame({}), { peers, input });
    const ends = [];
    faulty.on('ended', ({ reason }) => ends.push(reason));
    expect(thrownIn(network, 20_000).length).toBeGreaterThan(0);
    expect([other.players[0].gone, faulty.status, ends]).toEqual([true, 'ended', ['connection-lost']]);
  });
});

describe('nothing is thrown at a peer that is sent', () => {
  /** The sender's own checks would refuse these keys, so the last letter of one is changed on the wire. */
  const renaming = (key) => ({
    disguised: `${key.slice(0, -1)}~`,
    tamper({ bytes }) {
      const copy = Buffer.from(bytes);
      const at = copy.indexOf(this.disguised);
      if (at >= 0) copy.write(key, at);
      return new Uint8Array(copy);
    },
  });

  describe.each(['toJSON', 'toString', 'valueOf', '__proto__'])('the keys constructor and %s', (key) => {
    const rename = renaming(key);
    const data = { constructor: 1, [rename.disguised]: 1 };
    const tamper = (packet) => rename.tamper(packet);

    test.each([
      ['a pick', { localPlayers: [{ data }] }],
      ['settings', { settings: data }],
    ])('in %s', (_, sent) => {
      const { network } = table({ conditions, tamper, options: (i) => (i ? sent : {}) });
      expect(thrownIn(network, 10_000)).toEqual([]);
    });

    test('on a channel', () => {
      const { network, seats } = table({ conditions, tamper });
      const channels = seats.map(({ match }) => match.channel('chat', () => true));
      network.run(1000);
      channels[1].send(data);
      expect(thrownIn(network, 3000)).toEqual([]);
    });
  });

  test('the messages of a resync, cut short or filled with noise, and they are counted', () => {
    const sent = [];
    const tamper = ({ from, bytes, reliable }) => void (from === '1' && reliable && sent.push(bytes.slice()));
    const { network, seats, run } = table({
      conditions,
      tamper,
      options: { allowResync: true },
      game: stateOfSize(40_000),
    });
    run(1000);
    sent.length = 0;
    seats[1].match.resync();
    run(2000);
    const rejected = () => seats[0].match.stats.peers[0].total.packetsRejected;
    const pieces = sent.filter(({ length }) => length > 1000);
    expect(pieces.length).toBeGreaterThan(1);
    const before = rejected();
    for (const bytes of pieces) seats[0].listener.message('1', bytes.slice(0, 2), true, network.now);
    expect(rejected() - before).toBe(pieces.length);
    for (const bytes of sent.slice()) {
      for (const keep of [1, 3, 8, 20]) {
        for (const damaged of [bytes.slice(0, keep), bytes.slice().fill(0xc1, keep), bytes.slice().fill(0x91, keep)])
          seats[0].listener.message('1', damaged, true, network.now);
      }
    }
    expect(thrownIn(network, 3000)).toEqual([]);
  });
});
