// Calls that are repeated until the network is back.

const LONGEST_PAUSE_MS = 8000;

/** Trying again would not help. Its message is the name of the text that says why. */
export class Refused extends Error {}

/**
 * @template T
 * @param {() => Promise<T>} call
 * @returns {Promise<T>}
 */
export async function patiently(call) {
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await call();
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
    await new Promise((resolve) => {
      // At random, so that a server which starts again is not met by everyone at once.
      setTimeout(resolve, pause * (0.5 + Math.random()));
      addEventListener("online", resolve, { once: true });
    });
  }
}
