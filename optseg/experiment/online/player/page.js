// The page around the screens: the progress bar, and the player's own notices.

import { directionOf } from "./direction.js";
import { nextFrame } from "./frames.js";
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
export function addNode(tag, parent, attributes = {}) {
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
  const node = addNode(tag, parent, attributes);
  // Each keeps its line end, which gives an empty one its height.
  for (const paragraph of text.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    addNode("span", node, { class: "paragraph", dir: directionOf(paragraph) }).textContent = paragraph;
  }
  return node;
}

const progress = addNode("div", document.body, { id: "progress", role: "progressbar", hidden: "" });
const progressBar = addNode("div", progress);
export const stage = addNode("main", document.body, { id: "stage", "aria-live": "polite" });
const notice = addNode("div", document.body, { id: "notice", role: "alert", hidden: "" });
new MutationObserver(updateScrollCue).observe(notice, { attributes: true, childList: true });

/** Removes the last screen from the stage. */
export function clearStage() {
  stage.replaceChildren();
  stage.style.removeProperty("--screen-height");
  stage.classList.remove("tall");
  updateScrollCue();
}

/**
 * Sets the stage's font, with a similar one for computers that lack it.
 *
 * @param {string} font
 */
export function useFont(font) {
  const isFixedWidth = /mono|courier|consol/i.test(font);
  const fallbacks = isFixedWidth ? '"Courier New", monospace' : "Arial, sans-serif";
  stage.style.fontFamily = `${JSON.stringify(font)}, ${fallbacks}`;
}

/**
 * Shows the share of the trials that is done in the progress bar, or hides the bar for null.
 *
 * @param {number | null} share
 */
export function showProgress(share) {
  progress.hidden = share === null;
  progress.setAttribute("aria-valuenow", String(Math.round(100 * (share ?? 0))));
  progressBar.style.width = `${100 * (share ?? 0)}%`;
}

/**
 * Covers the stage with a notice that has this name and text, and returns its node.
 *
 * @param {string} name
 * @param {string} text
 */
export function showNotice(name, text) {
  notice.replaceChildren();
  notice.dataset.name = name;
  addText("p", notice, text);
  notice.hidden = false;
  return notice;
}

/**
 * Shows a notice with buttons, and resolves to the index of the chosen one. Without buttons, only
 * Space goes on.
 *
 * @param {string} name
 * @param {string} text
 * @param {string[]} buttons
 * @returns {Promise<number>}
 */
export async function askWithNotice(name, text, buttons = []) {
  await nextFrame();
  showNotice(name, text);
  const listening = new AbortController();
  const chosen = await new Promise((resolve) => {
    buttons.forEach((label, index) => (addText("button", notice, label).onclick = () => resolve(index)));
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
 * Waits for a promise and returns its value. If that takes over a second, a notice says why.
 *
 * @template T
 * @param {Promise<T>} promise
 * @param {string} name
 * @param {string} text
 */
export async function explainLongWait(promise, name, text) {
  const timer = setTimeout(() => notice.hidden && showNotice(name, text), 1000);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    if (notice.dataset.name === name) notice.hidden = true;
  }
}
