// Compiled against the installed package. A line marked "refused" must be a type error, and no other.
import {
  combineInputs,
  defineGame,
  defineInput,
  gamepad,
  type InputData,
  joinRoom,
  keyboard,
  type MatchOf,
  nextControl,
  runLoop,
  type Setup,
} from 'hitconfirm';
import { simplePeer } from 'hitconfirm/simple-peer';
import { withConditions } from 'hitconfirm/testing';

const input = defineInput({ left: 'button', right: 'button', aim: 'axis' });
const game = defineGame({
  version: '1',
  input,
  init: () => ({ x: [0, 0] }),
  step(state, inputs) {
    state.x[0] += +inputs[0].right + inputs[0].aim;
    state.x[1] += +inputs[1].kick; // refused
  },
});

const room = await joinRoom({ transport: simplePeer({ url: '/' }), code: 'A', create: true });
const match = await room.play(game, { wrap: (transport) => withConditions(transport, { delay: 50 }) });

runLoop(match, {
  input: combineInputs(
    [keyboard({ left: 'KeyA', aim: { negative: 'KeyQ', positive: ['KeyE'] } }), gamepad({ left: 'dpadLeft' })],
    { opposites: [['left', 'right']] },
  ),
  render: ({ state, previous, alpha }) => previous.x[0] + state.x[0] * alpha,
});

const madeEarlier = keyboard({ left: 'KeyA', aim: { positive: 'KeyE' } });
const combinedEarlier = combineInputs([madeEarlier, gamepad({ left: 'west' })], { opposites: [['left', 'right']] });
runLoop(match, { input: [madeEarlier, combinedEarlier, () => ({ aim: 1 })] });

const stored: Record<'left', string[]> = JSON.parse(localStorage.bindings);
runLoop(match, { input: [keyboard(stored), gamepad(stored)] });
gamepad<InputData<typeof input>>(stored).remap(stored);
const pressed = await nextControl();
if (pressed.device === 'gamepad') gamepad({ left: pressed.control }, { pad: pressed.pad });
else madeEarlier.remap({ left: [pressed.control, String(localStorage.left), 'IntlRo'] });

runLoop(match, { input: keyboard({ lefft: 'KeyA' }) }); // refused
runLoop(match, { input: keyboard({ aim: 'KeyA' }) }); // refused
runLoop(match, { input: gamepad({ left: 'KeyA' }) }); // refused
runLoop(match, { input: combineInputs([keyboard({ lefft: 'KeyA' })]) }); // refused
runLoop(match, { input: combineInputs([keyboard({})], { opposites: [['left', 'aim']] }) }); // refused
runLoop(match, { input: madeEarlier, render: ({ state }) => state.y }); // refused
keyboard<InputData<typeof input>>({ left: 'KeyA' }).remap({ kick: 'KeyK' }); // refused
gamepad<InputData<typeof input>>({ lefft: 'west' }); // refused

const typed = defineGame({
  version: '1',
  input,
  init: ({ settings }: Setup<{ settings: number }>) => [settings],
  step() {},
});
const typedMatch: MatchOf<typeof typed> = await room.play(typed, { settings: 3 });
typedMatch.rematch({ settings: '3' }); // refused
joinRoom({ transport: simplePeer, code: 'A' }); // refused
joinRoom({ transport: room.transport, code: 'A' }); // refused
simplePeer({ url: '/' }).backend; // refused

room.channel('chat', (text) => typeof text === 'string' && text.length <= 200).send('Hello');
room.channel('chat', (text) => typeof text === 'string').onMessage((text) => text.length);
room.channel('chat', (text) => typeof text === 'string').send(1); // refused
