import { element, setText } from '../shared/page.js';

/** The ids of the buttons in notice.html. */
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
  | 'next'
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
