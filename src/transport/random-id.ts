/** Not a counter, which would start again after a reload. Never 0. */
export function randomId(): number {
  return crypto.getRandomValues(new Uint32Array(1))[0] || 1;
}
