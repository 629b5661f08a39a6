import { expect, it } from 'vitest';
import { explainNoRoute, IceEvidence } from '../../src/transport/simple-peer/no-route.js';

function reach(...types) {
  const seen = new IceEvidence();
  seen.note({ type: 'offer', sdp: 'v=0' });
  for (const type of types)
    seen.note({ type: 'candidate', candidate: { candidate: `candidate:1 1 udp 1 a 1 typ ${type}` } });
  return seen;
}

const [stun, turn] = [{ urls: ['stun:example.com'] }, { urls: 'turn:example.com' }];

it.each([
  [[stun], ['srflx'], ['srflx'], 'routers allow no direct route'],
  [[stun], ['host'], ['srflx'], 'STUN server did not answer this player'],
  [[stun], ['srflx'], [], 'STUN server did not answer the other player'],
  [[stun], [], [], 'STUN server did not answer either player'],
  [[stun, turn], ['srflx'], ['srflx'], 'TURN server gave no address to either player'],
  [[turn], ['relay'], ['relay'], 'TURN server passed no traffic'],
])('with %j and the candidates %j and %j, the cause is that the %s', (iceServers, here, there, cause) => {
  const message = explainNoRoute(reach(...here), reach(...there), { iceServers }, { offered: false });
  expect(message).toContain(cause);
  expect(message).toContain('--relay');
});
