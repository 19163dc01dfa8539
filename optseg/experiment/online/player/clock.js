// Whether the browser's clock is fine enough for response times. Privacy settings can round it.

const COARSEST_STEP_MS = 4;
const WATCHED_STEPS = 3; // One long step may only mean that the computer was busy.
const MOST_READINGS = 1e7; // A clock that stands still must not stop the page.

/** @param {() => number} now */
export function isCoarse(now) {
  let [last, steps] = [now(), 0];
  for (let reading = 0; reading < MOST_READINGS && steps < WATCHED_STEPS; reading++) {
    const time = now();
    if (time === last) continue;
    if (time - last <= COARSEST_STEP_MS) return false;
    [last, steps] = [time, steps + 1];
  }
  return steps > 0;
}
