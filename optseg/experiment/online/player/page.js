// The page around the screens: the progress bar, and the player's own notices.

import { directionOf } from "./direction.js";
import { frame } from "./frames.js";
import { onKeys } from "./keys.js";
import { updateScrollCue } from "./scroll_cue.js";

/**
 * Adds an element. Its role and ARIA states are attributes, since Firefox before 119 ignores them as
 * properties.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Element} parent
 * @param {Record<string, string | number>} attributes
 */
export function add(tag, parent, attributes = {}) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return parent.appendChild(node);
}

/**
 * Adds an element with a text, which goes in as text and never as HTML. Each of its paragraphs is read
 * from its own side.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Element} parent
 * @param {string} text
 * @param {Record<string, string | number>} attributes
 */
export function addText(tag, parent, text, attributes = {}) {
  const node = add(tag, parent, attributes);
  // Each keeps its line end, which gives an empty one its height.
  for (const paragraph of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    add("span", node, { class: "paragraph", dir: directionOf(paragraph) }).textContent = paragraph;
  }
  return node;
}

const progress = add("div", document.body, { id: "progress", role: "progressbar", hidden: "" });
const done = add("div", progress);
export const stage = add("main", document.body, { id: "stage", "aria-live": "polite" });
const notice = add("div", document.body, { id: "notice", role: "alert", hidden: "" });
new MutationObserver(updateScrollCue).observe(notice, { attributes: true, childList: true });

export function clearStage() {
  stage.replaceChildren();
  stage.style.removeProperty("--screen-height");
  stage.classList.remove("tall");
  updateScrollCue();
}

/** @param {string} font */
export function useFont(font) {
  const isFixedWidth = /mono|courier|consol/i.test(font);
  const like = isFixedWidth ? '"Courier New", monospace' : "Arial, sans-serif";
  stage.style.fontFamily = `${JSON.stringify(font)}, ${like}`;
}

/** @param {number | null} share */
export function showProgress(share) {
  progress.hidden = share === null;
  progress.setAttribute("aria-valuenow", String(Math.round(100 * (share ?? 0))));
  done.style.width = `${100 * (share ?? 0)}%`;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function tell(name, text) {
  notice.replaceChildren();
  notice.dataset.name = name;
  addText("p", notice, text);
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
    buttons.forEach((label, at) => (addText("button", notice, label).onclick = () => resolve(at)));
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
