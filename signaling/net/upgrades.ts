import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { ignore } from '../../src/base/ignore.js';

export type UpgradeListener = (request: IncomingMessage, stream: Duplex, head: Buffer) => void;

/** Node keeps about this many headers of a request, unless the server says otherwise. */
const DEFAULT_MAX_HEADERS: number = 1000;

/** For the listener of each service, whether it takes a request. */
const takers: WeakMap<object, (request: IncomingMessage) => boolean> = new WeakMap();
/** The last response that each connection is owed. */
const unfinished: WeakMap<Duplex, ServerResponse> = new WeakMap();

/** Hands `take` the WebSocket upgrades on a path, or on any. Returns what stops that. */
export function takeWebSockets(server: Server, path: string | undefined, take: UpgradeListener): () => void {
  const takes = (request: IncomingMessage): boolean =>
    isWebSocket(request) && (path === undefined || request.url?.split('?')[0] === path);

  function listener(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (takes(request)) take(request, stream, head);
    else if (!isWanted(server, request) && server.listeners('upgrade')[0] === listener) {
      // Nobody would ever answer it, and an error on its socket would end the process.
      if (isWebSocket(request) || mayHaveLostHeaders(server, request)) stream.destroy();
      else afterEarlierResponses(request, (): void => serveAsPlainRequest(server, request, stream, head));
    }
  }

  takers.set(listener, takes);
  declineOtherUpgrades(server);
  server.on('upgrade', listener).prependListener('request', noteResponse);
  return (): void => void server.off('upgrade', listener).off('request', noteResponse);
}

export function hasQuery({ url = '' }: IncomingMessage, query: string): boolean {
  return url.split(/[?&]/).includes(query);
}

/** A listener of the user's own may want any upgrade. */
function isWanted(server: Server, request: IncomingMessage): boolean {
  return server.listeners('upgrade').some((listener): boolean => takers.get(listener)?.(request) ?? true);
}

/** Later versions of Node ask first. They read an upgrade's body themselves, so it could not be put back. */
function declineOtherUpgrades(server: Server & { shouldUpgradeCallback?(request: IncomingMessage): boolean }): void {
  const shouldUpgrade = server.shouldUpgradeCallback;
  if (!shouldUpgrade) return;
  server.shouldUpgradeCallback = (request: IncomingMessage): boolean =>
    (isWebSocket(request) || isWanted(server, request)) && shouldUpgrade.call(server, request);
}

function noteResponse({ socket }: IncomingMessage, response: ServerResponse): void {
  unfinished.set(socket, response);
  response.once('close', (): unknown => unfinished.get(socket) === response && unfinished.delete(socket));
}

/** A client may send a request before it has the answer to the last. */
function afterEarlierResponses({ socket }: IncomingMessage, then: () => void): void {
  const response = unfinished.get(socket);
  if (!response) {
    then();
    return;
  }
  socket.on('error', ignore);
  response.once('close', (): void => {
    if (!socket.writable) return;
    // The server has just begun to time the connection as idle.
    socket.off('error', ignore).setTimeout(0);
    then();
  });
}

function isWebSocket({ headers }: IncomingMessage): boolean {
  return headers.upgrade?.toLowerCase() === 'websocket';
}

/** Without its `Content-Length`, a request's body would be read as the next request. */
function mayHaveLostHeaders({ maxHeadersCount }: Server, { rawHeaders }: IncomingMessage): boolean {
  return rawHeaders.length / 2 >= ((maxHeadersCount ?? DEFAULT_MAX_HEADERS) || Infinity);
}

/**
 * Once a server has an `upgrade` listener, Node 20 stops parsing at any offer to upgrade, such as `h2c`. So the request is
 * put back without its offer, ahead of its body, and the server reads the connection anew.
 */
function serveAsPlainRequest(server: Server, request: IncomingMessage, stream: Duplex, head: Buffer): void {
  const { method, url, httpVersion, rawHeaders } = request;
  let text = `${method} ${url} HTTP/${httpVersion}\r\n`;
  for (let at = 0; at < rawHeaders.length; at += 2) {
    if (rawHeaders[at].toLowerCase() !== 'upgrade') text += `${rawHeaders[at]}:${rawHeaders[at + 1]}\r\n`;
  }
  stream.unshift(Buffer.concat([Buffer.from(`${text}\r\n`, 'latin1'), head]));
  server.emit(stream instanceof TLSSocket ? 'secureConnection' : 'connection', stream);
}
