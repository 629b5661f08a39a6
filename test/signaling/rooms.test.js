import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Rooms } from '../../signaling/rooms.js';

const enter = (mode, code, size = 2) => ({ type: 'enter', version: 1, mode, code, size });
const refusal = (code) => expect.objectContaining({ code });
const data = Uint8Array.of(7);

function roomsWith(...codes) {
  return new Rooms(() => codes.shift());
}

describe('Rooms', () => {
  it('welcomes a newcomer and tells those present', () => {
    const rooms = roomsWith('AB-CD');
    expect(rooms.receive('ann', enter('create', null))).toEqual([
      { to: 'ann', message: { type: 'welcome', code: 'AB-CD', id: '0001', size: 2, others: [] } },
    ]);
    expect(rooms.receive('bob', enter('join', 'a b cd', 8))).toEqual([
      { to: 'bob', message: { type: 'welcome', code: 'AB-CD', id: '0002', size: 2, others: ['0001'] } },
      { to: 'ann', message: { type: 'joined', id: '0002' } },
    ]);
  });

  it('never generates a code that is in use', () => {
    const rooms = roomsWith('TAKEN', 'FREE');
    rooms.receive('ann', enter('create', 'taken'));
    expect(rooms.receive('bob', enter('create', null))[0].message.code).toBe('FREE');
  });

  it('refuses a wrong code, a taken code and a full room', () => {
    const rooms = roomsWith();
    expect(() => rooms.receive('ann', enter('join', 'dojo'))).toThrow(refusal('room-not-found'));
    rooms.receive('ann', enter('either', 'dojo'));
    expect(() => rooms.receive('bob', enter('create', 'DOJO'))).toThrow(refusal('room-exists'));
    rooms.receive('bob', enter('either', 'dojo'));
    expect(() => rooms.receive('cat', enter('either', 'dojo'))).toThrow(refusal('room-full'));
  });

  it('refuses messages out of turn', () => {
    const rooms = roomsWith();
    expect(() => rooms.receive('ann', { type: 'signal', to: '0001', data })).toThrow(refusal('malformed'));
    expect(() => rooms.receive('ann', enter('join', null))).toThrow(refusal('malformed'));
    rooms.receive('ann', enter('create', 'dojo'));
    expect(() => rooms.receive('ann', enter('create', 'other'))).toThrow(refusal('malformed'));
  });

  it('gives a freed seat a new id, and forgets an empty room', () => {
    const rooms = roomsWith();
    rooms.receive('ann', enter('either', 'dojo'));
    rooms.receive('bob', enter('either', 'dojo'));
    expect(rooms.leave('bob')).toEqual([{ to: 'ann', message: { type: 'left', id: '0002' } }]);
    expect(rooms.leave('bob')).toEqual([]);
    expect(rooms.receive('cat', enter('join', 'dojo'))[0].message.id).toBe('0003');
    rooms.leave('ann');
    rooms.leave('cat');
    expect(() => rooms.receive('dan', enter('join', 'dojo'))).toThrow(refusal('room-not-found'));
  });

  it('keeps every view true and every signal inside its room, in any order of events', () => {
    const step = fc.record({
      client: fc.nat(9),
      message: fc.oneof(
        fc.constant(null),
        fc.tuple(fc.constantFrom('create', 'join', 'either'), fc.constantFrom('a', 'b')).map((how) => enter(...how, 3)),
        fc.constantFrom('0001', '0002', '0003').map((to) => ({ type: 'signal', to, data })),
      ),
    });
    let signals = 0;
    const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      const rooms = roomsWith();
      const views = new Map();
      for (const { client, message } of steps) {
        let deliveries = [];
        if (message === null) views.delete(client);
        try {
          deliveries = message ? rooms.receive(client, message) : rooms.leave(client);
        } catch (error) {
          expect(error.name).toBe('HitconfirmError');
        }
        for (const { to, message: told } of deliveries) {
          const view = views.get(to);
          if (told.type === 'welcome') views.set(to, { ...told, others: new Set(told.others) });
          else if (told.type === 'joined') view.others.add(told.id);
          else if (told.type === 'left') view.others.delete(told.id);
          else {
            signals++;
            expect([view.code, view.id, told.from]).toEqual([views.get(client).code, message.to, views.get(client).id]);
          }
        }
        for (const view of views.values()) {
          const others = [...views.values()].filter((other) => other !== view && other.code === view.code);
          expect([...view.others]).toEqual(others.map(({ id }) => id));
          expect(others.length).toBeLessThan(3);
        }
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
    expect(signals).toBeGreaterThan(100);
  });
});
