import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { HITCONFIRM } from './browser.js';
import { findProgram } from './programs.js';

/** Runs the built doctor, in a `home` of the NAT lab if one is given. `statuses` is like `ok Health, FAIL STUN`. */
export function runDoctor(words, { home, env } = {}) {
  const command = [...HITCONFIRM, 'doctor', ...words];
  const [program, ...args] = home ? home.command(...command) : command;
  return new Promise((resolve) => {
    execFile(program, args, { env: { ...process.env, ...env }, timeout: 30_000 }, (error, stdout, stderr) => {
      const statuses = (stdout.match(/^(ok|note|FAIL) +\w+/gm) ?? []).join(', ').replace(/ +/g, ' ');
      resolve({ exitCode: error ? error.code : 0, statuses, stdout, stderr });
    });
  });
}

/** A self-signed certificate for a name such as `DNS:localhost`, until the test ends. A process with `env` trusts it. */
export function certificate(name) {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
    -addext subjectAltName=${name}`.split(/\s+/);
  execFileSync(findProgram('openssl'), [...words, '-out', certFile, '-keyout', keyFile], { stdio: 'ignore' });
  const tls = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
  return { tls, certFile, keyFile, env: { NODE_EXTRA_CA_CERTS: certFile } };
}
