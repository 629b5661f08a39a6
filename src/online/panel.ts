import { type Action, type Mode, noticeOf } from './notice.js';
import type { Online } from './online.js';
import { type PanelTexts, TEXTS } from './texts.js';

const CONTROL: string =
  'box-sizing: border-box; min-height: 44px; padding: 0 14px; border: 0; border-radius: 8px; font: inherit; font-size: 16px';
const ROW: string = 'gap: 8px; justify-content: center; align-items: end; margin: 12px 0 0';
/** By part. They are set on each element, since a strict Content Security Policy refuses a style sheet. */
const STYLES: Record<string, string> = {
  panel: `display: block; position: fixed; z-index: 100; inset: auto 12px max(12px, env(safe-area-inset-bottom));
    margin: auto; max-width: 420px; max-height: calc(100% - 24px); overflow: auto; box-sizing: border-box; padding: 16px;
    border-radius: 12px; box-shadow: 0 0 0 1px #fff4; text-align: center; overflow-wrap: anywhere;
    background: var(--hitconfirm-background, #1b1d24); color: var(--hitconfirm-color, #fff);
    font: 16px/1.4 var(--hitconfirm-font, system-ui, sans-serif)`,
  title: 'margin: 0; font-size: 1.125em; font-weight: 600; text-wrap: balance',
  detail: 'margin: 0',
  row: ROW,
  actions: `${ROW}; flex-wrap: wrap`,
  label: 'flex: 1; min-width: 0; font-size: .875em; text-align: start',
  field: `${CONTROL}; width: 100%; background: #8884; color: inherit`,
  button: `${CONTROL}; background: var(--hitconfirm-accent, #ffd447); color: #000; cursor: pointer; outline-offset: 2px`,
  link: 'margin-top: 12px; color: inherit',
};

/** Shows the status until `online` is left. It never takes the focus, which would let a mashed key press a button. */
export function showPanel<Input, State>(
  online: Online<Input, State>,
  mode: Mode,
  followsLink: boolean,
  { parent, texts: given }: { readonly parent?: Element; readonly texts?: Partial<PanelTexts> },
): void {
  const texts = { ...TEXTS, ...given };
  const acts: Record<Action, () => unknown> = {
    resume: () => online.match?.resume(),
    rematch: () => online.match?.rematch(),
    cancel: () => online.match?.cancelRematch(),
    next: () => online.restart(),
    retry: () => online.restart(),
    newRoom: () => online.join(),
    reload: () => location.reload(),
  };
  // A portal's frame has an address that friends cannot open, and no link reaches into it.
  const usesCodes = followsLink && window !== window.top;
  const title = make('p', 'title', { role: 'status' });
  const detail = make('p', 'detail');
  const actions = make('div', 'actions');
  const shared = make('input', 'field', { readonly: '' });
  const typed = make('input', 'field', { required: '', autocomplete: 'off', autocapitalize: 'characters' });
  const invite = row(usesCodes ? texts.code : texts.invite, shared, texts.copy, (button): void => {
    shared.select();
    // The clipboard API is missing over plain HTTP, and refused in most frames.
    if (document.execCommand('copy')) button.textContent = texts.copied;
  });
  const join = row(texts.friendsCode, typed, texts.join, (): unknown => typed.value.trim() && online.join(typed.value));
  const openTab = make('a', 'link', { target: '_blank' }, texts.openTab);
  const host = document.createElement('hitconfirm-panel');
  host.style.cssText = STYLES.panel;
  host.attachShadow({ mode: 'open' }).append(title, detail, invite, join, actions, openTab);

  const draw = (): void => {
    const notice = noticeOf(online.status, mode);
    const fill = (name?: keyof PanelTexts): string =>
      (name ? texts[name] : '').replace(/{(\w+)}/g, (whole, key) => `${notice?.values?.[key] ?? whole}`);
    if (online.status.kind === 'left') host.remove();
    else if (!host.isConnected) (parent ?? document.body)?.append(host);
    host.hidden = !notice;
    // It shrinks to nothing, since a screen reader hears only the changes of what is there already.
    host.style.transform = notice ? '' : 'scale(0)';
    host.dataset.status = online.status.kind;
    detail.setAttribute('aria-live', notice?.detail === 'countdown' ? 'off' : 'polite');
    write(title, fill(notice?.title));
    write(detail, notice?.message ?? fill(notice?.detail));
    show(invite, !!notice?.invites);
    show(join, usesCodes && !!(notice?.invites || notice?.title === 'roomNotFound'));
    show(openTab, !invite.hidden && !usesCodes && location.hostname === 'localhost', 'inline-block');
    openTab.href = online.invite;
    shared.value = usesCodes ? (online.room?.code ?? '') : online.invite;
    if (invite.hidden) (invite.lastChild as Element).textContent = texts.copy;
    const names = (notice?.actions ?? []).filter((name) => name !== 'newRoom' || (followsLink && mode === 'room'));
    show(actions, names.length > 0);
    // The buttons stay, and so does the focus on one.
    while (actions.children.length > names.length) actions.lastChild?.remove();
    for (const [at, name] of names.entries()) {
      const button = (actions.children[at] ?? actions.appendChild(make('button', 'button'))) as HTMLButtonElement;
      Object.assign(button, { textContent: texts[name], onclick: acts[name] });
    }
  };
  online.on('changed', draw);
}

function show(element: HTMLElement, isShown: boolean, display: string = 'flex'): void {
  element.hidden = !isShown;
  element.style.display = isShown ? display : 'none';
}

/** A screen reader would read the same words out again. */
function write(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** A sandboxed frame may refuse to submit a form, so the button and the key are heard instead. */
function row(label: string, field: HTMLElement, text: string, act: (button: HTMLElement) => void): HTMLFormElement {
  const button = make('button', 'button', { type: 'button' }, text);
  button.onclick = (): void => act(button);
  field.onkeydown = (event): void => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    act(button);
  };
  return make('form', 'row', {}, make('label', 'label', {}, label, field), button);
}

function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries({ part, ...attributes })) element.setAttribute(name, value);
  element.style.cssText = STYLES[part];
  element.append(...children);
  return element;
}
