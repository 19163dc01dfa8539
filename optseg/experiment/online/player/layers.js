// A screen's elements, made ready out of sight.

import { add, stage } from "./page.js";
import { addressOf } from "./pictures.js";

/** @import {Box, Part} from "./types.js" */

// Below these sizes in pixels, a text is scrolled instead of shrunk.
const SMALLEST = 9;
const SMALLEST_PAGE = 16;

/**
 * @template {HTMLElement} Node
 * @param {Node} node
 * @param {Box} box
 */
export function place(node, box) {
  node.classList.add("placed");
  ["--at-x", "--at-y", "--width", "--height"].forEach((name, at) =>
    node.style.setProperty(name, String(box[at])),
  );
  return node;
}

/**
 * @param {HTMLElement} node
 * @param {Part} part
 */
export function paint(node, { kind, colour = "", edge }) {
  node.style[kind === "text" ? "color" : "background"] = colour;
  if (edge) node.style.border = `2px solid ${edge}`;
}

/** @param {HTMLElement} node */
function fit(node) {
  const overflows = () =>
    node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;
  node.classList.remove("long");
  node.style.removeProperty("--fit");
  const smallest = node.dataset.role === "text" ? SMALLEST_PAGE : SMALLEST;
  const least = smallest / parseFloat(getComputedStyle(node).fontSize);
  for (let share = 0.94; overflows() && share >= least; share *= 0.94) {
    node.style.setProperty("--fit", String(share));
  }
  node.classList.toggle("long", overflows());
}

function fitAll() {
  for (const node of stage.querySelectorAll("div.text")) fit(/** @type {HTMLElement} */ (node));
}
addEventListener("resize", fitAll);

/**
 * @param {HTMLElement} layer
 * @param {Part} part
 * @returns {Promise<HTMLElement>}
 */
async function nodeOf(layer, part) {
  const node = place(add(part.kind === "picture" ? "img" : "div", layer), part.box);
  node.classList.add(part.kind);
  node.hidden = part.role === "progress" || Boolean(part.echoes); // the page has its own
  if (part.role) node.dataset.role = part.role;
  paint(node, part);
  if (node instanceof HTMLImageElement) {
    Object.assign(node, { alt: "", decoding: "sync", src: await addressOf(part.item ?? "") });
    await node.decode().catch(() => {}); // short of memory: it is decoded when it is painted
  } else if (part.kind === "text") {
    add("div", node, { textContent: part.text?.trim() });
    node.classList.toggle("ragged", part.centred === false);
    node.style.fontWeight = part.bold ? "bold" : "";
    node.style.setProperty("--size", String(part.size));
    fit(node);
  }
  return node;
}

/** @param {Part[]} parts */
export async function layerOf(parts) {
  const layer = add("div", stage, { className: "layer" });
  layer.style.visibility = "hidden";
  return { layer, nodes: await Promise.all(parts.map((part) => nodeOf(layer, part))) };
}
