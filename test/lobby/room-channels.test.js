import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { encode } from '../../src/bytes/msgpack.js';
import { RoomChannels } from '../../src/lobby/room-channels.js';
import { CHANNELS_LANE } from '../../src/lobby/room-transport.js';
import { Outbox } from '../../src/transport/outbox.js';
import { record } from '../transport/recorder.js';
import { roomLinks, seeded } from './room-links.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const count = (length, from = 0) => Array.from({ length }, (_, at) => from + at);
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

function lobby(ids = ['a', 'b', 'c']) {
  const network = roomLinks();
  const enter = (id) => {
    const links = network.enter(id);
    const dropped = [];
    const channels = new RoomChannels(links, ({ data, from, to, reason }) => dropped.push([data, from, to, reason]));
    channels.setMembers(ids.map((id) => ({ id })));
    const chat = channels.open('chat', Number.isInteger);
    const listen = (heard = []) => chat.onMessage((data) => heard.push(data)) && heard;
    return { links, channels, chat, listen, dropped };
  };
  return { network, enter };
}

describe("a room's channel", () => {
  it.each(count(5))('delivers once and in order over links that are lost and made anew (seed %i)', async (seed) => {
    const random = seeded(seed);
    const { network, enter } = lobby();
    const [a, b, c] = ['a', 'b', 'c'].map(enter);
    const heard = [b.listen(), c.listen(), a.listen()];
    for (const number of count(300)) {
      a.chat.send(number);
      if (random() < 0.1) network[random() < 0.5 ? 'cut' : 'mend']('a', random() < 0.5 ? 'b' : 'c');
      await pass(30 + random() * 20);
    }
    for (const id of 'bc') network.mend('a', id);
    await pass(20_000);
    expect(heard).toEqual([count(300), count(300), []]);
    expect(vi.getTimerCount()).toBe(0);
  });

  it('waits for a room that does not listen yet, and then for a listener', async () => {
    const { enter } = lobby(['a', 'b']);
    const a = enter('a');
    for (const number of count(50)) a.chat.send(number);
    await pass(500);
    const b = enter('b');
    await pass(5000);
    const heard = [b.listen(), b.listen()];
    await pass(0);
    expect(heard).toEqual([count(50), count(50)]);
  });

  it('keeps the rest for the next listener when one removes itself', async () => {
    const [a, b] = ['a', 'b'].map(lobby(['a', 'b']).enter);
    for (const number of count(3)) a.chat.send(number);
    await pass(100);
    const stop = b.chat.onMessage(() => stop());
    await pass(0);
    const heard = b.listen();
    await pass(0);
    expect(heard).toEqual([1, 2]);
  });

  it('hears a page that has reloaded, and numbers from 0 again', async () => {
    const { enter } = lobby(['a', 'b']);
    const heard = enter('b').listen();
    for (const number of count(2)) {
      enter('a').chat.send(number);
      await pass(100);
    }
    expect(heard).toEqual([0, 1]);
  });

  it('keeps the newest 1,000 for a member who does not answer, asks once a second, and goes on for the others', async () => {
    const { network, enter } = lobby();
    const [a, heard] = [enter('a'), enter('b').listen()];
    for (const number of count(1200)) {
      a.chat.send(number);
      await pass(40);
    }
    await pass(2000);
    const before = network.sent;
    await pass(10_000);
    expect(network.sent - before).toBe(10);
    const late = enter('c').listen();
    await pass(60_000);
    expect([heard, late]).toEqual([count(1200), count(1000, 200)]);
    expect(a.dropped).toEqual(count(200).map((number) => [number, 'a', 'c', 'unanswered']));
  });

  it('keeps the newest 1,000 for a listener', async () => {
    const [a, b] = ['a', 'b'].map(lobby(['a', 'b']).enter);
    for (const number of count(1100)) {
      a.chat.send(number);
      await pass(40);
    }
    const heard = b.listen();
    await pass(0);
    expect(heard).toEqual(count(1000, 100));
    expect(b.dropped).toEqual(count(100).map((number) => [number, 'a', 'b', 'no-listener']));
  });

  it("tells of a message that fails the receiver's check", async () => {
    const [a, b] = ['a', 'b'].map(lobby(['a', 'b']).enter);
    const heard = b.listen();
    for (const data of [1, 'two', 3]) a.channels.open('chat', Boolean).send(data);
    await pass(100);
    expect([heard, b.dropped]).toEqual([[1, 3], [['two', 'a', 'b', 'not-accepted']]]);
  });

  it('tells of what a member has not had when it leaves', async () => {
    const { enter } = lobby();
    const [a] = ['a', 'b'].map(enter);
    a.chat.send(1);
    await pass(100);
    a.channels.setMembers([{ id: 'a' }]);
    expect(a.dropped).toEqual([[1, 'a', 'c', 'left']]);
  });

  it('waits as it closes for a link that is on its way, and tells of what one that never opens has missed', async () => {
    const { network, enter } = lobby();
    const [a, b] = ['a', 'b', 'c'].map(enter);
    const heard = b.listen();
    for (const id of 'bc') network.cut('a', id);
    a.chat.send(1);
    const closed = a.channels.close(new Error('Left'), true);
    await pass(500);
    network.mend('a', 'b');
    await pass(1500);
    await closed;
    expect([heard, a.dropped, vi.getTimerCount()]).toEqual([[1], [[1, 'a', 'c', 'left']], 0]);
  });

  it('refuses what is too large, too fast or not accepted, and sends none of it', async () => {
    const [a, b] = ['a', 'b'].map(lobby(['a', 'b']).enter);
    const heard = b.listen();
    expect(() => a.channels.open('', Boolean)).toThrow('1 to 64 characters');
    expect(() => a.channels.open('chat', Boolean).send('x'.repeat(9000))).toThrow('8192 bytes');
    expect(() => a.chat.send('text')).toThrow('does not accept');
    for (const number of count(100)) a.chat.send(number);
    expect(() => a.chat.send(100)).toThrow(expect.objectContaining({ code: 'rate-limit' }));
    await pass(1000);
    expect(heard).toEqual(count(100));
  });

  it("limits a sender's rate, drops what is malformed, and shows the transport's listeners none of it", async () => {
    const random = seeded(1);
    const [a, b] = ['a', 'b'].map(lobby(['a', 'b']).enter);
    const [heard, raw] = [b.listen(), record(b.links.transport)];
    const [outbox, frames] = [new Outbox(), []];
    const send = a.links.openLane(CHANNELS_LANE, {});
    outbox.moveTo({ window: Infinity, send: (frame) => frames.push(frame) });
    for (const data of count(2000)) outbox.send(encode({ channel: 'chat', data }));
    for (const frame of frames.slice(0, 400)) send('b', frame);
    await pass(100);
    expect(heard).toEqual(count(256));
    for (const bytes of frames) {
      bytes[Math.floor(random() * bytes.length)] = random() * 256;
      send('b', random() < 0.2 ? bytes.subarray(0, random() * 40) : bytes);
      vi.advanceTimersByTime(20);
    }
    await pass(100);
    expect([heard.every(Number.isInteger), raw.messages]).toEqual([true, []]);
  });
});
