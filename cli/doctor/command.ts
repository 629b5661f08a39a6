import type { Command } from 'commander';
import { addFlag, whole } from '../flags.js';
import { printable } from '../printable.js';
import type { Finding } from './finding.js';
import { checkHealth } from './health.js';
import { checkIce } from './ice.js';
import { checkRelay } from './relay.js';
import { checkSignaling } from './signaling.js';
import { summaryOf } from './summary.js';
import { type DoctorFlags, readTarget } from './target.js';

export function addDoctor(program: Command): void {
  const doctor = program
    .command('doctor')
    .description('Check a deployed server as a client would, and say who can play')
    .argument('<URL>', 'The URL that your game connects to')
    .option('--origin <ORIGIN>', 'Connect as a page from there, such as https://game.example.com')
    .option('--game <NAME>', "The game's name, if the server's authenticate hook checks it", 'hitconfirm-doctor')
    .option('--game-version <VERSION>', "The game's version, likewise", '')
    .action(run);
  addFlag(doctor, ['--auth <TOKEN>', 'The token for that hook; safer in the variable'], ['HITCONFIRM_AUTH']);
  addFlag(doctor, ['--timeout <N>', 'Seconds to wait for each check (default: 5)', whole(1, 60)]);
}

async function run(address: string, flags: DoctorFlags): Promise<void> {
  const target = readTarget(address, flags);
  // Without the query and the user name, which may hold secrets.
  print([`Checking ${target.url.origin}${target.url.pathname}`, '']);
  const [health, { findings: signaling, visit }] = await Promise.all([checkHealth(target), checkSignaling(target)]);
  const routes = visit ? await Promise.all([checkIce(visit, target.timeoutMs), checkRelay(target, visit)]) : [];
  visit?.leave();
  const findings = [...(health ? [health] : []), ...signaling, ...routes.flat()];
  const { lines, passes } = summaryOf(findings, visit);
  print([...findings.flatMap(linesOf), '', ...lines]);
  if (!passes) process.exitCode = 1;
}

function linesOf({ status, subject, text, remedy }: Finding): string[] {
  const label = `${status.padEnd(6)}${subject.padEnd(11)}`;
  return [`${label}${text}`, ...(remedy ? [`${' '.repeat(label.length)}${remedy}`] : [])];
}

function print(lines: string[]): void {
  console.log(lines.map(printable).join('\n'));
}
