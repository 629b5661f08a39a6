type Characters<Text> = Text extends `${infer First}${infer Rest}` ? First | Characters<Rest> : never;
type Digit = Characters<'0123456789'>;

/** A `KeyboardEvent.code`, such as `'KeyA'` or `'ArrowUp'`. An editor offers the common ones, and any other string is allowed. */
export type KeyCode =
  | `Key${Characters<'ABCDEFGHIJKLMNOPQRSTUVWXYZ'>}`
  | `${'Digit' | 'Numpad'}${Digit}`
  | `Numpad${'Add' | 'Subtract' | 'Multiply' | 'Divide' | 'Decimal' | 'Enter'}`
  | `F${Exclude<Digit, '0'> | 10 | 11 | 12}`
  | `${'Arrow' | 'Page'}${'Up' | 'Down'}`
  | `${'Arrow' | 'Shift' | 'Control' | 'Alt' | 'Meta' | 'Bracket'}${'Left' | 'Right'}`
  | ('Space' | 'Enter' | 'Escape' | 'Tab' | 'Backspace' | 'CapsLock' | 'Insert' | 'Delete' | 'Home' | 'End')
  | ('Comma' | 'Period' | 'Slash' | 'Backslash' | 'Semicolon' | 'Quote' | 'Backquote' | 'Minus' | 'Equal')
  | (string & {});

const NAMED: string =
  'Space|Enter|Escape|Tab|Backspace|CapsLock|Insert|Delete|Home|End|PageUp|PageDown|ArrowUp|ArrowDown|ArrowLeft|' +
  'ArrowRight|ShiftLeft|ShiftRight|ControlLeft|ControlRight|AltLeft|AltRight|MetaLeft|MetaRight|BracketLeft|' +
  'BracketRight|Comma|Period|Slash|Backslash|Semicolon|Quote|Backquote|Minus|Equal|NumpadAdd|NumpadSubtract';
const OTHERS: RegExp =
  /^(Key[A-Z]|Digit\d|F\d\d?|Numpad(\d|Multiply|Divide|Decimal|Enter|Equal|Comma|Star|Hash|Backspace)|(Num|Scroll|Fn)Lock|OS(Left|Right)|ContextMenu|PrintScreen|Pause|Help|Fn|(Non)?Convert|KanaMode|Hiragana|Katakana|Eject|Power|Sleep|WakeUp|Hyper|Super|Turbo|Abort|Resume|Suspend|Again|Copy|Cut|Paste|Find|Open|Props|Select|Undo)$|^(Numpad(Clear|Memory|Paren|Sign)|Intl|Lang|Launch|Media|Mail|Browser|Audio|Volume|Brightness|Show|Microphone)/;

/** Whether the name has the form of a code. One that has may belong to a key that is not listed here. */
export function looksLikeKeyCode(name: string): boolean {
  return /^[A-Z]\w+$/.test(name);
}

export function isKnownKeyCode(name: string): boolean {
  return NAMED.split('|').includes(name) || OTHERS.test(name);
}

/** The codes that a wrong name may stand for. */
export function keyCodesLike(name: string): string[] {
  const plain = name
    .toLowerCase()
    .replace(/^ $|spacebar/, 'space')
    .replace('ctrl', 'control')
    .replace('return', 'enter')
    .replace('option', 'alt')
    .replace('plus', 'add')
    .replace(/cmd|command|^win.*/, 'meta')
    .replace(/^(left|right|up|down)\W?(.+)/, '$2$1');
  const last = plain.replace(/^(key|digit|num(pad)?)(?=.$)/, '').toUpperCase();
  const numbered = [/^num/.test(plain) ? `Numpad${last}` : `Digit${last}`, `Key${last}`, last].filter(isKnownKeyCode);
  if (numbered.length || plain.length < 2) return numbered;
  const like = (start: string): string[] => NAMED.split('|').filter((code) => code.toLowerCase().startsWith(start));
  return [...like(`arrow${plain}`), ...like(plain)];
}
