export const COLOURS = {
  text: '#f4f1ff',
  dim: '#aaa0c8',
  well: '#b9a5ff22',
  accent: '#ffd23e',
  good: '#4fd6a0',
  bad: '#ff5c7a',
} as const;

/** Styles go through the CSSOM and strings become text nodes, so a strict CSP allows it and no peer can add markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: Partial<CSSStyleDeclaration>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element.style, style);
  element.append(...children);
  return element;
}

export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function spread(...children: (Node | string)[]): HTMLElement {
  return make('div', { display: 'flex', justifyContent: 'space-between', gap: '6px' }, ...children);
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  const style = { padding: '2px 8px', border: '0', borderRadius: '4px', font: 'inherit', cursor: 'pointer' };
  const element = make('button', { ...style, background: COLOURS.well, color: COLOURS.text }, label);
  return Object.assign(element, { type: 'button', onclick });
}

/** A canvas of few pixels, stretched to the width that there is. */
export function strip(columns: number, rows: number, height: number): CanvasRenderingContext2D {
  const canvas = make('canvas', {
    display: 'block',
    width: '100%',
    height: `${height}px`,
    borderRadius: '3px',
    background: COLOURS.well,
    imageRendering: 'pixelated',
  });
  Object.assign(canvas, { width: columns, height: rows });
  return canvas.getContext('2d') as CanvasRenderingContext2D;
}

/** A clicked control would keep the focus, and with it the game's arrow keys and space bar. */
export function giveFocusBack(panel: HTMLElement, root: ShadowRoot): void {
  panel.addEventListener('pointerdown', (): void => {
    const before = document.activeElement;
    const released = new AbortController();
    const restore = (): void => {
      released.abort();
      // Under a finger the focus moves only after the pointer is up.
      setTimeout((): void => {
        (root.activeElement as HTMLElement | null)?.blur();
        if (before instanceof HTMLElement && before !== root.host) before.focus({ preventScroll: true });
      });
    };
    for (const name of ['pointerup', 'pointercancel'])
      addEventListener(name, restore, { capture: true, signal: released.signal });
  });
}
