import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { SignalingServerOptions } from '../signaling/server.js';
import { invalid, show } from '../src/base/error.js';
import { addFlag, type Flag, list, misuse, oneOf, whole } from './flags.js';

export interface ServeFlags
  extends Pick<SignalingServerOptions, 'port' | 'host' | 'publicAddress' | 'relay' | 'trustProxy' | 'redis'> {
  static?: string;
  crossOriginIsolated?: boolean;
  config?: string;
  stun?: string[];
  noStun?: boolean;
  turn?: string[];
  turnSecret?: string;
  turnTtl?: number;
  origin?: string[];
  retire?: string[];
  tlsCert?: string;
  tlsKey?: string;
  redisCa?: string;
  limit?: Record<string, number>;
  metrics?: boolean;
  logLevel?: string;
}

const LOG_LEVELS: string[] = ['info', 'warn', 'error', 'silent'];

const FLAGS: Flag[] = [
  ['--port <N>', 'Port to listen on; 0 takes a free one (default: 8080)', whole(0, 65535)],
  ['--host [HOST]', 'Address to listen on; alone, every interface (default: 127.0.0.1)'],
  ['--static <DIR>', 'Serve your game from this folder (demo: in place of the demo)'],
  ['--cross-origin-isolated', 'Serve it with the headers that threaded WebAssembly needs'],
  ['--config <FILE>', 'A module that exports server options, such as authenticate and ranked'],
  ['--stun <URL,...>', 'STUN servers to hand to clients (default: its own, when public)', list],
  ['--no-stun', 'Do not answer STUN on the UDP port of the same number'],
  ['--public-address <HOST>', 'Where UDP reaches it behind a proxy, for STUN; may end in :PORT'],
  ['--turn <URL,...>', 'TURN servers to hand to clients', list],
  ['--turn-secret <SECRET>', "The TURN servers' shared secret; safer in the variable"],
  ['--turn-ttl <N>', 'Seconds that TURN credentials last (default: 3600)', whole(1, 604_800)],
  ['--relay', 'Carry the traffic of players whom WebRTC cannot connect (default: off; demo: on)'],
  ['--origin <ORIGIN,...>', 'Pages that may connect (default: any)', list],
  ['--retire <VERSION,...>', 'Versions of the game whose pages are told to update', list],
  ['--trust-proxy <N>', 'Entries that proxies in front append to X-Forwarded-For (default: 0)', whole(0, 16)],
  ['--tls-cert <FILE>', 'Certificate chain, as PEM'],
  ['--tls-key <FILE>', 'Its private key, as PEM'],
  ['--redis <URL>', 'Share rooms with other processes through Redis'],
  ['--redis-ca <FILE>', 'The certificate to trust for a rediss:// URL, as PEM'],
  ['--limit <NAME=N,...>', 'Change limits, such as connections=50000', limits],
  ['--metrics', 'Answer GET /metrics, for Prometheus'],
  ['--log-level <LEVEL>', `Of the JSON log: ${LOG_LEVELS.join(', ')} (default: info; demo: warn)`, oneOf(LOG_LEVELS)],
];

export function addServeFlags(command: Command): Command {
  for (const flag of FLAGS) {
    const name = flag[0].split(' ')[0].slice(2);
    const variable = `HITCONFIRM_${name.toUpperCase().replaceAll('-', '_')}`;
    const option = addFlag(command, flag, name === 'port' ? [variable, 'PORT'] : [variable]);
    if (name === 'host') option.preset('0.0.0.0');
  }
  return command;
}

export function serverOptions(flags: ServeFlags): SignalingServerOptions {
  const { port, host, publicAddress, trustProxy, redis, relay, turn, turnSecret, turnTtl, tlsCert, tlsKey } = flags;
  if ((turn || turnSecret || turnTtl) && !(turn && turnSecret))
    throw misuse('TURN needs both --turn and --turn-secret');
  if ((tlsCert === undefined) !== (tlsKey === undefined)) throw misuse('TLS needs both --tls-cert and --tls-key');
  return {
    port,
    host,
    publicAddress,
    trustProxy,
    redis,
    relay,
    stun: flags.stun ?? (flags.noStun ? false : undefined),
    turn: turn && { urls: turn, secret: turnSecret as string, ttlSeconds: turnTtl },
    origins: flags.origin,
    retiredVersions: flags.retire,
    tls: tlsCert === undefined ? undefined : { cert: file('--tls-cert', tlsCert), key: file('--tls-key', tlsKey) },
    redisTls: flags.redisCa === undefined ? undefined : { ca: file('--redis-ca', flags.redisCa) },
    limits: flags.limit,
    serveMetrics: flags.metrics,
  };
}

function limits(text: string, source: string, earlier?: Record<string, number>): Record<string, number> {
  const entries = list(text, source).map((item): [string, number] => {
    const [, name, value] = /^(\w+)=(\d+)$/.exec(item) ?? [];
    if (name === undefined) throw misuse(`${source} takes NAME=N, not ${show(item)}`);
    return [name, Number(value)];
  });
  return { ...earlier, ...Object.fromEntries(entries) };
}

function file(flag: string, path: string = ''): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    // The value is not shown, in case it is the key itself and not its path.
    const message = `The file named by ${flag} cannot be read: ${(cause as NodeJS.ErrnoException).code}`;
    throw invalid(message, { cause });
  }
}
