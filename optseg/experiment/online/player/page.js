// The page around the screens: the progress bar, and the player's own notices.

import { frame } from "./frames.js";
import { onKeys } from "./keys.js";

/**
 * Texts go in as text, and never as HTML.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Element} parent
 * @param {object} properties
 */
export function add(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const progress = add("div", document.body, { id: "progress", role: "progressbar", hidden: true });
const done = add("div", progress);
export const stage = add("main", document.body, { id: "stage", ariaLive: "polite" });
const notice = add("div", document.body, { id: "notice", role: "alert", hidden: true });

/** @param {string} font */
export function useFont(font) {
  const isFixedWidth = /mono|courier|consol/i.test(font);
  const like = isFixedWidth ? '"Courier New", monospace' : "Arial, sans-serif";
  stage.style.fontFamily = `${JSON.stringify(font)}, ${like}`;
}

/** @param {number | null} share */
export function showProgress(share) {
  progress.hidden = share === null;
  progress.ariaValueNow = String(Math.round(100 * (share ?? 0)));
  done.style.width = `${100 * (share ?? 0)}%`;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function tell(name, text) {
  notice.replaceChildren();
  notice.dataset.name = name;
  add("p", notice, { textContent: text });
  notice.hidden = false;
  return notice;
}

/**
 * Resolves to the place of the button that was chosen. Without buttons, only Space goes on.
 *
 * @param {string} name
 * @param {string} text
 * @param {string[]} buttons
 * @returns {Promise<number>}
 */
export async function ask(name, text, buttons = []) {
  await frame();
  tell(name, text);
  const listening = new AbortController();
  const chosen = await new Promise((resolve) => {
    buttons.forEach((textContent, at) =>
      add("button", notice, { textContent, dir: "auto", onclick: () => resolve(at) }),
    );
    notice.querySelector("button")?.focus();
    onKeys(listening.signal, (key, event) => {
      if (key !== "space" || buttons.length) return;
      event.preventDefault();
      resolve(0);
    });
  });
  listening.abort();
  notice.hidden = true;
  return chosen;
}

/**
 * A wait is explained once it has lasted a second.
 *
 * @template T
 * @param {Promise<T>} promise
 * @param {string} name
 * @param {string} text
 */
export async function waiting(promise, name, text) {
  const timer = setTimeout(() => notice.hidden && tell(name, text), 1000);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    if (notice.dataset.name === name) notice.hidden = true;
  }
}
