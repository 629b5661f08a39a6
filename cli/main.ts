#!/usr/bin/env node
import { HitconfirmError } from '../src/base/error.js';
import { runCommandLine } from './command-line.js';
import { doctor } from './doctor/command.js';
import { printable } from './printable.js';
import { replay } from './replay-command.js';
import { demo, serve } from './serve-command.js';

runCommandLine({ serve, demo, doctor, replay }, process.argv.slice(2), process.env).catch((error: unknown): void => {
  if (!(error instanceof HitconfirmError)) throw error;
  const hint = error.code === 'port-taken' ? '. Choose another with --port N or PORT=N' : '';
  console.error(`hitconfirm: ${printable(error.message)}${hint}`);
  process.exitCode = 1;
});
