// A game that declares its types. It is compiled, and never run.
import {
  createDummy,
  createLocalMatch,
  createMatch,
  defineGame,
  defineInput,
  explainDesyncs,
  type Frame,
  type Game,
  gamepad,
  type HitconfirmError,
  type InputData,
  keyboard,
  type Match,
  type MatchOf,
  openReplay,
  type Room,
  recordReplay,
  runLoop,
  type Setup,
  spectate,
  verifyReplay,
} from 'hitconfirm';
import { showOverlay } from 'hitconfirm/devtools';
import { playRanked } from 'hitconfirm/ranked';
import { memoryState, objectState } from 'hitconfirm/state';
import { createNetwork, syncTest } from 'hitconfirm/testing';
import { Behaviour, defineWorld, exportPrefabs, type World } from 'hitconfirm/world';

declare const room: Room;
declare const error: HitconfirmError;
declare const file: Uint8Array;

interface Duel {
  settings: { stage: 'dojo' | 'roof' };
  data: { character: string };
  effects: { hit: { x: number }; bell: undefined };
}

const input = defineInput({ left: 'button' });
type Pad = InputData<typeof input>;

const game = defineGame({
  version: '1',
  input,
  init: ({ settings, players }: Setup<Duel>) => ({ stage: settings.stage, first: players[0].data.character }),
  step(_state, _inputs, frame) {
    frame.emit('hit', { key: 0, data: { x: 1 } });
    frame.emit('bell');
    frame.resimulating satisfies boolean;
    ring(frame);
    // @ts-expect-error: no such kind
    frame.emit('hti');
    // @ts-expect-error: a hit needs its data
    frame.emit('hit');
    // @ts-expect-error: the data of another kind
    frame.emit('bell', { data: { x: 1 } });
  },
});

function ring(frame: Frame<Pad>): void {
  frame.emit('bell');
}

const localPlayers = [{ data: { character: 'Ada' } }];
const match: MatchOf<typeof game> = await room.play(game, { settings: { stage: 'dojo' }, localPlayers });
match.onEffect('hit', ({ data }) => data.x);
match.onEffect('hit', { play: ({ data }) => data.x, cancel: (_effect, handle) => handle.toFixed() });
match.players[0].data.character satisfies string;
match.state?.stage satisfies 'dojo' | 'roof' | undefined;
match.rematch({ settings: { stage: 'roof' }, localPlayers });
match.ready(localPlayers);
runLoop(match, { input: [keyboard({ left: 'KeyA' }), gamepad({ left: 'dpadLeft' })] });
if (error.code === 'room-full') match.close();

export const others: MatchOf<typeof game>[] = [
  createMatch({ game, transport: room.transport, peers: [], localPlayers }),
  createLocalMatch({ game, settings: { stage: 'roof' } }),
  await playRanked(room, game, { localPlayers }),
  spectate({ game, room }),
  openReplay(game, file).takeOver(),
  ...createNetwork().play(game, { localPlayers }),
];

// What knows nothing of a game's types takes it all the same.
game satisfies Game<Pad, object>;
match satisfies Match<Pad, unknown>;
createNetwork().drive(match);
createDummy(createLocalMatch({ game }));
recordReplay(match);
explainDesyncs(match, () => {});
showOverlay(match);
verifyReplay(game, file);

const moon = { stage: 'moon' } as const;
const numbered = [{ data: { character: 1 } }];
// @ts-expect-error: no such stage
createMatch({ game, transport: room.transport, peers: [], settings: moon });
// @ts-expect-error: no such stage
createLocalMatch({ game, settings: moon });
// @ts-expect-error: no such stage
room.play(game, { settings: moon });
// @ts-expect-error: no such stage
match.rematch({ settings: moon });
// @ts-expect-error: no such stage
syncTest(game, { settings: moon });
// @ts-expect-error: a character is a string
playRanked(room, game, { localPlayers: numbered });
// @ts-expect-error: a character is a string
match.ready(numbered);
// @ts-expect-error: no such kind
match.onEffect('hti', () => {});
// @ts-expect-error: a hit has no y
match.onEffect('hit', ({ data }) => data.y);

// A game may declare only some of its types.
class Yard {
  rounds: number = 0;
}
const ofObjects = defineGame({
  version: '1',
  input,
  ...objectState({ classes: { Yard } }),
  init: ({ settings }: Setup<{ settings: number }>) => Object.assign(new Yard(), { rounds: settings }),
  step: (yard, _inputs, frame) => frame.emit('anything', { data: yard.rounds }),
});
createLocalMatch({ game: ofObjects, settings: 3, localPlayers }).onEffect<number>('anything', ({ data }) => data + 1);
// @ts-expect-error: the match of a game with other types
match satisfies Match<Pad, unknown, { data: number }>;
// @ts-expect-error: the settings are a number
createLocalMatch({ game: ofObjects, settings: '3' });

const ofMemory = defineGame({
  version: '1',
  input,
  init: (_setup: Setup<Duel>) => ({ bytes: new Uint8Array(8) }),
  step: ({ bytes }, _inputs, frame) => frame.emit('hit', { data: { x: bytes[0] } }),
  ...memoryState(({ bytes }) => bytes),
});
// @ts-expect-error: no such stage
createLocalMatch({ game: ofMemory, settings: moon });

class Fighter extends Behaviour<typeof input, Duel> {
  override onSyncedStart(): void {
    this.world.emit('hit', { data: { x: this.world.settings.stage.length } });
    // @ts-expect-error: no such kind
    this.world.emit('hti');
  }
}
const ofWorld = defineWorld<Pad, Duel>({
  version: '1',
  input,
  behaviours: { Fighter },
  player: (_player, { data }) => data.character,
});
const inWorld: MatchOf<typeof ofWorld> = createLocalMatch({ game: ofWorld, localPlayers });
inWorld.onEffect('hit', ({ data }) => data.x);
inWorld.state?.first(Fighter)?.world satisfies World<Pad> | undefined;
exportPrefabs(ofWorld);
// @ts-expect-error: no such stage
room.play(ofWorld, { settings: moon });
