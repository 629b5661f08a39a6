import wrtc from '@roamhq/wrtc';
import { silence } from './meshes.js';
import { watched } from './recorder.js';

/** Real WebRTC that finds no route while it is blocked, since it may then use only a TURN server, and has none. */
export function blockable(blocked = true) {
  const config = {};
  const rtc = watched(wrtc, config);
  rtc.block = () => {
    Object.assign(config, { iceTransportPolicy: 'relay', iceServers: [] });
    return silence(rtc);
  };
  rtc.unblock = () => {
    config.iceTransportPolicy = 'all';
  };
  if (blocked) rtc.block();
  return rtc;
}
