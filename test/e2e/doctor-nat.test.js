import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { until } from '../support/browser.js';
import { certificate, runDoctor } from '../support/doctor.js';
import { hasNatLab, natLab, SERVER_ADDRESS } from '../support/nat-lab.js';
import { findProgram, hasProgram } from '../support/programs.js';

const SUITE = 'the doctor in a home behind a real NAT';
const OVER_UDP = `turn:${SERVER_ADDRESS}`;
const OVER_TCP = `turn:${SERVER_ADDRESS}?transport=tcp`;
const OVER_TLS = `turns:${SERVER_ADDRESS}`;
const turnFlags = (urls, secret = 'shared') => ['--turn', urls.join(), '--turn-secret', secret];

async function labWith(kind, ...flags) {
  const { internet, homes, serve } = await natLab(kind);
  const url = await serve(...flags);
  const doctor = async (words = [], env = {}) => {
    const outcome = await runDoctor([url, '--timeout', '2', ...words], { home: homes[0], env });
    expect(outcome.stderr).toBe('');
    return { ...outcome, routes: outcome.statuses.replace('ok Health, ok WebSocket, ok Origin, ', '') };
  };
  const closeUdpPorts = (ports) =>
    internet.nft(`table ip firewall { chain input { type filter hook input priority 0; udp dport ${ports} drop; }; }`);

  /** Resolves to an environment that trusts its certificate. */
  const startCoturn = async (...more) => {
    const { certFile, keyFile, env } = certificate(`IP:${SERVER_ADDRESS}`);
    const words = `-n --listening-ip=${SERVER_ADDRESS} --relay-ip=${SERVER_ADDRESS} --realm=test --relay-threads=1
      --use-auth-secret --static-auth-secret=shared --no-dtls --no-cli --log-file=stdout --pidfile=pid --db=db`;
    const tls = [`--cert=${certFile}`, `--pkey=${keyFile}`];
    const [program, ...args] = internet.command(findProgram('turnserver'), ...words.split(/\s+/), ...tls, ...more);
    const child = spawn(program, args, { cwd: dirname(certFile), stdio: 'ignore' });
    onTestFinished(async () => void (child.kill('SIGKILL') && (await once(child, 'exit'))));
    // Ports 3478 and 5349, in hexadecimal.
    const sockets = () => `${internet.run(['cat', '/proc/net/udp', '/proc/net/tcp'])}`;
    await until('coturn listens', () => /:0D96 .*local_address(?=.*:0D96 )(?=.*:14E5 )/s.test(sockets()));
    return env;
  };
  return { doctor, closeUdpPorts, startCoturn };
}

const outcome = (exitCode, routes, text) => ({ exitCode, routes, stdout: expect.stringMatching(text) });

describe.runIf(hasNatLab(SUITE) && hasProgram('turnserver', SUITE) && hasProgram('openssl', SUITE))(SUITE, () => {
  test('says who cannot play with STUN alone, and names its port once that is closed', async () => {
    const { doctor, closeUdpPorts } = await labWith('cone');
    const some = /sees you at 198.18.0.11.*Most players can play.*strict NATs.*blocks UDP.*server with --relay/s;
    expect(await doctor()).toMatchObject(outcome(0, 'ok STUN, note TURN, note Relay', some));
    expect(await doctor(['--origin', 'https://game.example'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/only wss:.*\n.*--tls-cert/),
    });
    closeUdpPorts(8080);
    const few = /UDP port 8080 of 198.18.0.1.\n +Open that port.*Only players on the same network/s;
    expect(await doctor()).toMatchObject(outcome(1, 'FAIL STUN, note TURN, note Relay', few));
  });

  test('fails a public server that connects no two homes, and one that hands out a private address', async () => {
    const none = outcome(1, 'note STUN, note TURN, note Relay', /cannot:\n {2}- players in different homes/);
    expect(await (await labWith('cone', '--no-stun')).doctor()).toMatchObject(none);
    const { doctor } = await labWith('cone', '--stun', 'stun:127.0.0.1:8080', '--relay');
    const text = /cannot reach 127.0.0.1.*all players in different homes are relayed/s;
    expect(await doctor()).toMatchObject(outcome(1, 'FAIL STUN, note TURN, ok Relay', text));
  });

  test('sends a packet through coturn over UDP, TCP and TLS', async () => {
    const { doctor, startCoturn } = await labWith('symmetric', ...turnFlags([OVER_UDP, OVER_TCP, OVER_TLS]));
    const env = await startCoturn();
    const routes = (tls) => `ok STUN, ok TURN, ok TURN, ${tls} TURN, note Relay`;
    expect(await doctor([], env)).toMatchObject(outcome(0, routes('ok'), /Everyone/));
    expect(await doctor()).toMatchObject(outcome(1, routes('FAIL'), /turns:.* refuse the TLS certificate/));
  });

  test('gives its allocation back', async () => {
    const { doctor, startCoturn } = await labWith('cone', ...turnFlags([OVER_UDP]));
    await startCoturn('--total-quota=1');
    expect((await doctor()).exitCode).toBe(0);
    // coturn frees it within a second or two, where it would otherwise keep it for ten minutes.
    await until('there is room for another', async () => (await doctor()).exitCode === 0);
  });

  test('from a home without UDP, finds the relay and TURN over TCP, and doubts its own network', async () => {
    const { doctor, startCoturn } = await labWith('no-udp', '--relay', ...turnFlags([OVER_UDP, OVER_TCP]));
    await startCoturn();
    const text = /the network that you are on blocks UDP.*Everyone/s;
    expect(await doctor()).toMatchObject(outcome(1, 'FAIL STUN, FAIL TURN, note TURN, ok Relay', text));
  });

  test('names coturn that is not running, and a port that is not its own', async () => {
    const web = `turn:${SERVER_ADDRESS}:8080?transport=tcp`;
    const { doctor } = await labWith('cone', ...turnFlags([OVER_UDP, OVER_TCP, web]));
    const text = /Nothing listens on UDP port 3478.*Nothing listens on TCP port 3478.*does not speak STUN/s;
    expect(await doctor()).toMatchObject(outcome(1, 'ok STUN, FAIL TURN, FAIL TURN, FAIL TURN, note Relay', text));
  });

  test('names a host that does not resolve', async () => {
    const { internet } = await natLab();
    const { exitCode, stdout } = await runDoctor(['wss://game.invalid'], { home: internet });
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining('The name game.invalid cannot be resolved')]);
  });

  test.each([
    ['another secret', 'other', [], 1, /error 401.*\n.*static-auth-secret/],
    ['a private relay address', 'shared', ['--external-ip=10.9.9.9'], 1, /private address 10.9.9.9.*\n.*external-ip/],
    ['a spent quota', 'shared', ['--user-quota=1'], 1, /error 486.*\n.*user-quota/],
    ['a denied peer', 'shared', ['--denied-peer-ip=198.18.0.11'], 0, /takes no packets from 198.18.0.11/],
    ['closed relay ports', 'shared', [], 0, /was lost.\n.*49152 to 65535.*cannot:\n {2}- players whose network/s],
  ])('names coturn with %s', async (_, secret, flags, exitCode, text) => {
    const { doctor, startCoturn, closeUdpPorts } = await labWith('cone', ...turnFlags([OVER_UDP, OVER_UDP], secret));
    await startCoturn(...flags);
    closeUdpPorts('49152-65535');
    expect(await doctor()).toMatchObject({ exitCode, stdout: expect.stringMatching(text) });
  });
});
