// What the browser reports of gamepads, with hats decoded and resting axes silenced.

export interface PadState {
  readonly pad: Gamepad;
  /** As `pad.axes`, but 0 for a hat and for an axis on the side where it rests. */
  readonly axes: readonly number[];
  /** Whether up, down, left and right are pressed, on a pad that has a hat. */
  readonly hat?: readonly boolean[];
}

/** What has been learnt of one axis of a pad without the standard layout. */
interface Axis {
  /** Where it was first seen, and 0 once it has proved to be a stick that was held then. */
  rest: number;
  hasMoved: boolean;
  isHat: boolean;
  steadyValue: number;
  steadySince: number;
}

/** Pads raise no events. Chromium reads them every 4 ms. */
export const POLL_MS: number = 4;

/** A hat is one axis: -1 is up, each 2/7 more is an eighth of a turn clockwise, and rest is 9/7 or more. */
const HAT_AT_REST: number = 1.2;
/** The eighths of a turn that count as up, down, left and right. */
const HAT_DIRECTIONS: readonly (readonly number[])[] = [
  [7, 0, 1],
  [3, 4, 5],
  [5, 6, 7],
  [1, 2, 3],
];
const USUAL_HAT_AXIS: number = 9;
const JITTER: number = 0.1;
const OFF_CENTRE: number = 0.5;
/** A stick that is let go stays still at the centre, where a trigger or a pedal only passes. */
const STEADY_MS: number = 200;
const STEADY_WITHIN: number = 0.02;

/** Returns a function that reads the connected pads, and learns about their axes each time. */
export function watchPads(): () => PadState[] {
  let known = new Map<string, Axis[]>();
  return (): PadState[] => {
    const before = known;
    const pads = connectedPads();
    if (pads) known = new Map();
    return (pads ?? []).map((pad) => {
      if (pad.mapping !== '') return { pad, axes: pad.axes };
      const name = `${pad.index} ${pad.id}`;
      const axes = pad.axes.map((value, at) => learn(before.get(name)?.[at] ?? newAxis(value), value, at));
      known.set(name, axes);
      // A hat that has sent nothing yet reads 0.
      const turns = pad.axes.filter((_, at) => axes[at].isHat).map((value) => (value ? Math.round(eighths(value)) : 8));
      return {
        pad,
        axes: pad.axes.map((value, at) => (isSilent(axes[at], value) ? 0 : value)),
        hat: turns.length ? HAT_DIRECTIONS.map((way) => turns.some((turn) => way.includes(turn))) : undefined,
      };
    });
  };
}

function connectedPads(): Gamepad[] | undefined {
  try {
    // A hidden page's pads stop updating, and would stay pressed.
    return document.hidden ? undefined : navigator.getGamepads().filter((pad): pad is Gamepad => !!pad?.connected);
  } catch {
    // There is no DOM, the page is not a secure context, or a permissions policy forbids gamepads.
    return undefined;
  }
}

function eighths(value: number): number {
  return (value + 1) * 3.5;
}

function newAxis(value: number): Axis {
  return { rest: value, hasMoved: false, isHat: false, steadyValue: value, steadySince: performance.now() };
}

function learn(axis: Axis, value: number, at: number): Axis {
  const distance = Math.abs(value);
  const isHatPosition = distance < 1 && Math.abs(eighths(value) - Math.round(eighths(value))) < 0.01;
  axis.isHat ||= value > HAT_AT_REST || (at === USUAL_HAT_AXIS && !axis.hasMoved && isHatPosition);

  if (Math.abs(value - axis.steadyValue) > STEADY_WITHIN) {
    axis.steadyValue = value;
    axis.steadySince = performance.now();
  }
  // A lever, which is on the first two axes, springs back at once.
  const isLetGo = (at < 2 && !axis.hasMoved) || performance.now() - axis.steadySince >= STEADY_MS;
  const isPushedFurther = value * axis.rest > 0 && distance > Math.abs(axis.rest) + JITTER;
  axis.hasMoved ||= Math.abs(value - axis.rest) > JITTER;
  if (axis.hasMoved && (isPushedFurther || (isLetGo && distance < JITTER))) axis.rest = 0;
  return axis;
}

function isSilent({ rest, hasMoved, isHat }: Axis, value: number): boolean {
  return isHat || !hasMoved || (Math.abs(rest) > OFF_CENTRE && value * rest > 0);
}
