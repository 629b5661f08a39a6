export const GOOD_URLS = [
  'stun:host.test',
  'stun:host.test:53',
  'stun:my_host.test.:65535',
  'stun:127.0.0.1:3478',
  'stun:[::1]:3478',
  'turn:é.test:80',
  'turn:host.test?transport=udp',
  'turns:host.test:443?transport=tcp',
];

/** Chromium or Firefox refuses each. */
export const BAD_URLS = [
  'stun:host.test:3478?transport=udp',
  'stuns:host.test',
  'stun:host.test:',
  'stun:host.test:0',
  'stun:host.test:65536',
  'stun:host.test:port',
  'stun:host.test:25',
  'stun:host.test#part',
  'stun://host.test',
  'stun:::1',
  'stun:[host]',
  'stun:127.0.0.999',
  'turn::3478',
  'turn:user@host.test',
  'turn:host.test:5060',
  'turn:host.test?',
  'turn:host.test?transport=tls',
  'turn:host.test?transport=TCP',
  'turn:host.test?transport=udp&more=1',
];
