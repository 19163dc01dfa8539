// Whether the browser's clock is fine enough for response times. Privacy settings can round it.

const MAX_FINE_STEP_MS = 4;
const WATCHED_STEPS = 3; // One long step may only mean that the computer was busy.
const MAX_READINGS = 1e7; // A clock that stands still must not stop the page.

/**
 * Returns whether a clock moves only in steps that are too long for response times.
 *
 * @param {() => number} now
 */
export function isCoarse(now) {
  let last = now();
  let steps = 0;
  for (let reading = 0; reading < MAX_READINGS && steps < WATCHED_STEPS; reading++) {
    const time = now();
    if (time === last) continue;
    if (time - last <= MAX_FINE_STEP_MS) return false;
    last = time;
    steps += 1;
  }
  return steps > 0;
}
