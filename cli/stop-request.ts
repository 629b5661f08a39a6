const SIGNALS: string[] = ['SIGINT', 'SIGTERM'];
const PARENT_CHECK_MS: number = 250;
/** Read early, since the parent may go while the server starts. */
const FIRST_PARENT: number = process.ppid;

/** Resolves, to fields for the log, when the process should stop. A second signal then ends it at once. */
export function stopRequest(): Promise<object> {
  return new Promise((resolve): void => {
    const stop = (why: object): void => {
      for (const name of SIGNALS) process.off(name, onSignal);
      clearInterval(watch);
      resolve(why);
    };
    const onSignal = (signal: string): void => stop({ signal });
    const checkParent = (): void => {
      if (process.ppid !== FIRST_PARENT) stop({ reason: 'The npm command that started the server has ended' });
    };
    for (const name of SIGNALS) process.on(name, onSignal);
    const watch = isAwaitedByNpm() ? setInterval(checkParent, PARENT_CHECK_MS).unref() : undefined;
  });
}

/**
 * `npx` and `npm run` pass a signal to a shell, which may die without passing it on. A server that was put in the
 * background, or that only inherited npm's variables, is meant to outlive its parent.
 */
function isAwaitedByNpm(): boolean {
  const script = process.env.npm_lifecycle_script ?? '';
  return /hitconfirm|cli\.js/.test(script) && !/(?<![&>])&(?![&>])/.test(script);
}
