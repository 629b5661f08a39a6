import type { InputSource, InputSources } from '../match/match.js';
import { onAnyChange } from './combine.js';

interface HintSender {
  send(): void;
  stop(): void;
}

/**
 * Calls `poll` on `send`, and whenever a source changes. Listening to a gamepad means polling it, so that pauses while
 * the match does not peek at the sources: without hints, without peers, or outside play.
 */
export function hintSender<Input>(
  input: InputSources<Input> | undefined,
  poll: (input: InputSources<Input> | undefined) => void,
): HintSender {
  let hasPeeked = false;
  let stopped = false;
  const watch = (source: InputSource<Input>): InputSource<Input> =>
    source.peek
      ? Object.assign((player: number) => source(player), {
          peek(player: number): Partial<Input> {
            hasPeeked = true;
            return source.peek?.(player) as Partial<Input>;
          },
        })
      : source;
  const watched = typeof input === 'function' ? watch(input) : input?.map(watch);
  const listen = (): (() => void) => onAnyChange([input ?? []].flat(), () => poll(watched));
  let stopListening: (() => void) | undefined = listen();
  const pause = (): void => {
    stopListening?.();
    stopListening = undefined;
  };
  return {
    send(): void {
      hasPeeked = false;
      poll(watched);
      if (hasPeeked && !stopped) stopListening ??= listen();
      else pause();
    },
    stop(): void {
      stopped = true;
      pause();
    },
  };
}
