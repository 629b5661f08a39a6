// Installs what is missing and builds, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function readJson(path) {
  const file = new URL(path, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

function isInstalled() {
  const { packages } = readJson('package-lock.json');
  return Object.entries(packages).every(
    ([path, { version, optional }]) => !path || optional || readJson(`${path}/package.json`)?.version === version,
  );
}

/** When the file, or anything in the folder, last changed. */
function changedAt(path) {
  const file = new URL(path, root);
  const stats = statSync(file, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(file) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside.map((name) => changedAt(`${path}/${name}`)));
}

function isBuilt() {
  const sources = [
    'src',
    'signaling',
    'cli',
    'examples',
    'scripts',
    'rollup.config.mjs',
    'package.json',
    'package-lock.json',
  ];
  // A build writes the first of these first, and the second last.
  const builtAt = Math.min(changedAt('dist/cli.js'), changedAt('dist/.built'));
  return sources.every((source) => changedAt(source) < builtAt);
}

function npm(args) {
  // Through a shell, because npm is a batch file on Windows.
  const { status } = spawnSync(`npm ${args}`, { cwd: root, stdio: 'inherit', shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`hitconfirm needs Node 20.19 or later, and this is ${process.version}`);
  process.exit(1);
}
// No dependency needs its install script, and ours would build a second time.
if (!isInstalled()) npm('ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
if (!isBuilt()) npm('run build');
