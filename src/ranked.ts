export type { Verdict } from '../signaling/ranked/messages.js';
export { playRanked, type RankedMatch, type RankedPlayOptions } from './ranked/play-ranked.js';
