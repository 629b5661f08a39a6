import wrtc from '@roamhq/wrtc';
import { describe, expect, it, onTestFinished } from 'vitest';
import { defineInput } from '../../src/input/schema.js';
import { defineGame } from '../../src/rollback/game.js';
import { realRooms } from '../lobby/real-rooms.js';
import { eventually, watched } from '../transport/recorder.js';

const game = defineGame({
  version: 'walk-1',
  input: defineInput({ right: 'button' }),
  init: ({ players }) => ({ x: players.map(() => 0) }),
  step(state, inputs) {
    for (const [player, pad] of inputs.entries()) state.x[player] += Number(pad.right);
  },
});

/** Starts a match in each room, and drives it in real time with an input that keeps changing. */
function playAll(rooms, options) {
  return Promise.all(
    rooms.map(async (room) => {
      const match = await room.play(game, { inputDelay: 0, checksumInterval: 1, ...options });
      const timer = setInterval(() => match.update(performance.now(), () => ({ right: match.tick % 6 < 3 })), 4);
      onTestFinished(() => clearInterval(timer));
      return match;
    }),
  );
}

async function expectToPlayOn(matches) {
  const goal = Math.max(...matches.map((match) => match.tick)) + 90;
  await eventually(() => expect(Math.min(...matches.map((match) => match.confirmedTick))).toBeGreaterThan(goal));
  for (const { state, stats, status } of matches) {
    expect([status, stats.total.desyncs]).toEqual(['running', 0]);
    expect(stats.peers.map(({ checksum }) => checksum)).toContain('equal');
    expect(Math.min(...state.x)).toBeGreaterThan(goal / 3);
  }
}

function lagged(transport) {
  return { ...transport, send: (to, bytes, reliable) => setTimeout(transport.send, 40, to, bytes, reliable) };
}

describe('a match in a room', () => {
  it('goes on, with rollbacks, while the server stops and comes back', async () => {
    const { server, startAgain, create, join } = await realRooms();
    const host = await create();
    const matches = await playAll([host, await join({ code: host.code })], { wrap: lagged });
    await expectToPlayOn(matches);
    await server.close();
    await expectToPlayOn(matches);
    await startAgain();
    await eventually(() => expect(host.online && host.members.every(({ online }) => online)).toBe(true));
    await expectToPlayOn(matches);
    for (const { stats } of matches) expect(stats.total.rollbacks).toBeGreaterThan(0);
    expect(matches[0].players.map(({ local }) => local)).toEqual([true, false]);
  });

  it('is forfeited by leaving, and the one who stays can play the next guest', async () => {
    const { create, join } = await realRooms();
    const host = await create();
    const guest = await join({ code: host.code });
    const [stays, leaves] = await playAll([host, guest]);
    await expectToPlayOn([stays, leaves]);
    await expect(host.play(game)).rejects.toMatchObject({ code: 'room-busy' });
    await guest.leave();
    expect(leaves.closed).toBe(true);
    await eventually(() => expect(stays.result).toMatchObject({ winners: [0], reason: 'forfeit' }));
    await eventually(() => expect(host.peers).toEqual([host.id]));
    await expectToPlayOn(await playAll([host, await join({ code: host.code })]));
    expect(stays.closed).toBe(true);
  });

  it('counts players only, and reports its progress', async () => {
    const { create, join } = await realRooms();
    const stages = [];
    const onProgress = (stage) => stages.push(stage);
    const host = await create({ game, spectators: 1, onProgress });
    const spectator = await join({ game, code: host.code, role: 'spectator' });
    await expect(spectator.play(game)).rejects.toMatchObject({ code: 'not-a-player' });
    await expect(host.play({ ...game, version: 'walk-2' })).rejects.toMatchObject({ code: 'invalid-game' });
    const playing = playAll([host], { onProgress });
    const matches = [...(await playAll([await join({ game, code: host.code })])), ...(await playing)];
    await expectToPlayOn(matches);
    expect(matches[1].players).toHaveLength(2);
    expect(stages).toEqual(['signaling', 'waiting', 'connecting', 'ready']);
  });

  it('follows a quick match', async () => {
    const { quick } = await realRooms();
    const [first, second] = await Promise.all([1, 2].map(async () => playAll([await quick({ game })])));
    await expectToPlayOn([...first, ...second]);
  });

  it('is played by three though two of them cannot link', async () => {
    const { join, via } = await realRooms();
    const enter = (options) => join({ code: 'dojo', create: true, size: 3, ...options });
    // The first to arrive offers to the others in turn: its second offer is never made.
    const rtc = watched(wrtc);
    let offers = 0;
    rtc.RTCPeerConnection.prototype.createOffer = function () {
      return ++offers === 2 ? new Promise(() => {}) : wrtc.RTCPeerConnection.prototype.createOffer.call(this);
    };
    const matches = await playAll([await enter({ transport: via({ wrtc: rtc }) }), await enter(), await enter()]);
    await expectToPlayOn(matches);
    expect(matches[0].stats.peers.map(({ forwarded }) => forwarded)).toEqual([false, true]);
  });
});

describe('play fails clearly', () => {
  it('when there is no route, naming TURN', async () => {
    const { create, join, via } = await realRooms();
    const transport = via({ wrtc: watched(wrtc, { iceTransportPolicy: 'relay' }) });
    const host = await create({ transport });
    await join({ transport, code: host.code });
    await expect(host.play(game)).rejects.toMatchObject({
      code: 'connection-failed',
      message: expect.stringContaining('TURN'),
    });
  });

  it('on a bad game or option, without waiting for an opponent', async () => {
    const room = await (await realRooms()).create();
    await expect(room.play({})).rejects.toMatchObject({ code: 'invalid-game' });
    await expect(room.play(game, { tickRate: 0 })).rejects.toMatchObject({ code: 'invalid-option' });
  });

  it('when it is aborted, the server is lost or the room is left', async () => {
    const { server, create, via } = await realRooms();
    const [room, other] = [await create(), await create({ transport: via({ reconnectTimeout: 300 }) })];
    await expect(room.play(game, { timeout: 20 })).rejects.toMatchObject({ code: 'timeout' });
    const controller = new AbortController();
    const aborted = room.play(game, { signal: controller.signal });
    await expect(room.play(game)).rejects.toMatchObject({ code: 'room-busy' });
    controller.abort();
    const left = room.play(game);
    await expect(aborted).rejects.toMatchObject({ code: 'aborted' });
    room.leave();
    await expect(left).rejects.toMatchObject({ code: 'room-left' });
    await expect(room.play(game)).rejects.toMatchObject({ code: 'room-left' });
    await Promise.all([expect(other.play(game)).rejects.toMatchObject({ code: 'signaling-lost' }), server.close()]);
  });
});
