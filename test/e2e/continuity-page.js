import { explainDesyncs, joinRoom, recordReplay, runLoop, spectate } from '../../dist/index.js';
import { simplePeer } from '../../dist/simple-peer.js';
import { gameWith } from './continuity-game.js';

const query = new URLSearchParams(location.search);
const role = query.get('role');
// A rollback writes over its guesses, so up to the confirmed tick this is what really happened.
const mixes = {};
const game = gameWith((tick, mix) => {
  mixes[tick] = mix;
});

const room = await joinRoom({
  transport: simplePeer({ url: query.get('server') }),
  game,
  code: query.get('code'),
  create: true,
  spectators: 8,
  role,
  token: sessionStorage.getItem('seat'),
});
sessionStorage.setItem('seat', room.token);

const events = [];
const reports = [];
const options = {
  rejoinTimeout: 20_000,
  rejoin: sessionStorage.getItem('match'),
  settings: { sine: query.has('sine') },
};
const match = role === 'player' ? await room.play(game, options) : spectate({ game, room });
for (const name of ['desync', 'playerBack', 'playerLeft', 'ended']) match.on(name, () => events.push(name));
const recording = recordReplay(match);

if (role === 'player') {
  sessionStorage.setItem('match', match.token);
  explainDesyncs(match, (report) => reports.push({ ...report, replay: [...report.replay] }));
  let pad = {};
  const input = () => {
    if (Math.random() < 0.12) pad = { left: Math.random() < 0.5, right: Math.random() < 0.5 };
    return pad;
  };
  runLoop(match, { input });
} else runLoop(match, {});

document.querySelector('button').onclick = () => {
  const href = URL.createObjectURL(new Blob([recording.bytes()]));
  Object.assign(document.createElement('a'), { href, download: `${room.id}.replay` }).click();
};

Object.assign(window, { room, match, recording, mixes, events, reports });
