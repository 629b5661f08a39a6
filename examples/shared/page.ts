export function element<Kind extends HTMLElement = HTMLElement>(selector: string): Kind {
  const found = document.querySelector<Kind>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** Always as text, never as markup: room codes and error messages come from outside. */
export function setText(selector: string, text: string | number): void {
  const target = element(selector);
  if (target.textContent !== String(text)) target.textContent = String(text);
}
