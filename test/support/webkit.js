import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { until } from './browser.js';
import { freePort } from './ports.js';
import { findProgram } from './programs.js';

/** Opens a page in WebKitGTK until the test ends. It has the few methods of a Puppeteer page that the tests need. */
export async function openWebKit(url) {
  const port = await freePort();
  const driver = spawn(findProgram('xvfb'), ['--auto-servernum', findProgram('webkit'), `--port=${port}`], {
    detached: true,
    stdio: 'ignore',
    env: { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: '1' },
  });
  // It leads a process group, with the display and the browser in it.
  onTestFinished(() => void process.kill(-driver.pid));
  async function post(path, body = {}) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit answered ${path} with ${value.error}: ${value.message}`);
    return value;
  }
  await until("WebKit's driver listens", () => fetch(`http://127.0.0.1:${port}/status`).catch(() => false));
  const session = `/session/${(await post('/session', { capabilities: {} })).sessionId}`;
  await post(`${session}/url`, { url });
  return {
    evaluate: (script) => post(`${session}/execute/sync`, { script: `return (${script})()`, args: [] }),
    reload: () => post(`${session}/refresh`),
  };
}
