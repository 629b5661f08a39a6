import { encodeRecord, type MatchRecord } from '../record/records.js';
import { MAX_RANKED_BYTES, MAX_RECORDS_A_MESSAGE, type RankedClientMessage } from '../wire/ranked.js';

/** Leaves room for the message round them. */
const MOST_BYTES_A_MESSAGE: number = MAX_RANKED_BYTES - 1024;

/** This player's records on their way to the server. Each is kept until the server has it. */
export class RecordStream {
  readonly #send: (message: RankedClientMessage) => void;
  readonly #kept: Uint8Array[] = [];
  /** The number of the first record that is kept, counted over all of this player's pages. */
  #first: number = 0;
  /** How many of those have gone out on the present connection. Undefined until the server has said what it has. */
  #sent: number | undefined;

  constructor(send: (message: RankedClientMessage) => void) {
    this.#send = send;
  }

  /** A key goes without its state, which the server would not trust. False for a record that no message can hold. */
  add(record: MatchRecord): boolean {
    const bytes = encodeRecord(record.type === 'key' ? { ...record, state: undefined } : record);
    const fits = bytes.length <= MOST_BYTES_A_MESSAGE;
    if (fits) this.#kept.push(bytes);
    return fits;
  }

  suspend(): void {
    this.#sent = undefined;
  }

  /** On each connection, with the number of records that the server has. */
  resume(received: number): void {
    this.acknowledge(received);
    this.#sent = 0;
    if (this.#kept.length) this.flush();
  }

  acknowledge(received: number): void {
    const count = Math.max(0, received - this.#first);
    this.#kept.splice(0, count);
    this.#first += count;
    this.#sent &&= Math.max(0, this.#sent - count);
  }

  /** Sends what is new. With nothing new, it tells the server that the player is still there. */
  flush(): void {
    if (this.#sent === undefined) return;
    do {
      const records = firstMessageOf(this.#kept.slice(this.#sent, this.#sent + MAX_RECORDS_A_MESSAGE));
      this.#send({ type: 'records', from: this.#first + this.#sent, records });
      this.#sent += records.length;
    } while (this.#sent < this.#kept.length);
  }
}

function firstMessageOf(records: readonly Uint8Array[]): Uint8Array[] {
  let bytes = 0;
  return records.filter(({ length }) => {
    bytes += length;
    return bytes <= MOST_BYTES_A_MESSAGE;
  });
}
