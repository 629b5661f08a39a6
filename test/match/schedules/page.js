import { recordReplay } from '../../../src/index.js';

const CHAT_EVERY_MS = 300;
const LOADING_MS = 200;

/** Behaves as a game's page does around one match object, and keeps what the checks need of it. */
export class Page {
  /** `{ key, result, hash, history, lost }` for each match that ended. Pages of one match have the same key. */
  ends = [];
  recordings = [];
  /** The numbers of the chat lines from each page. */
  chatFrom = new Map();
  /** `{ name, event }` for each event that an honest match should not raise. */
  complaints = [];
  /** The peers that this page has given up, now and ever. */
  lost = new Set();
  everLost = new Set();
  alive = true;
  /** It wants no further match. */
  done = false;

  constructor({ id, match, witness }, stage) {
    const earlier = stage.pages.filter((page) => page.id === id).length;
    Object.assign(this, { id, match, witness, stage, spectator: witness.spectator, name: id + "'".repeat(earlier) });
    this.record();
    for (const name of ['desync', 'misbehaved', 'error'])
      match.on(name, (event) => this.complaints.push({ name, event }));
    match.on('ended', (result) => this.#ended(result));
    if (this.spectator) return;
    this.#followLosses();
    this.#reportMoments();
    this.#chat();
    this.#loadInHolds();
  }

  record() {
    if (!this.match.closed) this.recordings.push(recordReplay(this.match));
  }

  after(ms, act) {
    this.stage.network.at(this.stage.network.now + ms, () => this.alive && !this.match.closed && act());
  }

  #followLosses() {
    const { match, lost, everLost } = this;
    const lose = (peer) => [lost, everLost].map((peers) => peers.add(peer));
    match.on('peerLeft', ({ peer }) => lose(peer));
    match.on('playerAway', ({ player }) => lose(match.players[player].peer));
    match.on('playerBack', ({ player }) => lost.delete(match.players[player].peer));
  }

  #reportMoments() {
    const { match, stage } = this;
    match.on('running', () => stage.reach(this.ends.length ? 'rematch' : 'start'));
    match.on('waiting', ({ tick }) => tick && !match.result && !this.#inHold() && stage.reach('halt'));
    match.on('updated', () => match.frame >= stage.plan.frames - 3 && stage.reach('lastFrames'));
    for (const [event, moment] of Object.entries({ paused: 'paused', playerAway: 'away', playerBack: 'back' }))
      match.on(event, () => stage.reach(moment));
  }

  #chat() {
    const chat = this.match.channel('chat', Array.isArray);
    chat.onMessage(([name, line]) => this.chatFrom.set(name, [...(this.chatFrom.get(name) ?? []), line]));
    let lines = 0;
    const talk = () => {
      if (this.done) return;
      if (this.match.state) chat.send([this.name, lines++]);
      this.after(CHAT_EVERY_MS, talk);
    };
    this.after(CHAT_EVERY_MS, talk);
  }

  #inHold() {
    return this.match.status === 'waiting' && this.stage.holdsAfter(this.match.frame - 1);
  }

  #loadInHolds() {
    let loading = false;
    this.match.on('updated', () => {
      if (loading || !this.#inHold() || !this.match.waitingFor.includes(this.id)) return;
      loading = true;
      this.after(LOADING_MS, () => this.#inHold() && this.match.ready());
      this.after(5 * LOADING_MS, () => {
        loading = false;
      });
    });
  }

  #ended(result) {
    const { match, stage, witness } = this;
    const { seed, rounds, linger } = stage.plan;
    const { history } = witness;
    const round = history?.setup.settings.round;
    const key = `${round} of ${match.players.map(({ peer }) => peer)}`;
    const played = history && history !== this.ends.at(-1)?.history;
    if (played) this.ends.push({ key, result, hash: match.state.hash, history, lost: new Set(this.lost) });
    if (this.spectator) return;
    stage.reach('ended');
    const finish = () => {
      this.done = true;
      // A page that stays without agreeing to a rematch keeps the others waiting, as it should.
      const stay = !played || round < rounds ? 0 : linger;
      if (stay !== undefined) this.after(stay, () => stage.leave(this, 'quit'));
    };
    if (!played || !(round < rounds)) return finish();
    this.after(150 * this.id, () =>
      match.rematch({ seed: seed + round, settings: { round: round + 1 } }) ? this.record() : finish(),
    );
  }
}
