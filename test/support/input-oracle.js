// Whether each input that was sampled was played where it belongs. A halting tick plays no frame, and moves all that
// was sampled for it and for later ticks on by one.

/** The ticks that were halts, and those that may have been: a halt within a hold raises no event of its own. */
function haltsOf({ events, simulated }) {
  const statuses = events.filter(({ name }) => ['waiting', 'running', 'paused'].includes(name));
  const sure = new Set(events.filter(({ name }) => name === 'playerBack').map(({ tick }) => tick - 1));
  const paused = new Set();
  for (const [i, { name, tick }] of statuses.entries()) {
    const until = statuses[i + 1]?.tick ?? simulated.length;
    const afterHold = () => simulated.findLast((entry) => entry?.codes && entry.tick < tick)?.holds;
    if (name === 'waiting' && until === tick + 1 && !simulated[tick]?.codes && !afterHold()) sure.add(tick);
    if (name === 'paused') for (let at = tick; at < until; at++) paused.add(at);
  }
  return { sure, possible: (tick) => simulated[tick] && !simulated[tick].codes && !paused.has(tick) };
}

function landingOf({ confirmed, tick }, halts) {
  const landing = { first: tick, last: tick };
  for (let at = confirmed; at <= landing.last; at++) {
    if (halts.sure.has(at) && at <= landing.first) landing.first++;
    if (halts.sure.has(at) || halts.possible(at)) landing.last++;
  }
  return landing;
}

/** What a player sampled between being given up and being taken back is lost. */
function wasCutOff({ player, confirmed }, tick, { peer, setup }, ledger) {
  return ledger.histories.some(
    (other) =>
      other.setup.seed === setup.seed &&
      other.departures.some(
        (left) =>
          left.player === player &&
          left.peer === peer &&
          left.tick <= tick &&
          (!left.away || confirmed < (left.backAt ?? other.simulated.length + 1)),
      ),
  );
}

/** Describes the first input that was dropped, moved or filled in, if there is one. */
export function misplacedInput(history, ledger) {
  const { sampled, simulated, ticks } = history;
  const halts = haltsOf(history);
  const previous = new Map();
  for (const sample of sampled) {
    const { player, code, delay } = sample;
    const { first, last } = landingOf(sample, halts);
    const before = previous.get(player);
    previous.delete(player);
    if (last >= ticks.length || wasCutOff(sample, last, history, ledger)) continue;
    const used = ticks.slice(first, last + 1).map((row) => row[player]);
    if (!used.includes(code)) return `player ${player} gave ${code} for tick ${first}, which used ${used}`;
    if (first !== last) continue;
    previous.set(player, { tick: first, delay });
    // Only a longer delay is bridged with input that nobody gave.
    if (before?.delay !== delay) continue;
    if (first <= before.tick) return `player ${player} was asked twice for tick ${first}`;
    const filled = simulated.slice(before.tick + 1, first).find((entry) => entry?.codes);
    if (filled) return `player ${player} was never asked for tick ${filled.tick}`;
  }
  return undefined;
}
