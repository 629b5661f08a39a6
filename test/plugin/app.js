import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'esbuild';

const SOURCE = fileURLToPath(new URL('app', import.meta.url));

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Writes the game in ./app to a folder, as 'ts' or 'js'. */
export function writeApp(folder, language) {
  for (const name of readdirSync(SOURCE, { recursive: true }).filter((it) => it.endsWith('.ts'))) {
    const text = readFileSync(join(SOURCE, name), 'utf8');
    const code = language === 'ts' ? text : transformSync(text, { loader: 'ts' }).code;
    writeFiles(folder, { [name.replace(/ts$/, language)]: code });
  }
}
