// The address says what the page does, so Back, Forward, a reload and a pasted link all work alike.
import { type Activity, begin } from './activity.js';
import { addressOf, currentPlace, type Place } from './address.js';

/** The state of every history entry that this page has shown. */
const VISITED: true = true;

let activityAt: (place: Place) => Activity;

export function startNavigation(router: (place: Place) => Activity): void {
  activityAt = router;
  // A page that was opened by a link gets the menu behind it, for Back to return to.
  if (!history.state && router(currentPlace()) !== router({})) {
    const link = location.href;
    setPlace({});
    history.pushState(VISITED, '', link);
  }
  addEventListener('popstate', restart);
  // A page that the browser keeps for Back would hold its seat, and wake with dead connections.
  addEventListener('pagehide', ({ persisted }): void => {
    if (persisted) begin((): void => {});
  });
  addEventListener('pageshow', ({ persisted }): void => {
    if (persisted) restart();
  });
  restart();
}

/** Goes to another place, from which Back returns to this one. `{}` is the menu. */
export function go(place: Place): void {
  history.pushState(VISITED, '', addressOf(place));
  restart();
}

/** Goes to another place, which takes this one's place in the history. */
export function goInstead(place: Place): void {
  setPlace(place);
  restart();
}

/** Corrects the address while the activity goes on, so that a reload comes back to it. */
export function setPlace(place: Place): void {
  history.replaceState(VISITED, '', addressOf(place));
}

/** Starts what the address names afresh. */
export function restart(): void {
  const place = currentPlace();
  history.replaceState(VISITED, '');
  begin(activityAt(place), place);
}
