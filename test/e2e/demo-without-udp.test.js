import { expect, onTestFinished, test } from 'vitest';
import {
  DEMO_COMMAND,
  launchChromium,
  openTab,
  readDemo,
  startServerProcess,
  untilConfirmed,
} from '../support/browser.js';
import { hasProgram } from '../support/programs.js';
import { agreeing, untilNotice } from './demo-page.js';

const NAME = 'two tabs of a Chromium that may not use UDP fight in the demo';

/** Runs in the page. */
async function gatherCandidates() {
  const connection = new RTCPeerConnection();
  connection.createDataChannel('probe');
  const gathered = new Promise((resolve) => {
    connection.onicecandidate = ({ candidate }) => candidate || resolve();
  });
  await connection.setLocalDescription();
  await gathered;
  return connection.localDescription.sdp.match(/a=candidate.*/g) ?? [];
}

test.runIf(hasProgram('chromium', NAME))(NAME, async () => {
  // What the policy WebRtcIPHandling sets in an office, and some VPN extensions at home.
  const args = ['--webrtc-ip-handling-policy=disable_non_proxied_udp'];
  const [server, browser] = await Promise.all([startServerProcess(DEMO_COMMAND), launchChromium({ args })]);
  onTestFinished(() => Promise.all([browser.close(), server.stop()]));
  const url = `${server.url}/?room=OFFICE&bot=1&lag=50`;
  const pages = [await openTab(browser, url)];
  expect(await pages[0].evaluate(gatherCandidates)).toEqual([]);
  await untilNotice(pages[0], /^Waiting/);
  pages.push(await openTab(browser, url));
  await untilConfirmed(pages, 180);
  for (const page of pages) {
    const panel = await readDemo(page);
    expect(panel).toMatchObject({ desyncs: 0, peers: [agreeing] });
    expect(panel.rollbacks).toBeGreaterThan(0);
    expect(page.errors).toEqual([]);
  }
});
