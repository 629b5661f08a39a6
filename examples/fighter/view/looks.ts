import type { CharacterId } from '../characters.js';

/** A colour in the light, and in the shade. */
export type Tone = readonly [lit: string, shaded: string];

export interface Look {
  /** How thick the limbs are. */
  readonly bulk: number;
  readonly skin: Tone;
  readonly hair: Tone;
  readonly top: Tone;
  readonly trousers: Tone;
  readonly trim: Tone;
  readonly energy: string;
}

const ILKA: Look = {
  bulk: 1,
  skin: ['#ffd2ad', '#d9917c'],
  hair: ['#f6f1ff', '#b3a4dc'],
  top: ['#ff4d5e', '#b02350'],
  trousers: ['#4a56b8', '#2b2d78'],
  trim: ['#ffd447', '#e08a2c'],
  energy: '#ff8a2b',
};

const BORRO: Look = {
  bulk: 1.42,
  skin: ['#c98756', '#8d4f40'],
  hair: ['#3a2a4a', '#241833'],
  top: ['#23cbb0', '#12798a'],
  trousers: ['#f0dfba', '#b5917f'],
  trim: ['#8fb4de', '#4d5f9c'],
  energy: '#3ee0ff',
};

/** The second of each is for player two, when both have picked the same. */
export const LOOKS: Readonly<Record<CharacterId, readonly [Look, Look]>> = {
  ilka: [
    ILKA,
    {
      ...ILKA,
      hair: ['#ff8fcf', '#c24f9f'],
      top: ['#9be85a', '#4a9a48'],
      trousers: ['#e9e6f7', '#a097c8'],
      energy: '#b6ff4d',
    },
  ],
  borro: [BORRO, { ...BORRO, top: ['#ff9a3c', '#c4522d'], trousers: ['#7a55c4', '#472d85'], energy: '#d28bff' }],
};
