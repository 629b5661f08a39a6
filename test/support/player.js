// One player of a small game, who acts alike in Node and in a page, with any build of the library.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openTab } from './browser.js';

export const DIST = fileURLToPath(new URL('../../dist', import.meta.url));

/** Its source is sent to pages, so it uses nothing from this file. */
export function createPlayer({ defineGame, defineInput, joinRoom, runLoop, simplePeer }, transportOptions) {
  const game = defineGame({
    version: 'race-1',
    input: defineInput({ run: 'button', finish: 'button' }),
    init: () => ({ distance: [0, 0] }),
    step({ distance }, inputs, frame) {
      for (const [player, pad] of inputs.entries()) distance[player] += pad.run ? frame.number : 0;
      if (inputs.every((pad) => pad.finish)) frame.end([Number(distance[1] > distance[0])], `ran ${distance}`);
    },
  });
  const seen = { routes: [], numbers: [], numbersSent: 0 };
  let [room, match, metAt, finish] = [];
  const opponent = () => room.peers.find((id) => id !== room.id);

  /** Sends numbered messages beside the match's own, and beneath the match, which could hide a transport's faults. */
  function withNumbers(transport) {
    const timer = setInterval(() => {
      if (finish) clearInterval(timer);
      // Not before the start, since a transport may drop what arrives while nobody listens.
      else if (match.status === 'running')
        transport.send(opponent(), new TextEncoder().encode(`number ${seen.numbersSent++}`), true);
    }, 10);
    const numberIn = (bytes) => /^number (\d+)$/.exec(new TextDecoder().decode(bytes))?.[1];
    const listen = (listener) =>
      transport.listen({
        message(from, bytes, ...rest) {
          if (numberIn(bytes)) seen.numbers.push(Number(numberIn(bytes)));
          else listener.message(from, bytes, ...rest);
        },
        ...passOn(listener, 'peerAdded', 'linkDown', 'peerGone'),
      });
    return { id: transport.id, listen, ...passOn(transport, 'send', 'buffered', 'relayed', 'route') };
  }
  const passOn = (target, ...methods) => Object.fromEntries(methods.map((name) => [name, target[name].bind(target)]));

  async function play(numbered) {
    match = await room.play(game, {
      // With no delay, whoever ticks first has to guess, however short the way is.
      inputDelay: 0,
      checksumInterval: 1,
      wrap: numbered ? withNumbers : undefined,
      onProgress: (stage) => {
        if (stage === 'connecting') metAt ??= performance.now();
      },
    });
    match.on('error', fail);
    match.on('running', () => {
      seen.msToPlay ??= performance.now() - metAt;
    });
    match.on('updated', () => {
      const route = room.transport.route?.(opponent());
      if (route && route !== seen.routes.at(-1)) seen.routes.push(route);
    });
    runLoop(match, { input: () => ({ run: Math.random() < 0.5, finish }) });
  }

  function fail({ code, message }) {
    seen.error = { code, message };
  }

  return {
    async join({ url, numbered }) {
      room = await joinRoom({ transport: simplePeer({ url, ...transportOptions }), game, code: 'lab', create: true });
      play(numbered).catch(fail);
    },
    /** The match ends when both players have asked for it. */
    finish() {
      finish = true;
    },
    report() {
      const { confirmedTick = 0, result, stats } = match ?? {};
      const { route, relayed, checksum } = stats?.peers[0] ?? {};
      return { ...seen, ...stats?.total, confirmedTick, result, route, relayed, checksum };
    },
  };
}

/** Gives each of a player's methods as a call of `call(method, argument)`. */
export function remotePlayer(call) {
  return Object.fromEntries(['join', 'finish', 'report'].map((method) => [method, (value) => call(method, value)]));
}

/** A player in a new tab on the server's origin, with the script-tag build from `dist`. */
export async function playerInTab(browser, url, dist = DIST) {
  const page = await openTab(browser, url);
  const library = readFileSync(join(dist, 'hitconfirm.min.js'), 'utf8');
  await page.evaluate(`${library}\nwindow.player = (${createPlayer})(hitconfirm); undefined`);
  const call = (method, value) => page.evaluate((name, given) => window.player[name](given), method, value);
  return { ...remotePlayer(call), close: () => page.close() };
}
