import leven from 'leven';
import { show } from '../base/error.js';

const MOST_LISTED: number = 12;
const LONGEST_COMPARED: number = 64;

/** Words an error about an unknown name, with the nearest known one, or else a list of them. */
export function unknownName(what: string, name: string, known: Iterable<string>): string {
  const names = [...known];
  const typed = name.slice(0, LONGEST_COMPARED).toLowerCase();
  const distances = names.map((candidate) => leven(typed, candidate.toLowerCase()));
  const least = distances.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const start = `there is no ${what} ${show(name)}.`;
  if (least <= Math.max(2, typed.length / 3)) return `${start} Did you mean ${show(names[distances.indexOf(least)])}?`;
  if (!names.length) return `${start} There are none.`;
  return `${start} There are: ${names.slice(0, MOST_LISTED).join(', ')}${names.length > MOST_LISTED ? '…' : ''}`;
}
