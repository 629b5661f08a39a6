// The released version, built from the git history.
import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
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
export function buildReleased(folder) {
  const run = (program, ...args) => execFileSync(program, args, { cwd: folder });
  run(findProgram('git'), '-C', root, 'archive', '--output', join(folder, 'source.tar'), RELEASED);
  run('tar', '-xf', 'source.tar');
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
  const parts = `import all from './rollup.config.mjs';
    const [modules, _types, scriptTag] = all;
    export default [modules, scriptTag];`;
  writeFileSync(join(folder, 'parts.mjs'), parts);
  run(process.execPath, 'node_modules/rollup/dist/bin/rollup', '--silent', '--config', 'parts.mjs');
  return join(folder, 'dist');
}
