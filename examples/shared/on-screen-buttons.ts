import type { InputSource } from 'hitconfirm';

/** Any function is an input source. This one makes the key legend work under a finger. */
export function onScreenButtons<Pad>(): InputSource<Pad> {
  const held: Record<string, boolean> = {};
  let tapped: Record<string, boolean> = {};
  for (const button of document.querySelectorAll<HTMLElement>('[data-control]')) {
    const field = button.dataset.control as string;
    button.onpointerdown = (): void => {
      held[field] = true;
      tapped[field] = true;
    };
    button.onpointerup = button.onpointerleave = (): void => {
      held[field] = false;
    };
  }
  return (): Partial<Pad> => {
    const pad = { ...held, ...tapped };
    tapped = {};
    return pad as Partial<Pad>;
  };
}
