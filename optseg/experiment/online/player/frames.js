// Durations in whole frames. A change that is made in one frame is seen from the next.

const MEASURED_FRAMES = 40;
const MEASURED_MS = 600; // A clock of whole milliseconds needs this long, also on a fast screen.
const WATCHED_FRAMES = 120;
const RATE_TOLERANCE = 0.1;

export const frames = { rate: 60, now: 0, dropped: 0, isFrozen: false };

/** @type {number[]} The latest gaps between frames, since the rate was measured. */
let watchedGaps = [];

/**
 * Returns the nearest whole number of frames. A half, at the nearest whole rate, is rounded up. It
 * follows `frames_for` in runners/frames.py, which says why.
 *
 * @param {number} ms
 * @param {number} rate
 */
export function framesFor(ms, rate) {
  if (!ms) return 0;
  const atWholeRate = (ms * Math.round(rate)) / 1000;
  if (atWholeRate % 1 === 0.5) return Math.ceil(atWholeRate);
  return Math.max(1, Math.round((ms * rate) / 1000));
}

/**
 * Resolves to the time of the next frame, and counts the frames that were dropped before it. What
 * follows an `await` of this still runs before the frame is painted.
 *
 * @returns {Promise<number>}
 */
export function nextFrame() {
  return new Promise((resolve) =>
    requestAnimationFrame((time) => {
      frames.dropped += Math.max(0, Math.round(((time - frames.now) * frames.rate) / 1000) - 1);
      watchedGaps.push(time - frames.now);
      if (watchedGaps.length > WATCHED_FRAMES) watchedGaps.shift();
      frames.now = time;
      if (!frames.isFrozen) resolve(time);
    }),
  );
}

/**
 * Returns the rate that these gaps between frames show, leaving out the frames that came late. It is
 * rounded as in the response file, so that the analysis counts frames by the very same number.
 *
 * @param {number[]} gaps
 */
export function rateOf(gaps) {
  const middle = [...gaps].sort((a, b) => a - b)[Math.floor(gaps.length / 2)];
  const usual = gaps.filter((gap) => Math.abs(gap - middle) <= middle / 3);
  const rate = (1000 * usual.length) / usual.reduce((sum, gap) => sum + gap);
  return Math.round(10 * Math.min(1000, Math.max(1, rate))) / 10;
}

/** Measures the screen's refresh rate, and keeps it in `frames.rate`. */
export async function measureRate() {
  const gaps = [];
  const start = await nextFrame();
  while (gaps.length < MEASURED_FRAMES || frames.now - start < MEASURED_MS) {
    const before = frames.now;
    gaps.push((await nextFrame()) - before);
  }
  frames.rate = rateOf(gaps);
  watchedGaps = [];
}

/** Tells whether the latest frames came at another rate, as when a battery saver has set in. */
export function hasRateChanged() {
  if (watchedGaps.length < WATCHED_FRAMES) return false;
  return Math.abs(rateOf(watchedGaps) / frames.rate - 1) > RATE_TOLERANCE;
}

/**
 * Returns whether a change that is made now would be seen `ms` after the onset, or later.
 *
 * @param {number} onset
 * @param {number} ms
 */
export function isDue(onset, ms) {
  return ((frames.now - onset) * frames.rate) / 1000 > framesFor(ms, frames.rate) - 1.5;
}

/**
 * Waits until a change would be seen `ms` after the onset. A dropped frame does not lengthen the
 * wait.
 *
 * @param {number} onset
 * @param {number} ms
 */
export async function waitUntilDue(onset, ms) {
  while (!isDue(onset, ms)) await nextFrame();
}
