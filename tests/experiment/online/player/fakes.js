// Stand-ins for the parts of a browser that the player's logic touches.

import { webcrypto } from "node:crypto";
import { readFileSync } from "node:fs";

const PLAYER = new URL("../../../../optseg/experiment/online/player/", import.meta.url);

/** Imports one of the player's files. Put the stand-ins that it needs in place first. */
export const load = (name) => import(new URL(name, PLAYER));

/** Reads cases that the tests in Python read too. */
export const sharedCases = (name) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf-8"));

export function setGlobal(name, value) {
  Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
}

setGlobal("crypto", webcrypto); // Node 18 lacks it.

/** Returns a function that sends the window an event with those properties. */
export function fakeWindow() {
  const window = new EventTarget();
  setGlobal("addEventListener", window.addEventListener.bind(window));
  setGlobal("HTMLInputElement", class {});
  return (type, properties = {}) => {
    const event = new Event(type, { cancelable: true });
    for (const [name, value] of Object.entries(properties)) Object.defineProperty(event, name, { value });
    window.dispatchEvent(event);
    return event;
  };
}

/** As in a browser, the stored items are the only keys that can be listed. */
export function fakeStorage() {
  const storage = Object.create({
    getItem: (key) => storage[key] ?? null,
    setItem: (key, value) => (storage[key] = value),
    removeItem: (key) => delete storage[key],
  });
  setGlobal("localStorage", storage);
  return storage;
}

/** Makes every timer fire at once, and returns the list of the delays that were asked for. */
export function skipPauses() {
  const delays = [];
  setGlobal("setTimeout", (callback, ms) => {
    delays.push(ms);
    setImmediate(callback);
  });
  return delays;
}

/**
 * A screen whose frames come without a wait. Its clock counts in steps of `clockStep` ms. The frames
 * whose numbers are in `drops` never come, and `beforeFrame` is called before each other one.
 */
export function fakeScreen(rate, clockStep = 0.005) {
  const screen = { rate, time: 10_000, count: 0, drops: [], beforeFrame: () => {} };
  const now = () => Math.floor(screen.time / clockStep) * clockStep;
  setGlobal("performance", { now });
  setGlobal("requestAnimationFrame", (callback) =>
    setImmediate(() => {
      do screen.time += 1000 / screen.rate;
      while (screen.drops.includes(++screen.count));
      screen.beforeFrame();
      callback(now());
    }),
  );
  return screen;
}
