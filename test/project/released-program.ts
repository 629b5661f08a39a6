// It compiled against version 0.1.0, so it must compile against every later one. Add to it, and change nothing.
import {
  createLocalMatch,
  defineGame,
  defineInput,
  type Effect,
  type Frame,
  type Game,
  HitconfirmError,
  type InputData,
  type Match,
  type MatchOffer,
  type MatchOptions,
  type MatchStats,
  type Room,
  type Setup,
  type Transport,
} from 'hitconfirm';
import { defineWorld, type World } from 'hitconfirm/world';

declare const room: Room;
declare const text: string;

const input = defineInput({ left: 'button' });
type Pad = InputData<typeof input>;
type State = { x: number };

interface OwnSetup extends Setup {
  readonly settings: State;
}
const init = (setup: Setup): State => setup.settings as State;
const step = (state: State, _inputs: readonly Pad[], frame: Frame<Pad>): void => frame.emit(text, { data: state });
const game: Game<Pad, State> = defineGame<Pad, State>({ version: '1', input, init, step });
const inferred = defineGame({ version: '1', input, init: ({ settings }: OwnSetup) => settings, step });
const world: Game<Pad, World<Pad>> = defineWorld<Pad>({ version: '1', input });

const emitted: [string, unknown][] = [];
const frame: Frame<Pad> = {
  number: 0,
  pressed: () => false,
  released: () => false,
  gone: () => false,
  away: () => false,
  emit: (kind, effect) => void emitted.push([kind, effect?.data]),
  end() {},
  hold() {},
  allowDelayChange() {},
};
inferred.step(game.init({ seed: 1, players: [{ name: '', data: 1 }], settings: null, tickRate: 60 }), [], frame);

const options: MatchOptions = { settings: 'any', localPlayers: [{ data: 1 }] };
const match: Match<Pad, State> = createLocalMatch({ ...options, game: inferred });
const wider: Match<Pad, unknown>[] = [match, await room.play(world, options)];
match.onEffect<number>('hit', ({ data }) => data + 1);
match.onEffect<number, string>(text, { play: ({ data }) => `${data}`, cancel: (_effect, handle) => handle.length });
match.onEffect('hit', (effect: Effect<State>) => effect.data.x);

function play<Input, S>(anyGame: Game<Input, S>): Promise<Match<Input, S>> {
  return room.play<Input, S>(anyGame, options);
}
type StateOf<M> = M extends Match<infer _Input, infer S> ? S : never;
const state: StateOf<typeof match> = { x: 1 };

const wrappedMatch: Match<Pad, State> = { ...match, onEffect: (kind, handler) => match.onEffect(kind, handler) };
const wrappedRoom: Room = { ...room, play: (each, given) => room.play(each, { ...given, inputDelay: 3 }) };
const annotatedRoom: Room = { ...room, play };
const transport: Transport = { id: 'a', send() {}, listen: () => () => {} };

const rollbacks = { rollbacks: 0, resimulatedTicks: 0, deepestRollback: 0, stalls: 0 };
const counts = { ...rollbacks, ticks: 0, stalledMs: 0, desyncs: 0 };
const traffic = {
  ...rollbacks,
  packetsSent: 0,
  packetsReceived: 0,
  bytesSent: 0,
  bytesReceived: 0,
  packetsRejected: 0,
};
const stats: MatchStats = {
  total: counts,
  recent: counts,
  recentSeconds: 5,
  peers: [
    {
      id: 'b',
      status: 'connected',
      timeLeft: undefined,
      rtt: 0,
      jitter: 0,
      loss: 0,
      ticksAhead: 0,
      checksum: 'equal',
      checkedTick: 0,
      relayed: false,
      forwarded: false,
      total: traffic,
      recent: traffic,
    },
  ],
};
const offer: MatchOffer = {
  ping: 1,
  opponents: [{ id: 'b', role: 'player', ready: true, online: true, properties: {}, ping: 1, relayed: false }],
  signal: new AbortController().signal,
};

class OwnError extends HitconfirmError {
  override readonly code: string = 'own';
}
const error: HitconfirmError = new OwnError(text, 'Something of our own');
const words: Record<string, string> = { [error.code]: error.code === 'own' ? text : error.code };

export { annotatedRoom, offer, state, stats, transport, wider, words, wrappedMatch, wrappedRoom };
