// Firefox closes a page's WebSockets as soon as the page begins to go, so what is sent on `pagehide` is often lost.

/** `beforeunload` is for Firefox. Phones do not raise it, and a page may outlive it. */
const UNLOAD_EVENTS: readonly string[] = ['beforeunload', 'pagehide'];

/** Calls back, perhaps twice, when the page may be about to go. Returns the function that stops it. */
export function onUnloading(listener: () => void): () => void {
  for (const name of UNLOAD_EVENTS) globalThis.addEventListener?.(name, listener);
  return (): void => {
    for (const name of UNLOAD_EVENTS) globalThis.removeEventListener?.(name, listener);
  };
}

/** Keeps the token of a seat that was left, so that the tab's next page can free it if the server never heard. */
export function rememberLeftSeat(server: URL, token: string): void {
  try {
    sessionStorage.setItem(keyFor(server), token);
  } catch {
    // Storage is blocked, or this is no browser. The seat expires by itself.
  }
}

export function lastLeftSeat(server: URL): string | null {
  try {
    return sessionStorage.getItem(keyFor(server));
  } catch {
    return null;
  }
}

function keyFor({ origin }: URL): string {
  return `hitconfirm left ${origin}`;
}
