import type { InputSource } from 'hitconfirm';

/** The match option `hints` holds for a whole match. This switches during play: while off, `peek` shows no change. */
export function switchHints<Pad>(source: InputSource<Pad>, isOn: () => boolean): InputSource<Pad> {
  let last: Partial<Pad> = {};
  const sample = (player: number): Partial<Pad> => {
    last = source(player);
    return last;
  };
  return Object.assign(sample, source, {
    peek: (player: number): Partial<Pad> => (isOn() && source.peek?.(player)) || last,
  });
}
