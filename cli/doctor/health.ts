import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { get as getSecurely } from 'node:https';
import type { Finding } from './finding.js';
import type { Target } from './target.js';

const SUBJECT: string = 'Health';

/** Undefined if HTTP gets no answer at all, which the check of the WebSocket explains. */
export async function checkHealth(target: Target): Promise<Finding | undefined> {
  // A proxy that strips its prefix has the route below that prefix.
  const paths = [...new Set([`${target.url.pathname.replace(/\/$/, '')}/healthz`, '/healthz'])];
  const answers = await Promise.all(paths.map((path) => ask(target, path).catch((): undefined => undefined)));
  if (answers.every((answer): boolean => answer === undefined)) return undefined;
  for (const [at, answer] of answers.entries()) {
    if (answer === 'healthy') return { status: 'ok', subject: SUBJECT, text: `${paths[at]} answers ok.` };
    if (answer !== 'store-away') continue;
    const text = `${paths[at]} answers 503: the server cannot use its Redis, or is stopping.`;
    return {
      status: 'FAIL',
      subject: SUBJECT,
      text,
      remedy: 'Check that the Redis of --redis runs and can be written.',
    };
  }
  const text = "hitconfirm's /healthz is not served here, as is usual behind a proxy or inside a server of your own.";
  return { status: 'note', subject: SUBJECT, text };
}

async function ask({ url, transport, timeoutMs }: Target, path: string): Promise<'healthy' | 'store-away' | 'foreign'> {
  const options = { path, agent: false, signal: AbortSignal.timeout(timeoutMs) };
  const request = (transport === 'tls' ? getSecurely : get)(url.origin.replace(/^ws/, 'http'), options);
  // An error after the headers also ends the reading of the body.
  request.on('error', (): void => {});
  const [response] = (await once(request, 'response', options)) as [IncomingMessage];
  // The first piece is enough, and bounds what is read.
  for await (const piece of response) {
    if (response.statusCode === 200 && `${piece}` === 'ok\n') return 'healthy';
    return response.statusCode === 503 && `${piece}`.startsWith('The store') ? 'store-away' : 'foreign';
  }
  return 'foreign';
}
