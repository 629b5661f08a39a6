import { createReadStream, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Argument, type Command } from 'commander';
import { loadGame } from '../signaling/ranked/load-game.js';
import { HitconfirmError, invalid } from '../src/base/error.js';
import { Divergence } from '../src/record/playback.js';
import type { MatchRecord } from '../src/record/records.js';
import { ReplayReader } from '../src/replay/replay-file.js';
import { type ReplayFacts, type ReplayReport, ReplaySummary, ReplayVerifier } from '../src/replay/verify.js';
import type { Game } from '../src/rollback/game.js';
import { misuse } from './flags.js';
import { printable } from './printable.js';

/** Five minutes at 60 ticks a second. */
const PROGRESS_EVERY_TICKS: number = 18_000;
const PIECE_BYTES: number = 256 * 1024;

type Report = ReplayFacts & Partial<ReplayReport>;

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('Describe a replay, or resimulate it and check its result')
    .option('--json', 'Print one line of JSON')
    .option('--game <MODULE>', 'For verify: the file that exports the game, as `game` or by default')
    .addArgument(new Argument('<action>').choices(['info', 'verify']))
    .argument('<FILE>')
    .action(run);
}

async function run(action: string, file: string, { game, json }: { game?: string; json?: boolean }): Promise<void> {
  if (action === 'verify' && !game) throw misuse('replay verify needs --game MODULE');
  if (action === 'info' && game) throw misuse('replay info takes no --game');
  try {
    const report = game ? await verify(file, await loadGame(pathToFileURL(game), game)) : await info(file);
    for (const line of json ? [JSON.stringify(report)] : describe(report)) console.log(printable(line));
    if (!report.ok) process.exitCode = 1;
  } catch (error) {
    if (json && error instanceof HitconfirmError)
      console.log(printable(JSON.stringify({ ok: false, error: { code: error.code, message: error.message } })));
    throw error;
  }
}

async function info(file: string): Promise<Report> {
  const summary = new ReplaySummary();
  await readThrough(file, (record) => summary.add(record));
  return { ok: true, ...summary.toJSON() };
}

async function verify(file: string, game: Game<unknown, unknown>): Promise<Report> {
  const verifier = new ReplayVerifier(game);
  let unreported = 0;
  await readThrough(file, (record, share) => {
    verifier.add(record);
    if (record.type !== 'ticks' || verifier.badTick !== undefined) return;
    unreported += record.end - record.tick;
    if (unreported < PROGRESS_EVERY_TICKS) return;
    unreported = 0;
    console.error(`Verified to tick ${record.end}${share <= 1 ? ` (${Math.floor(100 * share)}%)` : ''}`);
  });
  return verifier.report();
}

/** `share` is how much of the file has been read. It is infinite for a pipe, which has no size. */
async function readThrough(file: string, take: (record: MatchRecord, share: number) => void): Promise<void> {
  const reader = new ReplayReader();
  for await (const { piece, size } of piecesOf(file)) {
    for (const record of reader.read(piece)) take(record, reader.offset / size);
  }
  reader.finish();
}

async function* piecesOf(file: string): AsyncGenerator<{ piece: Uint8Array; size: number }> {
  try {
    const { size } = statSync(file);
    for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES })) yield { piece, size };
  } catch (error) {
    throw invalid(`Cannot read the replay ${file}: ${(error as Error).message}`);
  }
}

function describe(report: Report): string[] {
  const { players, inputsHash, restores } = report;
  const rows = [
    ['Game', `${JSON.stringify(report.game)}, replay format ${report.format}`],
    ['Players', players.map(({ name }, index) => `${index} ${JSON.stringify(name)}`).join(', ')],
    ['Seed', `${report.seed}`],
    ['Settings', JSON.stringify(report.settings)],
    ['Length', `${report.seconds} s, ticks ${report.firstTick} to ${report.ticks} at ${report.tickRate} a second`],
    ['Restores', restores && `${restores}: it goes on from a stored state, which its inputs do not prove`],
    ['Result', report.ok && describeResult(report)],
    ['Inputs', inputsHash && `SHA-256 ${inputsHash}`],
    ['Verified', inputsHash && describeVerdict(report)],
  ];
  return rows.filter(([, text]) => text).map(([label, text]) => `${`${label}:`.padEnd(10)}${text}`);
}

function describeVerdict({ badTick, gameError }: Report): string {
  if (badTick === undefined) return 'yes';
  return `NO. ${gameError === undefined ? new Divergence(badTick).message : `The game threw at tick ${badTick}: ${gameError}`}`;
}

function describeResult({ result, decided }: Report): string {
  if (!result) return 'none, because the recording is cut off';
  const winners = result.winners.length ? `won by player ${result.winners.join(' and ')}` : 'no winner';
  const by = result.endedBy === undefined ? '' : ` by player ${result.endedBy}`;
  return `${winners}, ${JSON.stringify(result.reason)}${by} at frame ${result.frame}${decided ? '' : ', not decided by the game'}`;
}
