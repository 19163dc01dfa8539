// Durations in whole frames. A change that is made in one frame is seen from the next.

const MEASURED_FRAMES = 40;

export const frames = { rate: 60, now: 0, dropped: 0, isFrozen: false };

/**
 * What follows an `await` of this still runs before the frame is painted.
 *
 * @returns {Promise<number>}
 */
export function frame() {
  return new Promise((resolve) =>
    requestAnimationFrame((time) => {
      frames.dropped += Math.max(0, Math.round(((time - frames.now) * frames.rate) / 1000) - 1);
      frames.now = time;
      if (!frames.isFrozen) resolve(time);
    }),
  );
}

export async function measureRate() {
  const gaps = [];
  await frame();
  while (gaps.length < MEASURED_FRAMES) gaps.push(-frames.now + (await frame()));
  const middle = gaps.sort((a, b) => a - b)[MEASURED_FRAMES / 2];
  const usual = gaps.filter((gap) => Math.abs(gap - middle) <= middle / 4);
  const rate = (1000 * usual.length) / usual.reduce((sum, gap) => sum + gap);
  frames.rate = Math.min(1000, Math.max(1, rate));
}

/**
 * Whether a change that is made now would be seen `ms` after the onset, or later.
 *
 * @param {number} onset
 * @param {number} ms
 */
export function isDue(onset, ms) {
  const count = ms && Math.max(1, Math.round((ms * frames.rate) / 1000));
  return ((frames.now - onset) * frames.rate) / 1000 > count - 1.5;
}

/**
 * A dropped frame does not lengthen it.
 *
 * @param {number} onset
 * @param {number} ms
 */
export async function hold(onset, ms) {
  while (!isDue(onset, ms)) await frame();
}
