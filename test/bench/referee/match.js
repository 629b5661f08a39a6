// Runs one match of one library in virtual time and judges it. README.md has the adapter interface.
import { Clock } from './clock.js';
import { advance, inputScript, newState, WatchedGame } from './game.js';
import { Link } from './link.js';
import { rng } from './rng.js';

export const FRAME = 1000 / 60;
const START_LIMIT = 60_000,
  TRANSPORT_TIMEOUT = 5000,
  FROZEN_AFTER = 5000,
  STICK = 15,
  CLOSED = Symbol('closed');

// Besides the link's fields, a profile has one entry per peer in: rates (clock speed), startMs,
// refresh (Hz of the display that drives tick()) and asleep ([from, to] ms without any tick()).
// tamper(packet) may return null (lose it) or other bytes. leaves = [{ peer, atMs, polite }].
// bugAtFrame makes the second peer's game go wrong on that frame.
export async function runMatch({
  adapter,
  options = {},
  profile,
  seed,
  players = 2,
  delay = 0,
  window = 8,
  seconds = 120,
  tamper,
  leaves = [],
  bugAtFrame,
}) {
  const clock = new Clock(),
    phase = rng(seed, 'phase'),
    errors = {},
    notes = {};
  const capacity = Math.ceil((seconds + START_LIMIT / 1000) * 130); // room for a library running at double speed
  const tally = (o, k) => {
    o[k] = (o[k] ?? 0) + 1;
  };
  if (!adapter.hasDelay) delay = 0;

  const hosts = Array.from({ length: players }, (_, me) => ({
    me,
    rate: profile.rates?.[me] ?? 1,
    origin: rng(seed, `origin${me}`).int(10_000, 9_000_000),
    refresh: profile.refresh?.[me],
    asleep: profile.asleep?.[me] ?? [0, 0],
    bornAt: (profile.startMs?.[me] ?? 0) + phase() * FRAME,
    game: new WatchedGame(players, capacity, me === 1 ? bugAtFrame : undefined),
    script: inputScript(seed, me, capacity),
    hand: rng(seed, `hand${me}`),
    held: 0,
    sampled: -1,
    backlog: [],
    sent: 0,
    packets: 0,
    bytes: 0,
    shown: 0,
    stalled: 0,
    skipped: 0,
    movedAt: 0,
    guard(fn) {
      if (this.gone) return;
      clock.host = this;
      try {
        return fn();
      } catch (e) {
        tally(errors, String(e?.message).replace(/\d+/g, 'N').slice(0, 90));
      }
    },
  }));
  const deliver = (from, h) => (msg, reliable) => {
    if (h.peer) h.guard(() => (msg === CLOSED ? h.peer.peerGone?.(from) : h.peer.receive(from, msg, reliable)));
    else h.backlog.push(() => deliver(from, h)(msg, reliable)); // buffered until the peer boots
  };
  const links = hosts.map((a) => hosts.map((b) => new Link(clock, profile, seed, `${a.me}>${b.me}`, deliver(a.me, b))));

  // A hand moves between two ticks, the stick and the buttons each at a moment of their own.
  function sample(h) {
    const { frame } = h.game;
    if (frame <= h.sampled) return h.script[frame];
    const next = h.script[frame + 1];
    h.sampled = frame;
    h.held = h.script[frame];
    for (const part of [STICK, ~STICK]) {
      if (!((h.held ^ next) & part)) continue;
      clock.after((h.hand() * FRAME) / h.rate, () => {
        if (h.sampled !== frame) return;
        h.held = (h.held & ~part) | (next & part);
        h.guard(() => h.peer.inputChanged?.());
      });
    }
    return h.held;
  }

  async function boot(h) {
    clock.runUntil(h.bornAt);
    clock.host = h;
    h.peer = await adapter.create({
      me: h.me,
      players,
      delay,
      window,
      options,
      game: h.game,
      refresh: h.refresh,
      input: () => sample(h),
      held: () => h.held,
      note: (text) => tally(notes, text),
      send(to, bytes, reliable = false) {
        h.packets++;
        h.bytes += bytes.length;
        const copy = new Uint8Array(bytes);
        const changed = tamper?.({
          from: h.me,
          to,
          index: h.sent++,
          now: clock.now,
          frame: h.game.frame,
          bytes: copy,
          reliable,
        });
        links[h.me][to][reliable ? 'reliable' : 'datagram'](changed ?? copy, changed === null);
      },
    });
    for (const f of h.backlog.splice(0)) f();
    const period = FRAME / h.rate,
      wobble = rng(seed, `display${h.me}`);
    const tick = () =>
      clock.now >= h.asleep[0] && clock.now < h.asleep[1] ? 1 : (h.guard(() => h.peer.tick?.()) ?? 1);
    let last = 0;
    const show = () => {
      const moved = h.game.head - last;
      h.shown++;
      if (moved) h.movedAt = clock.now;
      else h.stalled++;
      if (moved > 1) h.skipped++;
      last = h.game.head;
    };
    const timerLoop = () => clock.after(period * Math.max(tick(), 0.01), timerLoop);
    const fixedDisplay = () => {
      show();
      clock.after(period, fixedDisplay);
    };
    const displayLoop = (due) =>
      clock.at(due + wobble(), () => {
        tick();
        show();
        displayLoop(due + 1000 / h.refresh / h.rate);
      });
    if (h.refresh) return displayLoop(clock.now + period);
    clock.after(period, timerLoop);
    clock.after(period * 1.5, fixedDisplay);
  }

  const restore = clock.install(rng(seed, 'Math.random'));
  let started, startMs;
  try {
    for (const h of [...hosts].sort((a, b) => a.bornAt - b.bornAt)) await boot(h);
    for (const leave of leaves)
      clock.at(leave.atMs, () => {
        const h = hosts[leave.peer];
        if (leave.polite) h.guard(() => h.peer.leave?.());
        h.gone = true;
        for (const o of hosts)
          if (o !== h) {
            if (leave.polite) links[h.me][o.me].reliable(CLOSED);
            else clock.after(TRANSPORT_TIMEOUT + profile.rtt / 2, () => deliver(h.me, o)(CLOSED, true));
          }
      });
    while (!hosts.every((h) => h.game.head) && clock.now < START_LIMIT) clock.runUntil(clock.now + 1);
    started = hosts.every((h) => h.game.head);
    startMs = clock.now; // measuring begins once everyone has simulated a frame
    for (const h of hosts) {
      h.game.resetCounts();
      h.packets = h.bytes = h.shown = h.stalled = h.skipped = 0;
    }
    clock.runUntil(startMs + seconds * 1000);
    for (const h of hosts) {
      clock.host = h;
      h.peer.close?.();
    }
  } finally {
    restore();
  }

  const alive = hosts.filter((h) => !h.gone);
  return {
    started,
    startMs,
    errors,
    notes,
    ...judge(hosts, alive, window, delay),
    frozen: alive.some((h) => clock.now - h.movedAt > FROZEN_AFTER),
    peers: alive.map(({ game: { counts }, ...h }) => ({
      fps: counts.fresh / seconds,
      stalled: h.stalled,
      skipped: h.skipped,
      shown: h.shown,
      resimPerS: counts.resim / seconds,
      depths: counts.depths,
      packetsPerS: h.packets / seconds,
      bytesPerS: h.bytes / seconds,
    })),
  };
}

// A frame counts as confirmed once every peer is more than a prediction window past it.
// The offline run takes each player's inputs as their own machine applied them.
function judge(hosts, alive, window, delay) {
  const n = hosts.length,
    confirmed = Math.max(0, Math.min(...alive.map((h) => h.game.head)) - window - 4);
  const state = newState();
  let splitFrames = 0,
    offScript = 0;
  for (let f = 0; f < confirmed; f++) {
    const inputs = hosts.map((h) => (h.gone ? alive[0] : h).game.applied[f * n + h.me]);
    advance(state, inputs);
    if (alive.some((h) => h.game.hashes[f] !== alive[0].game.hashes[f])) splitFrames++;
    if (alive.some((h) => inputs[h.me] !== (h.script[f - delay] ?? 0))) offScript++;
  }
  const wrongLeaver = hosts.some((h) => {
    // its real input up to about where it left, then neutral
    if (!h.gone) return false;
    const applied = (f) => alive[0].game.applied[f * n + h.me];
    let f = 0;
    while (f < confirmed && applied(f) === (h.script[f - delay] ?? 0)) f++;
    if (f < Math.min(confirmed, h.game.head - 30)) return true;
    while (f < confirmed && applied(f) === 0) f++;
    return f < confirmed;
  });
  const finals = alive.map((h) => (confirmed ? h.game.hashes[confirmed - 1] : state[1]));
  return {
    confirmed,
    splitFrames,
    offScript,
    wrongLeaver,
    agree: finals.every((x) => x === finals[0]),
    matchesOffline: finals.every((x) => x === state[1]),
  };
}
