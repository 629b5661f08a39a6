import { openReplay, type Replay } from 'hitconfirm';
import { type FightMatch, game, type Pad } from '../fighter/index.js';
import { element, setText } from '../shared/page.js';
import { onEnd } from './activity.js';
import { explainReplay } from './failures.js';
import { nameOf } from './match-notice.js';
import { go } from './navigation.js';
import markup from './replay-viewer.html';
import { addPanel, showScreen } from './screens.js';
import { stageMatch } from './stage.js';

type FightReplay = Replay<Pad, NonNullable<FightMatch['state']>>;

addPanel(markup);

let chosen: Blob | undefined;

export function goToReplay(file: Blob): void {
  chosen = file;
  go({ replay: '1' });
}

export function saveReplay(file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: 'match.hcr' }).click();
  setTimeout((): void => URL.revokeObjectURL(href), 60_000);
}

export async function watchReplay(signal: AbortSignal): Promise<void> {
  const file = chosen ?? new Blob();
  let replay: FightReplay;
  try {
    replay = openReplay(game, await file.arrayBuffer());
  } catch (error) {
    return showScreen(explainReplay(error));
  }
  if (signal.aborted) return;
  setText('#where', `Replay: ${nameOf(replay, 0)} against ${nameOf(replay, 1)}`);
  stageMatch(replay, {}, signal);
  showSeekBar(replay);
  showBar(true);
  onEnd(signal, (): void => showBar(false));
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
