const STORAGE_KEY: string = 'hitconfirm seeker';
let pageName: string | undefined;

export function randomName(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('-');
}

/** The name by which others avoid this player. A tab keeps it, so that searching again or reloading undoes no refusal. */
export function seekerName(): string {
  // Outside a page, one program may search for many players.
  if (!globalThis.document) return randomName();
  pageName ??= randomName();
  try {
    pageName = sessionStorage.getItem(STORAGE_KEY) ?? pageName;
    sessionStorage.setItem(STORAGE_KEY, pageName);
  } catch {
    // A frame may have no storage, and the name then lasts as long as the page.
  }
  return pageName;
}
