import { isClaimed } from './claims.js';

const INPUTS_WITHOUT_TYPING: RegExp = /^(button|checkbox|color|file|image|radio|range|reset|submit)$/;
/** Controls by tag, input type or ARIA role, with the keys that work them. */
const CONTROL_KEYS: readonly (readonly [kind: RegExp, code: RegExp])[] = [
  [/^(a|link)$/, /Enter|^Tab/],
  [/^(button|checkbox|color|file|image|reset|submit|summary|switch)$/, /Space|Enter|^Tab/],
  [/^(range|slider|spinbutton)$/, /^(Arrow|Page|Home|End|Tab)/],
  [/^(radio|tab|option|listbox|combobox|menu.*|tree.*|audio|video)$/, /Space|Enter|^(Arrow|Page|Home|End|Tab)/],
];

/**
 * Returns a test of whether a key press belongs to the element that has the focus. A text field gets every key. Another
 * control gets its own keys if the keyboard led to it, and none if it was clicked: that player wants to play on.
 */
export function watchFocus(signal: AbortSignal): (event: KeyboardEvent) => boolean {
  type Means = 'keyboard' | 'pointer' | undefined;
  let focused: EventTarget | null | undefined;
  let lastUsed: Means;
  let focusedBy: Means;

  const onFocus = (element: Element | null | undefined): void => {
    // A window that comes back to the front focuses the same element again.
    if (element === focused) return;
    focused = element;
    // `:focus-visible` is only a first guess, since any key press turns it on for a control that was clicked.
    const inner = element?.shadowRoot?.activeElement ?? element;
    focusedBy = lastUsed ?? (inner?.matches?.(':focus-visible:not(:hover)') ? 'keyboard' : undefined);
  };
  const onKeyDown = ({ code }: KeyboardEvent): void => {
    // No event tells of a focus that is lost because its control was hidden.
    onFocus(document.activeElement);
    lastUsed = 'keyboard';
    // No event tells the window of a move within one shadow tree.
    if (code === 'Tab' && !isClaimed(code)) focusedBy = lastUsed;
  };
  const onPointerDown = (): void => {
    lastUsed = focusedBy = 'pointer';
    // A canvas that cancels the click would keep a page in a frame from ever getting the keys.
    if (!document.hasFocus()) window.focus();
  };
  const options = { signal, capture: true };
  window.addEventListener('focusin', ({ target }) => onFocus(target as Element), options);
  window.addEventListener('keydown', onKeyDown, options);
  window.addEventListener('pointerdown', onPointerDown, options);
  onFocus(document.activeElement);

  return (event): boolean => {
    // The path reaches into shadow DOM, where `target` would be the host.
    const { isContentEditable, localName, type, role } = event.composedPath()[0] as HTMLInputElement;
    const isInput = localName === 'input';
    if (isInput ? !INPUTS_WITHOUT_TYPING.test(type) : isContentEditable || localName === 'textarea') return true;
    if (localName === 'select') return focusedBy !== 'pointer';
    const kind = role ?? (isInput ? type : localName);
    return (
      focusedBy === 'keyboard' && CONTROL_KEYS.some(([kinds, codes]) => kinds.test(kind) && codes.test(event.code))
    );
  };
}
