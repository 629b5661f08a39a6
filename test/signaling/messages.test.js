import { expect, it } from 'vitest';
import { encode } from '../../src/bytes/msgpack.js';
import { readClientMessage } from '../../src/wire/requests.js';
import { randomRoomCode, readServerMessage, roomKey } from '../../src/wire/signaling.js';

it.each([
  [{ type: 'hello', version: 2 }, 'the server speaks 1 and the client 2. Update hitconfirm on the server'],
  [{ type: 'hello', version: 0 }, 'Update hitconfirm in the game'],
  [{ type: 'toString' }, 'no known type'],
  [{ type: 'enter', mode: 'create', size: 9 }, 'bad "size"'],
  [{ type: 'enter', mode: 'join', code: ' - ' }, 'bad "code"'],
  [{ type: 'enter', mode: 'join', code: 'a\nb' }, 'bad "code"'],
  [{ type: 'set-member', ref: 1, properties: { a: {} } }, 'bad "properties"'],
  [{ type: 'queue', seeker: 's', rating: Number.NaN }, 'bad "rating"'],
  [{ type: 'ping', deep: JSON.parse('['.repeat(20) + ']'.repeat(20)) }, 'nests deeper'],
])('the server refuses %j', (message, why) => expect(() => readClientMessage(encode(message))).toThrow(why));

it('the server drops unknown fields', () => {
  expect(readClientMessage(encode({ type: 'ping', later: 1 }))).toEqual({ type: 'ping' });
});

it('the client refuses a bad field', () => {
  expect(() => readServerMessage(encode({ type: 'joined', member: 1 }))).toThrow('bad "member"');
});

it('the client drops unknown fields, keeps any property, and takes any error code', () => {
  const flags = { ready: false, away: false, reloads: 0, proof: 'p', seeker: null };
  const member = { id: 'a', role: 'player', properties: { constructor: 1 }, ...flags };
  const joined = (fields) => readServerMessage(encode({ type: 'joined', member: { ...member, ...fields } }));
  expect(joined({ later: [1] })).toEqual({ type: 'joined', member });
  expect(() => joined({ id: 1 })).toThrow('bad "member.id"');
  expect(readServerMessage(encode({ type: 'error', code: 'later', message: '' })).code).toBe('later');
});

it('codes have no look-alikes, and ignore case, spaces and dashes', () => {
  expect(Array.from({ length: 200 }, randomRoomCode).join('')).not.toMatch(/[0O1IL2Z5S6G8B]/);
  expect(roomKey(' k7q–dm ')).toBe('K7QDM');
});

it.each([
  'Ｋ７ＱＤＭーＸＴ４ＨＡ',
  'K7QDMｰXT4HA',
  'K7QDM\u2212XT4HA',
  'K7QDM\u2011XT4HA',
  'K7QDM\u2500XT4HA',
  'K7QDM\u00adXT4HA',
  '\u202aK7QDM-\u200bXT4HA\u202c',
  '\ufeffK7Q\u200dDM\u2060-XT4\ufe0fHA\u3164',
])('%j is the code K7QDM-XT4HA', (code) => expect(roomKey(code)).toBe('K7QDMXT4HA'));

it.each(['ビール', 'すごーーい', '最高ー', '❤️', '👩🏽‍🚀', 'É_1.2'])('the code %s is its own key', (code) => {
  expect(roomKey(code.normalize('NFD'))).toBe(code);
});

it('the long vowel mark is a dash after a digit, even in a Japanese code', () => {
  expect(roomKey('ﾙｰﾑ1ー2')).toBe('ルーム12');
});
