import frameData from './frame-data.json' with { type: 'json' };
import type { FightTypes } from './types.js';

export const MOVE_IDS = ['light', 'heavy', 'lowLight', 'lowHeavy', 'airLight', 'airHeavy', 'throw', 'special'] as const;
export type MoveId = (typeof MOVE_IDS)[number];
export type CharacterId = keyof typeof frameData;

/** Measured from the feet: forwards, and upwards. */
export interface Reach {
  readonly near: number;
  readonly far: number;
  readonly bottom: number;
  readonly top: number;
}

/** Times are in frames, distances in whole pixels, and speeds in pixels a frame. */
export interface Move {
  readonly name: string;
  readonly startup: number;
  readonly active: number;
  readonly recovery: number;
  readonly damage: number;
  readonly hitstun: number;
  readonly blockstun: number;
  readonly hitstop: number;
  readonly push: number;
  /** A low is blocked crouching, an overhead standing, a mid either way, and a throw not at all. */
  readonly height: 'mid' | 'low' | 'overhead' | 'throw';
  readonly box: Reach;
  /** What may cut it short once it has connected. */
  readonly cancels?: readonly MoveId[];
  readonly knocksDown?: boolean;
  /** The speed at which it carries the fighter forwards, until its recovery. */
  readonly advance?: number;
  /** With this, the box flies off by itself. */
  readonly projectileSpeed?: number;
}

export interface Character {
  readonly name: string;
  readonly blurb: string;
  readonly walk: number;
  readonly dash: number;
  readonly jump: number;
  readonly moves: Readonly<Record<MoveId, Move>>;
}

export interface CharacterListing {
  readonly id: CharacterId;
  readonly name: string;
  readonly blurb: string;
  readonly moves: string[];
}

export const FRAME_DATA = frameData as Readonly<Record<CharacterId, Character>>;
export const CHARACTER_IDS = Object.keys(frameData) as [CharacterId, ...CharacterId[]];

const LISTED_MOVES: readonly (readonly [MoveId, string])[] = [
  ['light', 'Light'],
  ['heavy', 'Heavy'],
  ['lowHeavy', '↓ + Heavy'],
  ['throw', 'Throw'],
  ['special', '↓ ↘ → + Light or Heavy'],
];

export const CHARACTERS: readonly CharacterListing[] = CHARACTER_IDS.map((id) => {
  const { name, blurb, moves } = FRAME_DATA[id];
  const describe = ({ name, height }: Move): string =>
    height === 'low' || height === 'overhead' ? `${name} (${height})` : name;
  return { id, name, blurb, moves: LISTED_MOVES.map(([move, keys]) => `${describe(moves[move])}: ${keys}`) };
});

/** `data` comes from another machine and may be anything. By default the two players differ. */
export function chosenCharacter(data: FightTypes['data'], player: number): CharacterId {
  return CHARACTER_IDS.find((id) => id === data?.character) ?? CHARACTER_IDS[player % CHARACTER_IDS.length];
}
