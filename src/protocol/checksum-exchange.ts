import type { BitReader, BitWriter } from '../bytes/bits.js';
import { MAX_PLAYERS } from './limits.js';

const KEPT: number = 512;
/** Checksums are chained, so if all copies are lost the next checksum still tells. */
const COPIES: number = 3;
const NO_INDEX: number = -1;

export interface ChecksumState {
  status: 'unchecked' | 'equal' | 'different';
  checkedTick: number | undefined;
  copiesLeft: number;
  /** A checksum of a tick that we have not confirmed yet. */
  waitingIndex: number;
  waitingChecksum: number;
}

/** Sends our checksums of confirmed ticks and compares each peer's with them. */
export class ChecksumExchange {
  readonly peers: readonly ChecksumState[] = Array.from({ length: MAX_PLAYERS }, () => ({
    status: 'unchecked',
    checkedTick: undefined,
    copiesLeft: 0,
    waitingIndex: NO_INDEX,
    waitingChecksum: 0,
  }));
  readonly #interval: number;
  readonly #onDesync: (peer: number, tick: number) => void;
  readonly #own: Int32Array = new Int32Array(KEPT);
  #newest: number = NO_INDEX;
  #readIndex: number = NO_INDEX;
  #readChecksum: number = 0;

  constructor(interval: number, onDesync: (peer: number, tick: number) => void) {
    this.#interval = Math.max(1, interval);
    this.#onDesync = onDesync;
  }

  record(tick: number, checksum: number): void {
    this.#newest = tick / this.#interval;
    this.#own[this.#newest % KEPT] = checksum;
    for (let peer = 0; peer < this.peers.length; peer++) {
      const state = this.peers[peer];
      state.copiesLeft = COPIES;
      if (state.waitingIndex === this.#newest) this.#compare(peer, state.waitingIndex, state.waitingChecksum);
    }
  }

  write(writer: BitWriter, to: number, base: number): void {
    const state = this.peers[to];
    if (!writer.flag(state.copiesLeft > 0)) return;
    state.copiesLeft--;
    writer.signed(this.#newest - Math.floor(base / this.#interval), 1);
    writer.write(this.#own[this.#newest % KEPT], 32);
  }

  read(reader: BitReader, base: number): void {
    this.#readIndex = NO_INDEX;
    if (!reader.flag()) return;
    this.#readIndex = Math.floor(base / this.#interval) + reader.signed(1);
    this.#readChecksum = reader.read(32) | 0;
  }

  /** Takes in what `read` found. */
  apply(from: number): void {
    const state = this.peers[from];
    const index = this.#readIndex;
    if (index < 0 || Math.abs(index - this.#newest) >= KEPT) return;
    if (index <= this.#newest) this.#compare(from, index, this.#readChecksum);
    else if (state.waitingIndex <= this.#newest) {
      state.waitingIndex = index;
      state.waitingChecksum = this.#readChecksum;
    }
  }

  readonly differs = (peer: number, tick: number): void => {
    if (this.peers[peer].status !== 'different') this.#onDesync(peer, tick);
    this.peers[peer].status = 'different';
  };

  #compare(peer: number, index: number, checksum: number): void {
    const state = this.peers[peer];
    const tick = index * this.#interval;
    if (state.status === 'different' || tick <= (state.checkedTick ?? -1)) return;
    state.checkedTick = tick;
    if (checksum === this.#own[index % KEPT]) state.status = 'equal';
    else this.differs(peer, tick);
  }
}
