// A private internet with a server on it, and homes that are each behind a real Linux NAT.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { HITCONFIRM, startServerProcess } from './browser.js';
import { cannotRun, findProgram, hasProgram } from './programs.js';

export const SERVER_ADDRESS = '198.18.0.1';

const ROUTERS = {
  /** One outside port for each inside port, as most home routers. */
  cone: { translation: 'masquerade', passesUdp: true },
  /** A new outside port for each destination, as many mobile carriers. */
  symmetric: { translation: 'masquerade fully-random', passesUdp: true },
  /** TCP only, as many offices and schools. */
  'no-udp': { translation: 'masquerade', passesUdp: false },
};

export function hasNatLab(suite) {
  if (!['ip', 'nft', 'nsenter', 'unshare'].every((program) => hasProgram(program, suite))) return false;
  const { status } = spawnSync(findProgram('unshare'), ['--net', findProgram('nft'), 'add table ip probe']);
  return status === 0 || cannotRun(suite, 'It needs root, to make network namespaces, and a kernel with nftables');
}

/**
 * Builds one home for each kind of router, until the test ends. `internet` and each of `homes` has `command`, which
 * makes a command run there. Nothing in the lab can reach the machine's own network.
 */
export async function natLab(...kinds) {
  const internet = await namespace();
  internet.ip('link add wan up type bridge', `address add ${SERVER_ADDRESS}/24 dev wan`);
  const homes = [];
  for (const kind of kinds) homes.push(await home(internet, homes.length + 1, ROUTERS[kind]));
  return {
    internet,
    homes,
    /** Runs `hitconfirm serve` on the internet, and resolves to its URL. */
    async serve(...flags) {
      const command = [...HITCONFIRM, 'serve', '--host', '--port', '8080', '--log-level', 'error', ...flags];
      onTestFinished((await startServerProcess(internet.command(...command))).stop);
      return `http://${SERVER_ADDRESS}:8080`;
    },
  };
}

async function home(internet, number, { translation, passesUdp }) {
  const [router, computer] = [await namespace(), await namespace()];
  const gateway = `10.${number}.0.1`;
  internet.ip(`link add wan${number} up master wan type veth peer name outside netns ${router.pid}`);
  router.ip(
    `address add 198.18.0.${10 + number}/24 dev outside`,
    'link set outside up',
    `link add inside up type veth peer name eth0 netns ${computer.pid}`,
    `address add ${gateway}/24 dev inside`,
  );
  computer.ip(`address add 10.${number}.0.2/24 dev eth0`, 'link set eth0 up', `route add default via ${gateway}`);
  router.run(['sh', '-c', 'echo 1 > /proc/sys/net/ipv4/ip_forward']);
  // Dropping what nobody asked for keeps it out of the connection table, where it would spoil hole punching.
  router.nft(`table ip home {
    chain translate { type nat hook postrouting priority 100; oifname "outside" ${translation}; }
    chain unasked { type filter hook input priority 0; iifname "outside" drop; }
    chain through { type filter hook forward priority 0; }
  }`);
  const cutUdp = () => router.nft('add rule ip home through meta l4proto udp drop');
  if (!passesUdp) cutUdp();
  return { command: computer.command, cutUdp, restoreUdp: () => router.nft('flush chain ip home through') };
}

/** It has no name and lasts as long as the input of one `cat`, so a test that is killed leaves nothing behind. */
async function namespace() {
  const holder = spawn(findProgram('unshare'), ['--net', 'cat'], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void holder.stdin.end());
  // Until `cat` echoes, the process may still be in the machine's own namespace.
  holder.stdin.write('\n');
  await once(holder.stdout, 'data');
  const command = (...words) => [findProgram('nsenter'), `--net=/proc/${holder.pid}/ns/net`, ...words];
  const run = (words, input) => execFileSync(findProgram('nsenter'), command(...words).slice(1), { input });
  const ip = (...lines) => run([findProgram('ip'), '-batch', '-'], `${lines.join('\n')}\n`);
  ip('link set lo up');
  return { pid: holder.pid, command, run, ip, nft: (rules) => run([findProgram('nft'), '-f', '-'], `${rules}\n`) };
}
