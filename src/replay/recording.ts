import { checkFunction, checkKeys, HitconfirmError, invalid } from '../base/error.js';
import { BaseMatch, type MatchObserver } from '../match/base-match.js';
import type { Match } from '../match/match.js';
import { joined } from '../protocol/bulk-channel.js';
import { historyOf } from '../record/history.js';
import { type PlayedMatch, RecordWriter } from '../record/record-writer.js';
import { decodeRecord, type MatchRecord } from '../record/records.js';
import { fileHeader, framed, LONGEST_REPLAY } from './replay-file.js';

/** A crash loses at most this many. */
const TICKS_A_RECORD: number = 120;

export interface Recording {
  /** Whether the match has ended, or `stop` was called. */
  readonly finished: boolean;
  /** The file so far. One that is not finished plays up to where it stops. */
  bytes(): Uint8Array<ArrayBuffer>;
  /** Ends the recording here. The match goes on. */
  stop(): void;
}

export interface RecordOptions {
  /** Gets the file piece by piece as it grows, about every two seconds. */
  readonly onData?: (bytes: Uint8Array) => void;
}

/** Records the match that is being played or watched, or else the next to begin. A rematch is another recording. */
export function recordReplay<Input, State>(match: Match<Input, State>, options: RecordOptions = {}): Recording {
  checkKeys('option of recordReplay', options, ['onData']);
  const { onData } = options;
  if (onData !== undefined) checkFunction('onData', onData);
  if (!(match instanceof BaseMatch)) throw invalid('This needs a match. Did you await room.play?');
  if ('seek' in match) throw invalid('A replay cannot be recorded again. Keep the bytes that it was opened from');
  if (match.closed) throw invalid('The match is closed. Call recordReplay before it is played');
  const recorder = new Recorder(match, onData);
  return {
    get finished(): boolean {
      return recorder.finished || match.closed;
    },
    bytes: (): Uint8Array<ArrayBuffer> => recorder.bytes(),
    stop: (): void => recorder.stop(),
  };
}

/** Stays attached until its last piece is handed over, so that it hears of a close before then. */
class Recorder<Input, State> implements MatchObserver {
  finished: boolean = false;
  readonly #match: BaseMatch<Input, State>;
  readonly #onData: RecordOptions['onData'];
  readonly #writer: RecordWriter<Input, State>;
  readonly #detach: () => void;
  readonly #pieces: Uint8Array[] = [];
  #ticks: number = 0;
  #handed: number = 0;
  #handing: boolean = false;

  constructor(match: BaseMatch<Input, State>, onData: RecordOptions['onData']) {
    this.#match = match;
    this.#onData = onData;
    this.#writer = new RecordWriter(
      match.game,
      TICKS_A_RECORD,
      (record) => this.#add(record),
      (played) => this.#lead(played),
    );
    this.#writer.leaveOut(
      match.status === 'ended' || match.played?.simulation.ending?.outcome ? match.played : undefined,
    );
    // First, since it throws if nothing leads to the present state.
    this.update();
    this.#detach = match.observe(this);
  }

  get isRecording(): boolean {
    return !this.finished && this.#pieces.length > 0;
  }

  /** A match that was over, and so left out, may have been brought back by a load. */
  began(): void {
    if (!this.#pieces.length) this.#writer.leaveOut(undefined);
  }

  update(): void {
    const { played, result } = this.#match;
    if (played && !this.finished) this.#writer.follow(played, result);
  }

  /** Closing drops the calls that wait in the event queue. */
  close(): void {
    this.#handOver();
  }

  bytes(): Uint8Array<ArrayBuffer> {
    this.#writer.flush();
    return joined(this.#pieces);
  }

  stop(): void {
    this.#writer.flush();
    this.finished = true;
    this.#handOver();
  }

  #lead(played: PlayedMatch<Input, State>): MatchRecord[] {
    // A second start only finishes the recording.
    if (this.#pieces.length) return [];
    const route = historyOf(this.#match.game, played).route('file');
    if (route instanceof HitconfirmError) throw route;
    return route.records.map(decodeRecord);
  }

  #add(record: MatchRecord): void {
    const pieces = this.#pieces;
    if (record.type === 'ticks') this.#ticks += record.end - record.tick;
    if ((record.type === 'start' && pieces.length) || this.#ticks > LONGEST_REPLAY) this.finished = true;
    // A match's id is random, and the same seed and inputs should give the same file.
    const stored = record.type === 'start' ? { ...record, id: record.setup.seed } : record;
    if (!this.finished) pieces.push(pieces.length ? framed(stored) : joined([fileHeader(), framed(stored)]));
    if (record.type === 'end') this.finished = true;
    // Later, because what a listener throws must not close the match.
    this.#match.events.later(() => this.#handOver());
  }

  #handOver(): void {
    // `onData` may itself stop the recording or close the match, and must still get the pieces in order.
    if (this.#handing) return;
    this.#handing = true;
    try {
      // A copy, which the listener may transfer to a worker.
      while (this.#onData && this.#handed < this.#pieces.length) this.#onData(this.#pieces[this.#handed++].slice());
    } finally {
      this.#handing = false;
    }
    if (this.finished) this.#detach();
  }
}
