// Pictures are fetched from the start, in the order of their trials, and kept in memory.

import { withRetries } from "./retry.js";

const PARALLEL_FETCHES = 3;

/** @type {Map<string, Promise<string>>} */
const addresses = new Map();

/**
 * Resolves to the address of a picture in memory, which is fetched if that has not happened yet.
 *
 * @param {string} name
 */
export function addressOf(name) {
  const address =
    addresses.get(name) ??
    withRetries(async () => {
      const content = await (await fetch(`pictures/${name}`)).blob();
      (await createImageBitmap(content)).close(); // fails on an error page, or half a file
      return URL.createObjectURL(content);
    });
  addresses.set(name, address);
  return address;
}

/**
 * Returns the names of all pictures within a part of a timeline.
 *
 * @param {unknown} part Of a timeline.
 * @returns {string[]}
 */
export function picturesIn(part) {
  if (typeof part !== "object" || part === null) return [];
  if ("kind" in part && part.kind === "picture" && "item" in part) return [String(part.item)];
  return Object.values(part).flatMap(picturesIn);
}

/**
 * Starts to fetch these pictures in their order, a few at a time.
 *
 * @param {string[]} names
 */
export function fetchAhead(names) {
  const queue = new Set(names).values();
  for (let worker = 0; worker < PARALLEL_FETCHES; worker++) {
    (async () => {
      for (const name of queue) await addressOf(name);
    })();
  }
}
