import { checkKeys, HitconfirmError, invalid, show } from '../base/error.js';
import type { Match } from '../match/match.js';
import type { ConditionedTransport } from '../testing/with-conditions.js';
import { Checksums } from './checksums.js';
import { ConditionControls } from './condition-controls.js';
import { button, COLOURS, giveFocusBack, make, setText, spread } from './dom.js';
import { Graphs, SAMPLES_PER_SECOND } from './graphs.js';
import { Sampler } from './sampler.js';
import { timeUpdates } from './time-updates.js';
import { Timeline } from './timeline.js';

export interface OverlayOptions {
  /** What `withConditions` returned for this match. It adds the controls for lag and loss. */
  readonly transport?: ConditionedTransport | undefined;
  /** The element to fill. Without one, the overlay floats in the bottom right corner of the window. */
  readonly parent?: Element | undefined;
}

/** It keeps clear of the top of the window, where games have their health bars. */
const FLOATING: Partial<CSSStyleDeclaration> = {
  position: 'fixed',
  bottom: '8px',
  right: '8px',
  zIndex: '2147483647',
  width: 'min(320px, 100vw - 16px)',
  maxHeight: '70vh',
  overflowY: 'auto',
};

const PANEL: Partial<CSSStyleDeclaration> = {
  padding: '8px 10px',
  borderRadius: '8px',
  background: '#0f0b1eeb',
  color: COLOURS.dim,
  colorScheme: 'dark',
  font: '11px / 1.5 system-ui, sans-serif',
  fontVariantNumeric: 'tabular-nums',
};

/** Shows live graphs, inputs and checksums of any match. Returns the function that removes the overlay. */
export function showOverlay<Input, State>(match: Match<Input, State>, options: OverlayOptions = {}): () => void {
  check(match, options);
  const { transport, parent } = options;
  const sampler = new Sampler(match.stats, performance.now());
  const [graphs, timeline, checksums] = [new Graphs(), new Timeline(), new Checksums()] as const;
  const controls = transport && new ConditionControls(transport);
  const sections = [graphs, timeline, checksums, controls].flatMap((section) => section?.element ?? []);
  const body = make('div', { display: 'grid', gap: '8px', marginTop: '4px' }, ...sections);
  const title = make('b', {});
  let folded = false;

  const refresh = (): void => {
    const { stats } = match;
    const status = match.closed ? 'closed' : match.status;
    graphs.add(sampler.take(stats, performance.now()));
    setText(title, `${status} · tick ${match.tick} · ${match.tick - match.confirmedTick} unconfirmed`);
    title.style.color = stats.total.desyncs ? COLOURS.bad : COLOURS.text;
    if (folded) return;
    graphs.draw();
    timeline.draw(match);
    checksums.draw(stats, match.players);
    controls?.draw(!match.closed);
  };
  const fold = button('Hide', (): void => {
    folded = !folded;
    body.style.display = folded ? 'none' : 'grid';
    setText(fold, folded ? 'Show' : 'Hide');
  });

  // The shadow root and `all` keep the page's styles out.
  const host = make('div', { all: 'initial', display: 'block', ...(parent ? {} : FLOATING) });
  const root = host.attachShadow({ mode: 'open' });
  const panel = make('aside', PANEL, spread(title, fold), body);
  host.className = 'hitconfirm-overlay';
  panel.ariaLabel = 'Netcode';
  root.append(panel);
  giveFocusBack(panel, root);
  (parent ?? document.body ?? document.documentElement).append(host);
  refresh();

  const stops = [checksums.watch(match), timeUpdates(match, (took): void => sampler.noteUpdate(took, match.stats))];
  const interval = setInterval((): void => {
    refresh();
    if (match.closed) clearInterval(interval);
  }, 1000 / SAMPLES_PER_SECOND);
  return (): void => {
    clearInterval(interval);
    for (const stop of stops.splice(0)) stop();
    host.remove();
  };
}

function check<Input, State>(match: Match<Input, State>, options: OverlayOptions): void {
  if (typeof match?.update !== 'function')
    throw invalid(`showOverlay needs a match, not ${show(match)}. Did you await room.play?`);
  checkKeys('overlay option', options, ['transport', 'parent']);
  if (options.transport && !options.transport.conditions)
    throw invalid('transport must be what withConditions returned');
  if (options.parent !== undefined && typeof options.parent?.append !== 'function')
    throw invalid(`parent must be an element, not ${show(options.parent)}`);
  if (typeof document === 'undefined')
    throw new HitconfirmError('unsupported', 'showOverlay needs a page. Elsewhere, read match.stats');
}
