import { afterAll, beforeAll, expect, test } from 'vitest';
import { resimulate } from '../../signaling/ranked/resimulate.js';
import { WorkerPool } from '../../signaling/ranked/worker-pool.js';
import { game } from './games/unruly.js';
import { jobOf } from './jobs.js';

const UNRULY = new URL('games/unruly.js', import.meta.url);
const LIMITS = { workers: 2, judgeMs: 30_000, judgeMegabytes: 200 };

function matchWith(settings) {
  const job = jobOf(game, 100, settings);
  const { state, end, checksums } = resimulate(game, job);
  return { job: { ...job, checks: [[90, checksums.get(90)]] }, state, winners: end.winners };
}

async function expectJudged(pool, settings) {
  const { job, state, winners } = matchWith(settings);
  expect(await pool.resimulate(job)).toMatchObject({ state, end: { winners } });
}

let pool;
beforeAll(async () => {
  pool = await WorkerPool.open(UNRULY, LIMITS);
}, 60_000);
afterAll(() => pool.close());

test('more matches than workers each get their own findings', async () => {
  await Promise.all(['a', 'b', 'c', 'd', 'e'].map((settings) => expectJudged(pool, settings)));
});

test('a game that loops is stopped, and another match is judged meanwhile', async () => {
  const looping = pool.resimulate(matchWith('loop').job);
  expect(await Promise.race([looping, expectJudged(pool)])).toBeUndefined();
  expect(await looping).toMatchObject({ failure: 'out-of-time', detail: expect.stringContaining('One tick') });
});

test.each([
  ['throw', 'game-threw', 'No such character'],
  ['exit', 'game-threw', 'code 0'],
  ['kill', 'worker-lost', 'SIGKILL'],
  ['objects', 'out-of-memory', ''],
  ['typedArrays', 'out-of-memory', '200 MB'],
  ['webAssembly', 'out-of-memory', '200 MB'],
])('a game that fails by %s is %s, and harms no other match', async (deed, failure, detail) => {
  const { job } = matchWith(deed);
  const [findings] = await Promise.all([pool.resimulate(job), expectJudged(pool)]);
  expect(findings).toEqual({ failure, detail: expect.stringContaining(detail) });
});

test("a game with state in its module is not disturbed by the worker's earlier match", async () => {
  await expectJudged(pool, 'count');
  await expectJudged(pool, 'count');
});

test('a game that is only slow meets the cap on a whole match, and closing fails the jobs that are left', async () => {
  const small = await WorkerPool.open(UNRULY, { ...LIMITS, workers: 1, judgeMs: 300 });
  const { job } = matchWith('dawdle');
  const [slow, running, waiting] = [1, 2, 3].map(() => small.resimulate(job));
  expect(await slow).toMatchObject({ failure: 'out-of-time', detail: 'The game took over 300 ms' });
  await small.close();
  for (const findings of await Promise.all([running, waiting, small.resimulate(job)]))
    expect(findings.failure).toBe('server-stopped');
});

test('a module that exports no game is refused at once', async () => {
  await expect(WorkerPool.open(new URL('data:text/javascript,'), LIMITS)).rejects.toMatchObject({
    code: 'invalid-game',
    message: expect.stringContaining('has no export named game'),
  });
});
