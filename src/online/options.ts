import { checkKeys, checkOption, invalid } from '../base/error.js';
import type { LoopOptions } from '../browser/run-loop.js';
import { resolveOptions } from '../context/options.js';
import type { WaitOptions } from '../lobby/cancellable.js';
import type { Connector } from '../lobby/connector.js';
import type { CreateRoomOptions } from '../lobby/enter-room.js';
import type { LobbyOptions } from '../lobby/options.js';
import type { QuickMatchOptions } from '../lobby/quick-match.js';
import type { PlayOptions } from '../lobby/room-matches.js';
import { checkGame, type Game } from '../rollback/game.js';
import type { GameTypes } from '../rollback/game-types.js';
import { type PanelTexts, TEXTS } from './texts.js';

export interface OnlineOptions<Input, State, Types extends GameTypes = GameTypes>
  extends LoopOptions<NoInfer<Input>, NoInfer<State>> {
  /** What `defineGame` or `defineWorld` gave. */
  readonly game: Game<Input, State, Types>;
  /** The address of the signaling server. By default it is `/hitconfirm` where the page came from. */
  readonly server?: string | URL;
  /** In place of `server`, for the options of `simplePeer`, or for PeerJS. */
  readonly transport?: Connector;
  /** The room to meet in, in place of the one in the page's link. */
  readonly code?: string;
  /** Searches for a stranger, in place of a room with an invite. */
  readonly quickMatch?: boolean | Omit<QuickMatchOptions, keyof LobbyOptions>;
  /** Searches, and has the server judge the match. */
  readonly ranked?: boolean;
  /** Enters the room as a spectator. Its players need `room: { spectators }`. */
  readonly watch?: boolean;
  /** For a room with an invite. By default it has a seat for each player that the game needs. */
  readonly room?: Omit<CreateRoomOptions, keyof LobbyOptions | 'code' | 'role'>;
  /** For each match. `rejoinTimeout` is 20,000 by default. */
  readonly match?: Omit<PlayOptions<NoInfer<Types>>, keyof WaitOptions | 'rejoin' | 'peers'>;
  /** False shows no panel. Its `parent` is the page's body by default. */
  readonly ui?: boolean | { readonly parent?: Element; readonly texts?: Partial<PanelTexts> };
}

const FLAGS = ['ranked', 'watch'] as const;
const OTHERS = ['game', 'input', 'render', 'server', 'transport', 'code', 'quickMatch', 'room', 'match', 'ui'];

/** Now, and not when an opponent has come. */
export function checkOnlineOptions<Input, State>(options: OnlineOptions<Input, State>): void {
  checkOption('The options of playOnline', options, 'like { game, input, render }', options instanceof Object);
  checkKeys('option of playOnline', options, [...OTHERS, ...FLAGS]);
  const { game, input, render, server, transport, code, quickMatch, ranked, watch, room, ui } = options;
  const { wrap: _, ...match } = options.match ?? {};
  checkGame(game);
  resolveOptions(match);
  const hasInput = [input].flat().every((source) => typeof source === 'function');
  checkOption('input', input, "like keyboard({ punch: 'KeyJ' }), or a list of such", hasInput || !!watch);
  checkOption('render', render, 'a function', render === undefined || typeof render === 'function');
  for (const name of FLAGS) checkOption(name, options[name], 'true or false', !options[name] || options[name] === true);
  if (server !== undefined && transport) throw invalid('Give playOnline a server or a transport, not both');
  if ((quickMatch || ranked) && (code !== undefined || watch || room))
    throw invalid('A search finds its own room, so quickMatch and ranked go with none of code, watch and room');
  if (typeof ui !== 'object') return;
  checkKeys('option of ui', ui, ['parent', 'texts']);
  checkKeys('text of the panel', ui.texts ?? {}, Object.keys(TEXTS));
}
