// The pages of docs/online, run as they stand there. They play in real time, over real links.
import { expect, onTestFinished, test, vi } from 'vitest';
import * as hitconfirm from '../../src/index.js';
import { runExample } from '../docs/example.js';
import { realRooms } from '../lobby/real-rooms.js';
import { game as anySize, drive, expectToPlayOn } from '../transport/matches.js';
import { eventually } from '../transport/recorder.js';

const game = hitconfirm.defineGame({ ...anySize, players: 2 });
const SITE = 'https://example.com/play';

/** Opens a guide's page at an address, with a right arrow that is always held. `loops` are those that it has started. */
function open(guide, { via }, { href = SITE, block = 0, modules } = {}) {
  const element = { textContent: '', append: (text) => (element.textContent += text) };
  const loops = [];
  const library = {
    ...hitconfirm,
    inviteCode: () => hitconfirm.inviteCode(href),
    inviteLink: (room) => hitconfirm.inviteLink(room, href),
    keyboard: () => () => ({ right: true }),
    runLoop(match, options) {
      loops.push({ match, update: vi.spyOn(match, 'update') });
      onTestFinished(hitconfirm.runLoop(match, options));
    },
  };
  const ran = runExample(`docs/online/${guide}.md`, {
    block,
    expose: ['room'],
    globals: { document: { querySelector: () => element }, addEventListener() {} },
    modules: {
      hitconfirm: library,
      'hitconfirm/simple-peer': { simplePeer: () => via() },
      './game.js': { game, render() {} },
      ...modules,
    },
  });
  onTestFinished(async () => (await ran).room.leave());
  return { element, loops, ran };
}

test('a friend who opens the invite link plays the one who made it', async () => {
  const rooms = await realRooms();
  const host = open('rooms', rooms);
  await eventually(() => expect(host.element.textContent).toContain(`${SITE}#room=`));
  const friend = open('rooms', rooms, { href: host.element.textContent });
  await Promise.all([host.ran, friend.ran]);
  await expectToPlayOn([host, friend].map(({ loops }) => loops[0].match));
});

test("the spectator's page follows a match that has begun", async () => {
  const rooms = await realRooms();
  const host = await rooms.create({ game, spectators: 32 });
  const guest = await rooms.join({ game, code: host.code });
  const matches = await Promise.all([host, guest].map(async (room) => drive(await room.play(game))));
  await expectToPlayOn(matches);
  const { loops } = open('spectators', rooms, { href: hitconfirm.inviteLink(host, SITE) });
  matches[0].forfeit();
  await eventually(() => expect(loops[0].match.result.winners).toEqual(matches[1].result.winners));
  expect(loops[0].match.state).toEqual(matches[1].state);
});

test("the lobby's page chats, and stops the loop of each match for the next", async () => {
  const rooms = await realRooms();
  const modules = { './lobby.js': await runExample('docs/online/lobbies.md') };
  const first = open('lobbies', rooms, { block: 1, modules });
  await first.ran;
  const second = open('lobbies', rooms, { block: 1, modules });
  const { room } = await second.ran;
  const statuses = (turn) => [first, second].map(({ loops }) => loops[turn].match.status);
  await eventually(() => expect(statuses(0)).toEqual(['running', 'running']));
  expect(first.element.textContent).toBe(`${room.id}: Hello\n`);
  second.loops[0].match.forfeit();
  await eventually(() => expect(statuses(1)).toEqual(['running', 'running']));
  first.loops[0].update.mockClear();
  await expectToPlayOn([first, second].map(({ loops }) => loops[1].match));
  expect(first.loops[0].update).not.toHaveBeenCalled();
});

test("the transport between tabs plays a match, though the second tab misses the first one's greeting", async () => {
  class Channel extends BroadcastChannel {
    constructor(name) {
      super(name);
      onTestFinished(() => this.close());
    }
  }
  const { playBetweenTabs } = await runExample('docs/online/transports.md', { globals: { BroadcastChannel: Channel } });
  const left = drive(playBetweenTabs(game, 'left'));
  left.update(performance.now(), () => ({}));
  await expectToPlayOn([left, drive(playBetweenTabs(game, 'right'))]);
});
