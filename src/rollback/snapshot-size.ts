/** The most memory that the snapshots of one history may take: a replay's, or a desync report's. */
export const HISTORY_BYTES: number = 64 * 2 ** 20;
/** Deep enough for an emulator's tables, and a bound on how far a reference leads out of the snapshot. */
const DEEPEST: number = 6;

/** A rough count of the bytes that a snapshot holds, whatever the game has made it of. */
export function sizeOf(snapshot: unknown): number {
  const seen = new Set<object>();
  const size = (value: unknown, depth: number): number => {
    if (typeof value === 'string') return 8 + value.length;
    if (typeof value !== 'object' || !value || depth === DEEPEST || seen.has(value)) return 8;
    seen.add(value);
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
    const parts = Array.isArray(value) ? value : value instanceof Map ? [...value.values()] : Object.values(value);
    return parts.reduce((sum: number, part: unknown) => sum + size(part, depth + 1), 16);
  };
  return size(snapshot, 0);
}
