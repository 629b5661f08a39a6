import { EventEmitter } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { keepDoor } from '../../src/lobby/peerjs-door.js';

it('holds the door to 32 knocks at once, also after guests who never hung up', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let events;
  keepDoor({ listen: (given) => (events = given) }, 'pass', () => undefined);
  const knock = () => {
    const connection = Object.assign(new EventEmitter(), { metadata: { pass: 'pass' }, send() {}, closed: false });
    connection.close = () => {
      if (!connection.closed) connection.emit('close');
      connection.closed = true;
    };
    events.connection(connection);
    if (!connection.closed) connection.emit('open');
    return connection;
  };
  for (let round = 0; round < 2; round++) {
    expect(Array.from({ length: 99 }, knock).filter(({ closed }) => !closed)).toHaveLength(32);
    vi.advanceTimersByTime(60_000);
    expect(vi.getTimerCount()).toBe(0);
  }
});
