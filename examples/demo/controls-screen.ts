import { nextControl, type PressedControl } from 'hitconfirm';
import { ACTION_LABELS, ACTIONS, type Action, controlLabel } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { layouts, type Owner, rebind, resetLayout, type Slot, saveLayouts } from './controls-layouts.js';
import style from './controls-screen.css';
import markup from './controls-screen.html';
import { showLegend } from './legend.js';
import { go } from './navigation.js';
import { addScreen, showScreen } from './screens.js';

type Device = PressedControl['device'];

interface Cell {
  readonly action: Action;
  readonly device: Device;
  readonly button: HTMLButtonElement;
}

/** These pause a fight, so they cannot be bound. */
const CANCELS: readonly string[] = ['Escape', 'start'];
const INVITATION: string = 'Choose a key or a gamepad button to change it.';

addScreen(markup, style);
const tabs: HTMLButtonElement[] = [...element('#layout-tabs').querySelectorAll('button')];
const cells: Cell[] = ACTIONS.flatMap(addRow);

let owner: Owner = 'alone';
/** The cell that waits for a press. */
let asking: { readonly cell: Cell; readonly wait: AbortController } | undefined;

export function editControls(signal: AbortSignal): void {
  for (const tab of tabs) tab.onclick = (): void => showLayout(tab.value as Owner);
  for (const cell of cells) cell.button.onclick = (): Promise<void> => ask(cell);
  element('#cancel-binding').onclick = (): void => settle(INVITATION);
  element('#controls-done').onclick = (): void => go({});
  element('#reset-controls').onclick = (): void => {
    resetLayout(owner);
    save(owner === 'alone' ? 'The defaults are back.' : 'The defaults are back for both players.');
  };
  setText('#where', 'Controls');
  showScreen('controls-screen');
  showLayout('alone');
  onEnd(signal, (): void => showLayout('alone'));
}

function addRow(action: Action): Cell[] {
  const row = element('#bindings').appendChild(document.createElement('div'));
  row.append(ACTION_LABELS[action]);
  return (['keyboard', 'gamepad'] as const).map((device) => {
    const button = Object.assign(document.createElement('button'), { id: `${device}-${action}` });
    return { action, device, button: row.appendChild(button) };
  });
}

function showLayout(next: Owner): void {
  owner = next;
  settle(INVITATION);
}

async function ask(cell: Cell): Promise<void> {
  const { action, device } = cell;
  asking?.wait.abort();
  asking = { cell, wait: new AbortController() };
  const { signal } = asking.wait;
  draw(
    `Press a ${device === 'keyboard' ? 'key' : 'gamepad control'} for ${ACTION_LABELS[action]}. Esc or Start cancels.`,
  );
  try {
    let pressed: PressedControl;
    do pressed = await nextControl({ signal });
    while (pressed.device !== device && !CANCELS.includes(pressed.control));
    if (CANCELS.includes(pressed.control)) return settle(INVITATION);
    const rival = rebind({ owner, action }, pressed);
    save([{ owner, action }, ...(rival ? [rival] : [])].map((slot) => describeChange(slot, device)).join(' '));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

function labelOf(slot: Slot, device: Device): string {
  return layouts[slot.owner][device][slot.action].map(controlLabel).join(', ');
}

function describeChange(slot: Slot, device: Device): string {
  const whose = slot.owner === owner ? '' : `The other player's `;
  return `${whose}${ACTION_LABELS[slot.action]} is now ${labelOf(slot, device)}.`;
}

function save(status: string): void {
  settle(saveLayouts() ? status : `${status} This browser will forget it on a reload.`);
}

/** Stops waiting for a press. */
function settle(status: string): void {
  asking?.wait.abort();
  asking = undefined;
  draw(status);
  showLegend(owner !== 'alone');
}

function draw(status: string): void {
  for (const tab of tabs) tab.ariaPressed = String(tab.value === owner);
  for (const cell of cells) {
    const { action, device, button } = cell;
    const label = labelOf({ owner, action }, device);
    button.textContent = cell === asking?.cell ? 'Press…' : label;
    button.title = button.ariaLabel = `${ACTION_LABELS[action]}, ${device}: ${label}`;
    button.ariaPressed = String(cell === asking?.cell);
  }
  element('#cancel-binding').hidden = !asking;
  element('#reset-controls').hidden = Boolean(asking);
  setText('#controls-status', status);
}
