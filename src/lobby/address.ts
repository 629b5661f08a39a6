/** A path is taken from this page's address. Undefined if it is no URL. */
export function parseAddress(address: string | URL): URL | undefined {
  try {
    return new URL(address, globalThis.location?.href);
  } catch {
    return undefined;
  }
}
