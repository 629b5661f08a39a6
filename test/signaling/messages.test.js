import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isRoomCode, readClientMessage, readServerMessage, roomKey } from '../../signaling/messages.js';
import { randomRoomCode } from '../../signaling/room-code.js';
import { encode } from '../../src/bytes/msgpack.js';

const data = Uint8Array.of(1, 2);
const enter = { type: 'enter', version: 1, mode: 'either', code: 'dojo', size: 2 };
const fromClient = [enter, { type: 'signal', to: '0001', data }];
const fromServer = [
  { type: 'welcome', code: 'dojo', id: '0002', size: 2, others: ['0001'] },
  { type: 'joined', id: '0002' },
  { type: 'left', id: '0002' },
  { type: 'signal', from: '0001', data },
  { type: 'error', code: 'room-full', message: 'Full' },
];

describe.each([
  ['client', readClientMessage, fromClient],
  ['server', readServerMessage, fromServer],
])('messages from the %s', (_, read, examples) => {
  it('keep their known fields and lose the others', () => {
    for (const message of examples) expect(read(encode({ ...message, later: 1 }))).toEqual(message);
  });

  it('need every field', () => {
    for (const message of examples) {
      for (const field of Object.keys(message)) {
        const { [field]: _, ...rest } = message;
        expect(() => read(encode(rest))).toThrow(new RegExp(field));
      }
    }
  });

  it.each(['constructor', '__proto__', 'toString'])('have no type %s', (type) => {
    expect(() => read(encode({ type }))).toThrow(/no known type/);
  });

  it('are well formed or refused, whatever is changed', () => {
    const withField = fc.tuple(fc.constantFrom(...examples), fc.nat(), fc.jsonValue()).map(([message, at, value]) => {
      const fields = Object.keys(message);
      return encode({ ...message, [fields[at % fields.length]]: value });
    });
    const withByte = fc
      .tuple(fc.constantFrom(...examples), fc.nat(), fc.nat(255))
      .map(([message, at, byte]) => encode(message).with(at % encode(message).length, byte));
    const property = fc.property(fc.oneof(withField, withByte, fc.uint8Array()), (bytes) => {
      let message;
      try {
        message = read(bytes);
      } catch (error) {
        expect(['malformed', 'signaling-version']).toContain(error.code);
        return;
      }
      const example = examples.find(({ type }) => type === message.type);
      expect(Object.keys(message)).toEqual(Object.keys(example));
      for (const [field, value] of Object.entries(message)) {
        if (value !== null) expect(value.constructor).toBe(example[field].constructor);
        else expect([message.type, field]).toEqual(['enter', 'code']);
      }
    });
    fc.assert(property, { seed: 2, numRuns: 10_000 });
  });
});

describe('enter', () => {
  it('is refused for its version before anything else is looked at', () => {
    expect(() => readClientMessage(encode({ type: 'enter', version: 2 }))).toThrow(/server speaks 1 and the client 2/);
  });

  it.each([1, 9, 2.5, '2'])('is refused for a size of %j', (size) => {
    expect(() => readClientMessage(encode({ ...enter, size }))).toThrow(/bad "size"/);
  });
});

describe('room codes', () => {
  it('ignore case, spaces, dashes and width', () => {
    for (const code of ['k7qdm-xt4ha', 'K7 QDM XT4HA', 'k7qdm–xt4ha', 'Ｋ７QDMXT4HA']) {
      expect(roomKey(code)).toBe('K7QDMXT4HA');
    }
  });

  it('are one short line in any script', () => {
    expect(['a', '道場', 'team_1.5', 'x'.repeat(64)].filter((code) => !isRoomCode(code))).toEqual([]);
    expect(['', ' - ', 'a\nb', '\u001b[2J', '\ud800', 'x'.repeat(65), 7].filter(isRoomCode)).toEqual([]);
  });

  it('are generated without repeats or look-alikes', () => {
    const codes = Array.from({ length: 1000 }, randomRoomCode);
    expect(new Set(codes).size).toBe(1000);
    expect(codes.filter((code) => !/^\w{5}-\w{5}$/.test(code) || /[0O1IL2Z5S6G8B]/.test(code))).toEqual([]);
  });
});
