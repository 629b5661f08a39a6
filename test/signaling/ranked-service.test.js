import { createServer } from 'node:http';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { attachSignaling } from '../../signaling/index.js';
import { MAX_RANKED_BYTES } from '../../src/wire/ranked.js';
import { enter, serve } from './clients.js';
import {
  answerTo,
  authenticate,
  begin,
  comeBack,
  GAME,
  logIn,
  metric,
  NO_INPUT,
  openRanked,
  pair,
  serveRanked,
  soon,
  verdictsOf,
} from './ranked-clients.js';

const errorsOf = ({ logged }) => logged.filter(({ level }) => level === 'error');
const fail = () => Promise.reject(new Error('The database is away'));

async function playOut(server) {
  const players = await begin(server);
  for (const player of players) player.finish();
  return verdictsOf(...players);
}

describe('the option ranked', () => {
  const ranked = { game: GAME, onResult() {} };
  it.each([
    [{ authenticate: undefined }, /ranked needs authenticate/],
    [{ relay: false }, /relay must not be false/],
    [{ ranked: true }, /ranked must be an object/],
    [{ ranked: null }, /ranked must be an object/],
    [{ ranked: { ...ranked, onresult() {} } }, /no option of ranked "onresult"/],
    [{ ranked: { game: GAME } }, /ranked.onResult must be a function/],
    [{ ranked: { ...ranked, game: { version: '1' } } }, /ranked.game must be the path/],
    [{ ranked: { ...ranked, game: 'no-such-game.js' } }, /no-such-game.js/],
    [{ ranked: { ...ranked, game: [] } }, /at least one module/],
    [{ ranked: { ...ranked, game: [GAME, GAME] } }, /each version stands once/],
    [{ ranked: { ...ranked, tickRate: 0 } }, /tickRate must be/],
    [{ ranked: { ...ranked, rejoinTimeout: 0 } }, /ranked.rejoinTimeout must be/],
    [{ ranked: { ...ranked, settings: new Map() } }, /settings must be plain data/],
    [{ ranked: { ...ranked, limits: { workers: 0 } } }, /ranked.limits.workers must be/],
    [{ ranked: { ...ranked, limits: { stall: 1 } } }, /no limit of ranked "stall"/],
  ])('is checked at the start: %#', async (options, message) => {
    await expect(attachSignaling(createServer(), { authenticate, ranked, ...options })).rejects.toThrow(message);
  });

  it('is named in the refusal of a server that lacks it', async () => {
    const client = await openRanked(await serve({ relay: true }));
    expect((await client.next()).message).toMatch(/without "ranked"/);
  });
});

describe('a ranked match', () => {
  it('has terms from the server, and gives one verdict to the hook and both players', async () => {
    const game = relative(process.cwd(), fileURLToPath(GAME));
    const asked = [];
    const server = await serveRanked({ game, settings: async (users) => ({ call: asked.push(users) }) });
    const [ann, bob] = await begin(server);
    const { id, users, start } = ann.terms;
    expect([bob.terms, asked]).toMatchObject([{ id, users, start }, [users]]);
    expect(users).toEqual(ann.seat.members.map(({ user }) => user));
    expect((await ann.seat.ask({ type: 'kick', id: bob.seat.id })).type).toBe('refused');
    for (const player of [ann, bob]) player.finish();
    const verdict = { id, users, outcome: 'decided', winners: [users[1]], reason: 'finished' };
    expect(await verdictsOf(ann, bob)).toEqual([verdict, verdict]);
    // The room holds no second match, and the verdict outlasts the seats.
    expect(await answerTo(server, ann.seat)).toEqual({ type: 'verdict', verdict });
    for (const { seat } of [ann, bob]) seat.send({ type: 'leave' });
    await Promise.all([ann.seat.closed, bob.seat.closed]);
    expect(await answerTo(server, bob.seat, { id })).toEqual({ type: 'verdict', verdict });
    await server.close();
    const evidence = { replay: expect.any(Uint8Array), state: { settings: { call: 1 } }, incidents: [] };
    expect(server.reports).toEqual([{ ...verdict, ...evidence }]);
    const names = ['verdicts_total{outcome="decided"}', 'matches', 'connections', 'pending_reports'];
    expect(await Promise.all(names.map((name) => metric(server, name)))).toEqual([1, 0, 0, 0]);
  });

  it('goes on over a newer socket, and asks for one when inputs are missing', async () => {
    const server = await serveRanked();
    const [ann, old] = await begin(server);
    const newer = await comeBack(server, old);
    expect((await old.next()).code).toBe('replaced');
    newer.send({ ...NO_INPUT, from: 1e6 });
    expect((await newer.next()).code).toBe('server-unavailable');
    const bob = await comeBack(server, old);
    for (const player of [ann, bob]) player.finish();
    expect(await verdictsOf(ann, bob)).toMatchObject([{ outcome: 'decided' }, { outcome: 'decided' }]);
  });

  it('waits for the login of an opponent who is in the room for all of joinMs, and is then void', async () => {
    const server = await serveRanked({ limits: { joinMs: 1000, graceMs: 100 } });
    const [ann] = await pair(server);
    const began = performance.now();
    expect((await answerTo(server, ann)).verdict).toMatchObject({ outcome: 'void', reason: 'never-began' });
    expect(performance.now() - began).toBeGreaterThan(1000);
    expect(server.reports).toHaveLength(1);
  });

  it.each([
    ['has left the room', (client) => client.send({ type: 'leave' })],
    ['has closed its tab', (client) => client.socket.close()],
  ])('does not wait for the login of an opponent who %s', async (_, go) => {
    const server = await serveRanked({ limits: { joinMs: 600_000, graceMs: 200 } });
    const [ann, bob] = await pair(server);
    go(bob);
    expect((await answerTo(server, ann)).verdict).toMatchObject({ outcome: 'void', reason: 'never-began' });
    expect(server.reports).toMatchObject([{ blamed: 'bob' }]);
  });

  it.each([
    ['throws', fail],
    ['hangs', () => new Promise(() => {})],
    ['gives too much', () => 'x'.repeat(2000)],
  ])('is void if settings %s', async (_, settings) => {
    const server = await serveRanked({ settings, limits: { hookMs: 100 } });
    const [ann] = await pair(server);
    expect((await answerTo(server, ann)).verdict).toMatchObject({ outcome: 'void', reason: 'settings-failed' });
    expect([server.reports.length, errorsOf(server).length]).toEqual([1, 1]);
  });

  it('lets nobody crowd out the other’s login while the settings are fetched', async () => {
    let resolve;
    const server = await serveRanked({ settings: () => new Promise((done) => (resolve = done)) });
    const [ann, bob] = await pair(server);
    const flooder = await logIn(server, bob);
    for (let sent = 0; sent < 300; sent++) flooder.send(NO_INPUT);
    await sleep(300);
    const honest = await logIn(server, ann);
    await sleep(300);
    resolve({});
    expect((await honest.next('terms')).type).toBe('terms');
  });

  it('is void when the time to stop is up, and lost to the next server', async () => {
    const server = await serveRanked();
    const [ann, bob] = await begin(server);
    await server.close();
    const verdict = { outcome: 'void', winners: [], reason: 'server-stopped' };
    expect([...(await verdictsOf(ann, bob)), ...server.reports]).toMatchObject([verdict, verdict, verdict]);
    const { id } = ann.terms;
    const restarted = await serveRanked();
    expect((await answerTo(restarted, ann.seat, { id })).verdict).toMatchObject({ id, reason: 'server-lost' });
  });
});

describe('an update', () => {
  it('has each version of the game judged by its own rules', async () => {
    const server = await serveRanked({ game: [GAME, new URL('ranked-game-2.js', import.meta.url)] });
    const matches = [await begin(server), await begin(server, server, { gameVersion: '2' })];
    for (const [player] of matches) player.finish();
    const verdicts = await verdictsOf(...matches.map(([player]) => player));
    expect(verdicts.map(({ users, winners }) => users.indexOf(winners[0]))).toEqual([1, 0]);
  });

  it('lets no match begin, and lets one in play finish, with a reload', async () => {
    const server = await serveRanked({ limits: { stopMs: 50_000 } });
    const [ann, old] = await begin(server);
    const [late] = await pair(server);
    const closed = server.close();
    expect((await answerTo(server, late)).code).toBe('server-unavailable');
    old.socket.terminate();
    (await comeBack(server, old)).finish();
    await closed;
    expect([...(await verdictsOf(ann)), ...server.reports]).toMatchObject(Array(2).fill({ outcome: 'decided' }));
  });

  it('is no escape for a player who holds play up until the server has stopped', async () => {
    const server = await serveRanked({ limits: { stopMs: 3000 } });
    const [ann, bob] = await begin(server);
    bob.fallSilent();
    await server.close();
    expect(server.reports).toMatchObject([{ outcome: 'abandoned', winners: [ann.terms.users[0]] }]);
  });
});

describe('a login', () => {
  it('needs a seat that quick match gave to one of two users of the ranked game', async () => {
    const server = await serveRanked();
    const codeFor = async (seat, fields) => (await answerTo(server, seat, fields)).code;
    const [ann, bob] = await pair(server);
    expect(await codeFor(ann, { token: 'wrong' })).toBe('seat-lost');
    expect(await codeFor(ann, { code: 'elsewhere' })).toBe('seat-lost');
    expect(await codeFor(ann, { gameVersion: '2' })).toBe('seat-lost');
    for (const hello of [{ game: 'chess' }, { gameVersion: '2' }]) {
      expect(await codeFor((await pair(server, { hello }))[0], hello)).toBe('mismatch');
    }
    const host = await enter(server, {}, { hello: { auth: 'ann' } });
    const secondTab = await enter(server, {}, { hello: { auth: 'ann' } });
    expect([await codeFor(host), await codeFor(secondTab)]).toEqual(['not-ranked', 'not-ranked']);
    expect(await codeFor((await pair(server, { users: ['cat', null] }))[0])).toBe('not-ranked');
    bob.send({ type: 'leave' });
    await bob.closed;
    const stranger = await enter(server, { code: ann.room.code }, { hello: { auth: 'eve' } });
    expect(await codeFor(stranger)).toBe('not-ranked');
    expect(await metric(server, 'matches')).toBe(0);
    const [running] = await begin(server);
    expect(await codeFor(running.seat, { token: 'wrong', id: running.terms.id })).toBe('seat-lost');
  });

  it("with an old match's id touches neither that match nor the new one", async () => {
    const server = await serveRanked();
    const [{ id }] = await playOut(server);
    const [ann, bob] = await begin(server);
    expect((await answerTo(server, ann.seat, { id })).verdict).toMatchObject({ id, reason: 'server-lost' });
    for (const player of [ann, bob]) player.finish();
    await verdictsOf(ann, bob);
    expect(server.reports.map((report) => `${report.id} ${report.outcome}`)).toEqual([
      `${id} decided`,
      `${ann.terms.id} decided`,
    ]);
  });
});

describe('limits', () => {
  it('end a socket that is mute, malformed, too large or too fast', async () => {
    const server = await serveRanked();
    const [mute, text, early, large] = await Promise.all([1, 2, 3, 4].map(() => openRanked(server)));
    text.socket.send('login');
    early.send({ type: 'quit' });
    large.socket.send(new Uint8Array(MAX_RANKED_BYTES + 1));
    const [twice, fast] = await begin(server);
    twice.send({ type: 'login', game: 'brawl', gameVersion: '1', code: 'dojo', token: 'x' });
    for (let count = 0; count < 5000; count++) fast.send({ type: 'ping' });
    const codes = await Promise.all([mute, text, early, twice, fast].map(async ({ next }) => (await next()).code));
    expect(codes).toEqual(['timeout', 'malformed', 'malformed', 'malformed', 'rate-limited']);
    expect(await large.closed).toBe(1009);
  });

  it.each([
    ['connections', 'server-full'],
    ['connectionsPerAddress', 'too-many-connections'],
  ])('count %s', async (name, code) => {
    const server = await serveRanked({}, { limits: { [name]: 1 } });
    await openRanked(server);
    expect((await (await openRanked(server)).next()).code).toBe(code);
  });

  it('count matches, and let the players of a running one in', async () => {
    const server = await serveRanked({ limits: { matches: 1 } });
    const clients = await Promise.all((await pair(server)).map((seat) => logIn(server, seat)));
    for (const { next } of clients) expect((await next('terms')).type).toBe('terms');
    expect((await answerTo(server, (await pair(server))[0])).code).toBe('server-full');
  });

  it.each([
    ['connections', 'server-full'],
    ['connectionsPerAddress', 'too-many-connections'],
  ])('let a player past %s with its ticket', async (name, code) => {
    const server = await serveRanked({}, { limits: { [name]: 2 } });
    const [ann, old] = await begin(server);
    const refused = await Promise.all([undefined, `${old.terms.ticket}x`].map((ticket) => openRanked(server, ticket)));
    for (const { next } of refused) expect((await next()).code).toBe(code);
    (await comeBack(server, old)).finish();
    expect(await verdictsOf(ann)).toMatchObject([{ outcome: 'decided' }]);
  });

  it.each([
    ['floods the server', 'rate-limited', ({ send }) => Array.from({ length: 5000 }, () => send(NO_INPUT))],
    ['sends what is no message', 'malformed', ({ send }) => send({ type: 'records' })],
  ])('are no escape for a player who %s', async (_, code, misbehave) => {
    const server = await serveRanked({ rejoinTimeout: 1500 });
    const [ann, bob] = await begin(server);
    misbehave(bob);
    expect((await bob.next()).code).toBe(code);
    expect(await verdictsOf(ann)).toMatchObject([{ outcome: 'abandoned', winners: [ann.terms.users[0]] }]);
  });
});

describe('onResult', () => {
  it('is called again with the same report after it throws or hangs, and the players do not wait for that', async () => {
    const tries = [
      (report) => {
        report.winners.length = 0;
        throw new Error('No');
      },
      () => new Promise(() => {}),
      () => {},
    ];
    const server = await serveRanked({ onResult: (report, call) => tries[call - 1](report), limits: { hookMs: 200 } });
    const [verdict] = await playOut(server);
    expect(server.reports.length).toBeLessThan(3);
    await soon(() => metric(server, 'reports_total{outcome="delivered"}')).toBe(1);
    await server.close();
    expect(server.reports).toMatchObject([{ id: verdict.id }, verdict, verdict]);
    expect([verdict.winners.length, errorsOf(server)]).toEqual([1, []]);
  });

  it.each([
    ['fails until it is given up', fail, { retryMs: 1 }, /given up/],
    ['fails until close', fail, {}, /stopped before/],
    ['hangs through close', () => new Promise(() => {}), {}, /stopped before/],
  ])('that %s leaves the whole report in the log', async (_, onResult, limits, message) => {
    const server = await serveRanked({ onResult, limits });
    const [verdict] = await playOut(server);
    if (limits.retryMs) await soon(() => errorsOf(server)).toHaveLength(1);
    await server.close();
    const replay = Buffer.from(server.reports[0].replay).toString('base64');
    expect(errorsOf(server)).toMatchObject([
      { message: expect.stringMatching(message), report: { ...verdict, replay } },
    ]);
    expect(await metric(server, 'reports_total{outcome="lost"}')).toBe(1);
  });
});
