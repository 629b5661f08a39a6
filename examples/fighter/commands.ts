import { Behaviour, synced } from 'hitconfirm/world';
import type { input } from './input.js';

const BUTTONS = ['throw', 'heavy', 'light'] as const;
const REQUESTS = ['none', 'special', ...BUTTONS] as const;
const BUFFER_FRAMES: number = 6;
const MOTION_STEP_FRAMES: number = 12;
const DOUBLE_TAP_FRAMES: number = 13;
/** Down, down-forward, forward. */
const QUARTER_CIRCLE: readonly { readonly down: boolean; readonly forward: number }[] = [
  { down: true, forward: 0 },
  { down: true, forward: 1 },
  { down: false, forward: 1 },
];

/** Reads motions, double taps and early presses. Its memory is tracked, so a half-made motion rolls back too. */
export class Commands extends Behaviour<typeof input> {
  /** The attack that was asked for in the last few frames. */
  @synced.oneOf(REQUESTS) accessor request: (typeof REQUESTS)[number] = 'none';
  /** The direction of a double tap that ended on this frame, or 0. */
  @synced.int accessor dash = 0;
  @synced.int accessor requestFramesLeft = 0;
  @synced.int accessor motionSteps = 0;
  @synced.int accessor motionFramesLeft = 0;
  @synced.int accessor lastTap = 0;
  @synced.int accessor tapFramesLeft = 0;

  /** 1 for right, -1 for left, and 0 for neither or both. */
  get heading(): number {
    return Number(this.input.right) - Number(this.input.left);
  }

  /** A press outlasts a freeze, which is when players enter the next move of a combo. */
  read(facing: number, frozen: boolean): void {
    this.readMotion(facing);
    this.readTaps();
    if (!frozen && this.requestFramesLeft > 0 && --this.requestFramesLeft === 0) this.request = 'none';
    const button = BUTTONS.find((each) => this.pressed(each));
    if (!button) return;
    const special = button !== 'throw' && this.motionSteps === QUARTER_CIRCLE.length;
    if (special) this.motionSteps = 0;
    this.request = special ? 'special' : button;
    this.requestFramesLeft = BUFFER_FRAMES;
  }

  private readMotion(facing: number): void {
    const holds = (step: number): boolean =>
      QUARTER_CIRCLE[step]?.down === this.input.down && QUARTER_CIRCLE[step].forward === this.heading * facing;
    if (holds(0) || holds(this.motionSteps)) {
      this.motionSteps = holds(0) ? 1 : this.motionSteps + 1;
      this.motionFramesLeft = MOTION_STEP_FRAMES;
    } else if (this.motionFramesLeft > 0 && --this.motionFramesLeft === 0) this.motionSteps = 0;
  }

  private readTaps(): void {
    this.dash = 0;
    this.tapFramesLeft = this.input.down ? 0 : Math.max(0, this.tapFramesLeft - 1);
    const tap = Number(this.pressed('right')) - Number(this.pressed('left'));
    if (!tap || this.input.down) return;
    if (tap === this.lastTap && this.tapFramesLeft > 0) this.dash = tap;
    this.lastTap = tap;
    this.tapFramesLeft = DOUBLE_TAP_FRAMES;
  }
}
