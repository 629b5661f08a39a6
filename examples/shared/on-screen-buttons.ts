import type { InputSource } from 'hitconfirm';

/** Makes the key legend work under a finger. Any function is an input source; `peek` and `onChange` add hints. */
export function onScreenButtons<Pad>(): InputSource<Pad> {
  const held: Record<string, boolean> = {};
  const listeners = new Set<() => void>();
  let tapped: Record<string, boolean> = {};
  for (const button of document.querySelectorAll<HTMLElement>('[data-control]')) {
    const field = button.dataset.control as string;
    const hold = (down: boolean): void => {
      held[field] = down;
      if (down) tapped[field] = true;
      for (const listener of listeners) listener();
    };
    button.onpointerdown = (): void => hold(true);
    button.onpointerup = button.onpointerleave = (): void => hold(false);
  }
  const peek = (): Partial<Pad> => ({ ...held, ...tapped }) as Partial<Pad>;
  const sample = (): Partial<Pad> => {
    const pad = peek();
    tapped = {};
    return pad;
  };
  const onChange = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return (): void => void listeners.delete(listener);
  };
  return Object.assign(sample, { peek, onChange });
}
