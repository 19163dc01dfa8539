// Calls that are repeated until the network is back.

const MAX_PAUSE_MS = 8000;
const MAX_REQUEST_MS = 60_000;

/** Trying again would not help. Its message is the name of the text that says why. */
export class Refused extends Error {}

/**
 * Fetches, and fails if the reply takes too long. Safari before 16 has no `AbortSignal.timeout`.
 *
 * @param {string} address
 * @param {RequestInit} [options]
 */
export function fetchInTime(address, options) {
  const request = new AbortController();
  // The timer is left running, since it also has to end a reply whose body stalls.
  setTimeout(() => request.abort(), MAX_REQUEST_MS);
  return fetch(address, { ...options, signal: request.signal });
}

/**
 * Repeats a call, with growing pauses, until it succeeds or throws Refused.
 *
 * @template T
 * @param {() => Promise<T>} call
 * @returns {Promise<T>}
 */
export async function withRetries(call) {
  for (let pause = 250; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
    try {
      return await call();
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
    const listening = new AbortController();
    await new Promise((resolve) => {
      // At random, so that a server which starts again is not met by everyone at once.
      setTimeout(resolve, pause * (0.5 + Math.random()));
      addEventListener("online", resolve, { signal: listening.signal });
    });
    listening.abort();
  }
}
