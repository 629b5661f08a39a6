import { openReplay, type Replay } from 'hitconfirm';
import { type FightMatch, game, type Pad } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { explainReplay } from './failures.js';
import { nameOf, resultTitle } from './match-notice.js';
import type { Notice } from './notice.js';
import { chosenReplay, type ReplayFile, saveReplay } from './replay-files.js';
import style from './replay-viewer.css';
import markup from './replay-viewer.html';
import { addPanel, showScreen } from './screens.js';
import { stageMatch } from './stage.js';

type FightReplay = Replay<Pad, NonNullable<FightMatch['state']>>;

const NO_FILE: Notice = {
  title: 'No replay is open',
  detail: 'Choose Open a replay in the menu.',
  actions: ['to-menu'],
};

addPanel(markup, style);

export function watchReplay(signal: AbortSignal): void {
  const file = chosenReplay();
  if (file) playReplay(file, signal);
  else showScreen(NO_FILE);
}

export function playReplay(file: ReplayFile, signal: AbortSignal): void {
  let replay: FightReplay;
  try {
    replay = openReplay(game, file);
  } catch (error) {
    showScreen(explainReplay(error));
    return;
  }
  setText('#where', `Replay${replay.complete ? '' : ', cut off'}: ${nameOf(replay, 0)} against ${nameOf(replay, 1)}`);
  stageMatch(replay, {}, signal);
  replay.on('updated', (): void => showScreen(replayNotice(replay)));
  element('#replay-save').onclick = (): void => saveReplay(file);
  element('#skip-pause').onclick = (): void => {
    while (replay.status === 'paused') replay.seek(replay.tick + 1);
  };
  showSeekBar(replay);
  showBar(true);
  onEnd(signal, (): void => showBar(false));
}

/** Why the picture stands still, if it does. */
function replayNotice(replay: FightReplay): Notice | undefined {
  const { status, result, pausedBy = 0 } = replay;
  const actions: Notice['actions'] = ['to-menu'];
  if (result?.reason === 'cut-off') {
    return { title: 'This replay is cut off', detail: 'Its recording stopped before the match had ended.', actions };
  }
  if (result) return { title: resultTitle(replay, result), detail: 'This is the end of the replay.', actions };
  if (status !== 'paused') return undefined;
  const detail = 'The match was paused here, and the replay plays through the pause.';
  return { title: `Paused by ${nameOf(replay, pausedBy)}`, detail, actions: ['skip-pause'] };
}

function showBar(shown: boolean): void {
  element('#replay-bar').hidden = !shown;
}

function showSeekBar(replay: FightReplay): void {
  const { firstTick, length } = replay;
  const seek = Object.assign(element<HTMLInputElement>('#seek'), { min: firstTick, max: length });
  const speed = Object.assign(element<HTMLSelectElement>('#replay-speed'), { value: '1' });
  const isPlaying = (): boolean => replay.playing && replay.tick < length;
  seek.oninput = (): void => replay.seek(seek.valueAsNumber);
  speed.onchange = (): void => {
    replay.speed = Number(speed.value);
  };
  element('#replay-toggle').onclick = (): void => {
    const wasPlaying = isPlaying();
    if (replay.tick >= length) replay.seek(firstTick);
    if (wasPlaying) replay.pause();
    else replay.resume();
  };
  replay.on('updated', (): void => {
    seek.valueAsNumber = replay.tick;
    setText('#replay-time', `${clock(replay.tick)} / ${clock(length)}`);
    setText('#replay-toggle', isPlaying() ? 'Pause' : 'Play');
  });
}

function clock(ticks: number): string {
  const seconds = Math.floor(ticks / 60);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}
