import type { Peer } from 'peerjs';
import { HitconfirmError } from '../../base/error.js';

/** Only when needed, since importing PeerJS makes an RTCPeerConnection and patches the browser's WebRTC. */
export async function loadPeer(): Promise<typeof Peer> {
  try {
    const library = await import('peerjs');
    // Node loads the CommonJS build, whose exports it cannot name.
    return library.Peer ?? (library.default as unknown as typeof library).Peer;
  } catch (cause) {
    throw new HitconfirmError('unsupported', 'The package "peerjs" could not be loaded: npm install peerjs', { cause });
  }
}
