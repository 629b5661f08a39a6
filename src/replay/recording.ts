import { checkKeys } from '../base/error.js';
import type { Match } from '../match/match.js';
import { MatchFace } from '../match/match-face.js';
import { invalid } from '../match/options.js';
import { joined } from '../protocol/courier.js';
import { Journal } from '../record/journal.js';
import { fileHeader, framed } from './replay-file.js';

/** A crash loses at most this many. */
const TICKS_A_RECORD: number = 120;

export interface Recording {
  /** Whether the match has ended, or `stop` was called. */
  readonly finished: boolean;
  /** The file so far. One that is not finished plays up to where it stops. */
  bytes(): Uint8Array<ArrayBuffer>;
  stop(): void;
}

export interface RecordOptions {
  /** Gets the file piece by piece as it grows, about every two seconds. */
  readonly onData?: (bytes: Uint8Array) => void;
}

export function faceOf<Input, State>(match: Match<Input, State>): MatchFace<Input, State> {
  if (match instanceof MatchFace) return match;
  throw invalid('This needs a match. Did you await room.play?');
}

/** Records the match that is being played or watched, or else the next to begin. A rematch is another recording. */
export function recordReplay<Input, State>(match: Match<Input, State>, options: RecordOptions = {}): Recording {
  checkKeys('option of recordReplay', options, ['onData']);
  const face = faceOf(match);
  const pieces: Uint8Array[] = [];
  let finished = false;
  const add = (bytes: Uint8Array): void => {
    pieces.push(bytes);
    // What a listener throws must not close the match.
    if (face.closed) options.onData?.(bytes);
    else if (options.onData) face.events.later(() => options.onData?.(bytes));
  };
  const finish = (): void => {
    finished = true;
    face.journals.delete(journal);
  };
  const journal = new Journal(face.game, TICKS_A_RECORD, (record) => {
    if (record.type === 'start' && pieces.length) finish();
    if (finished) return;
    add(pieces.length ? framed(record) : joined([fileHeader(), framed(record)]));
    if (record.type === 'end') finish();
  });
  journal.skip(face.status === 'ended' || face.chronicle?.simulation.ending?.outcome ? face.chronicle : undefined);
  face.journals.add(journal);
  face.keepJournals();
  return {
    get finished(): boolean {
      return finished;
    },
    bytes(): Uint8Array<ArrayBuffer> {
      journal.flush();
      return joined(pieces) as Uint8Array<ArrayBuffer>;
    },
    stop(): void {
      journal.flush();
      finish();
    },
  };
}
