export interface WebRtc {
  RTCPeerConnection: typeof RTCPeerConnection;
  RTCSessionDescription: typeof RTCSessionDescription;
  RTCIceCandidate: typeof RTCIceCandidate;
}

export interface IceSettings {
  /** A function is read for each new connection, so that TURN credentials can be renewed. */
  iceServers: RTCIceServer[] | (() => RTCIceServer[]);
  /** Uses TURN alone, so that peers never learn this machine's address. */
  relayOnly?: boolean;
}

export function rtcConfiguration({ iceServers, relayOnly }: IceSettings): RTCConfiguration {
  return {
    iceServers: typeof iceServers === 'function' ? iceServers() : iceServers,
    iceTransportPolicy: relayOnly ? 'relay' : 'all',
  };
}

export function hasTurn(iceServers: RTCIceServer[] = []): boolean {
  return iceServers.some(({ urls }) => /(^|,)turns?:/i.test(`${urls}`));
}
