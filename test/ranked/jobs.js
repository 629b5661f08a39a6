import { codecOf } from '../../src/input/schema.js';
import { InputLog } from '../../src/record/input-log.js';
import { encodeRecord, startRecord } from '../../src/record/records.js';
import { randomInput } from '../../src/testing.js';

/** What a worker is asked to do for so many ticks of random input. */
export function jobOf(game, ticks, settings) {
  const codec = codecOf(game.input);
  const setup = { seed: 7, tickRate: 60, settings, players: [{ name: '' }, { name: '' }] };
  const info = { id: 1, peers: ['a', 'b'], peerOf: [0, 1], setup, checksumInterval: 30, rejoinTicks: 0 };
  const hands = randomInput(game.input);
  const logs = [0, 1].map((player) => {
    const log = new InputLog(codec);
    while (log.end < ticks) log.add(codec.pack(hands(player), 0));
    return log.read(0);
  });
  return { start: encodeRecord(startRecord(game, info)), logs, checks: [], wantsKey: false };
}
