import { type ChildProcess, fork } from 'node:child_process';
import { parseArgs } from 'node:util';
import { HitconfirmError } from '../../src/base/error.js';
import type { Failed, Findings, Job } from './job.js';
import type { RankedLimits } from './options.js';
import type { WorkerSettings } from './worker.js';

type PoolLimits = Pick<RankedLimits, 'workers' | 'judgeMs' | 'judgeMegabytes'>;
type Answer = Findings | Failed;

const WORKER_FILE: URL = new URL('./ranked-worker.js', import.meta.url);
/** For a process to start and load the game. */
const LOAD_MS: number = 60_000;

/** Resimulates matches in a few processes, one match at a time in each. A worker that fails is replaced. */
export class WorkerPool {
  readonly #game: URL;
  readonly #limits: PoolLimits;
  readonly #workers: Set<WorkerProcess> = new Set();
  readonly #queue: { readonly job: Job; readonly resolve: (answer: Answer) => void }[] = [];
  #busy: number = 0;
  #closed: boolean = false;

  private constructor(game: URL, limits: PoolLimits) {
    this.#game = game;
    this.#limits = limits;
  }

  /** Starts one worker, to show that the game can be judged. The others start when they are needed. */
  static async open(game: URL, limits: PoolLimits): Promise<WorkerPool> {
    const pool = new WorkerPool(game, limits);
    const answer = await pool.#start().loaded;
    if (!('failure' in answer)) return pool;
    throw new HitconfirmError('invalid-game', `A worker cannot load the ranked game: ${answer.detail}`);
  }

  /** Never rejects: what goes wrong is a `failure`. */
  resimulate(job: Job): Promise<Answer> {
    return new Promise((resolve) => {
      this.#queue.push({ job, resolve });
      if (this.#busy < this.#limits.workers) void this.#workThroughQueue();
    });
  }

  /** Jobs that wait or run fail with `server-stopped`. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#workers].map((worker) => worker.end({ failure: 'server-stopped' })));
  }

  async #workThroughQueue(): Promise<void> {
    this.#busy++;
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) next.resolve(await this.#judge(next.job));
    this.#busy--;
  }

  async #judge(job: Job): Promise<Answer> {
    const worker = [...this.#workers].find(({ isBusy, failed }) => !isBusy && !failed);
    const isUsed = worker?.isUsed;
    const answer = await this.#runOn(worker, job);
    // An earlier match may have left something behind in the game's module, so only a new worker's complaint counts.
    const isSuspect =
      'failure' in answer
        ? ['game-threw', 'out-of-memory'].includes(answer.failure)
        : job.checks.length > 0 && job.checks.every(([tick, sum]) => (answer.checksums.get(tick) ?? sum) !== sum);
    if (worker && ((isUsed && isSuspect) || worker.failed?.failure === 'worker-lost')) {
      void worker.end({ failure: 'worker-lost' });
      return this.#runOn(undefined, job);
    }
    return answer;
  }

  async #runOn(worker: WorkerProcess | undefined, job: Job): Promise<Answer> {
    if (this.#closed) return { failure: 'server-stopped' };
    try {
      return await (worker ?? this.#start()).run(job, this.#limits.judgeMs);
    } catch (error) {
      // The system may refuse another process.
      return { failure: 'worker-lost', detail: `${error}` };
    }
  }

  #start(): WorkerProcess {
    const worker = new WorkerProcess({ game: this.#game.href, megabytes: this.#limits.judgeMegabytes });
    this.#workers.add(worker);
    void worker.exited.then(() => this.#workers.delete(worker));
    return worker;
  }
}

class WorkerProcess {
  readonly loaded: Promise<Answer>;
  readonly exited: Promise<void>;
  isUsed: boolean = false;
  isBusy: boolean = false;
  failed: Failed | undefined;
  readonly #child: ChildProcess;
  #answer: ((answer: Answer) => void) | undefined;

  constructor(settings: WorkerSettings) {
    const child = fork(WORKER_FILE, [JSON.stringify(settings)], {
      execArgv: loaderFlags(),
      serialization: 'advanced',
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    const lose = (detail: string): unknown => this.end({ failure: 'worker-lost', detail });
    this.#child = child;
    this.exited = new Promise((resolve) => child.on('close', () => resolve()));
    this.loaded = this.#nextAnswer(LOAD_MS);
    child.on('message', (answer: Answer) => ('failure' in answer ? this.end(answer) : this.#answer?.(answer)));
    child.on('error', (error) => lose(`${error}`));
    child.on('exit', (code, signal) => lose(`Its process ended with ${signal ?? `code ${code}`}`));
  }

  async run(job: Job, ms: number): Promise<Answer> {
    this.isUsed = this.isBusy = true;
    await this.loaded;
    if (this.failed) return this.failed;
    this.#child.send(job);
    const answer = await this.#nextAnswer(ms);
    this.isBusy = false;
    return answer;
  }

  end(failed: Failed): Promise<void> {
    this.failed ??= failed;
    this.#answer?.(failed);
    this.#child.kill('SIGKILL');
    return this.exited;
  }

  #nextAnswer(ms: number): Promise<Answer> {
    return new Promise((resolve) => {
      const giveUp = (): unknown =>
        this.#answer === answer && this.end({ failure: 'out-of-time', detail: `The game took over ${ms} ms` });
      // After a stall of the server, an answer that has come meanwhile is read first.
      const timer = setTimeout(setImmediate, ms, giveUp);
      const answer = (message: Answer): void => {
        clearTimeout(timer);
        this.#answer = undefined;
        resolve(message);
      };
      this.#answer = answer;
    });
  }
}

/** Those of Node's flags that the game may need to be loaded, such as `--import tsx`. Others would start debuggers. */
function loaderFlags(): string[] {
  const flag = { type: 'string' } as const;
  const options = {
    import: flag,
    loader: flag,
    'experimental-loader': flag,
    require: { ...flag, short: 'r' },
    conditions: { ...flag, short: 'C' },
  };
  const { tokens } = parseArgs({ args: process.execArgv, options, strict: false, tokens: true });
  return tokens.flatMap((token) => {
    if (token.kind !== 'option' || !(token.name in options || token.name.startsWith('experimental-'))) return [];
    return token.value === undefined ? `--${token.name}` : `--${token.name}=${token.value}`;
  });
}
