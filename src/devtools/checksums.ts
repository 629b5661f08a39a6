import { HitconfirmError } from '../base/error.js';
import { onlooker } from '../context/events.js';
import type { MatchStats, PeerStats } from '../context/stats.js';
import { type DesyncReport, explainDesyncs } from '../desync/explain.js';
import type { Match, Player } from '../match/match.js';
import { button, COLOURS, make, setText } from './dom.js';

/** Time for the browser to begin the download. */
const DOWNLOAD_MS: number = 10_000;

/** Each peer's link and hints, and whether its state equals ours, and if not, why. */
export class Checksums {
  private readonly peers: HTMLElement = make('div', { whiteSpace: 'pre-wrap' });
  private readonly report: HTMLElement = make('div', { color: COLOURS.bad, whiteSpace: 'pre-wrap' });
  readonly element: HTMLElement = make('div', { overflowWrap: 'anywhere' }, this.peers, this.report);
  private explained: boolean = false;

  /** Returns the function that stops it. */
  watch<Input, State>(match: Match<Input, State>): () => void {
    const announce = ({ tick }: { tick: number }): void => {
      const next = this.explained ? ' Asking the peer what differs…' : '';
      this.report.replaceChildren(`Desync at tick ${tick} or before.${next}`);
    };
    const stops = [match.on('desync', onlooker(announce))];
    try {
      if (match.stats.peers.length && !match.closed) {
        stops.push(explainDesyncs(match, (report): void => this.showReport(report)));
        this.explained = true;
      }
    } catch (error) {
      // The match is only watched, or its game cannot serialize its state: checksums are all that there is.
      if (!(error instanceof HitconfirmError)) throw error;
    }
    return (): void => {
      for (const stop of stops) stop();
    };
  }

  draw({ peers }: MatchStats, players: readonly Player[]): void {
    const lines = peers.map((peer) => describePeer(peer, players));
    setText(this.peers, lines.join('\n') || 'No peer to compare checksums with');
    this.peers.style.color = peers.some(({ checksum }) => checksum === 'different') ? COLOURS.bad : '';
  }

  private showReport({ message, differences, engines, replay, tick }: DesyncReport): void {
    const paths = differences.length > 1 ? `Fields: ${differences.map(({ path }) => path).join(', ')}\n` : '';
    const save = (): void => {
      const href = URL.createObjectURL(new Blob([replay]));
      Object.assign(make('a', {}), { href, download: `desync-${tick}.hcr` }).click();
      setTimeout((): void => URL.revokeObjectURL(href), DOWNLOAD_MS);
    };
    this.report.replaceChildren(
      `Desync, ${message}\n`,
      make('div', { color: COLOURS.dim }, `${paths}Here: ${engines.ours}\nThere: ${engines.theirs ?? 'unknown'}`),
      button('Save the replay', save),
    );
  }
}

function describePeer(peer: PeerStats, players: readonly Player[]): string {
  const seats = players.filter((player) => player.peer === peer.id).map(({ index }) => index);
  const who = seats.length ? `Player ${seats.join(', ')}` : `Peer ${peer.id.slice(0, 8)}`;
  const link = `${peer.status}${peer.relayed ? ` by ${peer.route === 'turn' ? 'TURN' : 'relay'}` : ''}${peer.forwarded ? ', forwarded' : ''}`;
  const checked = peer.checkedTick === undefined ? '' : ` at tick ${peer.checkedTick}`;
  const { hintsSent, hintsReceived, falseHints, ticksSavedByHints } = peer.total;
  const saved = `${ticksSavedByHints} ${ticksSavedByHints === 1 ? 'tick' : 'ticks'}`;
  return [
    `${who}: ${link}, ${Math.round(peer.loss * 100)}% loss`,
    `Hints: ${hintsSent} out, ${hintsReceived} in, ${falseHints} false, ${saved} saved`,
    `Checksum ${peer.checksum}${checked}`,
  ].join('\n');
}
