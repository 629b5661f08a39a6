// node player-process.js node|chromium|firefox URL: a player in a home of the NAT lab, driven by the parent process.
// A browser is driven from here, since its debugging port is inside the home.
import { launchChromium, launchFirefox } from './browser.js';
import { createPlayer, playerInTab } from './player.js';

const [engine, url] = process.argv.slice(2);
const launch = { chromium: launchChromium, firefox: launchFirefox }[engine];
const browser = await launch?.({ ordinaryWebRtc: true });
// Killed, since the threads of wrtc can crash or hold up a process that exits with a connection open.
process.once('disconnect', () => (browser ? browser.close() : process.kill(process.pid, 'SIGKILL')));

async function playerInNode() {
  const library = { ...(await import('hitconfirm')), ...(await import('hitconfirm/simple-peer')) };
  return createPlayer(library, {
    wrtc: (await import('@roamhq/wrtc')).default,
    WebSocket: (await import('ws')).default,
  });
}

const player = browser ? await playerInTab(browser, url) : await playerInNode();
process.on('message', async ({ method, value }) => process.send({ value: await player[method](value) }));
process.send({});
