// The glue of a page that can be reloaded, for either of the offline games.
import { joinRoom, recordReplay, runLoop, spectate } from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { randomInput } from 'hitconfirm/testing';

export async function play(game, draw) {
  const query = new URLSearchParams(location.search);
  const role = query.has('watch') ? 'spectator' : 'player';
  const transport = simplePeer({ url: query.get('server') });
  const token = sessionStorage.getItem('room');
  const room = await joinRoom({ transport, game, code: game.version, create: true, spectators: 2, role, token });
  sessionStorage.setItem('room', room.token);
  const options = { rejoinTimeout: 25_000, rejoin: sessionStorage.getItem('match'), inputDelay: 0 };
  const match = role === 'player' ? await room.play(game, options) : await spectate({ game, room });
  if (role === 'player') sessionStorage.setItem('match', match.token);
  Object.assign(window, { match, recording: recordReplay(match) });
  for (const name of ['error', 'desync'])
    match.on(name, (event) => console.error(`${name}: ${event.message ?? event.tick}`));
  const pen = document.querySelector('canvas').getContext('2d');
  runLoop(match, { input: randomInput(game.input, +query.get('seed')), render: ({ state }) => draw(state, pen) });
}
