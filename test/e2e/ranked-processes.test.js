import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { answerTo, begin, comeBack, GAME, pair, soon, verdictAt, verdictsOf } from '../signaling/ranked-clients.js';
import { startRedis } from '../signaling/redis.js';
import { hasProgram } from '../support/programs.js';

const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-ranked-'));
afterAll(() => rmSync(folder, { recursive: true }));

mkdirSync(join(folder, 'config'));
for (const [name, text] of Object.entries({
  game: `export { game } from '${GAME}';`,
  ranked: `export const authenticate = ({ token }) => ({ user: token });
    export const serveMetrics = true;
    export const ranked = { game: './game.mjs', rejoinTimeout: 2000, limits: { leaseMs: 2000, graceMs: 250, stopMs: 20_000, workers: 1 },
      onResult({ id, outcome, reason }) {
        if (process.env.HOOK_FAILS) throw new Error('No');
        console.log(JSON.stringify({ id, outcome, reason }));
      } };`,
  plain: 'export default { port: 1, relay: true, serveMetrics: true, authenticate: () => true }',
  empty: 'export {}',
  broken: 'throw new Error("No database")',
  misspelt: 'export function autenticate() {}',
  callback: 'export default function () {}',
  gameless: 'export default { authenticate() {}, ranked: { game: "lost.mjs", onResult() {} } }',
  spy: `import { register } from 'node:module'; register('./spy-hooks.mjs', import.meta.url);`,
  'spy-hooks': `import { appendFileSync } from 'node:fs';
    export function load(url, context, next) { appendFileSync(process.env.LOADED, url + '\\n'); return next(url, context); }`,
}))
  writeFileSync(join(folder, 'config', `${name}.mjs`), text);

const argsFor = (config, ...flags) => [cli, 'serve', '--port', '0', '--config', `config/${config}.mjs`, ...flags];

async function start(args, env) {
  const options = { cwd: folder, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'] };
  const child = spawn(process.execPath, args, options);
  onTestFinished(() => child.kill('SIGKILL'));
  const lines = createInterface(child.stdout);
  const [first] = await once(lines, 'line');
  const reports = [];
  lines.on('line', (line) => reports.push(JSON.parse(line)));
  function end(signal) {
    child.kill(signal);
    return once(child, 'close');
  }
  const url = first.split(' ').at(-1);
  return { child, url, reports, end, metrics: async () => (await fetch(`${url}/metrics`)).text() };
}

test.each([
  ['absent', /config\/absent.mjs does not exist/],
  ['empty', /exports no server option/],
  ['broken', /cannot be loaded: .*No database/],
  ['misspelt', /no signaling option "autenticate"/],
  ['callback', /must export an object of server options/],
  ['gameless', /config.lost\.mjs/],
])('--config explains in one line what is wrong with a file that is %s', (name, message) => {
  const { status, stderr } = spawnSync(process.execPath, argsFor(name), { cwd: folder, encoding: 'utf8' });
  expect([status, ...stderr.trim().split('\n')]).toEqual([1, expect.stringMatching(message)]);
});

test('--config gives a server that referees, and after SIGTERM it finishes its matches and takes no more', async () => {
  const server = await start(argsFor('ranked'));
  const [, old] = await begin(server);
  const [late] = await pair(server);
  const ended = server.end('SIGTERM');
  await soon(async () => (await fetch(`${server.url}/healthz`)).status).toBe(503);
  expect((await answerTo(server, late)).code).toBe('server-unavailable');
  old.socket.terminate();
  (await comeBack(server, old)).finish();
  expect(await ended).toEqual([0, null]);
  expect(server.reports).toMatchObject([{ outcome: 'decided' }]);
});

test('a server without ranked loads none of it', async () => {
  async function codeLoadedWith(config) {
    const LOADED = join(folder, `${config}.log`);
    const server = await start(['--import', './config/spy.mjs', ...argsFor(config)], { LOADED });
    if (config === 'plain') expect((await fetch(`${server.url}/metrics`)).status).toBe(200);
    await server.end('SIGTERM');
    const urls = readFileSync(LOADED, 'utf8').split('\n');
    const own = urls.filter((url) => url.startsWith(new URL('../../dist/', import.meta.url).href));
    return own.map((url) => readFileSync(new URL(url), 'utf8')).join('\n');
  }
  const marks = ['class Referee', 'class WorkerPool', 'ranked_pending_reports', 'function readPageMessage'];
  const [plain, ranked] = [await codeLoadedWith('plain'), await codeLoadedWith('ranked')];
  expect(marks.filter((mark) => ranked.includes(mark))).toEqual(marks);
  expect(marks.filter((mark) => plain.includes(mark))).toEqual([]);
});

describe.runIf(hasProgram('redis', 'ranked matches on several processes'))('with Redis', () => {
  async function startTwo(ownerEnv) {
    const args = argsFor('ranked', '--redis', (await startRedis()).url);
    const [owner, other] = await Promise.all([start(args, ownerEnv), start(args)]);
    const players = await begin(owner, other);
    return { args, owner, other, players, lost: { id: players[0].terms.id, outcome: 'void', reason: 'server-lost' } };
  }

  test('a frozen owner is taken over, and gives no second verdict when it wakes', async () => {
    const { owner, other, players, lost } = await startTwo();
    owner.child.kill('SIGSTOP');
    for (const player of players) player.finish();
    expect(await verdictAt(other, players[1])).toMatchObject(lost);
    owner.child.kill('SIGCONT');
    expect(await verdictAt(owner, players[0])).toMatchObject(lost);
    await Promise.all([owner.end('SIGTERM'), other.end('SIGTERM')]);
    expect([...owner.reports, ...other.reports]).toEqual([lost]);
  });

  test('when every process is killed, the next one reports the match void', async () => {
    const { args, owner, other, players, lost } = await startTwo();
    await Promise.all([owner.end('SIGKILL'), other.end('SIGKILL')]);
    const restarted = await start(args);
    expect(await verdictAt(restarted, players[0])).toMatchObject(lost);
    await restarted.end('SIGTERM');
    expect(restarted.reports).toEqual([lost]);
  });

  test('a player whose process is killed is not blamed', async () => {
    const { other, players } = await startTwo();
    await other.end('SIGKILL');
    expect(await verdictsOf(players[0])).toMatchObject([{ outcome: 'void', winners: [] }]);
  });

  test('the undelivered report of a killed owner is delivered by another process', async () => {
    const { owner, other, players } = await startTwo({ HOOK_FAILS: '1' });
    for (const player of players) player.finish();
    const [{ id }] = await verdictsOf(...players);
    await owner.end('SIGKILL');
    await soon(() => other.reports).toEqual([{ id, outcome: 'decided', reason: 'finished' }]);
  });
});
