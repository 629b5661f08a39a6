import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openLadder } from '../../examples/ladder/ladder.js';

const PASSWORD = 'open sesame';

const rowsOf = (board) => board.map((row) => Object.values(row).map(String).join(' '));
const win = (ladder, winner, loser) =>
  ladder.onResult({ id: `${winner} ${loser}`, users: [winner, loser], outcome: 'decided', winners: [winner] });

async function ladderOf(...names) {
  const ladder = openLadder(':memory:');
  onTestFinished(ladder.close);
  return [ladder, ...(await Promise.all(names.map((name) => ladder.signUp(name, PASSWORD))))];
}

test('a report counts once, a void match changes no rating, and only its players can ask for a verdict', async () => {
  const [ladder, { token }] = await ladderOf('ann', 'bob');
  const report = { id: '1', users: ['ann', 'bob'], outcome: 'abandoned', winners: ['bob'], replay: Uint8Array.of(1) };
  ladder.onResult(report);
  ladder.onResult(report);
  ladder.onResult({ ...report, id: '2', outcome: 'void', winners: [], replay: undefined });
  expect(rowsOf(ladder.board())).toEqual(['1 bob 1662 1 0', '2 ann 1338 0 1']);
  expect(ladder.authenticate({ token })).toEqual({ user: 'ann', rating: expect.closeTo(1338, 0) });
  expect(ladder.verdictOf('1', 'ann')).toEqual({ outcome: 'abandoned', winners: ['bob'] });
  expect(ladder.verdictOf('2', 'bob')).toEqual({ outcome: 'void', winners: [] });
  expect([ladder.verdictOf('1', 'cy'), ladder.verdictOf('1'), ladder.verdictOf('3', 'ann')].filter(Boolean)).toEqual(
    [],
  );
});

test('signing in makes no account and needs the password, and signing out ends that one session', async () => {
  const [ladder, first] = await ladderOf('ann');
  expect((await ladder.signIn('anne', PASSWORD)).error).toMatch(/^No account/);
  expect(await ladder.signIn('ann', 'another one')).toEqual({ error: 'That is not the password.' });
  expect((await ladder.signUp('anne', 'short')).error).toMatch(/at least 8/);
  expect(ladder.board('anne')).toEqual([]);
  const second = await ladder.signIn('ann', PASSWORD);
  ladder.signOut(first.token);
  expect([first, { token: 'guess' }, {}].map(ladder.authenticate)).toEqual([false, false, false]);
  expect(ladder.authenticate(second).user).toBe('ann');
});

test.each([
  ['Zoë', 'Zoë', 'ZOE\u0308'],
  ['bob ', 'bob', '\u200bＢＯＢ'],
  ['Mary  O’Neil', "Mary O'Neil", "mary o'neil"],
  ['Straße', 'Straße', 'STRASSE'],
  ['Νίκος', 'Νίκος', 'ΝΊΚΟΣ'],
  ['ﾘｭｳ', 'リュウ', 'リュウ'],
  ['अर्जुन', 'अर्जुन', ' अर्जुन'],
  ['علی\u200cرضا', 'علی\u200cرضا', 'علیرضا'],
])('%j signs up as %j, and %j is the same name', async (typed, shown, other) => {
  const [ladder, session] = await ladderOf(typed);
  expect(session.user).toBe(shown);
  expect(await ladder.signUp(other, 'another one')).toEqual({ error: 'That name is taken.' });
  expect((await ladder.signIn(other, PASSWORD)).user).toBe(shown);
});

test.each(['', '  ', '\u3164', '...', '<b>', 'a\0', 'x'.repeat(17)])('%j is no name', async (name) => {
  const [ladder, answer] = await ladderOf(name);
  expect(answer.error).toMatch(/^A name has/);
  expect((await ladder.signIn(name, PASSWORD)).error).toMatch(/^No account/);
});

test('the board ranks those who have fought, and adds the one who asks to the top 20', async () => {
  const names = Array.from({ length: 22 }, (_, at) => `p${10 + at}`);
  const [ladder] = await ladderOf('idle', ...names);
  for (let at = 0; at < 11; at++) win(ladder, names[at], names[at + 11]);
  const top = ladder.board();
  expect(top.map(({ name }) => name)).toEqual(names.slice(0, 20));
  expect(ladder.board('p12')).toEqual(top);
  expect(rowsOf(ladder.board('p31'))).toEqual([...rowsOf(top), '22 p31 1338 0 1']);
  expect(rowsOf(ladder.board('idle'))).toEqual([...rowsOf(top), 'null idle 1500 0 0']);
});

test('a database of the first release opens, twice, with its accounts and ratings', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'hitconfirm-ladder-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'ladder.db');
  copyFileSync(new URL('../fixtures/ladder-v1.db', import.meta.url), file);
  openLadder(file).close();
  const ladder = openLadder(file);
  onTestFinished(ladder.close);
  expect(rowsOf(ladder.board())).toEqual(['1 Ann 1662 1 0', '2 cy 1500 0 0', '3 di 1500 0 0', '4 bob 1338 0 1']);
  for (const name of ['Ann', '-']) expect((await ladder.signIn(name.toUpperCase(), PASSWORD)).user).toBe(name);
  expect(await ladder.signUp('ann', PASSWORD)).toEqual({ error: 'That name is taken.' });
  expect(ladder.verdictOf('won', 'bob')).toEqual({ outcome: 'decided', winners: ['Ann'] });
});
