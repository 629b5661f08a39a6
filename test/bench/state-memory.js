// What the checksum of a large memory costs, against copying it once.
import { memoryState } from '../../dist/state.js';
import { judge, race } from './measure.js';

export default function stateMemory() {
  const bytes = new Uint8Array(8 * 2 ** 20).map((_, i) => 1 + (i % 251));
  const copy = new Uint8Array(bytes.length);
  const { save, checksum } = memoryState(bytes);
  const snapshot = save({});
  const [hashing, copying] = race([() => checksum(snapshot), () => copy.set(bytes)], { calls: 3 });
  const detail = `${(hashing / 1000).toFixed(2)} ms against ${(copying / 1000).toFixed(2)} ms`;
  return judge('Hashing 8 MB, in bare copies', hashing / copying, { atMost: 3 }, detail);
}
