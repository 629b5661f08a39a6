import type { InputSource } from 'hitconfirm';
import { GameState } from 'hitconfirm/world';
import { Fighter } from './fighter.js';
import type { FightMatch } from './game.js';
import type { Pad } from './input.js';
import { Projectile } from './projectile.js';

type Key = 'forward' | 'back' | 'up' | 'down' | 'light' | 'heavy' | 'throw';
/** What to hold on each of the coming ticks. */
type Plan = readonly (readonly Key[])[];

const hold = (ticks: number, ...keys: Key[]): Plan => Array.from({ length: ticks }, () => keys);

const SPECIAL: Plan = [...hold(3, 'down'), ...hold(3, 'down', 'forward'), ...hold(2, 'forward', 'light'), ...hold(8)];
const WALK: Plan = hold(12, 'forward');
const DASH: Plan = [...hold(2), ...hold(2, 'forward'), ...hold(2), ...hold(10, 'forward')];
const jumpIn = (key: Key): Plan => [...hold(26, 'up', 'forward'), ...hold(2, key), ...hold(12)];

const FAR: readonly Plan[] = [WALK, WALK, WALK, DASH, DASH, SPECIAL];
const MIDDLE: readonly Plan[] = [WALK, WALK, WALK, DASH, SPECIAL, jumpIn('heavy'), jumpIn('light'), hold(10, 'back')];
const CLOSE: readonly Plan[] = [
  [...hold(8, 'light'), ...hold(14, 'heavy'), ...SPECIAL],
  [...hold(6, 'light'), ...SPECIAL],
  [...hold(9, 'light'), ...hold(16, 'down', 'heavy')],
  [...hold(8, 'down', 'light'), ...SPECIAL],
  [...hold(14, 'heavy'), ...SPECIAL],
  [...hold(16, 'down', 'heavy'), ...hold(8)],
  [...hold(10, 'forward'), ...hold(14, 'throw')],
  hold(14, 'back'),
];

/** It may use `Math.random`: it is outside the simulation, like a player's hands. */
export function bot(match: FightMatch, random: () => number = Math.random): InputSource<Pad> {
  const plans: Plan[] = [];
  const last: { readonly frame: number; readonly pad: Partial<Pad> }[] = [];

  const choosePlan = (self: Fighter, rival: Fighter): Plan => {
    const gap = Math.abs(rival.x - self.x);
    const projectile = self.world.all(Projectile).find(({ owner }) => owner === rival.owner);
    const threat = projectile?.move ?? (rival.action === 'attack' && gap < 200 ? rival.move : undefined);
    if (threat && random() < 0.35) return threat.height === 'low' ? hold(16, 'back', 'down') : hold(16, 'back');
    if (!rival.hurtbox) return hold(4, gap > 130 ? 'forward' : 'back');
    const choices = gap > 330 ? FAR : gap > 145 ? MIDDLE : CLOSE;
    return choices[Math.floor(random() * choices.length)];
  };

  return (localPlayer = 0): Partial<Pad> => {
    const player = match.players.filter(({ local }) => local)[localPlayer]?.index;
    const fighters = match.state?.all(Fighter) ?? [];
    const self = fighters.find(({ owner }) => owner === player);
    const rival = fighters.find(({ owner }) => owner !== player);
    if (!self || !rival || !match.state?.first(GameState)?.playing) return {};
    // Ticks go on in a pause, and would use the plan up.
    if (match.status === 'paused' && match.frame === last[localPlayer]?.frame) return last[localPlayer].pad;
    if (self.action === 'hurt' || !self.hurtbox) plans[localPlayer] = [];
    else if (!plans[localPlayer]?.length && self.free) plans[localPlayer] = choosePlan(self, rival);
    const [keys = [], ...rest] = plans[localPlayer] ?? [];
    plans[localPlayer] = rest;
    const [forward, back] = self.facing > 0 ? ['right', 'left'] : ['left', 'right'];
    const pad = Object.fromEntries(
      keys.map((key) => [key === 'forward' ? forward : key === 'back' ? back : key, true]),
    );
    last[localPlayer] = { frame: match.frame, pad };
    return pad;
  };
}
