// The address says what the page does, so Back, Forward, a reload and a pasted link all work alike.
import { type Activity, begin } from './activity.js';
import { addressOf, currentPlace, type Place } from './address.js';

let activityAt: (place: Place) => Activity;

export function startNavigation(router: (place: Place) => Activity): void {
  activityAt = router;
  addEventListener('popstate', restart);
  addEventListener('pageshow', ({ persisted }): void => {
    if (persisted) location.reload();
  });
  restart();
}

/** Goes to another place, from which Back returns to this one. `{}` is the menu. */
export function go(place: Place): void {
  history.pushState(null, '', addressOf(place));
  restart();
}

/** Goes to another place, which takes this one's place in the history. */
export function goInstead(place: Place): void {
  setPlace(place);
  restart();
}

/** Corrects the address while the activity goes on, so that a reload comes back to it. */
export function setPlace(place: Place): void {
  history.replaceState(history.state, '', addressOf(place));
}

/** Starts what the address names afresh. */
export function restart(): void {
  const place = currentPlace();
  begin(activityAt(place), place);
}
