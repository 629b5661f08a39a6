// A page that is little more than a call of playOnline. Its options come from its address.
const { defineGame, defineInput, keyboard, peerJs, playOnline, simplePeer } = hitconfirm;
const given = JSON.parse(new URLSearchParams(location.search).get('options') ?? '{}');
const { peerServer, relayOnly, auth, usesKeys, asks, version = '1', players = 2, ...options } = given;

/** What waits for the network to come back, while it is cut. As with TCP, nothing is lost and nothing tells of it. */
let held;
const overNetwork = (act) => (held ? void held.push(act) : act());
window.cutNetwork = ({ isNoticed } = {}) => {
  held = Object.assign([], { isNoticed });
};
// With loopback alone, the browser's own answer is always false.
Object.defineProperty(navigator, 'onLine', { get: () => !held?.isNoticed });
window.mendNetwork = () => {
  const acts = held;
  held = undefined;
  for (const act of acts) act();
};
function cuttable(line) {
  const { send, close } = Object.getPrototypeOf(line);
  const isOpen = () => [WebSocket.OPEN, 'open'].includes(line.readyState);
  line.send = (data) => overNetwork(() => isOpen() && send.call(line, data));
  line.close = () => overNetwork(() => close.call(line));
  for (const type of ['open', 'message', 'error', 'close']) {
    line.addEventListener(type, (event) => {
      if (!held) return;
      event.stopImmediatePropagation();
      held.push(() => line.dispatchEvent(new event.constructor(type, event)));
    });
  }
  return line;
}
window.WebSocket = new Proxy(WebSocket, { construct: (Socket, args) => cuttable(new Socket(...args)) });
const { createDataChannel } = RTCPeerConnection.prototype;
RTCPeerConnection.prototype.createDataChannel = function (...args) {
  return cuttable(createDataChannel.apply(this, args));
};
window.fetch = new Proxy(fetch, {
  apply: (ask, _, [url, init]) =>
    new Promise((resolve, reject) => {
      init?.signal?.addEventListener('abort', () => reject(init.signal.reason));
      if (held?.isNoticed) reject(new TypeError('Failed to fetch'));
      else overNetwork(() => ask(url, init).then(resolve, reject));
    }),
});

const game = defineGame({ ...rules(defineInput), version, players });
const canvas = document.querySelector('canvas');
canvas.addEventListener('mousedown', (event) => event.preventDefault());
const pen = canvas.getContext('2d');
function render({ state }) {
  pen.clearRect(0, 0, 300, 150);
  for (const x of state.x) pen.fillRect(x % 280, 100, 20, 40);
}

/** The buttons that a test presses for the next tick. */
window.pad = {};
function readPad() {
  const { pad } = window;
  window.pad = {};
  return pad;
}

if (relayOnly || auth) options.transport = simplePeer({ url: '/', relayOnly, auth });
if (peerServer) options.transport = peerJs({ url: peerServer, iceServers: [] });
if (asks) options.quickMatch = { accept: () => new Promise((answer) => Object.assign(window, { answer })) };
window.online = playOnline({ game, input: usesKeys ? keyboard({ win: 'KeyW' }) : readPad, render, ...options });
window.statuses = [];
online.on('changed', (status) => statuses.push(status));
