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

export type Action =
  | 'invite'
  | 'bot'
  | 'second-tab'
  | 'practise'
  | 'skip-pause'
  | 'resume'
  | 'give-up'
  | 'give-up-1'
  | 'give-up-2'
  | 'rematch'
  | 'cancel-rematch'
  | 'reselect'
  | 'watch-replay'
  | 'save-replay'
  | 'retry'
  | 'new-room'
  | 'to-menu';

export interface Notice {
  readonly title: string;
  readonly detail?: string;
  readonly actions?: readonly Action[];
}

/** Shows a message over the stage, with the buttons that suit it, or takes it away. */
export function showNotice(notice: Notice | undefined): void {
  element('#notice').hidden = !notice;
  setText('#notice-title', notice?.title ?? '');
  setText('#notice-detail', notice?.detail ?? '');
  for (const action of element('#notice-actions').children) {
    (action as HTMLElement).hidden = !notice?.actions?.includes(action.id as Action);
  }
}
