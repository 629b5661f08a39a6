import { gamepad } from 'hitconfirm';
import { element } from '../shared/page.js';

type Way = 'left' | 'right' | 'up' | 'down';
type MenuPad = Record<Way | 'choose' | 'pause' | 'other', boolean>;

const WAYS: Record<string, Way> = { ArrowLeft: 'left', ArrowUp: 'up', ArrowRight: 'right', ArrowDown: 'down' };
/** Hands that have been still for this long are no longer fighting. */
const CALM_MS: number = 600;

/** When the player was last fighting, or pressing on without a break since, and when they last asked for a pause. */
let foughtAt: number = -Infinity;
let pausedAt: number = -Infinity;

function choices(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>('.screen:not([hidden]) :is(a, button):not([hidden], :disabled)')];
}

/** Up and down go to the next row if there is one. Otherwise the choices follow each other in a ring. */
function moveFocus(way: Way): void {
  const all = choices();
  const at = all.indexOf(document.activeElement as HTMLElement);
  const step = way === 'left' || way === 'up' ? -1 : 1;
  const inNextRow = at >= 0 && (way === 'up' || way === 'down') ? nearestBeyond(all[at], all, step) : undefined;
  (inNextRow ?? all.at(at < 0 ? 0 : (at + step) % all.length))?.focus();
}

/** Looks downwards for a `step` of 1, and upwards for -1. */
function nearestBeyond(from: HTMLElement, all: HTMLElement[], step: number): HTMLElement | undefined {
  const here = from.getBoundingClientRect();
  return all
    .map((choice) => {
      const { x, y, width } = choice.getBoundingClientRect();
      return { choice, ahead: step * (y - here.y), aside: Math.abs(x + width / 2 - here.x - here.width / 2) };
    })
    .filter(({ ahead }) => ahead > here.height / 2)
    .sort((a, b) => a.ahead - b.ahead || a.aside - b.aside)[0]?.choice;
}

/** The first press only takes the focus. */
function choose(): void {
  const focused = choices().find((choice) => choice === document.activeElement);
  if (focused) focused.click();
  else moveFocus('right');
}

/**
 * What comes up over a fight, such as its result, must not be answered by presses that were meant for the fight. Call
 * this for every press, since each one draws the mashing out.
 */
function isMashed(): boolean {
  const mashed = performance.now() - foughtAt < CALM_MS;
  if (mashed) foughtAt = performance.now();
  return mashed;
}

function noteFighting(): void {
  const isFighting = document.body.classList.contains('playing') && !choices().length;
  if (isFighting && performance.now() - pausedAt > CALM_MS) foughtAt = performance.now();
}

/** A player who asks for the pause menu wants it at once. */
function pause(): void {
  const button = element('#pause');
  if (!button.hidden && !choices().length) [foughtAt, pausedAt] = [-Infinity, performance.now()];
  button.click();
}

/** The second click of a double click would land on whatever the first has brought up. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest(':is(.screen, header) :is(a, button)')) return;
  event.preventDefault();
  event.stopPropagation();
}

/** Lets the arrow keys and a gamepad work every screen. */
export function setUpMenuNavigation(): void {
  addEventListener('click', ignoreSecondClick, { capture: true });
  addEventListener('keydown', ({ code, repeat, target }): void => {
    if (code === 'Escape' && !repeat) pause();
    else if (!(target as Element).matches?.('input, select, textarea') && !isMashed() && WAYS[code])
      moveFocus(WAYS[code]);
  });

  const read = gamepad<MenuPad>({
    left: ['dpadLeft', 'leftStickLeft'],
    right: ['dpadRight', 'leftStickRight'],
    up: ['dpadUp', 'leftStickUp'],
    down: ['dpadDown', 'leftStickDown'],
    choose: 'south',
    pause: 'start',
    other: ['east', 'west', 'north', 'leftBumper', 'rightBumper', 'leftTrigger', 'rightTrigger'],
  });
  const onPress = (name: keyof MenuPad): void => {
    if (name === 'pause') pause();
    else if (isMashed() || name === 'other') return;
    else if (name === 'choose') choose();
    else moveFocus(name);
  };
  let before: Partial<MenuPad> = {};
  const poll = (): void => {
    requestAnimationFrame(poll);
    noteFighting();
    const now = { ...read(0) };
    for (const name of Object.keys(now) as (keyof MenuPad)[]) if (now[name] && !before[name]) onPress(name);
    before = now;
  };
  poll();
}
