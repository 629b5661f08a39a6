// The examples in docs/your-game. Those that need a browser are in test/e2e: keyboard and your-game.
import { expect, test, vi } from 'vitest';
import * as hitconfirm from '../../src/index.js';
import { memoryState, objectState } from '../../src/state.js';
import { createNetwork, syncTest } from '../../src/testing.js';
import { warnings } from '../support/console.js';
import { runExample } from './example.js';

const run = (page, options) => runExample(`docs/your-game/${page}.md`, options);
const laggy = () => createNetwork({ conditions: { delay: 60 } });

/** Presses `field` on every `period`th tick. */
function tapping(field, period) {
  let tick = 0;
  return () => ({ [field]: ++tick % period === 0 });
}

function expectAgreementAfterRollbacks({ stats }) {
  expect(stats.total.rollbacks).toBeGreaterThan(0);
  expect(stats.peers[0].checksum).toBe('equal');
}

test('ten punches win the first game', async () => {
  const { game } = await run('games');
  const network = laggy();
  const [, loser] = network.play(game, { input: (peer) => (peer ? () => ({}) : tapping('punch', 10)) });
  network.run(4000);
  expect(loser.result).toMatchObject({ winners: [0], reason: 'ko' });
  expect(loser.state.health).toEqual([100, 0]);
  expectAgreementAfterRollbacks(loser);
});

test('settings, picks and effects arrive as the typed game declares them', async () => {
  const { game, announceHits } = await run('games', { language: 'ts' });
  const network = laggy();
  const options = { settings: { health: 5 }, localPlayers: [{ data: { character: 'Ada' } }] };
  const [match] = network.play(game, { ...options, input: () => tapping('punch', 20) });
  const said = [];
  announceHits(match, (text) => said.push(text));
  network.run(1500);
  expect(said.slice(0, 2)).toEqual(['Ada has 4 left', 'Ada has 3 left']);
});

test('an emulator rolls back with its own save states', async () => {
  class Emulator {
    #ram = new Uint8Array(2);
    runFrame = (pads) => this.#ram.set(pads.map(({ a, b }, i) => 3 * this.#ram[i] + a + 2 * b));
    saveState = () => this.#ram.slice();
    loadState = (snapshot) => this.#ram.set(snapshot);
  }
  const { game } = await run('choosing-state', { modules: { './emulator.js': { Emulator } } });
  const network = laggy();
  const [match] = network.play(game);
  network.run(3000);
  expectAgreementAfterRollbacks(match);
});

test('the existing game passes syncTest with its drawing, and each of its five hits is heard once', async () => {
  const log = vi.fn();
  const scene = await run('existing-games', { trackedAs: 'game/scene.js', globals: { console: { log } } });
  const { game } = await run('existing-games', { block: 2, modules: { './game/scene.js': scene } });
  const pen = { clearRect() {}, fillRect() {} };
  warnings();
  expect(syncTest(game, { render: ({ state }) => state.draw(pen) }).ticks).toBe(2000);

  const network = laggy();
  const [, match] = network.play(game, { input: (peer) => (peer ? () => ({}) : tapping('fire', 20)) });
  network.run(4500);
  expect(match.result.winners).toEqual([0]);
  expectAgreementAfterRollbacks(match);
  expect(log.mock.calls).toEqual(Array(2 * 5).fill(['hit']));
});

test("a load leaves alone sprites and the camera's position, and no other position", async () => {
  class Sprite {}
  class Camera {
    position = 1;
  }
  const { saving } = await run('existing-games', {
    block: 4,
    globals: { objectState, Sprite, Camera },
    expose: ['saving'],
  });
  const state = { position: 1, camera: new Camera(), sprite: new Sprite() };
  const snapshot = saving.save(state);
  state.position = state.camera.position = state.sprite.angle = 2;
  saving.load(state, snapshot);
  expect(state).toEqual({ position: 1, camera: { position: 2 }, sprite: { angle: 2 } });
});

test('a load restores only the ranges of a memory', async () => {
  const memory = new Uint8Array(0x50000);
  const { saving } = await run('emulators', { block: 1, globals: { memoryState, memory }, expose: ['saving'] });
  const snapshot = saving.save({});
  memory.fill(1);
  saving.load({}, snapshot);
  expect([0x7fff, 0x8000, 0x3ffff, 0x40000, 0x4ffff].map((address) => memory[address])).toEqual([0, 1, 1, 0, 0]);
});

test('a WebAssembly game rolls back', async () => {
  const sized = (...bytes) => [bytes.length, ...bytes];
  const name = (text) => sized(...Buffer.from(text));
  // start(seed) stores the seed at address 0, and advance(a, b) makes that number (3 * n + a) * 5 + b.
  const start = [0, 0x41, 0, 0x20, 0, 0x36, 2, 0, 0x0b];
  const timesPlus = (factor, parameter) => [0x41, factor, 0x6c, 0x20, parameter, 0x6a];
  const advance = [0, 0x41, 0, 0x41, 0, 0x28, 2, 0, ...timesPlus(3, 0), ...timesPlus(5, 1), 0x36, 2, 0, 0x0b];
  const sections = [
    [1, ...sized(2, 0x60, 1, 0x7f, 0, 0x60, 2, 0x7f, 0x7f, 0)],
    [3, ...sized(2, 0, 1)],
    [5, ...sized(1, 0, 1)],
    [7, ...sized(3, ...name('memory'), 2, 0, ...name('start'), 0, 0, ...name('advance'), 0, 1)],
    [10, ...sized(2, ...sized(...start), ...sized(...advance))],
  ];
  const wasm = Uint8Array.of(...Buffer.from('\0asm'), 1, 0, 0, 0, ...sections.flat());
  const fetch = async () => new Response(wasm, { headers: { 'content-type': 'application/wasm' } });
  const { game } = await run('emulators', { globals: { fetch } });
  const network = laggy();
  const [match] = network.play(game);
  network.run(3000);
  expect(new Uint32Array(match.state.memory.buffer)[0]).toBeGreaterThan(1);
  expectAgreementAfterRollbacks(match);
});

test('the dice roll alike on both peers', async () => {
  const { game } = await run('determinism');
  const network = laggy();
  const [, match] = network.play(game);
  network.run(3000);
  expect(match.state.total).toBeGreaterThan(0);
  expectAgreementAfterRollbacks(match);
});

test('of two opposite directions from two devices, the later wins', async () => {
  const { keyboard, gamepad } = hitconfirm;
  const held = { keyboard: {}, gamepad: {} };
  const fake = (device) => (bindings) => {
    device(bindings).dispose(); // Throws if the page names a control wrongly.
    return () => held[device.name];
  };
  const modules = { hitconfirm: { ...hitconfirm, keyboard: fake(keyboard), gamepad: fake(gamepad) } };
  const { input, controls } = await run('input', { modules });
  held.keyboard = { left: true };
  expect(input.create(controls(0))).toEqual({ left: true, right: false, jump: false });
  held.gamepad = { right: true, jump: true };
  expect(input.create(controls(0))).toEqual({ left: false, right: true, jump: true });
});

test('the match screen tells of waiting, pauses, trouble and each kind of end', async () => {
  const network = laggy();
  const runLoop = (match, { input }) => network.drive(match, input);
  const { play } = await run('matches', { modules: { hitconfirm: { runLoop } } });
  const { rules } = await run('matches', { block: 1, expose: ['rules'] });
  const game = { ...(await run('games')).game, rules };
  const peers = ['a', 'b'];
  const shown = [];
  const [a, b] = peers.map((id, i) =>
    play(hitconfirm.createMatch({ game, peers, seed: 1, transport: network.transport(id) }), {
      input: i ? () => ({}) : tapping('punch', 30),
      showMessage: (text) => (shown[i] = text),
    }),
  );
  const shownAfter = (ms) => {
    network.run(ms);
    return shown;
  };
  expect(shownAfter(30)).toEqual(Array(2).fill('Waiting for the other player'));
  expect(shownAfter(1000)).toEqual(['', '']);
  b.togglePause();
  expect(shownAfter(500)).toEqual(Array(2).fill('Player 2 paused'));
  a.togglePause();
  expect(shownAfter(500)).toEqual(Array(2).fill('Player 2 paused'));
  b.togglePause();
  expect(shownAfter(6000)).toEqual(['You win', 'You lose']);
  a.rematch();
  b.rematch();
  expect(shownAfter(1000)).toEqual(['', '']);
  network.conditions = { loss: 1 };
  expect(shownAfter(1000)).toEqual(Array(2).fill('Connection trouble'));
  expect(shownAfter(5000)).toEqual(Array(2).fill('No winner: connection-lost'));
});

test('a hit that was blocked is cancelled, and the knock-out sounds once', async () => {
  const { game, addSounds } = await run('feel');
  const network = laggy();
  let tick = 0;
  // The block begins on the tick of the first punch, so the attacker cannot know of it in time.
  const blocking = () => ({ block: ++tick >= 30 && tick < 40 });
  const [attacker] = network.play(game, { input: (peer) => (peer ? blocking : tapping('punch', 30)) });
  const sounds = [];
  addSounds(attacker, (name) => {
    sounds.push(name);
    return { stop: () => sounds.push(`stop ${name}`) };
  });
  network.run(6000);
  expect(sounds).toEqual(['hit', 'stop hit', ...Array(10).fill('hit'), 'ko']);
});

test.each([
  [59.94, 59.94],
  [60.05, 60.05],
  [59.94, 60.05],
  [60, 60],
  [144, 60],
])(
  "an emulator's sound has no gap and drops no frame in five minutes on displays of %f and %f Hz",
  async (...rates) => {
    const network = laggy();
    const audio = {
      sampleRate: 24_000,
      // A sound card's clock moves in blocks.
      get currentTime() {
        return Math.floor(network.now / 10) / 100;
      },
    };
    const played = [];
    class AudioBuffer {
      constructor({ length, sampleRate }) {
        this.duration = length / sampleRate;
        this.getChannelData = () => new Float32Array(length);
      }
    }
    function AudioBufferSourceNode(_, { buffer }) {
      return { connect() {}, start: (at) => played.push({ from: at, to: at + buffer.duration }) };
    }
    const { createSpeaker } = await run('emulators', { block: 2, globals: { AudioBuffer, AudioBufferSourceNode } });
    const [speaker, samples] = [createSpeaker(audio), new Float32Array(400)];
    const [match] = rates.map((refreshRate, peer) => {
      const input = hitconfirm.defineInput({ a: 'button' });
      const step = (_state, _inputs, frame) => peer || speaker(samples, frame);
      const game = hitconfirm.defineGame({ version: '1', input, init: () => ({}), step });
      const own = hitconfirm.createMatch({ game, peers: ['0', '1'], transport: network.transport(`${peer}`) });
      network.drive(own, tapping('a', 13), { refreshRate });
      network.run(5);
      return own;
    });
    network.run(300_000);
    expectAgreementAfterRollbacks(match);
    expect(played.length).toBe(match.frame);
    expect(played.filter(({ from }, i) => i && from !== played[i - 1].to)).toEqual([]);
    expect(Math.max(...played.map(({ from, to }) => Math.abs((to - from) * 60 - 1)))).toBeLessThan(0.011);
  },
);
