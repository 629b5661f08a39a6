import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMatch } from '../../src/index.js';
import { fx } from '../../src/math.js';
import { createNetwork } from '../../src/testing.js';
import { parseJson } from '../../src/world/prefabs/json-text.js';
import {
  Behaviour,
  definePrefab,
  exportPrefabs,
  prefabSchema,
  readPrefabs,
  synced,
  Transform2D,
  Transform3D,
} from '../../src/world.js';
import { playWorld, worldOf } from '../support/worlds.js';

class Sample extends Behaviour {
  static fields = {
    count: synced.int.initially(1),
    speed: synced.fixed,
    weight: synced.float,
    armed: synced.boolean,
    kind: synced.oneOf(['fire', 'ice']),
    label: synced.string(3),
    target: synced.ref(),
    box: synced.record({ damage: synced.int, reach: synced.fixed }),
    path: synced.list(synced.vec3, 2),
    costs: synced.map(synced.string(1), synced.int, 2),
  };
}
const behaviours = { Sample };
const TEXT = readFileSync(new URL('../fixtures/prefabs-v1.json', import.meta.url), 'utf8').replaceAll('\r\n', '\n');
const load = (source) => worldOf({ behaviours, prefabs: [readPrefabs(source, 'moves.json')] });
const edited = (change) => {
  const json = JSON.parse(TEXT);
  change(json, json.prefabs.bolt.components.Sample);
  return json;
};

test('the version 1 fixture loads, whole', () => {
  const { world } = playWorld({ behaviours, prefabs: [readPrefabs(TEXT)] });
  const [big, bare] = world.all(Sample);
  const { count, speed, weight, armed, kind, label, target, box, path, costs } = big;
  expect([count, speed, weight, armed, kind, label, target]).toEqual([9, fx(-1), 0.1, true, 'ice', '拳é🥊', null]);
  expect([box, [...path], [...costs]]).toEqual([
    { damage: 4, reach: fx(2.5) },
    [{ x: fx(1), y: fx(2), z: fx(3) }],
    [
      ['b', 2],
      ['a', 1],
    ],
  ]);
  expect([big.get(Transform2D).position, big.get(Transform2D).rotation]).toEqual([{ x: fx(1.5), y: fx(-2) }, fx(0.1)]);
  expect([big.entity.prefab, big.get(Transform3D).rotation.w, bare.entity.prefab, bare.count]).toEqual([
    'big bolt',
    fx(1),
    'Sample',
    1,
  ]);
});

const reversed = (value) =>
  Array.isArray(value)
    ? value.map(reversed)
    : value && typeof value === 'object'
      ? Object.fromEntries(
          Object.entries(value)
            .map(([key, item]) => [key, reversed(item)])
            .reverse(),
        )
      : value;

test.each([
  ['a byte order mark', `\ufeff${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['UTF-8 bytes with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['an ArrayBuffer', new TextEncoder().encode(TEXT).buffer],
  ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['another key order', JSON.stringify(reversed(JSON.parse(TEXT)))],
  ['an imported object', JSON.parse(TEXT)],
])('%s changes nothing', (_, source) => expect(load(source).contentHash).toBe(load(TEXT).contentHash));

test('a changed value is caught in the handshake', () => {
  const network = createNetwork();
  for (const [id, source] of Object.entries({ a: TEXT, b: TEXT.replace('6.25', '6.26') })) {
    network.drive(createMatch({ game: load(source), transport: network.transport(id), peers: ['a', 'b'] }), () => ({}));
  }
  expect(() => network.run(100)).toThrow(/content hash is/);
});

test('what players get is part of the hash', () => {
  const hashOf = (player) => worldOf({ behaviours, prefabs: [readPrefabs(TEXT)], player }).contentHash;
  const players = [undefined, Sample, Sample.with({ count: 2 }), Transform2D];
  expect(new Set(players.map(hashOf)).size).toBe(players.length);
  expect(() => hashOf(Sample.with({ cont: 2 }))).toThrow('player.components.Sample: there is no field "cont"');
});

test('export gives the file back, and turns code into a file with the same hash', () => {
  const { $schema, ...rest } = JSON.parse(TEXT);
  expect(JSON.parse(exportPrefabs(load(TEXT)))).toEqual(rest);

  const base = definePrefab({
    name: 'base',
    components: [Transform2D, Sample.with({ speed: fx(1 / 3), costs: new Map([['z', 1]]) })],
  });
  const variant = definePrefab({ name: 'variant', extends: base, components: [Sample.with({ kind: 'ice' })] });
  const game = worldOf({
    behaviours,
    prefabs: [variant],
    scene: [Sample, 'base', { prefab: variant, with: [Sample.with({ count: 5 })] }],
  });
  expect(load(exportPrefabs(game)).contentHash).toBe(game.contentHash);
});

test('values given at a spawn replace the prefab’s, for that entity only', () => {
  class Spawner extends Behaviour {
    onSyncedStart() {
      this.spawn('bolt', { with: [Sample.with({ count: 77, target: this.entity })] });
      this.spawn('bolt');
      expect(() => this.spawn('blot')).toThrow(/no prefab "blot"\. Did you mean "bolt"/);
      expect(() => this.spawn(class Stranger extends Behaviour {})).toThrow(/Stranger is not registered/);
    }
  }
  const { world } = playWorld({
    behaviours: { Sample, Spawner },
    prefabs: [edited((json) => json.scene.splice(0))],
    scene: [Spawner],
  });
  expect(world.all(Sample).map(({ count, target }) => [count, target?.id])).toEqual([
    [77, 1],
    [3, undefined],
  ]);
});

const MISTAKES = [
  [
    (json) => Object.assign(json.prefabs.bolt.components, { sample: {} }),
    'prefabs.bolt.components: there is no component "sample". Did you mean "Sample"?',
  ],
  [
    (_, sample) => Object.assign(sample, { sped: 1 }),
    'prefabs.bolt.components.Sample: there is no field "sped". Did you mean "speed"?',
  ],
  [(_, sample) => Object.assign(sample, { speed: '6' }), 'prefabs.bolt.components.Sample.speed must be a number'],
  [
    (_, sample) => Object.assign(sample, { kind: 'icy' }),
    'Sample.kind is wrong: there is no choice "icy". Did you mean "ice"?',
  ],
  [(_, sample) => Object.assign(sample, { path: [{ x: 1, y: 2 }] }), 'Sample.path[0].z must be a number'],
  [(_, sample) => Object.assign(sample, { label: 'long' }), 'Sample.label must be a string of at most 3'],
  [
    (json) => Object.assign(json.prefabs.bolt, { extend: 'x' }),
    'prefabs.bolt: there is no key "extend". Did you mean "extends"?',
  ],
  [(json) => Object.assign(json, { version: 2 }), 'format version 2, and this hitconfirm reads up to 1'],
  [(json) => Object.assign(json, { version: undefined }), 'it needs "version": 1'],
];

test.each([
  ...MISTAKES,
  [
    (json) => Object.assign(json.scene[0], { prefab: 'big-bolt' }),
    'scene[0].prefab: there is no prefab "big-bolt". Did you mean "big bolt"?',
  ],
  [(json) => Object.assign(json.prefabs.bolt, { extends: 'big bolt' }), 'in a cycle: "big bolt" → "bolt" → "big bolt"'],
  [(_, { costs }) => Object.assign(costs[1], { key: 'b' }), 'Sample.costs has the key "b" twice'],
])('mistake %# names the file and the path', (change, message) => {
  expect(() => load(edited(change))).toThrow(message);
  expect(() => load(edited(change))).toThrow(/^moves\.json: /);
});

test.each([
  [TEXT.replace('"speed": 6.25,', '"count": 4,'), /line 10: the key "count" comes twice/],
  [TEXT.replace('"count": 3,', '"count": 3, // three'), /line 9: JSON allows no comments/],
  [TEXT.replace('"count": 9', '"count": 9,'), /no comma before }/],
  [TEXT.slice(0, 200), /it is not JSON/],
  ['', /it is empty/],
  ['\n<!doctype html>\n<html><script src="/main.js"></script></html>', /moves.json: it is not JSON.*Check the path/],
  ...[`\ufeff${TEXT}`, TEXT].map((text) => [Buffer.from(text, 'utf16le').toString(), /UTF-16.*Pass its bytes/]),
  [TEXT.replace('"count": 3,', '"count": 3'), /line 10: .*comma expected/],
  [TEXT.replace('"count": 3,', 'count: 3,'), /line 9: .*invalid symbol at "count"/],
  [TEXT.replace('"count": 3,', '"count" 3,'), /line 9: .*colon expected at "3"/],
  [`${TEXT}}`, /end of file expected/],
  [`["${'\\n'.repeat(1.9e6)}`, /line 1: .*unexpected end of string/],
  ['['.repeat(1e6), /nests deeper than 32/],
  [' '.repeat(5e6), /larger than 4 MB/],
  [Buffer.from('{"é": 1}', 'latin1'), /not valid UTF-8/],
])('bad text %# is explained', (text, message) => expect(() => load(text)).toThrow(message));

const MISTYPED = [
  '.5',
  '5.',
  '+1',
  '01',
  '0x10',
  "'ship'",
  '“ship”',
  'True',
  'None',
  'NaN',
  '"a\\q"',
  '"open',
  '\u00a01',
  '',
];

test.each(MISTYPED)('the value %s is reported with its file and line', (value) => {
  for (const newline of ['\n', '\r\n', '\r']) {
    const text = TEXT.replace('"count": 3,', `"count": ${value},`).replaceAll('\n', newline);
    expect(() => load(text)).toThrow(/^moves.json: line 9: it is not JSON: /);
  }
});

test('edited text is refused, with a line, exactly when it is not JSON or repeats a key', () => {
  const edit = fc.tuple(fc.nat(TEXT.length), fc.nat(2), fc.constantFrom('', ...'"\\,:[]{}.-e0 \t\n/x\u2028'));
  const refuse = (problem) => {
    throw new RangeError(problem);
  };
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const text = edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), TEXT);
    try {
      parseJson(text, refuse);
    } catch (error) {
      expect(error).toBeInstanceOf(RangeError);
      expect(error.message).toMatch(/^line \d+: /);
      if (!error.message.includes('comes twice')) expect(() => JSON.parse(text)).toThrow();
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a name that two files define is refused', () => {
  expect(() => worldOf({ behaviours, prefabs: [readPrefabs(TEXT, 'a'), readPrefabs(TEXT, 'b')] })).toThrow(
    /b: prefabs\.bolt: .* already, at a:/,
  );
});

test('the schema accepts the fixture, and refuses the mistakes that an editor can see', () => {
  const validate = new Ajv().compile(prefabSchema(load(TEXT)));
  expect(validate(JSON.parse(TEXT))).toBe(true);
  expect(MISTAKES.filter(([change]) => validate(edited(change)))).toEqual([]);
});

test('any damage gives a clear error or a world', () => {
  const piece = fc.oneof(
    fc.constantFrom('', '"', '{', '}', '[', ',', '\\', '"__proto__"', '"constructor"', '1e999'),
    fc.json({ maxDepth: 2 }),
  );
  const tokens = TEXT.split(/("[^"]*"|[\d.]+|\{[^{}]*\})/);
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(tokens.length - 1), piece), { minLength: 1, maxLength: 2 }), (edits) => {
      try {
        outcomes.add(
          typeof exportPrefabs(load(edits.reduce((list, [at, text]) => list.with(at, text), tokens).join(''))),
        );
      } catch (error) {
        expect(error).toMatchObject({ code: 'invalid-prefab', message: expect.stringMatching(/^moves\.json: /) });
        outcomes.add('refused');
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect([...outcomes].sort()).toEqual(['refused', 'string']);
});
