import { type Command, Option } from 'commander';
import { type HitconfirmError, invalid, show, wholeOption } from '../src/base/error.js';

/** Makes a flag's value from its text. `source` names the flag or variable, and `earlier` is for a repeated flag. */
type Reader<Value> = (text: string, source: string, earlier?: Value) => Value;

/** Kubernetes sets NAME_PORT to such a URL in every pod, for each Service called NAME. */
const SERVICE_LINK: RegExp = /^(tcp|udp|sctp):\/\//;

/** Adds a flag such as `--port <N>`. Without it, the first of `variables` that is set gives the value. */
export function addFlag(
  command: Command,
  [usage, help, read = (text: string): string => text]: Flag,
  variables: string[] = [],
): Option {
  const option = new Option(usage, [help, ...variables.map((name): string => `$${name}`)].join(', or '));
  // `--no-stun` is a switch of its own, and not the opposite of `--stun <URL>`.
  option.negate = false;
  const isSwitch = option.isBoolean();
  if (!isSwitch) {
    option.argParser((text: string, earlier: unknown): unknown => {
      if (/^--[a-z-]+$/.test(text)) throw misuse(`${option.long} needs a value before ${text}`);
      return read(text, option.long as string, earlier as never);
    });
  }
  command.addOption(option).hook('preAction', (): void => {
    const source = variables.find((name) => process.env[name] && !SERVICE_LINK.test(process.env[name]));
    if (!source || command.getOptionValue(option.attributeName()) !== undefined) return;
    command.setOptionValue(option.attributeName(), (isSwitch ? isOn : read)(process.env[source] as string, source));
  });
  return option;
}

export type Flag = [usage: string, help: string, read?: (text: string, source: string, earlier?: never) => unknown];

export function misuse(what: string): HitconfirmError {
  return invalid(`${what}. See hitconfirm --help`);
}

export function whole(min: number, max: number): Reader<number> {
  return (text, source) => wholeOption(source, /^\d+$/.test(text) ? Number(text) : text, min, max);
}

export function oneOf(choices: string[]): Reader<string> {
  return (text, source) => {
    if (choices.includes(text)) return text;
    throw misuse(`${source} must be one of ${choices.join(', ')}, not ${show(text)}`);
  };
}

export function list(text: string, _source: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item): string => item.trim())];
}

function isOn(text: string, source: string): boolean {
  return ['true', '1'].includes(oneOf(['true', 'false', '1', '0'])(text, source));
}
