import { playRanked } from 'hitconfirm/ranked';
import { startSignalingServer } from 'hitconfirm/server';
import { describe, expect, test } from 'vitest';
import { startRedis } from '../signaling/redis.js';
import { hasProgram } from '../support/programs.js';
import { eventually } from '../transport/recorder.js';
import { game } from './ranked-game.js';
import { duel, rankedServer, SHORT, TICK_RATE } from './ranked-players.js';

async function serve({ onTestFinished }, options) {
  const server = await rankedServer(options);
  onTestFinished(server.close);
  return server;
}

describe.concurrent('a ranked match', () => {
  test('is void when the server restarts, and ends', async (context) => {
    const server = await serve(context);
    const { ada, begin, expectOutcome } = duel(server, context);
    await begin();
    await server.close();
    await serve(context, { port: server.port, reports: server.reports });
    await expectOutcome('void');
    expect(ada.match.result).toMatchObject({ winners: [], reason: 'void' });
  });

  test('is void for a page that was away while the server restarted', async (context) => {
    const server = await serve(context);
    const { ada, eve, begin } = duel(server, context);
    await begin();
    const plugIn = eve.unplug();
    await server.close();
    await serve(context, { port: server.port, reports: server.reports });
    plugIn();
    const { id, users } = ada.match;
    expect(await eve.match.verdict).toEqual({ id, users, outcome: 'void', winners: [], reason: 'server-lost' });
    expect(server.reports.map(({ outcome }) => outcome)).toEqual(['void']);
  });

  test('is finished by a server that is stopping, although a page reloads', async (context) => {
    const server = await serve(context, { ranked: { limits: { workers: 1 } } });
    const { ada, eve, begin, expectOutcome } = duel(server, context);
    await begin();
    const closed = server.close();
    const back = await eve.reload();
    await back.play();
    await back.untilTick(ada.match.tick);
    back.match.forfeit();
    await expectOutcome('decided', [ada, back]);
    await closed;
  });

  test('is refused by a server without ranked', async (context) => {
    const server = await startSignalingServer({ port: 0, relay: true });
    context.onTestFinished(() => server.close());
    const { ada, meet } = duel(server, context);
    await meet();
    await expect(playRanked(ada.room, game)).rejects.toMatchObject({ code: 'unsupported' });
  });
});

describe.runIf(hasProgram('redis', 'ranked matches on Redis'))('on two servers that share Redis', () => {
  test('each match has one verdict', async (context) => {
    const { url: redis } = await startRedis();
    const first = await serve(context, { redis });
    const second = await serve(context, { redis, reports: first.reports });
    const [finished, left, bridged, reloaded] = [SHORT, undefined, SHORT, { goal: 4 * TICK_RATE }].map((settings) =>
      duel(first, context, settings, second),
    );
    bridged.eve.options = { wrap: (transport) => ({ ...transport, send: () => {} }) };
    await Promise.all([finished, left, bridged, reloaded].map(({ begin }) => begin()));
    left.eve.match.close();
    reloaded.eve.url = first.url;
    const back = await reloaded.eve.reload();
    await back.play();
    await finished.expectOutcome('decided');
    await left.expectOutcome('abandoned');
    await bridged.expectOutcome('decided');
    await reloaded.expectOutcome('decided', [reloaded.ada, back]);
    await Promise.all([first.close(), second.close()]);
    expect(first.reports).toHaveLength(4);
  });

  test('nobody is blamed when either of them stops', async (context) => {
    const { url: redis } = await startRedis();
    const first = await serve(context, { redis });
    const second = await serve(context, { redis, reports: first.reports });
    // The first login decides which server judges.
    const duels = [duel(first, context, undefined, second), duel(first, context, undefined, second)];
    await Promise.all(
      duels.map(async ({ ada, eve, meet }, at) => {
        const [early, late] = at ? [ada, eve] : [eve, ada];
        await meet();
        const playing = early.play();
        await eventually(() => expect(early.sent.map(({ type }) => type)).toContain('ping'));
        await Promise.all([playing, late.play()]);
        await ada.untilTick(TICK_RATE);
      }),
    );
    await second.close();
    for (const { ada, expectOutcome } of duels) await expectOutcome('void', [ada]);
  });
});
