import { checkKeys, checkOption, invalid, isObject, wholeOption } from '../../base/error.js';

export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A range as far as it exists, and the place in a snapshot at which its bytes begin. */
export interface Span extends Range {
  readonly at: number;
}

/** Sorted, so that a memory that grows only ever adds to the end of its snapshot. */
export function checkedRanges(given: readonly { start: number; end?: number }[]): Range[] {
  if (!Array.isArray(given) || !given.length) throw invalid('ranges must be a list of at least one { start, end }');
  const ranges = given.map((range, i) => {
    checkOption(`ranges[${i}]`, range, '{ start, end }', isObject(range));
    checkKeys('field of a range', range, ['start', 'end']);
    const start = wholeOption(`ranges[${i}].start`, range.start, 0, 2 ** 32);
    if (range.end === undefined) return { start, end: Number.POSITIVE_INFINITY };
    return { start, end: wholeOption(`ranges[${i}].end`, range.end, start + 1, 2 ** 32) };
  });
  ranges.sort((a, b) => a.start - b.start);
  for (const [i, { start }] of ranges.entries()) {
    if (i && start < ranges[i - 1].end) throw invalid(`Two ranges overlap at ${start}`);
  }
  return ranges;
}

export function spansIn(ranges: readonly Range[], size: number): Span[] {
  const spans: Span[] = [];
  for (const { start, end } of ranges) {
    if (start < size) spans.push({ start, end: Math.min(end, size), at: lengthOf(spans) });
  }
  return spans;
}

export function lengthOf(spans: readonly Span[]): number {
  const last = spans.at(-1);
  return last ? last.at + last.end - last.start : 0;
}
