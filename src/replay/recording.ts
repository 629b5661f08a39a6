import { checkKeys, show } from '../base/error.js';
import type { Match } from '../match/match.js';
import { MatchFace } from '../match/match-face.js';
import { invalid } from '../match/options.js';
import { joined } from '../protocol/courier.js';
import { type Chronicle, Journal } from '../record/journal.js';
import type { MatchRecord } from '../record/records.js';
import type { MatchResult } from '../rollback/game.js';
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
  const { onData } = options;
  if (onData !== undefined && typeof onData !== 'function')
    throw invalid(`onData must be a function, not ${show(onData)}`);
  const face = faceOf(match);
  if ('seek' in face) throw invalid('A replay cannot be recorded again. Keep the bytes that it was opened from');
  if (face.closed) throw invalid('The match is closed. Call recordReplay before it is played');
  const recorder = new Recorder(face, onData);
  return {
    get finished(): boolean {
      return recorder.finished || face.closed;
    },
    bytes: (): Uint8Array<ArrayBuffer> => recorder.bytes(),
    stop: (): void => recorder.stop(),
  };
}

/** Stays among the match's journals until its last piece is handed over, so that it hears of a close before then. */
class Recorder<Input, State> extends Journal<Input, State> {
  finished: boolean = false;
  private readonly face: MatchFace<Input, State>;
  private readonly onData: RecordOptions['onData'];
  private readonly pieces: Uint8Array[] = [];
  private handed: number = 0;
  private handing: boolean = false;

  constructor(face: MatchFace<Input, State>, onData: RecordOptions['onData']) {
    super(face.game, TICKS_A_RECORD, (record) => this.add(record));
    this.face = face;
    this.onData = onData;
    this.leaveOut(face.status === 'ended' || face.chronicle?.simulation.ending?.outcome ? face.chronicle : undefined);
    face.journals.add(this);
    face.keepJournals();
  }

  override follow(chronicle: Chronicle<Input, State>, result: MatchResult | undefined): void {
    if (!this.finished) super.follow(chronicle, result);
    // Closing drops the calls that wait in the event queue.
    if (this.face.closed) this.handOver();
  }

  bytes(): Uint8Array<ArrayBuffer> {
    this.flush();
    return joined(this.pieces) as Uint8Array<ArrayBuffer>;
  }

  stop(): void {
    this.flush();
    this.finished = true;
    this.handOver();
  }

  private add(record: MatchRecord): void {
    const { pieces } = this;
    if (record.type === 'start' && pieces.length) this.finished = true;
    if (!this.finished) pieces.push(pieces.length ? framed(record) : joined([fileHeader(), framed(record)]));
    if (record.type === 'end') this.finished = true;
    // Later, because what a listener throws must not close the match.
    this.face.events.later(() => this.handOver());
  }

  private handOver(): void {
    // `onData` may itself stop the recording or close the match, and must still get the pieces in order.
    if (this.handing) return;
    this.handing = true;
    try {
      // A copy, which the listener may transfer to a worker.
      while (this.onData && this.handed < this.pieces.length) this.onData(this.pieces[this.handed++].slice());
    } finally {
      this.handing = false;
    }
    if (this.finished) this.face.journals.delete(this);
  }
}
