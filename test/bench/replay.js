// What replays cost: their size, the work of a seek, and verifying a long one with the real command.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createMatch, defineGame, defineInput, openReplay, recordReplay } from '../../dist/index.js';
import { createNetwork } from '../../dist/testing.js';
import { judge, liveBytes, median } from './measure.js';
import { rng } from './referee/rng.js';

const BUTTONS = ['left', 'right', 'up', 'down', 'light', 'medium', 'heavy', 'block'];
const MINUTE = 3600;
let steps = 0;
let onStep;

export const game = defineGame({
  version: 'bench',
  input: defineInput(Object.fromEntries(BUTTONS.map((name) => [name, 'button']))),
  init: ({ settings }) => ({ frames: settings.frames, scores: [0, 0] }),
  step(state, inputs, frame) {
    steps++;
    onStep?.(frame.number, state.frames);
    for (const [i, pad] of inputs.entries()) state.scores[i] += BUTTONS.filter((name) => pad[name]).length;
    if (frame.number === state.frames - 1) frame.end([0]);
  },
});

// The command imports this file for its game, which then measures the command from inside.
if (process.env.REPLAY_BENCH_PROBE) {
  // Within a step, `performance.now` follows the frame.
  const now = () => 1000 * process.uptime();
  let began;
  onStep = (frame, frames) => {
    began ??= now();
    if (frame < frames - 1) return;
    console.error(JSON.stringify({ ms: now() - began, bytes: liveBytes() }));
  };
}

/** Changes one button exactly seven times in each second, on random ticks. */
function player(seed) {
  const random = rng(seed);
  const pad = {};
  let tick = 0;
  let left = 0;
  return () => {
    const remaining = 60 - (tick++ % 60);
    if (remaining === 60) left = 7;
    if (random() * remaining >= left) return pad;
    left--;
    const name = BUTTONS[Math.floor(random() * BUTTONS.length)];
    pad[name] = !pad[name];
    return pad;
  };
}

function record(minutes) {
  const network = createNetwork({ seed: 1, conditions: { delay: 20 } });
  const peers = ['a', 'b'];
  const [recording] = peers.map((id, i) => {
    const match = createMatch({
      game,
      peers,
      transport: network.transport(id),
      settings: { frames: minutes * MINUTE },
    });
    network.drive(match, player(i + 1));
    return recordReplay(match);
  });
  while (!recording.finished) network.run(10_000);
  return recording.bytes();
}

function longestSeek(bytes) {
  const replay = openReplay(game, bytes);
  let longest = 0;
  // A stride that shares no factor with the number of ticks reaches each of them, from both sides.
  for (let i = 0; i <= replay.length; i++) {
    steps = 0;
    replay.seek((i * 4099) % (replay.length + 1));
    longest = Math.max(longest, steps);
  }
  return longest;
}

function verify(bytes) {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-bench-'));
  const file = join(folder, 'match.hcr');
  const [cli, self] = ['../../dist/cli.js', 'replay.js'].map((path) => fileURLToPath(new URL(path, import.meta.url)));
  writeFileSync(file, bytes);
  try {
    const runs = Array.from({ length: 3 }, () => {
      const { status, stderr } = spawnSync(process.execPath, [cli, 'replay', 'verify', file, '--game', self], {
        encoding: 'utf8',
        env: { ...process.env, REPLAY_BENCH_PROBE: '1' },
      });
      if (status !== 0) throw new Error(stderr);
      return JSON.parse(/\{.*\}/.exec(stderr)[0]);
    });
    return { ms: median(runs.map(({ ms }) => ms)), megabytes: median(runs.map(({ bytes }) => bytes / 1e6)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export default function run() {
  const match = record(3);
  const [quarter, hour] = [15, 60].map((minutes) => verify(record(minutes)));
  const both = (key, unit) => `${hour[key].toFixed(1)} ${unit} for an hour, ${quarter[key].toFixed(1)} for 15 minutes`;
  return [
    ...judge('kB for three minutes', match.length / 1000, { atMost: 16 }, 'two players, 7 changes a second each'),
    ...judge('ticks resimulated by a seek', longestSeek(match), { atMost: 300 }, 'the worst of a seek to every tick'),
    ...judge(
      'time a tick to verify, an hour over 15 minutes',
      hour.ms / quarter.ms / 4,
      { atMost: 1.5 },
      both('ms', 'ms'),
    ),
    ...judge(
      'MB more alive after an hour than 15 minutes',
      hour.megabytes - quarter.megabytes,
      { atMost: 1 },
      both('megabytes', 'MB'),
    ),
  ];
}
