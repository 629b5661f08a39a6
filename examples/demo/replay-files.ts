import { type Recording, recordReplay } from 'hitconfirm';
import type { FightMatch } from '../fighter/index.js';
import { go } from './navigation.js';
import { recall, remember } from './tab-storage.js';

export type ReplayFile = Uint8Array<ArrayBuffer>;

/** A larger file is not kept for a reload. A fight takes about 8 kB. */
const LARGEST_KEPT: number = 1_000_000;

let chosen: ReplayFile | undefined;

/** Records each fight of a match. Returns what gives the latest one, finished or not. */
export function recordFights(match: FightMatch): () => ReplayFile {
  let recording: Recording = recordReplay(match);
  let file: ReplayFile = new Uint8Array();
  const latest = (): ReplayFile => {
    const bytes = recording.bytes();
    if (bytes.length) file = bytes;
    return file;
  };
  match.on('ended', (): void => {
    latest();
    recording.stop();
    if (!match.closed) recording = recordReplay(match);
  });
  return latest;
}

export function goToReplay(file: ReplayFile): void {
  chosen = file;
  const isSmall = file.length <= LARGEST_KEPT;
  remember('replay', isSmall ? Array.from(file, (byte) => String.fromCharCode(byte)).join('') : undefined);
  go({ replay: '1' });
}

/** The file that `goToReplay` was last given in this tab. */
export function chosenReplay(): ReplayFile | undefined {
  const kept = recall('replay');
  return chosen ?? (kept === undefined ? undefined : Uint8Array.from(kept, (letter) => letter.charCodeAt(0)));
}

export function saveReplay(file: ReplayFile): void {
  const href = URL.createObjectURL(new Blob([file]));
  Object.assign(document.createElement('a'), { href, download: 'match.hcr' }).click();
  setTimeout((): void => URL.revokeObjectURL(href), 60_000);
}
