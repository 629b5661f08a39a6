import { afterEach, expect, test, vi } from 'vitest';
import { inviteCode, inviteLink } from '../../src/index.js';

afterEach(() => vi.unstubAllGlobals());

test.each(['K7QDM-XT4HA', 'a&b=c #d', '道場 100%'])('the code %s survives a link', (code) => {
  const link = inviteLink({ code }, 'https://example.com/play?lang=en#old');
  expect(link).toMatch(/^https:\/\/example\.com\/play\?lang=en#room=\S+$/);
  expect(inviteCode(link)).toBe(code);
});

test.each([
  ['#/versus', '#/versus?room=dojo'],
  ['#!versus', '#!versus?room=dojo'],
  ['#play/2', '#play/2?room=dojo'],
  ['#/versus?room=old&stage=a%20b', '#/versus?stage=a%20b&room=dojo'],
  ['#access_token=a/b', '#room=dojo'],
])('on a page at %s the link ends in %s', (fragment, expected) => {
  const link = inviteLink({ code: 'dojo' }, `https://game.example/${fragment}`);
  expect([link, inviteCode(link)]).toEqual([`https://game.example/${expected}`, 'dojo']);
});

test('both default to the page', () => {
  vi.stubGlobal('location', { href: 'https://example.com/#room=dojo' });
  expect([inviteCode(), inviteLink({ code: 'ring' })]).toEqual(['dojo', 'https://example.com/#room=ring']);
});

test('a link without a code gives none, and a link needs a room and a page', () => {
  for (const link of [undefined, 'nonsense', 'https://example.com/#room=-']) expect(inviteCode(link)).toBeUndefined();
  expect(() => inviteLink({ code: 'dojo' })).toThrow('page must be');
  expect(() => inviteLink('dojo', 'https://example.com')).toThrow('room must be');
});
