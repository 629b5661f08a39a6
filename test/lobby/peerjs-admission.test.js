import { EventEmitter } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { answerSeatRequests } from '../../src/lobby/peerjs-admission.js';

it('takes 32 requests for a seat at once, also after guests who never hung up', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let events;
  answerSeatRequests({ listen: (given) => (events = given) }, 'pass', () => undefined);
  const requestSeat = () => {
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
    expect(Array.from({ length: 99 }, requestSeat).filter(({ closed }) => !closed)).toHaveLength(32);
    vi.advanceTimersByTime(60_000);
    expect(vi.getTimerCount()).toBe(0);
  }
});
