import { createDummy, createLocalMatch, type Dummy, type InputSource, type LocalMatch } from 'hitconfirm';
import type { World } from 'hitconfirm/world';
import { bot, followLayouts, type Pad } from '../fighter/index.js';
import { blocker, mirrorFor, trainingGame } from '../fighter/training.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { chooseCharacter } from './character-select.js';
import { playerControls } from './controls.js';
import { playerName } from './player-name.js';
import { addPanel, showScreen } from './screens.js';
import { stageMatch } from './stage.js';
import style from './training.css';
import markup from './training.html';

const DUMMY: number = 1;
const SPEEDS: readonly number[] = [1, 0.5, 0.25, 2];
const STANCES = ['stand', 'block', 'bot'] as const;
/** In the order of their buttons. The keys from 1 on work them, except those that the player has bound. */
const COMMANDS = ['save', 'load', 'pause', 'step', 'speed', 'stance', 'record', 'play'] as const;

type Command = (typeof COMMANDS)[number];

addPanel(markup, style);

/** The name of the command that this key would work. */
export function trainingCommandOn(code: string): string | undefined {
  const command = COMMANDS.find((_, at) => code === `Digit${at + 1}`);
  return command && element(`#training-${command}`).title;
}

export async function train(signal: AbortSignal): Promise<void> {
  setText('#where', 'Training');
  showScreen('select');
  const localPlayers = [
    { name: playerName() || 'You', data: { character: await chooseCharacter('Choose your fighter') } },
    { name: 'Dummy', data: { character: await chooseCharacter("Choose the dummy's fighter") } },
  ];
  showScreen(undefined);
  const match = createLocalMatch({ game: trainingGame, localPlayers });
  const practice = new Practice(match, playerControls(signal));
  stageMatch(match, { input: practice.input }, signal);
  match.on('updated', (): void => practice.show());
  showBar(practice, signal);
}

/** What the buttons do, and what they show. */
class Practice {
  readonly input: readonly InputSource<Pad>[];
  readonly #actions: Readonly<Record<Command, () => void>>;
  readonly #match: LocalMatch<Pad, World<Pad>>;
  readonly #dummy: Dummy<Pad>;
  #stance: (typeof STANCES)[number] = 'stand';
  /** What the last command did, if there is something to say. */
  #note: string | undefined;

  constructor(match: LocalMatch<Pad, World<Pad>>, controls: InputSource<Pad>) {
    const dummy = createDummy(match, { player: DUMMY, mirror: mirrorFor(match, DUMMY) });
    const stances = { stand: dummy, block: blocker(match), bot: bot(match) };
    let saved = match.save();
    this.#match = match;
    this.#dummy = dummy;
    this.input = [
      (player): Partial<Pad> => (dummy.mode === 'recording' ? {} : controls(player)),
      (player): Partial<Pad> => (dummy.mode === 'idle' ? stances[this.#stance] : dummy)(player),
    ];
    this.#actions = {
      save: (): void => {
        saved = match.save();
        this.#note = `Saved frame ${saved.frame}.`;
      },
      load: (): void => {
        match.load(saved);
        this.#note = saved.frame ? `Loaded frame ${saved.frame}.` : 'Back at the start.';
      },
      pause: (): void => (match.status === 'paused' ? match.resume() : match.pause()),
      step: (): void => match.step(),
      speed: (): void => {
        match.speed = after(SPEEDS, match.speed);
      },
      stance: (): void => {
        dummy.stop();
        this.#stance = after(STANCES, this.#stance);
      },
      record: (): void => {
        if (dummy.mode === 'recording') dummy.stop();
        // The first player's controls, whichever player they move.
        else dummy.record(() => controls(0));
        if (dummy.mode === 'idle') this.#note = `Frames recorded: ${dummy.recording.length}.`;
      },
      play: (): void => {
        if (dummy.mode === 'playing') dummy.stop();
        else dummy.play({ loop: true });
        if (!dummy.recording.length) this.#note = 'Record something first.';
      },
    };
  }

  run(command: Command): void {
    this.#note = undefined;
    this.#actions[command]();
  }

  show(): void {
    const { status, speed, frame } = this.#match;
    const { mode } = this.#dummy;
    label('pause', status === 'paused' ? 'Resume' : 'Pause', status === 'paused');
    label('speed', `${speed}×`, speed !== 1);
    label('stance', `Dummy: ${this.#stance}`, false);
    label('record', mode === 'recording' ? 'Stop' : 'Record', mode === 'recording');
    label('play', mode === 'playing' ? 'Stop' : 'Play', mode === 'playing');
    setText('#training-note', this.#note ?? this.#situation());
    setText('#training-frame', `Frame ${frame}`);
  }

  #situation(): string {
    const { mode } = this.#dummy;
    if (mode === 'recording') return 'Recording: you control the dummy.';
    if (this.#match.status === 'paused') return 'Paused. Tap or hold, then Step.';
    return mode === 'playing' ? 'The dummy plays the recording.' : 'Save a position, then load it.';
  }
}

function after<Item>(items: readonly Item[], item: Item): Item {
  return items[(items.indexOf(item) + 1) % items.length];
}

function label(action: string, text: string, isActive: boolean): void {
  setText(`#training-${action} span`, text);
  element(`#training-${action}`).classList.toggle('active', isActive);
}

function showBar(practice: Practice, signal: AbortSignal): void {
  const bar = element('#training-bar');
  for (const [at, name] of COMMANDS.entries()) {
    const button = element(`#training-${name}`);
    const action = (): void => practice.run(name);
    const key = String(at + 1);
    followLayouts(({ alone }): void => {
      const isBound = Object.values(alone.keyboard).flat().includes(`Digit${key}`);
      button.ariaKeyShortcuts = isBound ? null : key;
      Object.assign(element(`#training-${name} kbd`), { textContent: key, hidden: isBound });
    }, signal);
    // A tap beside a held stick makes no click, so pointers act as they go down. A click by key has no detail.
    const onPointer = (event: PointerEvent): void => {
      if (event.button === 0) action();
    };
    const onClick = ({ detail }: MouseEvent): void => {
      if (detail === 0) action();
    };
    const onKey = ({ code, repeat, ctrlKey, metaKey, altKey, target }: KeyboardEvent): void => {
      if (ctrlKey || metaKey || altKey || (target as Element).matches?.('input:not([type=range], [type=checkbox])'))
        return;
      if (code === `Digit${button.ariaKeyShortcuts}` && (!repeat || name === 'step')) action();
    };
    button.addEventListener('pointerdown', onPointer, { signal });
    button.addEventListener('click', onClick, { signal });
    addEventListener('keydown', onKey, { signal });
  }
  // Escape and a gamepad's Start click the page's own button.
  element('#pause').addEventListener('click', (): void => practice.run('pause'), { signal });
  bar.hidden = false;
  onEnd(signal, (): void => {
    bar.hidden = true;
  });
}
