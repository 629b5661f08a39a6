import { gamepad } from 'hitconfirm';
import { element } from '../shared/page.js';

type MenuPad = Record<'previous' | 'next' | 'choose' | 'pause', boolean>;

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function choices(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>('.screen:not([hidden]) :is(a, button):not([hidden], :disabled)')];
}

function moveFocus(step: number): void {
  const all = choices();
  const at = all.indexOf(document.activeElement as HTMLElement);
  all.at(at < 0 ? 0 : (at + step) % all.length)?.focus();
}

/** The first press only takes the focus, so that a button mashed at the end of a fight chooses nothing. */
function choose(): void {
  const focused = choices().find((choice) => choice === document.activeElement);
  if (focused) focused.click();
  else moveFocus(0);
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
  const pause = (): void => element('#pause').click();
  addEventListener('keydown', ({ code, repeat, target }): void => {
    if (code === 'Escape' && !repeat) pause();
    if (STEPS[code] && !(target as Element).matches?.('input, select, textarea')) moveFocus(STEPS[code]);
  });

  const read = gamepad<MenuPad>({
    previous: ['dpadLeft', 'dpadUp', 'leftStickLeft', 'leftStickUp'],
    next: ['dpadRight', 'dpadDown', 'leftStickRight', 'leftStickDown'],
    choose: 'south',
    pause: 'start',
  });
  const actions = { previous: (): void => moveFocus(-1), next: (): void => moveFocus(1), choose, pause };
  let before: Partial<MenuPad> = {};
  const poll = (): void => {
    requestAnimationFrame(poll);
    const now = { ...read(0) };
    for (const name of Object.keys(actions) as (keyof MenuPad)[]) if (now[name] && !before[name]) actions[name]();
    before = now;
  };
  poll();
}
