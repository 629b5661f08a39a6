// Follows the Dockerfile with no Docker engine, in folders that stand in for its two stages.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support/ports.js';
import { root, run } from './package-apps.js';

const linesOf = (file) => readFileSync(join(root, file), 'utf8').replaceAll('\\\n', '').split('\n');
const given = (word) =>
  linesOf('Dockerfile').flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));

const work = mkdtempSync(join(tmpdir(), 'hitconfirm-docker-'));
const [build, image] = [join(work, 'build'), join(work, 'image')];

beforeAll(() => {
  const context = linesOf('.dockerignore').flatMap((line) => (line.startsWith('!') ? line.slice(1) : []));
  // The first command makes dist as every run of the tests does, so that one is taken as it is.
  const [first, ...others] = given('RUN');
  expect(first).toBe('npm ci --ignore-scripts && npm run build');
  for (const name of [...context, 'dist']) cpSync(join(root, name), join(build, name), { recursive: true });
  for (const command of others) run(command, build);
  mkdirSync(image);
  for (const [stage, from, to] of given('COPY').map((copy) => copy.split(' '))) {
    if (stage === '--from=build') renameSync(join(build, posix.relative(given('WORKDIR')[0], from)), join(image, to));
  }
});
afterAll(() => rmSync(work, { recursive: true }));

test('the image runs as a user who is not root, is healthy while it serves, and stops on SIGTERM', async () => {
  const variables = Object.fromEntries(
    given('ENV')[0]
      .split(' ')
      .map((pair) => pair.split('=')),
  );
  const env = { PATH: process.env.PATH, ...variables, PORT: await freePort(), HITCONFIRM_PORT: 'tcp://10.0.0.1:8080' };
  expect(variables.HITCONFIRM_HOST).toBe('0.0.0.0');
  expect(Number.parseInt(given('USER')[0], 10)).toBeGreaterThan(0);
  const [checker, ...check] = JSON.parse(given('HEALTHCHECK')[0].split(' CMD ')[1]);
  const health = () => spawnSync(checker, check, { cwd: image, env }).status;
  expect(health()).toBe(1);
  const [program, ...args] = ['ENTRYPOINT', 'CMD'].flatMap((word) => JSON.parse(given(word)[0]));
  const server = spawn(program, args, { cwd: image, env: { ...env, HITCONFIRM_HOST: '127.0.0.1' } });
  onTestFinished(() => server.kill());
  await expect.poll(health, { timeout: 30_000 }).toBe(0);
  server.kill('SIGTERM');
  expect(await once(server, 'exit')).toEqual([0, null]);
});

test('the image has the client for Redis, and none of the tools for development', () => {
  const has = (name) => spawnSync(process.execPath, ['-e', `require.resolve('${name}')`], { cwd: image }).status === 0;
  expect([has('@redis/client'), has('vitest')]).toEqual([true, false]);
});
