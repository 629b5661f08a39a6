import { type ChildProcess, fork } from 'node:child_process';
import { parseArgs } from 'node:util';
import { HitconfirmError } from '../../src/base/error.js';
import type { Failed, Failure, Findings, Job } from './job.js';
import type { WorkerMessage, WorkerSettings } from './worker.js';

const WORKER_FILE: URL = new URL('./ranked-worker.js', import.meta.url);
/** For a process to start and load the game. */
const LOAD_MS: number = 60_000;

export interface PoolLimits {
  readonly workers: number;
  /** For one resimulation. */
  readonly judgeMs: number;
  /** For one worker, with the game and its modules. */
  readonly judgeMegabytes: number;
}

/** Resimulates matches in a few processes, one match at a time in each. A worker that fails is replaced. */
export class WorkerPool {
  readonly #game: URL;
  readonly #limits: PoolLimits;
  readonly #workers: Set<WorkerProcess> = new Set();
  readonly #idle: WorkerProcess[] = [];
  readonly #queue: { readonly job: Job; readonly resolve: (findings: Findings | Failed) => void }[] = [];
  #busy: number = 0;
  #closed: boolean = false;

  private constructor(game: URL, limits: PoolLimits) {
    this.#game = game;
    this.#limits = limits;
  }

  /** Starts one worker, to show that the game can be judged. The others start when they are needed. */
  static async open(game: URL, limits: PoolLimits): Promise<WorkerPool> {
    const pool = new WorkerPool(game, limits);
    const worker = pool.#start();
    const answer = await worker.loaded;
    if (answer.type === 'failed')
      throw new HitconfirmError('invalid-game', `A worker cannot load the ranked game: ${answer.detail}`);
    pool.#idle.push(worker);
    return pool;
  }

  /** Never rejects: what goes wrong is a `failure`. */
  resimulate(job: Job): Promise<Findings | Failed> {
    return new Promise((resolve) => {
      this.#queue.push({ job, resolve });
      if (this.#busy < this.#limits.workers) void this.#workThroughQueue();
    });
  }

  /** Jobs that wait or run fail with `server-stopped`. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#workers].map((worker) => worker.end('server-stopped', 'The server has stopped')));
  }

  async #workThroughQueue(): Promise<void> {
    this.#busy++;
    for (let next = this.#queue.shift(); next; next = this.#queue.shift()) next.resolve(await this.#judge(next.job));
    this.#busy--;
  }

  async #judge(job: Job): Promise<Findings | Failed> {
    const worker = this.#idle.pop();
    if (!worker) return this.#runOn(undefined, job);
    const { isUsed } = worker;
    const findings = await this.#runOn(worker, job);
    // An earlier match may have left something behind in the game's module, so only a new worker's complaint counts.
    const failure = 'failure' in findings ? findings.failure : undefined;
    const differs =
      'checksums' in findings &&
      job.checks.length > 0 &&
      job.checks.every(([tick, sum]) => (findings.checksums.get(tick) ?? sum) !== sum);
    const mayBeDisturbed = isUsed && (differs || failure === 'game-threw' || failure === 'out-of-memory');
    if (!mayBeDisturbed && failure !== 'worker-lost') return findings;
    if (this.#idle.includes(worker)) this.#idle.splice(this.#idle.indexOf(worker), 1);
    void worker.end('worker-lost', 'It was replaced');
    return this.#runOn(undefined, job);
  }

  async #runOn(given: WorkerProcess | undefined, job: Job): Promise<Findings | Failed> {
    if (this.#closed) return { failure: 'server-stopped' };
    try {
      const worker = given ?? this.#start();
      const answer = await worker.run(job, this.#limits.judgeMs);
      if (answer.type === 'failed') return { failure: answer.failure, detail: answer.detail };
      this.#idle.push(worker);
      return (answer as Extract<WorkerMessage, { type: 'findings' }>).findings;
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
  readonly loaded: Promise<WorkerMessage>;
  readonly exited: Promise<void>;
  isUsed: boolean = false;
  readonly #child: ChildProcess;
  #answer: ((message: WorkerMessage) => void) | undefined;
  #ended: boolean = false;

  constructor(settings: WorkerSettings) {
    const child = fork(WORKER_FILE, [JSON.stringify(settings)], {
      execArgv: loaderFlags(),
      serialization: 'advanced',
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.#child = child;
    this.exited = new Promise((resolve) => child.on('close', () => resolve()));
    this.loaded = this.#nextAnswer(LOAD_MS);
    child.on('message', (message: WorkerMessage) =>
      message.type === 'failed' ? this.end(message.failure, message.detail) : this.#answer?.(message),
    );
    child.on('error', (error) => this.end('worker-lost', `${error}`));
    child.on('exit', (code, signal) => this.end('worker-lost', `Its process ended with ${signal ?? `code ${code}`}`));
  }

  async run(job: Job, ms: number): Promise<WorkerMessage> {
    const loaded = await this.loaded;
    if (loaded.type === 'failed') return loaded;
    if (this.#ended) return { type: 'failed', failure: 'worker-lost', detail: 'Its process had ended' };
    this.isUsed = true;
    this.#child.send(job);
    return this.#nextAnswer(ms);
  }

  end(failure: Failure, detail: string): Promise<void> {
    this.#ended = true;
    this.#answer?.({ type: 'failed', failure, detail });
    this.#child.kill('SIGKILL');
    return this.exited;
  }

  #nextAnswer(ms: number): Promise<WorkerMessage> {
    return new Promise((resolve) => {
      // After a stall of the server, an answer that has come meanwhile is read first.
      const giveUp = (): void => {
        if (this.#answer === answer) void this.end('out-of-time', `The game took over ${ms} ms`);
      };
      const timer = setTimeout(() => setImmediate(giveUp), ms);
      const answer = (message: WorkerMessage): void => {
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
