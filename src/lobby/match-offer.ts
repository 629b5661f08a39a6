import type { PeerId, Route } from '../transport/transport.js';
import type { Wait } from './cancellable.js';
import type { Member } from './member.js';
import type { ServerMembership } from './membership.js';
import { type LinkQuality, measureLinks } from './ping.js';
import { onUnloading } from './unloading.js';

/** Whom quick match has found. Its own `ping`, `jitter` and `loss` are the worst of theirs. */
export interface MatchOffer extends LinkQuality {
  /** Each of the others, with the measured quality of the link to them. */
  readonly opponents: readonly (Member &
    LinkQuality & {
      readonly relayed: boolean;
      readonly route?: Route | undefined;
    })[];
  /** Aborts when the offer is over, for whatever reason. Close the dialog on it. */
  readonly signal: AbortSignal;
}

export type Accept = (offer: MatchOffer) => boolean | Promise<boolean>;

/** `unanswered` is this player's own silence. That of another is `withdrawn`, like its leaving. */
export type OfferOutcome = 'agreed' | 'declined' | 'withdrawn' | 'unanswered' | 'unreachable';

const LINK_TIMEOUT_MS: number = 20_000;
/** One from whom nothing has come by then had lost the server before it was found. */
const ROLL_CALL_MS: number = 5000;
// One who has accepted waits a little longer, so that the silent one runs out first and leaves the queue.
const GRACE_MS: number = 1000;

/** Links those who were found, measures their pings, and asks everyone. Accepting is the ready flag, which the server puts in order. */
export function settleOffer(
  membership: ServerMembership,
  accept: Accept,
  acceptTimeout: number,
  wait: Wait,
): Promise<OfferOutcome> {
  const { transport, size } = membership;
  const over = new AbortController();
  const qualities = new Map<PeerId, LinkQuality>();
  const reached = new Set<PeerId>();
  return new Promise((resolve: (outcome: OfferOutcome) => void, reject: (error: unknown) => void): void => {
    let asked = false;
    let accepted = false;
    let timer = setTimeout(resolve, LINK_TIMEOUT_MS, 'unreachable');
    const rollCall = setTimeout((): void => {
      if (membership.heard.size < size - 1 && !asked) resolve('withdrawn');
    }, ROLL_CALL_MS);
    const ask = async (): Promise<void> => {
      asked = true;
      clearTimeout(timer);
      timer = setTimeout((): void => {
        if (accepted) timer = setTimeout(resolve, GRACE_MS, 'withdrawn');
        else resolve('unanswered');
      }, acceptTimeout);
      const opponents = membership.members
        .filter(({ id }) => id !== transport.id)
        .map((member) => ({
          ...member,
          ...(qualities.get(member.id) as LinkQuality),
          relayed: !!transport.relayed?.(member.id),
          route: transport.route?.(member.id),
        }));
      if (opponents.some(({ relayed }) => relayed)) wait.report('relayed');
      const worst = (figure: keyof LinkQuality): number =>
        Math.max(...opponents.map((opponent) => opponent[figure] ?? 0));
      accepted = await accept({
        ping: worst('ping'),
        jitter: worst('jitter'),
        loss: worst('loss'),
        opponents,
        signal: over.signal,
      });
      if (!accepted) return resolve('declined');
      await membership
        .request({ type: 'set-member', ref: 0, ready: true }, over.signal)
        .catch(() => resolve('withdrawn'));
    };
    const check = (): void => {
      const links = [...membership.others()];
      for (const [peer, state] of links) if (state === 'open') reached.add(peer);
      if (membership.closedBy() || membership.members.length < size) resolve('withdrawn');
      else if (membership.members.every(({ ready }) => ready)) resolve('agreed');
      // One who declines hangs up, which is seen before the server tells of it, and even while the server is away.
      else if ([...reached].some((peer) => membership.hasHungUp(peer))) resolve('withdrawn');
      else if (links.some(([, state]) => state === 'failed')) resolve('unreachable');
      else if (!asked && qualities.size === size - 1) ask().catch(reject);
    };
    const unwatch = membership.watch(check);
    const stopMeasuring = measureLinks(transport, (peer: PeerId, quality: LinkQuality): void => {
      qualities.set(peer, quality);
      check();
    });
    const abort = (): void => reject(wait.signal.reason);
    wait.signal.addEventListener('abort', abort);
    // The game has no room to leave yet, and the others would wait for a page that cannot come back to this seat.
    const ignoreUnloading = onUnloading((): void => {
      void membership.leave();
      resolve('withdrawn');
    });
    over.signal.addEventListener('abort', (): void => {
      clearTimeout(timer);
      clearTimeout(rollCall);
      unwatch();
      stopMeasuring();
      ignoreUnloading();
      wait.signal.removeEventListener('abort', abort);
    });
    if (wait.signal.aborted) abort();
    wait.report('connecting');
    check();
  }).finally((): void => over.abort());
}
