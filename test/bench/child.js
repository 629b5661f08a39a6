import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Runs a file of this folder in a process of its own. Resolves once that has sent its first message. */
export async function start(file, args) {
  const child = fork(new URL(file, import.meta.url), args);
  const died = once(child, 'exit').then(() => Promise.reject(new Error(`${file} ended early`)));
  const hear = async () => (await Promise.race([once(child, 'message'), died]))[0];
  return { first: await hear(), ask: (what) => child.send(what) && hear(), stop: () => child.kill() };
}
