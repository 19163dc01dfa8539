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

/**
 * A key that types no Latin letter or digit, as on a Russian keyboard, is named by its place.
 *
 * @param {KeyboardEvent} event
 */
function keyName(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return "";
  if (/^[a-z0-9]$/i.test(event.key)) return event.key.toLowerCase();
  const place = /^(?:Key|Digit|Numpad)(\w)$/.exec(event.code)?.[1].toLowerCase();
  return NAMES[event.key] ?? place ?? "";
}

/**
 * A key that is held down must not answer twice.
 *
 * @param {AbortSignal} signal
 * @param {(name: string, event: KeyboardEvent) => void} pressed
 * @param {boolean} isTimed
 */
export function onKeys(signal, pressed, isTimed = false) {
  /** @param {KeyboardEvent} event */
  function listener(event) {
    const name = keyName(event);
    if (!name) return;
    if (!event.repeat || (REPEATABLE.includes(name) && !isTimed)) pressed(name, event);
    else if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
  }
  addEventListener("keydown", listener, { signal });
}
