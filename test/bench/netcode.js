// How matches feel and hold up, judged from outside. referee/README.md has the method.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { checkDisplays } from './referee/displays.js';
import { checkFaults, duel, mesh } from './referee/faults.js';
import { checkFeel, profiles, seeds } from './referee/feel.js';

const baseline = JSON.parse(readFileSync(new URL('referee/baseline.json', import.meta.url)));
const faultSeeds = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const { city, country, ocean } = profiles;
const parts = {
  feel: (contender) => checkFeel(contender, { profiles, seeds }, baseline.cells, 0.76),
  displays: (contender) => checkDisplays(contender, { city, country, ocean }, baseline.cells, 0.85),
  duel: (contender) => checkFaults(contender, duel, faultSeeds),
  mesh: (contender) => checkFaults(contender, mesh, faultSeeds),
};

export default async function run(args) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { adapter: { type: 'string' } } });
  const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
  if (unknown) return [`there is no part "${unknown}"; the parts are ${Object.keys(parts).join(', ')}`];
  const { default: adapter } = await import(
    values.adapter ? pathToFileURL(values.adapter) : './adapters/hitconfirm.js'
  );
  const misses = [];
  for (const name of positionals.length ? positionals : Object.keys(parts))
    misses.push(...(await parts[name]({ adapter })));
  return misses;
}
