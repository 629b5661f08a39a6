import { nextControl, type PressedControl } from 'hitconfirm';
import {
  ACTION_LABELS,
  ACTIONS,
  type Action,
  controlLabel,
  followLayouts,
  type Layouts,
  type Owner,
  savedLayouts,
  saveLayouts,
} from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { controlsOf, rebind, resetLayout, type Slot, unbind } from './controls-layouts.js';
import style from './controls-screen.css';
import markup from './controls-screen.html';
import { showLegend } from './legend.js';
import { go } from './navigation.js';
import { addScreen, showScreen } from './screens.js';
import { trainingCommandOn } from './training.js';

interface Cell extends Omit<Slot, 'owner'> {
  readonly button: HTMLButtonElement;
}

/** These pause a fight, so they cannot be bound. */
const CANCELS: readonly string[] = ['Escape', 'start'];
const NOUNS: Record<Slot['device'], string> = { keyboard: 'key', gamepad: 'gamepad control' };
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
  element('#reset-controls').onclick = (): void =>
    edit((layouts) => {
      resetLayout(layouts, owner);
      return owner === 'alone' ? 'The defaults are back.' : 'The defaults are back for both players.';
    });
  setText('#where', 'Controls');
  showScreen('controls-screen');
  showLayout('alone');
  followLayouts(draw, signal);
  onEnd(signal, (): void => showLayout('alone'));
}

function addRow(action: Action): Cell[] {
  const row = element('#bindings').appendChild(document.createElement('div'));
  row.append(ACTION_LABELS[action]);
  return (['keyboard', 'gamepad'] as const).flatMap((device) =>
    [0, 1].map((place) => {
      const id = `${device}-${action}${place ? '-2' : ''}`;
      return {
        action,
        device,
        place,
        button: row.appendChild(Object.assign(document.createElement('button'), { id })),
      };
    }),
  );
}

function showLayout(next: Owner): void {
  owner = next;
  showLegend(owner !== 'alone');
  settle(INVITATION);
}

async function ask(cell: Cell): Promise<void> {
  const slot = { ...cell, owner };
  asking?.wait.abort();
  asking = { cell, wait: new AbortController() };
  const { signal } = asking.wait;
  element('#remove-binding').onclick = (): void =>
    edit((layouts) => {
      unbind(layouts, slot);
      return describeChange(layouts, slot);
    });
  setText('#controls-status', `Press a ${NOUNS[slot.device]} for ${ACTION_LABELS[slot.action]}. Esc or Start cancels.`);
  draw(savedLayouts());
  try {
    let pressed: PressedControl;
    do pressed = await nextControl({ signal });
    while (pressed.device !== slot.device && !CANCELS.includes(pressed.control));
    if (CANCELS.includes(pressed.control)) settle(INVITATION);
    else edit((layouts) => bindAndTell(layouts, slot, pressed.control));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

function bindAndTell(layouts: Layouts, slot: Slot, control: string): string {
  const { rival, isRefused } = rebind(layouts, slot, control);
  const label = controlLabel(control);
  if (rival && isRefused) return `${nameOf(rival)} has only ${label}. Give it another ${NOUNS[slot.device]} first.`;
  const command = slot.owner === 'alone' && trainingCommandOn(control);
  const sentences = [
    describeChange(layouts, slot),
    rival && describeChange(layouts, rival),
    command && `In training, ${label} is no longer the key for ${command}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function nameOf(slot: Slot): string {
  return `${slot.owner === owner ? '' : "The other player's "}${ACTION_LABELS[slot.action]}`;
}

function describeChange(layouts: Layouts, slot: Slot): string {
  return `${nameOf(slot)} is now ${controlsOf(layouts, slot).map(controlLabel).join(' or ')}.`;
}

/** Changes the layouts as they are stored now, which keeps what another tab has done. `change` says what it did. */
function edit(change: (layouts: Layouts) => string): void {
  const layouts = savedLayouts();
  const status = change(layouts);
  settle(saveLayouts(layouts) ? status : `${status} This browser will forget it on a reload.`);
}

/** Stops waiting for a press. */
function settle(status: string): void {
  // Cancel and Remove are about to be hidden.
  if (document.activeElement?.closest('#controls-actions')) asking?.cell.button.focus();
  asking?.wait.abort();
  asking = undefined;
  setText('#controls-status', status);
  draw(savedLayouts());
}

function draw(layouts: Layouts): void {
  for (const tab of tabs) tab.ariaPressed = String(tab.value === owner);
  for (const cell of cells) {
    const { action, device, place, button } = cell;
    const control = controlsOf(layouts, { ...cell, owner })[place];
    const label = control && controlLabel(control);
    button.textContent = cell === asking?.cell ? '…' : (label ?? '+');
    button.title =
      button.ariaLabel = `${ACTION_LABELS[action]}, ${place ? 'second ' : ''}${NOUNS[device]}: ${label ?? 'none'}`;
    button.ariaPressed = String(cell === asking?.cell);
    button.classList.toggle('empty', !control);
  }
  element('#cancel-binding').hidden = !asking;
  element('#remove-binding').hidden = !asking || controlsOf(layouts, { ...asking.cell, owner }).length < 2;
  element('#reset-controls').hidden = Boolean(asking);
}
