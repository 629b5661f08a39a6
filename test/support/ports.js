import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const PORTS_A_WORKER = 200;
/** All of them lie below 32768, from where the system hands out port 0. */
const FIRST = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 60) * PORTS_A_WORKER;
let turn = randomInt(PORTS_A_WORKER);

/**
 * A port for a server that starts later, or stops and comes back. Each worker has a range of its own, so no test
 * that runs at the same time can take the port meanwhile.
 */
export async function freePort() {
  for (let tries = 0; tries < PORTS_A_WORKER; tries++) {
    const port = FIRST + (turn++ % PORTS_A_WORKER);
    const probe = createServer();
    try {
      await once(probe.listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      if (error.code === 'EADDRINUSE') continue;
      throw error;
    }
    await once(probe.close(), 'close');
    return port;
  }
  throw new Error(`All ${PORTS_A_WORKER} ports from ${FIRST} on are in use`);
}
