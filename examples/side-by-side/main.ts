import { createRoom, type InputSource, joinRoom, type Room, runLoop, type Transport } from 'hitconfirm';
import { showOverlay } from 'hitconfirm/devtools';
import { simplePeer } from 'hitconfirm/simple-peer';
import { type ConditionedTransport, type Conditions, withConditions } from 'hitconfirm/testing';
import {
  bot,
  CHARACTERS,
  controls,
  createView,
  type FightMatch,
  game,
  type Pad,
  smoothCombatants,
} from '../fighter/index.js';
import { onScreenButtons } from '../shared/on-screen-buttons.js';
import { element, setText } from '../shared/page.js';
import { DepthMeter } from './depth-meter.js';
import { switchHints } from './hints.js';
import { Netcode, optionsFor, type Settings, TICK_MS } from './netcode.js';
import { readSettings, setUpPanel } from './panel.js';

/** One of the two peers. They share this page, and nothing else. */
interface Side {
  readonly id: string;
  readonly name: string;
  readonly isYours: boolean;
  input(match: FightMatch): InputSource<Pad>;
}

const SIDES: readonly Side[] = [
  { id: 'you', name: 'You', isYours: true, input: yourInput },
  { id: 'bot', name: 'Bot', isYours: false, input: bot },
];

const ROUTES: Record<string, string> = {
  direct: 'over WebRTC',
  turn: 'over WebRTC by TURN',
  relay: "over the server's relay",
};

const views: ReturnType<typeof createView>[] = SIDES.map(({ id, isYours }) =>
  createView(element<HTMLCanvasElement>(`#${id} canvas`), { sound: isYours, isYours }),
);
let failed: boolean = false;

async function main(): Promise<void> {
  const links: ConditionedTransport[] = [];
  const depths = new DepthMeter(readSettings());
  let netcode: Netcode | undefined;
  setUpPanel((settings): void => {
    for (const link of links) link.conditions = conditionsFor(settings);
    netcode?.change(settings);
    depths.change(settings);
  });
  for (const view of views) view.drawIdle();

  const rooms = await enterRoom();
  const settings = readSettings();
  const wrap = (transport: Transport): Transport => {
    const link = withConditions(transport, conditionsFor(readSettings()));
    links.push(link);
    return link;
  };
  const matches = await Promise.all(
    rooms.map((room, side) => {
      const localPlayers = [{ name: SIDES[side].name, data: { character: CHARACTERS[side].id } }];
      return room.play(game, { ...optionsFor(settings), localPlayers, wrap });
    }),
  );
  const keeper = new Netcode(matches, settings);
  netcode = keeper;
  keeper.change(readSettings());
  matches.forEach(play);
  matches[0].on('updated', (): void => showVerdict(matches[0], keeper));
  matches[0].on('updated', (): void => showRoute(matches[0]));
  matches[1].on('updated', (): void => depths.count(matches[1].stats.total));
}

function yourInput(): InputSource<Pad> {
  return switchHints(controls({ touch: onScreenButtons<Pad>() }), (): boolean => readSettings().hints);
}

/** Each peer delays what it sends, so each adds half of the round trip. */
function conditionsFor({ ping, loss }: Settings): Conditions {
  return { delay: ping / 2, loss };
}

async function enterRoom(): Promise<Room[]> {
  const transport = simplePeer({ url: '/' });
  const first = await createRoom({ transport, game });
  const second = await joinRoom({ transport, game, code: first.code });
  addEventListener('pagehide', (): void => {
    for (const room of [first, second]) room.leave();
  });
  return [first, second];
}

function play(match: FightMatch, side: number): void {
  const { id, input } = SIDES[side];
  const view = views[side];
  view.attach(match);
  showOverlay(match, { parent: element(`#${id}-overlay`) });
  match.on('error', fail);
  match.on('peerLeft', (): void => fail('The two peers lost each other'));
  match.on('running', (): void => {
    const seat = match.players.findIndex(({ local }) => local);
    setText(`#${id} h2 b`, `(fighter starts on the ${seat ? 'right' : 'left'})`);
  });
  const smoothed = smoothCombatants(match);
  runLoop(match, {
    input: input(match),
    render: ({ alpha }): void => view.draw(match, alpha, readSettings().smoothing ? smoothed() : undefined),
  });
}

/** The relay stands in while WebRTC is blocked or still connecting, so the route may change in play. */
function showRoute({ stats }: FightMatch): void {
  const route = ROUTES[stats.peers[0]?.route ?? ''];
  setText('#route', route ? `, ${route}` : '');
}

function showVerdict(match: FightMatch, { mode }: Netcode): void {
  const delay = match.players.find(({ local }) => local)?.inputDelay;
  if (failed || delay === undefined) return;
  const { status, result, players } = match;
  if (status === 'ended' && result?.winners.length === 1) {
    setText(
      '#verdict',
      `${players[result.winners[0]].local ? 'You win' : 'The bot wins'}. The next fight starts soon.`,
    );
  }
  if (status !== 'running') return;
  const wait = `your buttons act after ${Math.round(delay * TICK_MS)} ms`;
  setText(
    '#verdict',
    mode === 'rollback'
      ? `Rollback: ${wait}, as they would offline. Late input is guessed, then corrected.`
      : `Delay only: ${wait}, and the game freezes whenever input is late.`,
  );
}

function fail(error: unknown): void {
  if (failed) return;
  failed = true;
  const problem = (error instanceof Error ? error.message : String(error)).replace(/\.$/, '');
  setText('#verdict', `${problem}. Check that npm start is running, then reload.`);
}

// The Back button can bring the page back as it was, without its seats.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
main().catch(fail);
