// What tests do with the players of player.js.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { until } from './browser.js';
import { remotePlayer } from './player.js';

const PLAYER_PROCESS = fileURLToPath(new URL('player-process.js', import.meta.url));

/** A player in a home of the NAT lab, until the test ends. `engine` is node, chromium or firefox. */
export async function playerInHome(home, engine, url) {
  const [program, ...args] = home.command(process.execPath, PLAYER_PROCESS, engine, url);
  const child = spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    if (child.connected) child.disconnect();
    await exited;
  });
  const died = async () => Promise.reject(new Error(`The player in ${engine} ended with ${await exited}`));
  const answer = async () => (await Promise.race([once(child, 'message'), died()]))[0].value;
  await answer();
  return remotePlayer((method, value) => {
    child.send({ method, value });
    return answer();
  });
}

/** One after the other, so that the first is the host. */
export async function meet(players, options) {
  for (const player of players) await player.join(options);
}

/** Resolves to the players' reports once each of them passes the check. */
export async function untilAll(players, what, check, timeout) {
  let reports;
  const hold = async () => {
    reports = await Promise.all(players.map((player) => player.report()));
    return reports.every(check);
  };
  await until(what, hold, timeout).catch((cause) => {
    const brief = reports?.map(({ numbers, ...rest }) => ({ ...rest, numbersReceived: numbers.length }));
    throw new Error(`${cause.message}: ${JSON.stringify(brief)}`, { cause });
  });
  return reports;
}

export async function playOn(players, ticks) {
  const goal = Math.max(...(await Promise.all(players.map(async (it) => (await it.report()).confirmedTick)))) + ticks;
  return untilAll(players, `tick ${goal} is confirmed`, ({ confirmedTick }) => confirmedTick >= goal);
}

/** Plays a second more, ends the match by the game's own rule, and checks that both saw the same one. */
export async function playToTheEnd(players) {
  await playOn(players, 60);
  await Promise.all(players.map((player) => player.finish()));
  const reports = await untilAll(players, 'the match has ended', ({ result }) => result);
  const [first, second] = reports;
  expect(first.result).toMatchObject({ reason: expect.stringMatching(/^ran [1-9]\d*,[1-9]/), majority: true });
  expect(second.result).toEqual(first.result);
  expect(first.rollbacks + second.rollbacks).toBeGreaterThan(0);
  for (const { desyncs, checksum, error } of reports)
    expect([desyncs, checksum, error]).toEqual([0, 'equal', undefined]);
  return reports;
}
