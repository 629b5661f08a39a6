import { readFileSync } from 'node:fs';
import type { SignalingServerOptions } from '../signaling/server.js';
import { HitconfirmError, show, wholeOption } from '../src/base/error.js';
import { type Flag, misuse, type Setting, type Settings } from './command-line.js';

const LOG_LEVELS: string[] = ['info', 'warn', 'error', 'silent'];

export const SERVE_FLAGS: Record<string, Flag> = withVariables({
  port: { value: 'N', help: 'Port to listen on; 0 takes a free one (default: 8080)', env: ['PORT'] },
  host: { value: 'HOST', alone: '0.0.0.0', help: 'Address to listen on; alone, every interface (default: 127.0.0.1)' },
  static: { value: 'DIR', help: 'Serve your game from this folder (demo: in place of the demo)' },
  config: { value: 'FILE', help: 'A module that exports server options, such as authenticate and ranked' },
  stun: { value: 'URL,...', help: 'STUN servers to hand to clients (default: its own, when public)' },
  'no-stun': { help: 'Do not answer STUN on the UDP port of the same number' },
  'public-address': { value: 'HOST', help: 'Where UDP reaches it behind a proxy, for STUN; may end in :PORT' },
  turn: { value: 'URL,...', help: 'TURN servers to hand to clients' },
  'turn-secret': { value: 'SECRET', help: "The TURN servers' shared secret; safer in the variable" },
  'turn-ttl': { value: 'N', help: 'Seconds that TURN credentials last (default: 3600)' },
  relay: { help: 'Carry the traffic of players whom WebRTC cannot connect (default: off; demo: on)' },
  origin: { value: 'ORIGIN,...', help: 'Pages that may connect (default: any)' },
  'trust-proxy': { value: 'N', help: 'Proxies in front that append to X-Forwarded-For (default: 0)' },
  'tls-cert': { value: 'FILE', help: 'Certificate chain, as PEM' },
  'tls-key': { value: 'FILE', help: 'Its private key, as PEM' },
  redis: { value: 'URL', help: 'Share rooms with other processes through Redis' },
  limit: { value: 'NAME=N,...', help: 'Change limits, such as connections=50000' },
  metrics: { help: 'Answer GET /metrics, for Prometheus' },
  'log-level': { value: 'LEVEL', help: `JSON logs on stderr: ${LOG_LEVELS.join(', ')} (default: info; demo: warn)` },
});

export function serverOptions(settings: Settings): SignalingServerOptions {
  const { turn, 'turn-secret': secret, 'turn-ttl': ttl, 'tls-cert': cert, 'tls-key': key } = settings;
  if ((turn || secret || ttl) && !(turn && secret)) throw misuse('TURN needs both --turn and --turn-secret');
  if (!cert !== !key) throw misuse('TLS needs both --tls-cert and --tls-key');
  return {
    port: settings.port && whole(settings.port, 0, 65535),
    host: settings.host && text(settings.host),
    stun: stunOption(settings),
    publicAddress: settings['public-address'] && text(settings['public-address']),
    turn: turn && secret && { urls: list(turn), secret: text(secret), ttlSeconds: ttl && whole(ttl, 1, 604_800) },
    origins: settings.origin && list(settings.origin),
    trustProxy: settings['trust-proxy'] && whole(settings['trust-proxy'], 0, 16),
    tls: cert && key && { cert: file(cert), key: file(key) },
    redis: settings.redis && text(settings.redis),
    limits: settings.limit && limits(settings.limit),
    relay: settings.relay && isOn(settings.relay),
    serveMetrics: settings.metrics && isOn(settings.metrics),
  };
}

export function logLevel({ 'log-level': level }: Settings): string | undefined {
  return level && oneOf(level, LOG_LEVELS);
}

export function staticFolder({ static: folder }: Settings): string | undefined {
  return folder && text(folder);
}

export function configFile({ config }: Settings): string | undefined {
  return config && text(config);
}

/** `--no-stun` is about the built-in STUN, which `--stun` turns off too. */
function stunOption({ stun, 'no-stun': noStun }: Settings): SignalingServerOptions['stun'] {
  const isOff = noStun && isOn(noStun);
  if (stun) return list(stun);
  return isOff ? false : undefined;
}

function withVariables(flags: Record<string, Flag>): Record<string, Flag> {
  for (const [name, flag] of Object.entries(flags)) {
    flag.env = [`HITCONFIRM_${name.toUpperCase().replaceAll('-', '_')}`, ...(flag.env ?? [])];
  }
  return flags;
}

function text({ values }: Setting): string {
  return values[values.length - 1];
}

function list({ values }: Setting): string[] {
  return values.flatMap((value): string[] => value.split(',')).map((item): string => item.trim());
}

function whole(setting: Setting, min: number, max: number): number {
  const value = text(setting);
  return wholeOption(setting.source, /^\d+$/.test(value) ? Number(value) : value, min, max);
}

function oneOf(setting: Setting, choices: string[]): string {
  if (choices.includes(text(setting))) return text(setting);
  throw misuse(`${setting.source} must be one of ${choices.join(', ')}, not ${show(text(setting))}`);
}

function isOn(setting: Setting): boolean {
  return ['true', '1'].includes(oneOf(setting, ['true', 'false', '1', '0']));
}

function limits(setting: Setting): Record<string, number> {
  const entries = list(setting).map((item): [string, number] => {
    const [, name, value] = /^(\w+)=(\d+)$/.exec(item) ?? [];
    if (name === undefined) throw misuse(`${setting.source} takes NAME=N, not ${show(item)}`);
    return [name, Number(value)];
  });
  return Object.fromEntries(entries);
}

function file(setting: Setting): Buffer {
  try {
    return readFileSync(text(setting));
  } catch (cause) {
    // The value is not shown, in case it is the key itself and not its path.
    const message = `The file named by ${setting.source} cannot be read: ${(cause as NodeJS.ErrnoException).code}`;
    throw new HitconfirmError('invalid-option', message, { cause });
  }
}
