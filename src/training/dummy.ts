import { checkFunction, checkKeys, invalid, show } from '../base/error.js';
import { BaseMatch } from '../match/base-match.js';
import type { InputSource } from '../match/match.js';
import type { LocalMatch } from './local-match.js';
import type { OfflineMatch } from './offline-match.js';

export interface DummyOptions<Input> {
  /** The dummy's index in `match.players`. Default 1. */
  readonly player?: number;
  /** Applied to what is recorded and to what is played back. Swap left and right in it while the dummy faces left. */
  readonly mirror?: (input: Partial<Input>) => Partial<Input>;
}

/** The input source of a training opponent. It holds nothing unless it records or plays. */
export interface Dummy<Input> extends InputSource<Input> {
  /** `'idle'` also once a playback has run out. */
  readonly mode: 'idle' | 'recording' | 'playing';
  /** One input for each frame, as plain data. Setting it stops the dummy. */
  recording: readonly Partial<Input>[];
  /** Lets `source` control the dummy, and makes a new recording of that. */
  record(source: InputSource<Input>): void;
  /** Plays the recording from its start, once or in a loop. */
  play(options?: { readonly loop?: boolean }): void;
  /** Ends the recording or the playback, and keeps what was recorded. */
  stop(): void;
}

/** Makes a dummy for one player, and sets that player's input delay to 0, so that each input meets its own frame. */
export function createDummy<Input, State>(
  match: LocalMatch<Input, State>,
  options: NoInfer<DummyOptions<Input>> = {},
): Dummy<Input> {
  if (!(match instanceof BaseMatch && 'load' in match))
    throw invalid('createDummy needs a match from createLocalMatch');
  checkKeys('option of createDummy', options, ['player', 'mirror']);
  const { player = 1, mirror = (input: Partial<Input>): Partial<Input> => input } = options;
  checkFunction('mirror', mirror);
  match.setInputDelay(0, player);
  const { pausedTaps } = match as unknown as OfflineMatch<Input, State>;
  pausedTaps.setIgnored(player, true);
  let inputs: Partial<Input>[] = [];
  let task: { readonly source?: InputSource<Input>; readonly loop?: boolean } | undefined;
  /** The frame of the first input. A task begins when the dummy is next asked, or at any earlier frame that is loaded. */
  let start = Number.POSITIVE_INFINITY;

  const elapsed = (): number => Math.max(0, match.frame - start);
  /** While it records, this leaves out the input for a frame that has not been played, or that a load took back. */
  const recorded = (): Partial<Input>[] => inputs.slice(0, task?.source ? elapsed() : undefined);
  const isPlaying = (): boolean => !!task && !task.source && (task.loop ? 0 : elapsed()) < inputs.length;
  const begin = (next: typeof task): void => {
    inputs = next?.source ? [] : recorded();
    task = next;
    pausedTaps.setIgnored(player, !next?.source);
    start = Number.POSITIVE_INFINITY;
    if (next) match.setInputDelay(0, player);
  };

  const read = (localPlayer: number): Partial<Input> => {
    start = Math.min(start, match.frame);
    if (!task?.source) return isPlaying() ? mirror({ ...inputs[elapsed() % inputs.length] }) : {};
    const input = pausedTaps.addTo(player, task.source(localPlayer));
    // After a load of a later frame, the recording goes on with no gap.
    inputs.length = Math.min(inputs.length, elapsed());
    start = match.frame - inputs.length;
    inputs.push(structuredClone(mirror({ ...input })));
    return input;
  };

  const members: Omit<Dummy<Input>, never> = {
    get mode(): Dummy<Input>['mode'] {
      return task?.source ? 'recording' : isPlaying() ? 'playing' : 'idle';
    },
    get recording(): readonly Partial<Input>[] {
      return structuredClone(recorded());
    },
    set recording(recording: readonly Partial<Input>[]) {
      if (!Array.isArray(recording)) throw invalid(`A recording is a list of inputs, not ${show(recording)}`);
      // A stored one may be of an older game. It is refused here, rather than in the middle of its playback.
      for (const input of recording) match.game.input.create(input ?? null);
      begin(undefined);
      inputs = structuredClone(recording);
    },
    record(source: InputSource<Input>): void {
      checkFunction('The source to record', source);
      begin({ source });
    },
    play(playOptions: { readonly loop?: boolean } = {}): void {
      checkKeys('option of play', playOptions, ['loop']);
      begin({ loop: playOptions.loop });
    },
    stop: (): void => begin(undefined),
  };
  return Object.defineProperties(read, Object.getOwnPropertyDescriptors(members)) as Dummy<Input>;
}
