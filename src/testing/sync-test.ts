import { checkFunction, checkKeys, wholeOption } from '../base/error.js';
import { within } from '../context/input-delay.js';
import type { InputSource } from '../match/match.js';
import { CUSTODY } from '../rollback/custody.js';
import { checkGame, type Game, type PlayerSetup, playerRange } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { Findings } from './findings.js';
import { IdleTables } from './idle-tables.js';
import { randomInput } from './random-input.js';
import { TrialMatch } from './trial-match.js';
import { flagUnsafeCalls } from './unsafe-calls.js';

export interface SyncTestOptions<Input, Types extends GameTypes = GameTypes, State = unknown> {
  /** Default 2000. A match that ends before that is followed by another. */
  readonly ticks?: number;
  /** How many ticks each rollback spans. Default 2. */
  readonly depth?: number;
  /** A count (default 2), or what each player brings. */
  readonly players?: number | readonly Partial<PlayerSetup<Types>>[];
  /** The match's `settings`, which `init` receives. */
  readonly settings?: Types['settings'];
  /** Ticks a second. Default 60. */
  readonly tickRate?: number;
  /** Seeds the first match and the random input. Default 1. */
  readonly seed?: number;
  /** Asked once a tick for each player. Default: seeded random input. */
  readonly input?: InputSource<Input>;
  /** The game's drawing, as `runLoop` takes it. It runs after every tick, and must not change the state. */
  readonly render?: (view: { readonly state: State; readonly previous: State; readonly alpha: number }) => void;
  /** Whether a call that no match can make safe, such as of `crypto` or `Intl`, is an error. Default true. */
  readonly flagCalls?: boolean;
}

const OPTIONS: readonly string[] = [
  'ticks',
  'depth',
  'players',
  'settings',
  'tickRate',
  'seed',
  'input',
  'render',
  'flagCalls',
];

/**
 * Plays a game offline, and after every tick guesses wrongly, rolls back and simulates again. Then it plays the same
 * match once more, straight through. Throws one error that lists all that differed, and logs advice. Returns what was played.
 */
export function syncTest<Input, State, Types extends GameTypes = GameTypes>(
  game: Game<Input, State, Types>,
  options: SyncTestOptions<Input, NoInfer<Types>, NoInfer<State>> = {},
): { ticks: number; matches: number } {
  checkKeys('option of syncTest', options, OPTIONS);
  checkGame(game);
  const { players: given = within(playerRange(game), 2), settings, tickRate = 60, render, flagCalls = true } = options;
  if (render !== undefined) checkFunction('render', render);
  const total = wholeOption('ticks', options.ticks ?? 2000, 1, 2 ** 31);
  const seed = wholeOption('seed', options.seed ?? 1, 0, 2 ** 31);
  const depth = wholeOption('depth', options.depth ?? 2, 1, 60);
  const { min, max } = playerRange(game);
  const count = wholeOption('players', Array.isArray(given) ? given.length : given, min, max);
  const seats: readonly Partial<PlayerSetup>[] = Array.isArray(given) ? given : Array(count).fill({});
  const players = seats.map(({ name = '', data }) => ({ name, data }));
  const input = options.input ?? randomInput(game.input, seed);
  const [findings, tables, advice] = [new Findings(), new IdleTables(), new Map<string, string>()];
  // It stands until a wrong guess shows in the state. A game that is wholly hidden would pass, and never report a desync.
  const hidden = 'What the players control may be in a closure or an untracked module, where it does not roll back';
  if (CUSTODY in game) advice.set('input', `No input ever changed the state. ${hidden}`);
  const run = { ticks: 0, matches: 0 };
  let trial: TrialMatch<Input, State> | undefined;
  let hasEnded = false;
  const unflag =
    flagCalls && flagUnsafeCalls((problem) => findings.add('not-deterministic', trial?.tick ?? -1, problem));
  try {
    while (run.ticks < total && !findings.areEnough) {
      const setup = { seed: seed + run.matches++, players, settings, tickRate };
      trial = new TrialMatch(game, setup, { input, render, depth, findings, tables, advice });
      run.ticks += trial.play(total - run.ticks);
      hasEnded ||= trial.hasEnded;
    }
  } catch (error) {
    throw findings.any ? findings.toError(error) : error;
  } finally {
    if (unflag) unflag();
  }
  const untested = `No match ended in ${total} ticks of ${options.input ? 'this' : 'random'} input, so the end is untested`;
  if (!hasEnded && !findings.any) advice.set('end', `${untested}. Give more ticks, or an input that wins`);
  for (const line of [...advice.values(), ...tables.describe()]) console.warn(`hitconfirm: syncTest: ${line}`);
  if (findings.any) throw findings.toError();
  return run;
}
