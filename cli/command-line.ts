import { parseArgs } from 'node:util';
import { HitconfirmError, show } from '../src/base/error.js';

export interface Flag {
  help: string;
  /** What follows it, such as `N`. Without this it is a switch. */
  value?: string;
  /** The value that it has when nothing follows it. */
  alone?: string;
  /** Environment variables that stand in for it. The first that is set wins. */
  env?: string[];
}

/** A flag's values, and the flag or variable that gave them, for messages. A switch that is on has `['true']`. */
export interface Setting {
  source: string;
  values: string[];
}

export type Settings = Record<string, Setting | undefined>;

export interface Command {
  summary: string;
  /** Its arguments in the help, such as `info|verify FILE`. Without this it takes none. */
  operands?: string;
  flags: Record<string, Flag>;
  run(settings: Settings, operands: string[]): Promise<void>;
}

type Environment = Record<string, string | undefined>;

/** Runs the command that the arguments name, or prints help. Misuse throws `invalid-option`. */
export async function runCommandLine(
  commands: Record<string, Command>,
  args: string[],
  env: Environment,
): Promise<void> {
  const [name, ...rest] = args;
  const isHelp = (arg?: string): boolean => arg === '--help' || arg === '-h';
  if (name === 'help' || isHelp(name)) return console.log(helpFor(commands));
  if (name === undefined) throw misuse(`Name a command: ${Object.keys(commands).join(', ')}`);
  if (!Object.hasOwn(commands, name)) throw misuse(`Unknown command ${show(name)}`);
  const command = commands[name];
  if (rest.some(isHelp)) return console.log(helpFor({ [name]: command }));
  const { settings, operands } = readArguments(command.flags, rest, env);
  if (!command.operands && operands.length > 0) throw misuse(`Unexpected argument ${show(operands[0])}`);
  return command.run(settings, operands);
}

export function readArguments(
  flags: Record<string, Flag>,
  args: string[],
  env: Environment,
): { settings: Settings; operands: string[] } {
  const flagNamed = (name: string): Flag | undefined => (Object.hasOwn(flags, name) ? flags[name] : undefined);
  const options: Record<string, { type: 'string' | 'boolean' }> = {};
  for (const [name, flag] of Object.entries(flags)) options[name] = { type: flag.value ? 'string' : 'boolean' };
  // Not strict, because Node's own errors run over several lines and a flag may stand alone.
  const { tokens, positionals } = parseArgs({
    args: args.map((arg, at): string => {
      const alone = arg.startsWith('--') && flagNamed(arg.slice(2))?.alone;
      return alone && (args[at + 1] ?? '-').startsWith('-') ? `${arg}=${alone}` : arg;
    }),
    options,
    strict: false,
    tokens: true,
  });
  const settings: Settings = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = flagNamed(name);
    if (!flag) throw misuse(`Unknown option ${show(rawName)}`);
    if (flag.value && (value === undefined || (!inlineValue && value.startsWith('--')))) {
      throw misuse(`${rawName} needs ${flag.value === 'N' ? 'a number' : `a value: ${flag.value}`}`);
    }
    if (!flag.value && value !== undefined) throw misuse(`${rawName} takes no value`);
    settings[name] = { source: rawName, values: [...(settings[name]?.values ?? []), value ?? 'true'] };
  }
  for (const [name, flag] of Object.entries(flags)) {
    const source = flag.env?.find((variable): boolean => Boolean(env[variable]));
    if (source) settings[name] ??= { source, values: [env[source] as string] };
  }
  return { settings, operands: positionals };
}

export function misuse(what: string): HitconfirmError {
  return new HitconfirmError('invalid-option', `${what}. See hitconfirm --help`);
}

function helpFor(commands: Record<string, Command>): string {
  const row = (left: string, right: string): string => `  ${left.padEnd(24)}  ${right}`;
  const lines = ['Usage: hitconfirm <command> [options]', '', 'Commands:'];
  const users = new Map<Command['flags'], string[]>();
  for (const [name, { summary, operands = '', flags }] of Object.entries(commands)) {
    lines.push(row(`${name} ${operands}`, summary));
    users.set(flags, [...(users.get(flags) ?? []), name]);
  }
  for (const [flags, names] of users) {
    lines.push('', `Options of ${names.join(' and ')}:`);
    for (const [name, { help, value = '', alone, env }] of Object.entries(flags)) {
      lines.push(row(`--${name} ${alone ? `[${value}]` : value}`, help));
      if (env) lines.push(row('', `or $${env.join(', $')}`));
    }
  }
  return [...lines, '', row('-h, --help', 'Show this help')].join('\n');
}
