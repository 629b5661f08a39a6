// Only compiled. A line marked "refused" must be a type error, and no other.
import { createLocalMatch, defineInput } from '../../src/index.js';
import { bindViews, defineWorld, GameState, PlayerState, Rounds, watch } from '../../src/world.js';
import { Fighter } from './decorated.js';

const game = defineWorld({
  version: '1',
  input: defineInput({ punch: 'button' }),
  behaviours: { Fighter },
  player: Fighter.with({ health: 1, hits: [1] }),
  mode: Rounds.with({ toWin: 3 }),
});
const match = createLocalMatch({ game });

if (match.state) bindViews({ create: (entity) => entity.id }).sync(match.state);
watch(match, GameState, 'teamScores', (scores) => scores.get(0));
watch(match, PlayerState, 'body', (body) => body?.id);

watch(match, GameState, 'playing', () => {}); // refused
PlayerState.with({ isBot: true }); // refused
Fighter.with({ move: 'kick' }); // refused
Fighter.with({ x: 1 }); // refused
