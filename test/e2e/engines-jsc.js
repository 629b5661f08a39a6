import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../support/programs.js';

/** The shell has the language alone, and none of these, which every browser has. */
const STAND_INS = `
  globalThis.console = { log() {}, warn() {}, error() {} };
  globalThis.performance ??= { now: () => preciseTime() * 1000 };
  globalThis.crypto = { getRandomValues: (array) => array.fill(Math.random() * 2 ** 32) };
  globalThis.TextEncoder = class {
    encode = (text) => Uint8Array.from(unescape(encodeURIComponent(text)), (byte) => byte.charCodeAt(0));
  };
  globalThis.TextDecoder = class {
    decode = (bytes = []) => decodeURIComponent(escape(String.fromCharCode(...bytes)));
  };`;

/** What an expression, or its promise, gives in JavaScriptCore, which is Safari's engine. */
export async function evaluateInJsc(expression, flags = []) {
  const folder = await mkdtemp(join(tmpdir(), 'hitconfirm-jsc-'));
  const file = join(folder, 'script.js');
  const report =
    '(value) => print(JSON.stringify({ value })), (error) => print(JSON.stringify({ error: String(error), stack: error.stack }))';
  await writeFile(file, `${STAND_INS}\n(async () => ${expression})().then(${report});`);
  const { stdout } = await promisify(execFile)(findProgram('jsc'), [...flags, file]).finally(() =>
    rm(folder, { recursive: true }),
  );
  const { value, error, stack } = JSON.parse(stdout);
  if (error) throw new Error(`${error}\n${stack}`);
  return value;
}
