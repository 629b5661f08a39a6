// The released version, built from the git history.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cannotRun, findProgram, hasProgram } from './programs.js';

const RELEASED = 'c126041';
const root = fileURLToPath(new URL('../..', import.meta.url));

export function canBuildReleased(suite) {
  if (!hasProgram('git', suite)) return false;
  const { status } = spawnSync(findProgram('git'), ['cat-file', '-e', RELEASED], { cwd: root });
  return status === 0 || cannotRun(suite, `This copy lacks the commit ${RELEASED}: git fetch --unshallow`);
}

/** Builds the released command and script tag, by their own configuration, with today's packages. */
function buildIn(folder) {
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder });
  run(findProgram('git'), '-C', root, 'archive', '--output', join(folder, 'source.tar'), RELEASED);
  run('tar', '-xf', 'source.tar');
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const parts = `import all from './rollup.config.mjs';
    const [modules, _types, scriptTag] = all;
    export default [modules, scriptTag];`;
  writeFileSync(join(folder, 'parts.mjs'), parts);
  run(process.execPath, 'node_modules/rollup/dist/bin/rollup', '--silent', '--config', 'parts.mjs');
}

/** The released `dist` folder. It is built once for each set of packages, and kept in test/.cache. */
export function releasedBuild() {
  const packages = createHash('sha1')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex');
  const kept = join(root, 'test/.cache', `${RELEASED}-${packages}`);
  if (!existsSync(kept)) {
    const work = mkdtempSync(join(tmpdir(), 'hitconfirm-released-'));
    buildIn(work);
    // Under another name at first, so that a copy that was cut short is never used.
    for (const part of ['dist', 'package.json'])
      cpSync(join(work, part), join(`${kept}.part`, part), { recursive: true });
    renameSync(`${kept}.part`, kept);
    rmSync(work, { recursive: true });
  }
  return join(kept, 'dist');
}
