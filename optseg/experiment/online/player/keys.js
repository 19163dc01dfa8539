// Keys, under the names that timelines give them.

/** @type {Record<string, string>} */
const NAMES = {
  Enter: "enter",
  " ": "space",
  Backspace: "backspace",
  ArrowLeft: "left",
  ArrowRight: "right",
};
const REPEATABLE = ["left", "right", "backspace"];
const INPUT_METHOD = 229; // the keyCode of a key that an input method has used
// How far a time stamp can be behind the page's clock, and ahead of one that is rounded.
const MAX_DELAY_MS = 5000;
const CLOCK_STEP_MS = 100;

/**
 * Returns when the key or button was pressed. An iPad's keyboard can give a time stamp of 0 (WebKit
 * bug 296331), so a stamp that cannot be true is replaced by the present time.
 *
 * @param {Event} event
 */
export function timeOf({ timeStamp }) {
  const now = performance.now();
  const isPossible = timeStamp > Math.max(0, now - MAX_DELAY_MS) && timeStamp <= now + CLOCK_STEP_MS;
  return isPossible ? timeStamp : now;
}

/**
 * Returns a key's name as timelines have it, or "" if it does not count as an answer. A key that
 * types no Latin letter or digit, as on a Russian keyboard, is named by its place.
 *
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return "";
  // Safari ends the composition before the Enter that picks a candidate (WebKit bug 165004).
  if (event.key === "Enter" && event.keyCode === INPUT_METHOD) return "";
  if (/^[a-z0-9]$/i.test(event.key)) return event.key.toLowerCase();
  const place = /^(?:Key|Digit|Numpad)(\w)$/.exec(event.code)?.[1].toLowerCase();
  return NAMES[event.key] ?? place ?? "";
}

/**
 * Calls `onPress` for each key that is pressed, until the signal aborts. A key that is held down
 * must not answer twice, so only arrows and Backspace repeat, and only on untimed screens.
 *
 * @param {AbortSignal} signal
 * @param {(name: string, event: KeyboardEvent) => void} onPress
 * @param {boolean} isTimed
 */
export function onKeys(signal, onPress, isTimed = false) {
  /**
   * Passes a key press on, unless it has no name or repeats where it must not.
   *
   * @param {KeyboardEvent} event
   */
  function listener(event) {
    const name = keyName(event);
    if (!name) return;
    if (!event.repeat || (REPEATABLE.includes(name) && !isTimed)) onPress(name, event);
    else if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
  }
  addEventListener("keydown", listener, { signal });
}
