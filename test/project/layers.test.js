import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));

const INTERFACE = 'src/transport/transport.ts';
const SIZE = 'src/transport/message-size.ts';
const TIMER = 'src/clock/timer.ts';
const WIRE = 'src/wire/';
const PLUGIN = 'src/plugin/';
const LOAD_GAME = 'signaling/ranked/load-game.ts';

/** What each layer may import, with all that those may import. A file belongs to the longest name that fits it. */
const LAYERS = {
  'src/base/': [],
  'src/bytes/': ['src/base/'],
  'src/math/': ['src/base/'],
  'src/input/': ['src/bytes/', 'src/math/'],
  'src/rollback/': ['src/input/'],
  'src/state/': ['src/rollback/'],
  'src/world/': ['src/rollback/'],
  'src/gameplay/': ['src/world/'],
  'src/physics/': ['src/world/'],
  'src/protocol/': ['src/input/'],
  [INTERFACE]: ['src/base/'],
  [SIZE]: ['src/base/'],
  [TIMER]: ['src/base/'],
  [WIRE]: ['src/bytes/'],
  'src/transport/': [INTERFACE, SIZE, TIMER, WIRE],
  'src/record/': ['src/rollback/', 'src/protocol/', INTERFACE],
  'src/context/': ['src/record/'],
  'src/session/': ['src/context/'],
  'src/recovery/': ['src/session/'],
  'src/match/': ['src/recovery/'],
  'src/smoothing/': ['src/match/'],
  'src/training/': ['src/match/'],
  'src/replay/': ['src/training/'],
  'src/spectate/': ['src/replay/'],
  'src/desync/': ['src/replay/'],
  'src/lobby/': ['src/match/', 'src/transport/'],
  'src/ranked/': ['src/lobby/'],
  'src/online/': ['src/ranked/', 'src/spectate/', 'src/browser/'],
  'src/browser/': ['src/match/', TIMER],
  'src/testing/': ['src/match/', SIZE, TIMER],
  'src/devtools/': ['src/desync/', 'src/testing/'],
  [PLUGIN]: ['src/base/'],
  'signaling/net/': [WIRE],
  'signaling/rooms/': ['signaling/net/'],
  'signaling/ice/': ['signaling/rooms/'],
  'signaling/relay/': ['signaling/rooms/'],
  'signaling/stun/': ['signaling/ice/'],
  'signaling/static/': ['signaling/net/'],
  [LOAD_GAME]: ['src/rollback/'],
  'signaling/ranked/': ['signaling/rooms/', 'src/replay/', 'src/lobby/', LOAD_GAME],
  'signaling/': ['signaling/relay/', 'signaling/stun/', 'signaling/static/'],
  'cli/': ['signaling/', 'src/replay/', LOAD_GAME],
};

/** The only layers that may import each package. */
const PACKAGES = {
  msgpackr: 'src/bytes/',
  'simple-peer': 'src/transport/',
  peerjs: 'src/transport/',
  '@dimforge': 'src/physics/',
  '@noble': 'src/replay/',
  ws: ['signaling/', 'cli/'],
  send: 'signaling/',
  'mime-types': 'signaling/',
  negotiator: 'signaling/',
  'proxy-addr': 'signaling/',
  'ipaddr.js': ['signaling/', 'cli/'],
  commander: 'cli/',
  leven: 'src/world/',
  'jsonc-parser': 'src/world/',
  valibot: ['signaling/', 'src/'],
  pino: ['signaling/', 'cli/'],
  'prom-client': 'signaling/',
  '@redis': 'signaling/',
  node: ['signaling/', 'cli/', PLUGIN],
  '@typescript-eslint': PLUGIN,
  'magic-string': PLUGIN,
  'oxc-parser': PLUGIN,
  picomatch: PLUGIN,
  rollup: PLUGIN,
  tinyglobby: PLUGIN,
  unplugin: PLUGIN,
  vite: PLUGIN,
};

/** Host globals that read no clock and do no I/O. */
const PURE_GLOBALS = ['TextEncoder', 'TextDecoder', 'structuredClone', 'crypto'];

const sourcesIn = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => `${folder}/${file}`))
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => file.endsWith('.ts'));
const importsOf = (file) =>
  ts.preProcessFile(readFileSync(join(root, file), 'utf8')).importedFiles.map(({ fileName }) => fileName);
const targetOf = (file, specifier) => posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts');
const layerOf = (file) =>
  Object.keys(LAYERS)
    .filter((layer) => file.startsWith(layer))
    .sort((a, b) => b.length - a.length)[0];
const within = (layer) => (layer ? [layer, ...LAYERS[layer].flatMap(within)] : []);
const isEntryPoint = (file) => posix.dirname(file) === 'src';

function mayImport(file, specifier) {
  if (!specifier.startsWith('.'))
    return [PACKAGES[specifier.split(/[/:]/)[0]]].flat().some((layer) => file.startsWith(layer));
  // These name the types of ranked play, and the second loads it on demand.
  if (['signaling/index.ts', 'signaling/service.ts'].includes(file) && specifier.startsWith('./ranked/')) return true;
  return isEntryPoint(file) || within(layerOf(file)).includes(layerOf(targetOf(file, specifier)));
}

const offences = (files, allowed) =>
  files.flatMap((file) => importsOf(file).flatMap((name) => (allowed(file, name) ? [] : `${file} imports ${name}`)));

/** Compiles against the bare language, in which every timer, clock and socket but `Date` is an unknown name. */
function hostGlobalsIn(files) {
  const options = { lib: ['lib.es2022.d.ts'], types: [], noResolve: true, target: ts.ScriptTarget.ES2022 };
  const paths = files.map((file) => join(root, file));
  const program = ts.createProgram(paths, options);
  return files.flatMap((file, at) => {
    const source = program.getSourceFile(paths[at]);
    const names = program
      .getSemanticDiagnostics(source)
      .flatMap(({ messageText }) => /^Cannot find name '(\w+)'/.exec(messageText)?.[1] ?? []);
    names.push(...(source.text.match(/\bDate(?=\.now|\()|\bglobalThis\b/g) ?? []));
    return names.filter((name) => !PURE_GLOBALS.includes(name)).map((name) => `${file} uses ${name}`);
  });
}

test('every source file is in a layer, and imports only from it and from those below', () => {
  const files = sourcesIn('src', 'signaling', 'cli');
  expect(files.filter((file) => !isEntryPoint(file) && !layerOf(file))).toEqual([]);
  expect(offences(files, mayImport)).toEqual([]);
});

test.each([
  ['src/rollback/game.ts', '../match/match.js'],
  ['src/session/session.ts', '../recovery/halt.js'],
  ['src/recovery/halt.ts', '../match/phase.js'],
  ['src/match/match.ts', '../spectate/spectator.js'],
  ['src/match/match.ts', '../transport/link.js'],
  ['src/match/match.ts', '../index.js'],
  ['src/match/match.ts', 'node:fs'],
  ['src/lobby/room.ts', '../../signaling/server.js'],
  ['signaling/net/store.ts', '../rooms/rooms.js'],
  ['signaling/rooms/rooms.ts', '../relay/relay.js'],
  ['signaling/ranked/login.ts', '../relay/relay.js'],
  ['signaling/relay/relay.ts', '../service.js'],
  ['src/testing/network.ts', '../browser/keyboard.js'],
])('%s could not import %s', (file, specifier) => expect(mayImport(file, specifier)).toBe(false));

test('training moves a match through its hook only', () => {
  const reachesInside = (file) =>
    /\b(lifecycle|phase|simulation|session)\./.test(readFileSync(join(root, file), 'utf8'));
  expect(sourcesIn('src/training').filter(reachesInside)).toEqual([]);
});

test('examples use the public entry points only', () => {
  const isPublic = (file, name) =>
    name.startsWith('.')
      ? targetOf(file, name).startsWith('examples/')
      : /^(hitconfirm(\/[\w-]+)?|phaser|jsnes)$/.test(name);
  expect(offences(sourcesIn('examples'), isPublic)).toEqual([]);
});

test('the match and all below it use no clock, timer or I/O', () => {
  const core = sourcesIn('src').filter((file) =>
    ['src/spectate/', 'src/desync/', 'src/gameplay/', 'src/physics/'].flatMap(within).includes(layerOf(file)),
  );
  expect(core).toContain('src/match/match.ts');
  // A desync report names the engine that made it, and mistakes that nobody listens for are logged. The globals that
  // are swapped while the rules run are handed on, and never read.
  expect([...new Set(hostGlobalsIn(core))].sort()).toEqual([
    'src/desync/explain.ts uses globalThis',
    'src/match/desync-policy.ts uses console',
    'src/rollback/ambient.ts uses Date',
    'src/rollback/ambient.ts uses globalThis',
    'src/rollback/custody.ts uses console',
    // For Node's Buffer, where there is one.
    'src/rollback/plain/serialize.ts uses globalThis',
  ]);
  expect(hostGlobalsIn([TIMER])).toContain(`${TIMER} uses setTimeout`);
});
