import type { InputSource } from 'hitconfirm';

/** A quarter circle and the tap of a button. A longer queue would be felt as lag. */
const MAX_BACKLOG: number = 5;
/** The part of the stick's radius in which a thumb holds nothing. */
const DEAD_ZONE: number = 0.25;
/** Gives eight equal directions. */
const EIGHT_WAY: number = Math.sin(Math.PI / 8);

/**
 * Makes the page's `data-control` elements work under fingers, until `signal` aborts. A finger may slide from one to
 * the next. One that starts in a `data-stick` element holds the directions from its centre, however far it strays.
 */
export function onScreenButtons<Pad>(signal?: AbortSignal): InputSource<Pad> {
  const fingers = new Map<number, { readonly stick: Element | null; fields: string[] }>();
  const listeners = new Set<() => void>();
  /** Each change gets a tick of its own, so that neither a short tap nor a quick diagonal is lost. */
  const backlog: string[][] = [];
  let held: string[] = [];

  const update = (): void => {
    const next = [...new Set([...fingers.values()].flatMap(({ fields }) => fields))].sort();
    if (next.join() === held.join()) return;
    held = next;
    if (backlog.push(held) > MAX_BACKLOG) backlog.shift();
    for (const control of document.querySelectorAll<HTMLElement>('[data-control]')) {
      control.toggleAttribute('data-held', held.includes(control.dataset.control as string));
    }
    for (const listener of listeners) listener();
  };
  const move = (event: PointerEvent): void => {
    const finger = fingers.get(event.pointerId);
    if (!finger) return;
    // A browser merges the moves of one frame, which may be the whole diagonal of a quarter circle.
    for (const point of [...(event.getCoalescedEvents?.() ?? []), event]) {
      finger.fields = finger.stick ? directionsAt(finger.stick, point) : buttonsAt(point);
      update();
    }
  };
  const press = (event: PointerEvent): void => {
    const target = event.target as Element;
    if (event.button !== 0 || !target.closest('[data-control], [data-stick]')) return;
    fingers.set(event.pointerId, { stick: target.closest('[data-stick]'), fields: [] });
    move(event);
  };
  const lift = ({ pointerId }: PointerEvent): void => {
    fingers.delete(pointerId);
    update();
  };
  const liftAll = (): void => {
    fingers.clear();
    update();
  };
  // A thumb that rests is a long press, which would open a menu.
  const keepMenuShut = (event: Event): void => void (fingers.size && event.preventDefault());
  addEventListener('pointerdown', press, { signal });
  addEventListener('pointermove', move, { signal });
  addEventListener('pointerup', lift, { signal });
  addEventListener('pointercancel', lift, { signal });
  addEventListener('contextmenu', keepMenuShut, { signal });
  addEventListener('blur', liftAll, { signal });
  signal?.addEventListener('abort', liftAll);

  const inputOf = (fields: string[] = held): Partial<Pad> =>
    Object.fromEntries(fields.map((field) => [field, true])) as Partial<Pad>;
  // Any function is an input source; `peek` and `onChange` add hints.
  return Object.assign((): Partial<Pad> => inputOf(backlog.shift()), {
    peek: (): Partial<Pad> => inputOf(backlog[0]),
    onChange(listener: () => void): () => void {
      listeners.add(listener);
      return (): void => void listeners.delete(listener);
    },
  });
}

function buttonsAt({ clientX, clientY }: PointerEvent): string[] {
  const field = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>('[data-control]')?.dataset.control;
  return field ? [field] : [];
}

function directionsAt(stick: Element, { clientX, clientY }: PointerEvent): string[] {
  const { left, top, width, height } = stick.getBoundingClientRect();
  const x = (2 * (clientX - left)) / width - 1;
  const y = (2 * (clientY - top)) / height - 1;
  const tilt = Math.hypot(x, y);
  const pushes = Object.entries({ left: -x, right: x, up: -y, down: y });
  return tilt > DEAD_ZONE ? pushes.flatMap(([field, push]) => (push / tilt > EIGHT_WAY ? field : [])) : [];
}
