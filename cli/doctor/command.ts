import type { Command, Settings } from '../command-line.js';
import { printable } from '../printable.js';
import type { Finding } from './finding.js';
import { checkHealth } from './health.js';
import { checkIce } from './ice.js';
import { checkRelay } from './relay.js';
import { checkSignaling } from './signaling.js';
import { summaryOf } from './summary.js';
import { DOCTOR_FLAGS, readTarget } from './target.js';

export const doctor: Command = {
  summary: 'Check a deployed server as a client would, and say who can play',
  operands: 'URL',
  flags: DOCTOR_FLAGS,
  run,
};

async function run(settings: Settings, operands: string[]): Promise<void> {
  const target = readTarget(settings, operands);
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
