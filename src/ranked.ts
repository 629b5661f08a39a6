export { playRanked, type RankedMatch, type RankedPlayOptions } from './ranked/play-ranked.js';
export type { Verdict } from './wire/ranked.js';
