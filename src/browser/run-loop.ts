import { checkKeys, HitconfirmError, show } from '../base/error.js';
import { createTimer } from '../clock/timer.js';
import type { InputSources, Match } from '../match/match.js';
import { hintSender } from './hint-sender.js';

/** What to draw. It is a live view of the match, so keep none of it past `render`. */
export interface View<State> {
  /** The newest state, guesses included. Read it, never write it. */
  readonly state: State;
  /** The state one tick earlier. Reading it costs a snapshot a tick, so read it only to interpolate. */
  readonly previous: State;
  /** How far to blend from `previous` to `state`, from 0 to 1. */
  readonly alpha: number;
}

export interface LoopOptions<Input, State> {
  /** A spectator and a replay need none. */
  readonly input?: InputSources<Input>;
  /** Called once per display frame, once the match has a state. */
  readonly render?: (view: View<State>) => void;
}

/** Longer than a frame of a 24 Hz display, and well short of the default rollback window. */
const FRAMES_STOPPED_MS: number = 50;
/** An update that throws does not say when it wants the next. */
const AFTER_ERROR_MS: number = 8;

/**
 * Drives a match: on animation frames while they come, and otherwise (in a hidden tab, or in Node) on a timer. It ends
 * when the match is closed, or when you call the returned function. An error from `render` or a listener surfaces as
 * an uncaught one, and the loop goes on.
 */
export function runLoop<Input, State>(
  match: Match<Input, State>,
  options: NoInfer<LoopOptions<Input, State>> = {},
): () => void {
  const { input, render } = checked(match, options);
  const page = typeof requestAnimationFrame === 'function' ? globalThis.document : undefined;
  const timer = createTimer();
  const view = viewOf(match);
  let stopped = false;
  let frameRequest = 0;
  let lastFrameAt = performance.now();
  let wakeAt = Infinity;

  const stop = (): void => {
    stopped = true;
    timer.dispose();
    hints.stop();
    if (!page) return;
    cancelAnimationFrame(frameRequest);
    page.removeEventListener('visibilitychange', onTimer);
  };

  /** Wakes in `wait` milliseconds at the latest. An earlier wake-up stands, which spares the Worker a message a frame. */
  const wakeWithin = (wait: number): void => {
    if (match.closed) stop();
    const at = performance.now() + Math.min(wait, FRAMES_STOPPED_MS);
    if (stopped || at >= wakeAt) return;
    wakeAt = at;
    timer.set(onTimer, Math.min(wait, FRAMES_STOPPED_MS));
  };

  const onTimer = (): void => {
    wakeAt = Infinity;
    const now = performance.now();
    const untilFramesAreOverdue = !page || page.hidden ? 0 : lastFrameAt + FRAMES_STOPPED_MS - now;
    let wait = AFTER_ERROR_MS;
    try {
      if (match.closed) return;
      wait = untilFramesAreOverdue > 0 ? Math.min(match.poll(now), untilFramesAreOverdue) : match.update(now, input);
    } finally {
      wakeWithin(wait - (performance.now() - now));
    }
  };

  const onFrame = (): void => {
    frameRequest = requestAnimationFrame(onFrame);
    lastFrameAt = performance.now();
    try {
      if (!match.closed) match.update(lastFrameAt, input);
    } finally {
      // No event tells of the release of a tap that the tick has only just sampled.
      if (match.closed) stop();
      else hints.send();
    }
    if (!stopped && match.state !== undefined) render?.(view);
  };

  const hints = hintSender(input, (sources) => wakeWithin(match.poll(performance.now(), sources)));
  if (page) {
    frameRequest = requestAnimationFrame(onFrame);
    page.addEventListener('visibilitychange', onTimer);
  }
  wakeWithin(0);
  return stop;
}

function viewOf<Input, State>(match: Match<Input, State>): View<State> {
  return {
    get state(): State {
      return match.state as State;
    },
    get previous(): State {
      return (match.previous ?? match.state) as State;
    },
    get alpha(): number {
      return match.alpha;
    },
  };
}

function checked<Input, State>(
  match: Match<Input, State>,
  options: LoopOptions<Input, State>,
): LoopOptions<Input, State> {
  const complain = (problem: string): never => {
    throw new HitconfirmError('invalid-option', `runLoop needs ${problem}`);
  };
  if (typeof match?.update !== 'function') complain(`a match, not ${show(match)}. Did you await room.play?`);
  checkKeys('option of runLoop', options, ['input', 'render']);
  if (![options.input ?? (match.token ? undefined : [])].flat().every((source) => typeof source === 'function')) {
    complain("an input such as keyboard({ punch: 'KeyJ' }), or a list of them");
  }
  if (options.render && typeof options.render !== 'function') {
    complain(`render to be a function, not ${show(options.render)}`);
  }
  return options;
}
