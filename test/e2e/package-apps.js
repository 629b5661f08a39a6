import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
// Without what `npm test` adds, which would point npm back at this project. The cache serves where there is no network.
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(cache|registry)$)/.test(name)),
  ),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fetch_retries: '0',
  npm_config_update_notifier: 'false',
};
export const shell = { env, shell: true, detached: process.platform !== 'win32' };

export const run = (command, cwd) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
export const tool = (name) => `"${join(root, 'node_modules', '.bin', name)}"`;

/** Makes the folder `app`, and installs one package in it. */
export function appWith(app, specifier) {
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{ "name": "app", "type": "module" }');
  // The lock steers npm to the versions that are in its cache.
  const lock = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const packages = Object.fromEntries(Object.entries(lock.packages).filter(([path, { dev }]) => path && !dev));
  writeFileSync(join(app, 'package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }));
  run(`npm install "${specifier}"`, app);
  return app;
}

/** An app in `work` with the current build packed and installed. The scripts are left out, or packing would build again. */
export function appWithPackedBuild(work) {
  const copy = join(work, 'package');
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  for (const folder of manifest.files) cpSync(join(root, folder), join(copy, folder), { recursive: true });
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  return appWith(join(work, 'app'), join(copy, run('npm pack --silent', copy).trim()));
}

/** The code blocks of one language in a Markdown page of the project. */
export function codeBlocks(page, language) {
  const text = readFileSync(join(root, page), 'utf8').replaceAll('\r\n', '\n');
  return [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, tag, code]) => (tag === language ? code : []));
}
