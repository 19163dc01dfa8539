// Pictures are fetched from the start, in the order of their trials, and kept in memory.

import { patiently } from "./retry.js";

const AT_ONCE = 3;

/** @type {Map<string, Promise<string>>} */
const addresses = new Map();

/** @param {string} name */
export function addressOf(name) {
  const address =
    addresses.get(name) ??
    patiently(async () => {
      const content = await (await fetch(`pictures/${name}`)).blob();
      (await createImageBitmap(content)).close(); // fails on an error page, or half a file
      return URL.createObjectURL(content);
    });
  addresses.set(name, address);
  return address;
}

/**
 * @param {unknown} part Of a timeline.
 * @returns {string[]}
 */
export function picturesIn(part) {
  if (typeof part !== "object" || part === null) return [];
  if ("kind" in part && part.kind === "picture" && "item" in part) return [String(part.item)];
  return Object.values(part).flatMap(picturesIn);
}

/** @param {string[]} names */
export function fetchAhead(names) {
  const queue = new Set(names).values();
  for (let lane = 0; lane < AT_ONCE; lane++) {
    (async () => {
      for (const name of queue) await addressOf(name);
    })();
  }
}
