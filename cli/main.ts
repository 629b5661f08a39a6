#!/usr/bin/env node
import { Command } from 'commander';
import { HitconfirmError } from '../src/base/error.js';
import { addDoctor } from './doctor/command.js';
import { printable } from './printable.js';
import { addReplay } from './replay-command.js';
import { addServe } from './serve-command.js';

function complain(problem: string): void {
  console.error(`hitconfirm: ${printable(problem)}`);
  process.exitCode = 1;
}

const program: Command = new Command('hitconfirm').configureOutput({
  outputError: (text: string): void => complain(text.replace(/^error: |\n$/g, '').replace('\n(', ' (')),
});
for (const add of [addServe, addDoctor, addReplay]) add(program);

program.parseAsync().catch((error: unknown): void => {
  if (!(error instanceof HitconfirmError)) throw error;
  complain(`${error.message}${error.code === 'port-taken' ? '. Choose another with --port N or PORT=N' : ''}`);
});
