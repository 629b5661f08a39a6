// A worker of the pool: a process of its own, since only a process can be held to a cap on typed arrays and WebAssembly
// memory. The game runs in a thread, so that the main thread can watch it whatever it does.
import { isMainThread, type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Failed, Failure, Findings, Job } from './job.js';

/** A game that fills memory as fast as it can overshoots the cap by some tens of megabytes in this time. */
const WATCH_EVERY_MS: number = 10;
/** A game that loops gives its worker up after this long, well before the cap on a whole match. */
const STUCK_MS: number = 5000;

export interface WorkerSettings {
  readonly game: string;
  readonly megabytes: number;
}

function supervise({ game, megabytes }: WorkerSettings): void {
  const tell = (message: Findings | Failed): void => void process.send?.(message);
  const fail = (failure: Failure, detail: string): void => {
    tell({ failure, detail: detail.slice(0, 1000) });
    void thread.terminate();
  };
  const mostBytes = process.memoryUsage.rss() + megabytes * 2 ** 20;
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const watch = (stuckMs: number): NodeJS.Timeout => {
    let [ticks, stillMs] = [progress[0], 0];
    return setInterval(() => {
      stillMs = progress[0] === ticks ? stillMs + WATCH_EVERY_MS : 0;
      ticks = progress[0];
      if (stillMs > stuckMs) fail('out-of-time', `One tick of the game took over ${stuckMs} ms`);
      if (process.memoryUsage.rss() > mostBytes) fail('out-of-memory', `The game took over ${megabytes} MB`);
    }, WATCH_EVERY_MS);
  };
  const resourceLimits = { maxOldGenerationSizeMb: megabytes };
  const thread = new Worker(process.argv[1], { workerData: { game, progress }, resourceLimits });
  let watching = watch(Number.POSITIVE_INFINITY);
  process.on('message', (job: Job) => {
    watching = watch(STUCK_MS);
    thread.postMessage(job);
  });
  thread.on('message', (message: Findings | Failed) => {
    clearInterval(watching);
    tell(message);
  });
  thread.on('error', (error: NodeJS.ErrnoException | undefined) =>
    fail(error?.code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'out-of-memory' : 'game-threw', `${error?.stack ?? error}`),
  );
  thread.on('exit', (code) => fail('game-threw', `The game's thread ended with code ${code}`));
  // Ctrl+C reaches every process of the server, which still needs this one for its last reports.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
  process.on('disconnect', () => process.exit());
}

async function judge(port: MessagePort, url: string, progress: Int32Array): Promise<void> {
  const [{ loadGame }, { resimulate }] = await Promise.all([import('./load-game.js'), import('./resimulate.js')]);
  const game = await loadGame(new URL(url));
  port.on('message', (job: Job) => port.postMessage(resimulate(game, job, progress)));
  // The first answer says that the game has loaded.
  port.postMessage({});
}

if (isMainThread) supervise(JSON.parse(process.argv[2]));
else await judge(parentPort as MessagePort, workerData.game, workerData.progress);
