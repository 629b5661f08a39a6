// Random ranked matches of an honest page against a changed one, and the oracle that judges them.
import { verifyReplay } from '../../src/index.js';
import { Command } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { unpackTicks } from '../../src/record/records.js';
import { readWhole } from '../../src/replay/replay-file.js';
import { seededRandom } from '../../src/testing/random.js';
import { CALM, changedPage } from './changed-page.js';
import { gameOf, input, table, USERS } from './table.js';

const ALLOWANCE_MS = 4000;
const LIMITS = { stallMs: 1000, loadMs: 1500, graceMs: 500, startMs: 5000 };
const HALF_A_SECOND = 30;

function moodOf(random) {
  const pick = (...items) => items[Math.floor(random() * items.length)];
  const number = () => pick(0, 1, 30, 60, Math.floor(300 * random()), 2 ** 32 - 1);
  const forgery = pick(
    () => ({ check: [30 * Math.floor(8 * random()), number()] }),
    () => ({ check: undefined, end: undefined }),
    () => ({ end: [number(), number()] }),
    () => ({ isLoading: true }),
    () => ({ contradicted: number() }),
    () => ({ has: [number(), number(), number()], corrections: number() }),
    () => ({ from: number() }),
    () => ({ sentAt: 1e15 * (random() - 0.5) }),
    ({ inputs = [] }) => ({ inputs: Uint8Array.from(inputs, (byte) => (random() < 0.1 ? 256 * random() : byte)) }),
  );
  const traits = [
    { lateBy: pick(150, 280, 450, 650, 900, -500, -1900) * (0.9 + 0.2 * random()) },
    { speed: pick(0, 0, 0.3, 0.7, 0.95, 1.5, 10) },
    { sendEvery: pick(17, 300, 550, 900, 1500, Infinity) },
    { aheadBy: pick(1, 1, 5, 20) },
    { drops: pick(0.1, 0.5, 1) },
    { direct: pick('lies', 'lies', 'garbage', 'nothing') },
    { command: pick(...Object.values(Command), Command.pause, Command.pause, Command.resume, Command.ready) },
    { forge: (message) => (message.type === 'inputs' ? { ...message, ...forgery(message) } : message) },
    { deed: pick('reload', 'reconnect', 'reload', 'reconnect', 'quit') },
  ];
  return Object.assign({ ...CALM }, ...traits.filter(() => random() < 0.25));
}

/** Plays one schedule, and returns what happened with a list of what must not have. */
export function playSchedule(seed, { encodes = true } = {}) {
  const random = seededRandom(seed, 'ranked');
  const pick = (...items) => items[Math.floor(random() * items.length)];
  const frames = pick(60, 120, 180, 300);
  const holdAt = pick(-1, -1, Math.floor(frames * random()));
  const game = gameOf(frames, { step: (_, __, frame) => frame.number === holdAt && frame.hold() });
  const honest = pick(0, 1);
  // Each way.
  const link = {
    delay: pick(5, 40, 100, 140, 200, 290),
    jitter: pick(0, 10),
    loss: pick(0, 0, 0.01, 0.02),
    outages: [],
  };
  const toServer = [link, { delay: pick(1, 50) }];
  const direct = { delay: pick(5, 40, 120), jitter: 5, loss: pick(0, 0.05, 1) };
  const terms = { limits: LIMITS, rejoinTimeout: ALLOWANCE_MS, judgeMs: pick(5, 300, 2000) };
  const at = table({ game, seed, direct, toServer: honest ? toServer.reverse() : toServer, encodes, ...terms });
  const { network } = at;
  const options = { stepMs: pick(0, 0, 0.5, 2), hz: pick(60, 60, 30, 144), inputDelay: pick(0, 2, 2, 6) };
  const pages = [];
  const openPage = () => {
    const page = at.open(honest, options);
    page.onMatch = (match) => match.on('waiting', () => match.tick && match.ready());
    pages.push(page);
  };
  openPage();
  const shown = () => pages.at(-1).match?.played;
  const echo = () => ({
    check: shown()?.check,
    end: shown()?.simulation.ending && [shown().simulation.ending.tick, shown().simulation.ending.digest],
  });
  const cheat = changedPage(at, 1 - honest, random, echo);
  cheat.hits = random();
  const span = 1000 + 17 * frames;
  // Some moods come in turns with calm, which is how a cheat would look for what is free.
  const [mood, every] = [moodOf(random), pick(Infinity, 250, 700, 1100)];
  for (let time = span * random(), turn = 0; time < 30_000; time += every, turn++)
    network.at(time, () => Object.assign(cheat, { mood: turn % 2 ? CALM : mood }));
  for (let left = pick(0, 1, 3); left > 0; left--)
    network.at(span * random(), () => Object.assign(cheat, { mood: moodOf(random) }));

  // The honest side's own trouble, which stays within its allowance.
  const trouble = pick('none', 'none', 'stall', 'reload', 'crash', 'reconnect', 'server', 'pause');
  const [from, ms] = [span * random(), 1000 * random()];
  if (trouble === 'stall') link.outages.push([from, from + ms]);
  network.at(from, () => {
    if (trouble === 'server') at.server.stalledUntil = from + 6 * ms;
    if (trouble === 'reconnect') pages[0].reconnect();
    if (trouble === 'pause') pages[0].match?.pause();
    if (trouble !== 'reload' && trouble !== 'crash') return;
    pages[0].unload(trouble === 'reload');
    network.at(from + ms, openPage);
  });

  // Time that the clock loses is charged to someone, and all other time is the game's or a pause.
  const longest = span + 6000 + 2 * (ALLOWANCE_MS + LIMITS.loadMs + LIMITS.stallMs) + 12 * terms.judgeMs;
  const report = at.finish(longest);
  at.run(Math.max(0, from + ms - network.now));
  for (let waits = 0; report && !pages.at(-1).verdict && waits < 20; waits++) at.run(500);
  at.run(200);
  const lostPackets = link.loss && at.heldUp[honest].ms;
  const ownMs =
    { stall: 2 * ms + 1200, reload: ms + 1200, crash: ms + 1200, reconnect: Math.max(700, 4 * link.delay) }[trouble] ??
    0;
  const charged = ALLOWANCE_MS - at.server.timeLeft[honest];
  const faults = report ? faultsOf(report, game, honest, pages) : ['There is no report'];
  if (charged > ownMs + lostPackets) faults.push(`The honest player was charged ${charged} ms, with ${trouble}`);
  return { report, faults, trouble, pages };
}

function faultsOf(report, game, honest, pages) {
  const faults = [];
  const check = (holds, fault) => holds || faults.push(`${fault}: ${report.outcome}, ${report.reason}`);
  // Before the honest page had come there was no match to lose.
  const isNamed = report.reason === 'never-began' && report.blamed === USERS[1 - honest];
  check(report.outcome !== 'void' || isNamed, 'The changed page escaped');
  if (report.outcome === 'abandoned') check(`${report.winners}` === USERS[honest], 'The honest player was blamed');
  check(
    !report.incidents.some(({ kind, user }) => kind === 'desync' && user === USERS[honest]),
    'The honest page desynced',
  );
  if (!report.replay) return faults;

  // The winner by the log, worked out with none of the library's simulation.
  const records = readWhole(report.replay, 'the oracle').filter(({ type }) => type === 'ticks');
  const rows = records.map((record) => unpackTicks(codecOf(input), record, 2));
  const logs = [0, 1].map((player) => rows.flatMap((row) => row[player]));
  const commands = logs.map((log) => log.map(({ command }) => command).filter(Boolean));
  const isPlain = !commands.flat().length && report.reason === 'ko' && report.state.hits;
  const hits = logs.map((log) => log.filter(({ data }) => data.hit).length);
  const verified = verifyReplay(game, report.replay);
  check(verified.ok && verified.decided === (report.outcome === 'decided'), 'The replay says otherwise');
  if (verified.decided)
    check(`${verified.result.winners.map((each) => USERS[each])}` === `${report.winners}`, 'Another won');
  if (isPlain && verified.ticks === verified.result.frame)
    check(`${report.winners}` === USERS[+(hits[1] > hits[0])], 'The inputs give another winner');
  check(
    commands[honest].every((command) => command === Command.ready || command === Command.pause),
    'A command was forged',
  );

  const { match, verdict } = pages.at(-1);
  check(verdict, 'The honest page never learned the verdict');
  for (const page of pages)
    check((page.match?.stats.total.deepestRollback ?? 0) <= HALF_A_SECOND, 'A rollback was too deep');
  if (!match?.played) return faults;
  check(`${match.result?.winners.map((each) => USERS[each])}` === `${report.winners}`, 'The page shows another result');
  for (
    let tick = Math.max(0, match.confirmedTick - 200);
    tick < Math.min(match.confirmedTick, logs[0].length);
    tick++
  ) {
    const differs = (player) =>
      `${match.played.simulation.queues[player].real(tick).bytes}` !== `${logs[player][tick].bytes}`;
    if (differs(0) || differs(1)) return [...faults, `The page confirmed tick ${tick}, and the log has it otherwise`];
  }
  return faults;
}
