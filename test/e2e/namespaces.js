// Two Chromium processes play the demo across a real lossy link. Needs Linux and root: npm run test:namespaces
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  DEMO_COMMAND,
  launchChromium,
  measurePlay,
  openTab,
  startServerProcess,
  until,
  untilConfirmed,
} from '../support/browser.js';
import { findProgram, howToInstall } from '../support/programs.js';

const SECONDS = 60;
const LOSS_PERCENT = 5;
const HOSTS = ['192.0.2.1', '192.0.2.2'];

const missing = ['chromium', 'ip', 'nft', 'vde_switch', 'wirefilter'].filter((program) => !findProgram(program));
if (missing.length || process.getuid?.() !== 0) {
  console.error(missing.map(howToInstall).join('\n') || 'Making network namespaces needs root');
  process.exit(1);
}

const ip = (words) => execFileSync(findProgram('ip'), words.split(' '));
const inside = (space, ...command) => [findProgram('ip'), 'netns', 'exec', space, ...command];
const runInside = (space, command, input) =>
  execFileSync(findProgram('ip'), inside(space, ...command).slice(1), { input });

/** What is to be undone, last first. */
const undo = [];
async function cleanUp() {
  while (undo.length) await undo.pop()();
}
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cleanUp().finally(() => process.exit(1)));

function startInside(space, ...command) {
  const [program, ...args] = inside(space, ...command);
  // Its input stays open, because these programs end when it closes.
  const child = spawn(program, args, { stdio: ['pipe', 'ignore', 'inherit'] });
  undo.push(() => child.kill() && once(child, 'exit'));
}

/** Joins the two namespaces by an interface named `wire` in each. */
async function connect([left, right], delay, folder) {
  if (!delay) return ip(`-n ${left} link add wire type veth peer name wire netns ${right}`);
  const hub = join(folder, 'hub');
  startInside(left, findProgram('vde_switch'), '--hub', '--tap', 'wire', '--sock', hub);
  await until('the hub is up', () => existsSync(join(hub, 'ctl')));
  startInside(right, findProgram('wirefilter'), '-v', `${hub}:tap://wire`, '-d', String(delay));
  for (const space of [left, right]) await until('the tap is up', () => ip(`-n ${space} link`).includes('wire:'));
}

async function openChromiumInside(space, folder, url) {
  const executablePath = join(folder, space);
  const command = inside(space, findProgram('chromium')).map((word) => `'${word}'`);
  writeFileSync(executablePath, `#!/bin/sh\nexec ${command.join(' ')} "$@"\n`, { mode: 0o755 });
  // By a pipe, since its debugging port would be inside the namespace. A small window spares the processor.
  const defaultViewport = { width: 480, height: 320 };
  // Only a secure origin gets the permission that lets WebRTC use an interface with no default route.
  const args = [`--unsafely-treat-insecure-origin-as-secure=${new URL(url).origin}`];
  const browser = await launchChromium({ args, executablePath, defaultViewport, pipe: true, handleSIGINT: false });
  undo.push(() => browser.close());
  return openTab(browser, url);
}

async function play(delay) {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-'));
  undo.push(() => rmSync(folder, { recursive: true, force: true }));
  const spaces = ['left', 'right'].map((side) => `hitconfirm-${process.pid}-${side}`);
  for (const space of spaces) {
    ip(`netns add ${space}`);
    undo.push(() => ip(`netns delete ${space}`));
  }
  await connect(spaces, delay, folder);
  spaces.forEach((space, side) => {
    ip(`-n ${space} address add ${HOSTS[side]}/24 dev wire`);
    for (const link of ['lo', 'wire']) ip(`-n ${space} link set ${link} up`);
    const rule = `iifname "wire" meta l4proto udp numgen random mod 100 < ${LOSS_PERCENT} counter drop`;
    const rules = `table inet loss {\nchain input {\ntype filter hook input priority 0\n${rule}\n}\n}\n`;
    runInside(space, [findProgram('nft'), '-f', '-'], rules);
  });

  const server = await startServerProcess(inside(spaces[0], ...DEMO_COMMAND, '--host', HOSTS[0]));
  undo.push(server.stop);
  const pages = [];
  for (const space of spaces) pages.push(await openChromiumInside(space, folder, `${server.url}/?bot=1`));
  await untilConfirmed(pages, 60);
  return (await measurePlay(pages, SECONDS)).map((side, i) => ({
    ...side,
    errors: pages[i].errors,
    dropped: Number(/packets (\d+)/.exec(runInside(spaces[i], [findProgram('nft'), 'list', 'ruleset']))[1]),
  }));
}

const misses = [];
for (const delay of [0, 40]) {
  const name = `${LOSS_PERCENT}% loss, ${delay} ms each way`;
  const sides = await play(delay).finally(cleanUp);
  const check = (holds, miss) => holds || misses.push(`${name}: ${miss}`);
  console.log(`${name}, ${SECONDS} s`);
  for (const { speed, rollbacks, depth, stalls, desyncs, dropped, errors, peers } of sides) {
    const [{ ping, checksum }] = peers;
    const figures = `${rollbacks} rollbacks of mean depth ${depth}, ${stalls} stalls, ${desyncs} desyncs`;
    console.log(`  ${speed.toFixed(1)} ticks a second, ${figures}, ping ${ping} ms, ${dropped} packets dropped`);
    check(speed > 58, 'below full speed');
    check(desyncs === 0 && checksum.startsWith('equal'), 'the sides do not agree');
    check(dropped > SECONDS && ping >= 1.8 * delay, 'the link was better than it should be');
    check(!delay || rollbacks > 0, 'nothing was rolled back');
    check(!errors.length, `console errors: ${errors.join('; ')}`);
  }
  check(!delay || Math.abs(sides[0].depth - sides[1].depth) <= 1, 'mean rollback depths differ by more than a tick');
}
console.log(misses.join('\n') || 'Every target holds');
process.exitCode = misses.length ? 1 : 0;
