import wrtc from '@roamhq/wrtc';
import { expect, it, onTestFinished } from 'vitest';
import { RoomLinks } from '../../src/lobby/room-links.js';
import { eventually } from '../transport/recorder.js';

it('lets go of a link that closes after its member has left the room', async () => {
  const members = ['a', 'b'].map((id) => ({ id, role: 'player', away: false, reloads: 0 }));
  const ends = {};
  for (const { id } of members) {
    const relay = (to, data) => setTimeout(() => ends[to].signal(id, data));
    ends[id] = new RoomLinks(id, { wrtc, iceServers: [] }, relay, () => {});
    onTestFinished(() => ends[id].close());
  }
  const { a, b } = ends;
  for (const end of [a, b]) end.update(members, true);
  await eventually(() => expect([a.mesh.state('b'), b.mesh.state('a')]).toEqual(['open', 'open']));
  a.update(members.slice(0, 1), false);
  expect(a.mesh.state('b')).toBe('open');
  await b.close();
  await eventually(() => expect(a.mesh.state('b')).toBe('closed'));
  // It holds an RTCPeerConnection, and a browser allows a page only so many.
  expect(a.mesh.link('b')).toBeUndefined();
});
