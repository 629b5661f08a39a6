import { parseArgs } from 'node:util';
import { HitconfirmError, show, wholeOption } from '../src/base/error.js';

export const HELP: string = `Usage: hitconfirm <command> [options]

Commands:
  serve           Run the signaling server
  demo            Run the signaling server and the demo game

Options:
  --port N        Port to listen on; 0 takes a free one (default: $PORT, or 8080)
  --host [HOST]   Address to listen on; alone, every interface (default: 127.0.0.1)
  -h, --help      Show this help`;

export type Command = { name: 'help' } | { name: 'serve' | 'demo'; port?: number; host?: string };

export function readCommandLine(args: string[], env: Record<string, string | undefined>): Command {
  // Not strict, because Node's own errors run over several lines and `--host` may stand alone.
  const { values, positionals } = parseArgs({
    args: args.map((arg: string, at: number): string =>
      arg === '--host' && (args[at + 1] ?? '-').startsWith('-') ? '--host=0.0.0.0' : arg,
    ),
    options: { port: { type: 'string' }, host: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
    strict: false,
  });
  const { help, port, host, ...unknown } = values;
  const [name, extra] = positionals;
  const [flag] = Object.keys(unknown);
  if (help || name === 'help') return { name: 'help' };
  if (flag !== undefined) throw misuse(`Unknown option ${show(`${flag.length > 1 ? '--' : '-'}${flag}`)}`);
  if (name === undefined) throw misuse('Name a command: serve or demo');
  if (name !== 'serve' && name !== 'demo') throw misuse(`Unknown command ${show(name)}`);
  if (extra !== undefined) throw misuse(`Unexpected argument ${show(extra)}`);
  if (typeof port === 'boolean') throw misuse('--port needs a number');
  return {
    name,
    port: port === undefined ? readPort('PORT', env.PORT || undefined) : readPort('--port', port),
    host: host?.toString(),
  };
}

function readPort(source: string, text: string | undefined): number | undefined {
  return text === undefined ? undefined : wholeOption(source, /^\d+$/.test(text) ? Number(text) : text, 0, 65535);
}

function misuse(what: string): HitconfirmError {
  return new HitconfirmError('invalid-option', `${what}. See hitconfirm --help`);
}
