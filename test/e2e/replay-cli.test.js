import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { createLocalMatch, recordReplay } from '../../src/index.js';
import { fileOf, game, readFixture, recorded, recordsOf } from '../replay/replay-support.js';

const urlOf = (path) => new URL(path, import.meta.url);
const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-replay-'));
afterAll(() => rmSync(folder, { recursive: true }));

const gameModule = (exported) => `import * as hitconfirm from '${urlOf('../../dist/index.js')}';
  import { fixtureGame } from '${urlOf('../fixtures/replay-game.js')}'; ${exported}`;
for (const [name, exported] of Object.entries({
  game: 'export const game = fixtureGame(hitconfirm)',
  changed: 'export default fixtureGame(hitconfirm, { step() {} })',
  newer: 'export default fixtureGame(hitconfirm, { version: "2" })',
  throwing: 'export default fixtureGame(hitconfirm, { afterTick(_, tick) { if (tick === 47) null.x; } })',
  unborn: 'export default fixtureGame(hitconfirm, { init() { throw "no such stage"; } })',
  empty: '',
}))
  writeFileSync(join(folder, `${name}.mjs`), gameModule(exported));

function cli(bytes, words) {
  writeFileSync(join(folder, 'a.hcr'), bytes);
  const args = [fileURLToPath(urlOf('../../dist/cli.js')), 'replay', ...words.split(' ')];
  return spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
}
const VERIFY = 'verify a.hcr --game game.mjs';
const report = (bytes, words = VERIFY) => JSON.parse(cli(bytes, `${words} --json`).stdout);

test('the version 1 fixture verifies to the hash that it always had', () => {
  expect(report(readFixture())).toMatchObject({
    ok: true,
    decided: true,
    inputsHash: '6489d36752ddf09ad41b223f9688a5a10b0a1ac73cd69d007a1c9845ff5b0823',
  });
  expect(cli(readFixture(), VERIFY)).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining('Verified: yes'),
  });
});

test('both players’ files give one hash, and a cut file another', () => {
  const { network, matches, recordings } = recorded({ frames: 300 });
  network.run(8000);
  const files = recordings.map((recording) => recording.bytes());
  const [ours, theirs, cut] = [...files, fileOf(recordsOf(files[0]).slice(0, 2))].map((bytes) => report(bytes));
  expect(ours).toMatchObject({ inputsHash: theirs.inputsHash, result: matches[0].result });
  expect([cut.complete, cut.decided, cut.inputsHash === ours.inputsHash]).toEqual([false, false, false]);
});

test('changed rules give the first bad tick, no result, and exit 1', () => {
  const { status, stdout } = cli(readFixture(), 'verify a.hcr --game changed.mjs --json');
  const { ok, badTick, result } = JSON.parse(stdout);
  expect([status, ok, badTick, result]).toEqual([1, false, 30, undefined]);
});

test.each([
  ['throwing', 47, 'TypeError'],
  ['unborn', 0, 'no such stage'],
])('a game that throws gives the tick and the error: %s', (name, badTick, text) => {
  const words = `verify a.hcr --game ${name}.mjs`;
  const gameError = expect.stringContaining(text);
  expect(report(readFixture(), words)).toMatchObject({ ok: false, badTick, gameError, decided: false });
  expect(cli(readFixture(), words)).toMatchObject({
    status: 1,
    stderr: '',
    stdout: expect.stringContaining(`Verified: NO. The game threw at tick ${badTick}: ${text}`),
  });
});

test('a long file reports progress on stderr', () => {
  const match = createLocalMatch({ game, settings: { frames: 20_000 } });
  const recording = recordReplay(match);
  for (let now = 0; !match.result; now += 16) match.update(now, () => ({}));
  expect(cli(recording.bytes(), VERIFY).stderr).toMatch(/^Verified to tick 18000 \(\d+%\)\n$/);
});

test('text from the file cannot steer a terminal', () => {
  const name = '\u001b[2J\u009b\u202e\nResult';
  const [start] = recordsOf(readFixture());
  const bytes = fileOf([
    { ...start, game: name, setup: { ...start.setup, players: start.peerOf.map(() => ({ name })) } },
  ]);
  for (const words of ['info a.hcr', VERIFY]) {
    const { stdout, stderr } = cli(bytes, words);
    expect(stdout + stderr).toMatch(/^[ -~\n]*\\u009b[ -~\n]*$/);
  }
  expect(report(bytes, 'info a.hcr').players[0].name).toBe(name);
});

test.each([
  ['play a.hcr', 'info, verify'],
  ['verify a.hcr', 'needs --game'],
  ['info b.hcr', 'Cannot read the replay b.hcr'],
  ['info game.mjs', 'not a hitconfirm replay'],
  ['verify a.hcr --game none.mjs', 'Cannot load the game'],
  ['verify a.hcr --game empty.mjs', 'no export named game'],
  ['verify a.hcr --game newer.mjs', 'another game'],
])('replay %s fails in one line', (words, message) => {
  const { status, stderr } = cli(readFixture(), words);
  expect([status, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^hitconfirm: .*${message}.*\n$`))]);
});
