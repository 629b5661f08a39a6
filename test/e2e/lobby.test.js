import wrtc from '@roamhq/wrtc';
import { describe, expect, it } from 'vitest';
import { decode, encode } from '../../src/bytes/msgpack.js';
import { listRooms } from '../../src/index.js';
import { realRooms, watchedSockets } from '../lobby/real-rooms.js';
import { expectToPlayOn, playAll, game as walk } from '../transport/matches.js';
import { eventually, record, watched } from '../transport/recorder.js';

const game = { name: 'brawl', version: '1' };

function listen(room, ...names) {
  const events = [];
  for (const name of names) room.on(name, (event) => events.push([name, event]));
  return events;
}

/** Sockets on which the server's messages are changed by `edit`. */
function editedSockets(edit) {
  return class extends watchedSockets() {
    emit(name, data, ...rest) {
      return super.emit(name, name === 'message' ? encode(edit(decode(new Uint8Array(data)))) : data, ...rest);
    }
  };
}
const quickBeat = (message) => (message.type === 'hello' ? { ...message, heartbeatMs: 200 } : message);

async function expectToReach(from, to, heard = record(to.transport)) {
  await eventually(() => {
    from.transport.send(to.id, Uint8Array.of(7), false);
    expect(heard.messages.at(-1)).toMatchObject({ from: from.id });
  });
}

describe('a lobby', () => {
  it('shares members, ready flags and properties, with events', async () => {
    const { create, join } = await realRooms();
    const host = await create({ roomProperties: { stage: 'dock', rounds: 3 } });
    const events = listen(host, 'joined', 'memberChanged', 'propertiesChanged');
    const guest = await join({ code: host.code, properties: { name: 'Ada' } });
    const ada = { id: guest.id, role: 'player', ready: false, online: true, properties: { name: 'Ada' } };
    await guest.updateSelf({ ready: true, properties: { pick: 2 } });
    const changed = { ...ada, ready: true, properties: { name: 'Ada', pick: 2 } };
    expect(guest.members[1]).toEqual(changed);
    await host.update({ properties: { stage: 'roof', rounds: null } });
    await eventually(() => expect(guest.properties).toEqual({ stage: 'roof' }));
    expect(events).toEqual([
      ['joined', ada],
      ['memberChanged', changed],
      ['propertiesChanged', { stage: 'roof' }],
    ]);
    await expect(guest.update({ locked: true })).rejects.toMatchObject({ code: 'not-owner' });
    await expect(guest.updateSelf({ redy: true })).rejects.toMatchObject({ code: 'invalid-option' });
    await expect(host.kick()).rejects.toMatchObject({ code: 'invalid-option' });
    expect(() => host.on('join', () => {})).toThrow('joined');
  });

  it('kicks, locks, and finds a new owner', async () => {
    const { create, join } = await realRooms();
    const host = await create({ size: 3 });
    const [heir, pest] = [await join({ code: host.code }), await join({ code: host.code })];
    const [heirHeard, pestHeard] = [listen(heir, 'left', 'ownerChanged'), listen(pest, 'closed')];
    await host.kick(pest.id);
    await eventually(() => expect(pestHeard).toMatchObject([['closed', { code: 'kicked' }]]));
    await expect(join({ token: pest.token })).rejects.toMatchObject({ code: 'seat-lost' });
    await host.update({ locked: true });
    await expect(join({ code: host.code })).rejects.toMatchObject({ code: 'room-locked' });
    await host.leave();
    await eventually(() =>
      expect(heirHeard).toMatchObject([
        ['left', { id: pest.id }],
        ['left', { id: host.id }],
        ['ownerChanged', heir.id],
      ]),
    );
    await expect(host.updateSelf({ ready: true })).rejects.toMatchObject({ code: 'room-left' });
  });

  it('lists public rooms by the page, joins at random, and keeps games apart', async () => {
    const { create, join, joinRandom, via } = await realRooms();
    const open = await create({ game, public: true });
    const guarded = await create({ game, public: true, password: 'sesame' });
    await create({ game });
    await create({ game: { ...game, version: '2' }, public: true });
    const first = await listRooms({ transport: via(), game, limit: 1 });
    const second = await listRooms({ transport: via(), game, after: first.next });
    expect([...first.rooms, ...second.rooms].map(({ code }) => code).sort()).toEqual([open.code, guarded.code].sort());
    expect(second.next).toBeNull();
    await expect(join({ code: open.code })).rejects.toMatchObject({ code: 'room-not-found' });
    expect((await joinRandom({ game })).code).toBe(open.code);
    await expect(joinRandom({ game })).rejects.toMatchObject({ code: 'room-not-found' });
    await expect(joinRandom({})).rejects.toMatchObject({ code: 'invalid-option' });
    await expect(join({ game, code: guarded.code })).rejects.toMatchObject({ code: 'wrong-password' });
    expect((await join({ game, code: guarded.code, password: 'sesame' })).peers).toHaveLength(2);
  });

  it('keeps games apart that differ only at the end of a long contentHash', async () => {
    const { create, join } = await realRooms();
    const ending = (last) => ({ ...game, contentHash: `${'x'.repeat(200)}${last}` });
    const { code } = await create({ game: ending(1) });
    await expect(join({ code, game: ending(2) })).rejects.toMatchObject({ code: 'game-version' });
    expect((await join({ code, game: ending(1) })).peers).toHaveLength(2);
  });

  it('tries a link that failed again when play is called again', async () => {
    const { create, join, via } = await realRooms();
    const rtc = watched(wrtc);
    rtc.RTCPeerConnection.prototype.setRemoteDescription = async function (description) {
      if (description.type === 'answer') for (const connection of rtc.connections.splice(0)) connection.close();
      await wrtc.RTCPeerConnection.prototype.setRemoteDescription.call(this, description);
    };
    const host = await create({ transport: via({ wrtc: rtc }) });
    const guest = await join({ code: host.code, transport: via({ wrtc: rtc }) });
    const tries = await Promise.allSettled([host.play(walk), guest.play(walk)]);
    expect(tries.map(({ reason }) => reason?.code)).toEqual(['connection-failed', 'connection-failed']);
    delete rtc.RTCPeerConnection.prototype.setRemoteDescription;
    await expectToPlayOn(await playAll([host, guest]));
  });

  it('links a spectator when either end first sends, and loses no reliable message', async () => {
    const { create, join, via } = await realRooms();
    const rtc = watched(wrtc);
    const host = await create({ spectators: 2 });
    const one = await join({ code: host.code, role: 'spectator', transport: via({ wrtc: rtc }) });
    const made = rtc.connections.length;
    const two = await join({ code: host.code, role: 'spectator' });
    await eventually(() => expect([host.members.length, one.members.length]).toEqual([3, 3]));
    expect([rtc.channels.length, made, two.peers]).toEqual([0, 1, [host.id]]);
    const heard = new Map([host, one, two].map((room) => [room, record(room.transport)]));
    for (const [from, to] of [
      [two, host],
      [one, two],
      [two, one],
    ]) {
      for (const byte of [1, 2, 3]) from.transport.send(to.id, Uint8Array.of(byte), true);
    }
    for (const { messages } of heard.values()) {
      await eventually(() => expect(messages.map(({ bytes }) => bytes[0])).toEqual([1, 2, 3]));
    }
    expect(heard.get(host).events).toEqual([`added ${two.id}`]);
  });

  it("uses the server's ICE servers, and renews them", async () => {
    const { create, join, via } = await realRooms();
    let handedOut = 0;
    const WebSocket = editedSockets((message) =>
      message.type === 'ice'
        ? {
            ...message,
            ttlMs: 1,
            iceServers: [{ urls: ['turn:127.0.0.1:9'], username: `${++handedOut}`, credential: 'c' }],
          }
        : quickBeat(message),
    );
    const rtc = watched(wrtc);
    const host = await create({ transport: via({ WebSocket, wrtc: rtc }) });
    await eventually(() => expect(handedOut).toBeGreaterThan(1));
    await expectToReach(await join({ code: host.code }), host);
    expect(Number(rtc.connections.at(-1).given.iceServers[0].username)).toBeGreaterThan(1);
  });
});

describe('a seat', () => {
  it('is kept when the socket dies silently, and a change made meanwhile arrives', async () => {
    const { create, join, via } = await realRooms();
    const WebSocket = editedSockets(quickBeat);
    const host = await create();
    const hostHeard = record(host.transport);
    const guest = await join({ code: host.code, transport: via({ WebSocket }) });
    await expectToReach(guest, host, hostHeard);
    const events = listen(guest, 'onlineChanged', 'closed');
    WebSocket.made[0].muted = true;
    await guest.updateSelf({ ready: true });
    expect(events).toEqual([
      ['onlineChanged', false],
      ['onlineChanged', true],
    ]);
    await eventually(() => expect(host.members[1]).toMatchObject({ id: guest.id, ready: true, online: true }));
    expect(hostHeard.events).toEqual([`added ${guest.id}`]);
  });

  it('outlives a restart of the server, with the password and properties', async () => {
    const { server, startAgain, create, join } = await realRooms();
    const host = await create({ size: 3, password: 'sesame', roomProperties: { stage: 'dock' } });
    const { code } = host;
    const guest = await join({ code, password: 'sesame', properties: { name: 'Ada' } });
    await guest.updateSelf({ ready: true });
    const { members } = guest;
    await server.close();
    await eventually(() => expect([host.online, guest.online]).toEqual([false, false]));
    await startAgain();
    await eventually(() => expect([host.online, guest.online, host.members]).toEqual([true, true, members]));
    await expect(join({ code })).rejects.toMatchObject({ code: 'wrong-password' });
    const late = await join({ code, password: 'sesame' });
    expect([late.owner, late.properties, late.members.slice(0, 2)]).toEqual([host.id, { stage: 'dock' }, members]);
    await expectToReach(late, guest);
  });

  it('is not given up when the restarted server says to wait a minute', async () => {
    const { server, startAgain, create, via } = await realRooms();
    let refusals = 0;
    const refusal = { type: 'error', code: 'too-many-attempts', message: 'Wait a minute' };
    const WebSocket = editedSockets((message) =>
      message.type === 'hello' && WebSocket.made.length > 1 && !refusals++ ? refusal : message,
    );
    const host = await create({ transport: via({ WebSocket }) });
    const events = listen(host, 'onlineChanged', 'closed');
    await server.close();
    await startAgain();
    await eventually(() => expect(events).toHaveLength(2));
    expect([events[1], refusals > 0]).toEqual([['onlineChanged', true], true]);
  });

  it.each([0, 1])('is taken back by its token after a reload of member %i, with new links', async (reloads) => {
    const { create, join } = await realRooms();
    const host = await create({ game });
    const rooms = [host, await join({ game, code: host.code })];
    const stays = rooms[1 - reloads];
    let old = rooms[reloads];
    await expectToReach(old, stays);
    for (let count = 0; count < 2; count++) {
      const events = listen(old, 'closed');
      const back = await join({ game, token: old.token });
      expect([back.id, back.peers, back.resumed]).toEqual([old.id, stays.peers, true]);
      await expectToReach(stays, back);
      await expectToReach(back, stays);
      expect(events).toMatchObject([['closed', { code: 'replaced' }]]);
      old = back;
    }
  });

  it('is a new one when the token is stale and there is a code', async () => {
    const { create, join } = await realRooms();
    const host = await create();
    const guest = await join({ code: host.code, token: null });
    await guest.leave();
    const next = await join({ code: host.code, token: guest.token });
    expect(next.id).not.toBe(guest.id);
    expect([host.resumed, guest.resumed, next.resumed]).toEqual([false, false, false]);
    await expect(join({ token: 'nonsense' })).rejects.toMatchObject({ code: 'invalid-option' });
  });
});

describe('quick match', () => {
  it('shows the ping, and searches on without a declined opponent', async () => {
    const { quick } = await realRooms();
    const offers = [];
    const stages = [];
    const controller = new AbortController();
    const picky = quick({
      game,
      onProgress: (stage) => stages.push(stage),
      accept: (offer) => offers.push(offer) && offer.opponents[0].properties.name === 'Bea',
    });
    let searches = 0;
    const onProgress = (stage) => (searches += Number(stage === 'waiting'));
    const declined = quick({ game, properties: { name: 'Al' }, signal: controller.signal, onProgress });
    await eventually(() => expect([searches, stages.filter((stage) => stage === 'waiting').length]).toEqual([2, 2]));
    controller.abort();
    await expect(declined).rejects.toMatchObject({ code: 'aborted' });
    const [room, other] = await Promise.all([picky, quick({ game, properties: { name: 'Bea' } })]);
    expect(room.peers).toEqual(other.peers);
    expect(offers.map(({ opponents }) => opponents[0].properties.name)).toEqual(['Al', 'Bea']);
    for (const { ping, signal } of offers) expect([ping > 0, signal.aborted]).toEqual([true, true]);
    const round = ['signaling', 'waiting', 'connecting'];
    expect(stages).toEqual([...round, ...round, 'ready']);
  });

  it('searches on however often it is declined', async () => {
    const { quick } = await realRooms();
    const unlucky = quick({ game });
    for (let count = 0; count < 4; count++) {
      const accept = () => Promise.reject(new Error('no thanks'));
      await expect(quick({ game, accept })).rejects.toThrow('no thanks');
    }
    const [room, other] = await Promise.all([unlucky, quick({ game })]);
    expect(room.code).toBe(other.code);
  });

  it('gathers a party across a restart of the server', async () => {
    const { server, startAgain, quick } = await realRooms();
    const stages = [];
    const early = quick({ game, size: 3, onProgress: (stage) => stages.push(stage) });
    await eventually(() => expect(stages).toContain('waiting'));
    await server.close();
    await startAgain();
    const rooms = await Promise.all([early, quick({ game, size: 3 }), quick({ game, size: 3 })]);
    for (const { peers } of rooms) expect(peers).toEqual(rooms.map(({ id }) => id).sort());
  });

  it('gives up on its timeout, and for a player who does not answer', async () => {
    const { quick } = await realRooms();
    await expect(quick({ game, timeout: 50 })).rejects.toMatchObject({ code: 'timeout' });
    const controller = new AbortController();
    const patient = quick({ game, signal: controller.signal });
    const absent = quick({ game, accept: () => new Promise(() => {}), acceptTimeout: 100 });
    await expect(absent).rejects.toMatchObject({ code: 'timeout', message: expect.stringContaining('accept') });
    controller.abort();
    await expect(patient).rejects.toMatchObject({ code: 'aborted' });
  });
});
