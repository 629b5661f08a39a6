// The sources of one page share its devices without knowing each other, so they ask around with an event.

const QUESTION: string = 'hitconfirm-claim';

/** A key's code, or a gamepad's index. */
type Claimable = string | number;

/** Until `signal` aborts, claims whatever passes the test. */
export function claim(test: (what: Claimable) => boolean, signal: AbortSignal): void {
  const answer = (event: Event): void => {
    if (test((event as CustomEvent<Claimable>).detail)) event.preventDefault();
  };
  window.addEventListener(QUESTION, answer, { signal });
}

export function isClaimed(detail: Claimable): boolean {
  return globalThis.window?.dispatchEvent(new CustomEvent(QUESTION, { detail, cancelable: true })) === false;
}
