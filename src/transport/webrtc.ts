import { HitconfirmError } from '../base/error.js';

export interface WebRtc {
  RTCPeerConnection: typeof RTCPeerConnection;
  RTCSessionDescription: typeof RTCSessionDescription;
  RTCIceCandidate: typeof RTCIceCandidate;
}

export function hasTurn(iceServers: RTCIceServer[] = []): boolean {
  return iceServers.some(({ urls }) => /(^|,)turns?:/i.test(`${urls}`));
}

/** What WebRTC throws when asked for such a connection, if anything. This gathers and sends nothing. */
export function refusalOf(wrtc: WebRtc, iceServers: RTCIceServer[] = []): unknown {
  try {
    new wrtc.RTCPeerConnection({ iceServers }).close();
    return undefined;
  } catch (error) {
    return error;
  }
}

/** One URL that a browser refuses fails the whole connection. This keeps the others, and tells `refused` of the rest. */
export function acceptedIceServers(
  wrtc: WebRtc,
  iceServers: RTCIceServer[],
  refused: (url: string, cause: unknown) => void,
): RTCIceServer[] {
  return iceServers.flatMap((server) =>
    [server.urls].flat().flatMap((urls) => {
      const cause = refusalOf(wrtc, [{ ...server, urls }]);
      if (!cause) return { ...server, urls };
      // Some builds of WebKit refuse only the query.
      const plain = { ...server, urls: `${urls}`.replace(/\?transport=(udp|tcp)$/, '') };
      if (!refusalOf(wrtc, [plain])) return plain;
      refused(urls, cause);
      return [];
    }),
  );
}

/** Tries a game's own `iceServers` at once, rather than when an opponent has been found. */
export function checkedIceServers(wrtc: WebRtc, iceServers: RTCIceServer[]): RTCIceServer[] {
  const cause = iceServers.length !== 0 && refusalOf(wrtc, iceServers);
  if (!cause) return iceServers;
  const refuse = (): never => {
    throw new HitconfirmError('invalid-option', `WebRTC refused iceServers: ${cause}`, { cause });
  };
  if (!Array.isArray(iceServers) || !iceServers.every((server) => server?.urls?.length)) refuse();
  return acceptedIceServers(wrtc, iceServers, refuse);
}
