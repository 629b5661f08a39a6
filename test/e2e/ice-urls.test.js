import { expect, onTestFinished, test } from 'vitest';
import { faultOfIceUrl } from '../../signaling/ice/ice-urls.js';
import { BAD_URLS, GOOD_URLS } from '../signaling/ice-urls.js';
import { launchChromium, launchFirefox } from '../support/browser.js';
import { hasProgram } from '../support/programs.js';

const hasBrowsers = ['chromium', 'firefox'].every((program) => hasProgram(program, 'ICE URLs in browsers'));

function refusedOf(urls) {
  return urls.filter((url) => {
    try {
      new RTCPeerConnection({ iceServers: [{ urls: url, username: 'u', credential: 'c' }] }).close();
      return false;
    } catch {
      return true;
    }
  });
}

test.runIf(hasBrowsers)('the server refuses the ICE URLs that a browser refuses', async () => {
  const ports = [53, 80, 443, 587, 3478, 5061, 5349, 6000, 8080, 10_080, 19_302].map(
    (port) => `turn:host.test:${port}`,
  );
  const urls = [...GOOD_URLS, ...BAD_URLS, ...ports];
  const refused = new Set();
  for (const launch of [launchChromium, launchFirefox]) {
    const browser = await launch();
    onTestFinished(() => browser.close());
    for (const url of await (await browser.newPage()).evaluate(refusedOf, urls)) refused.add(url);
  }
  expect(new Set(urls.filter((url) => faultOfIceUrl(url.slice(0, 4), url)))).toEqual(refused);
});
