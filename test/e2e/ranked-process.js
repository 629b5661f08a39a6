// node ranked-process.js URL USER MODE: a player who stands still in a ranked match, until its process is killed.
import wrtc from '@roamhq/wrtc';
import { quickMatch, runLoop } from 'hitconfirm';
import { playRanked } from 'hitconfirm/ranked';
import { simplePeer } from 'hitconfirm/simple-peer';
import { WebSocket } from 'ws';
import { game } from './ranked-game.js';

const [url, auth, mode] = process.argv.slice(2);
process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
const room = await quickMatch({ transport: simplePeer({ url, auth, wrtc, WebSocket }), game, mode });
runLoop(await playRanked(room, game), { input: () => ({}) });
