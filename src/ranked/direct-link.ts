import { TokenBucket } from '../base/token-bucket.js';
import { BitReader, BitWriter } from '../bytes/bits.js';
import { peerTally } from '../context/stats.js';
import type { InputCodec } from '../input/codec.js';
import { Header, isSealed, seal } from '../protocol/header.js';
import { InputList, type InputStream, SectionCodec } from '../protocol/input-section.js';
import { LinkMeter } from '../protocol/link-meter.js';
import { Redundancy } from '../protocol/redundancy.js';
import type { PeerId, Transport } from '../transport/transport.js';

const MOST_SECTION_BITS: number = 8000;
const IDLE_GAP_MS: number = 50;

type Stream = Omit<InputStream, 'add'>;

/** Datagrams to and from the opponent. They hold inputs and nothing else, and the receiver takes those as guesses. */
export class DirectLink {
  readonly peer: PeerId;
  readonly transport: Transport;
  readonly meter: LinkMeter = new LinkMeter();
  readonly tally: ReturnType<typeof peerTally> = peerTally();
  /** The opponent's inputs that the last datagram has added. */
  readonly fresh: InputList = new InputList();
  readonly #salt: number;
  readonly #sections: SectionCodec;
  readonly #redundancy: Redundancy = new Redundancy();
  readonly #rate: TokenBucket = new TokenBucket(600, 600);
  readonly #header: Header = new Header(2);
  readonly #reader: BitReader = new BitReader();
  readonly #writer: BitWriter;
  /** How many of our inputs the opponent says that it has. */
  #acknowledged: number = 0;
  #sentAt: number = Number.NEGATIVE_INFINITY;

  /** `salt` tells this match's datagrams from any others. */
  constructor(transport: Transport, peer: PeerId, salt: number, codec: InputCodec) {
    this.transport = transport;
    this.peer = peer;
    this.#salt = salt;
    this.#sections = new SectionCodec(codec);
    this.#writer = new BitWriter(MOST_SECTION_BITS / 8 + 2 * codec.size + 64);
  }

  /** When something is to be sent although there is no new input. */
  get dueAt(): number {
    return Math.min(this.#redundancy.dueAt, this.#sentAt + IDLE_GAP_MS);
  }

  /** `logged` of our inputs reach the opponent through the server, and it has sent us `heard` of its own. */
  send(own: Stream, logged: number, heard: number, now: number, news?: { isChanged: boolean; period: number }): void {
    const [header, writer] = [this.#header, this.#writer];
    this.meter.stamp(header, now);
    header.hasReport = true;
    header.write(writer);
    writer.count(heard, 12);
    writer.count(own.end, 12);
    // An opponent who says nothing, or has reloaded, must not make the datagrams grow.
    this.#sections.write(writer, own, Math.max(this.#acknowledged, logged - 60), MOST_SECTION_BITS);
    const datagram = seal(writer.finish(), this.#salt);
    this.transport.send(this.peer, datagram, false);
    this.tally.second.packetsSent++;
    this.tally.second.bytesSent += datagram.length;
    this.#sentAt = now;
    if (news) this.#redundancy.afterInput(now, news.isChanged, this.meter, news.period);
    else this.#redundancy.afterRepeat(now);
  }

  /** Puts into `fresh` what `theirs` lacks, if the datagram is sound and follows on from it. */
  receive(datagram: Uint8Array, theirs: Stream | undefined, now: number): void {
    const { fresh, tally } = this;
    fresh.length = 0;
    let isSound = this.#rate.take(now) && isSealed(datagram, this.#salt);
    if (isSound) {
      const reader = this.#reader.open(datagram);
      this.#header.read(reader);
      const acknowledged = reader.count(12);
      isSound = this.#sections.read(reader, reader.count(12), theirs, fresh) === 'ok' && reader.finished;
      if (isSound && this.meter.receive(this.#header, now)) this.#acknowledged = acknowledged;
    }
    if (!isSound) fresh.length = 0;
    tally.second[isSound ? 'packetsReceived' : 'packetsRejected']++;
    tally.second.bytesReceived += datagram.length;
  }
}
