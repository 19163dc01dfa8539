// A screen's elements, made ready out of sight.

import { addNode, addText, stage } from "./page.js";
import { addressOf } from "./pictures.js";
import { SMALLEST_TEXT_PX, fitToWindow } from "./small_screens.js";

/** @import {Box, Choice, Line, Part, Typed} from "./types.js" */

const SMALLEST_PAGE_TEXT_PX = 16;

/**
 * Gives a node the position and size of a box of the timeline, and returns the node.
 *
 * @template {HTMLElement} Node
 * @param {Node} node
 * @param {Box} box
 */
export function placeInBox(node, box) {
  node.classList.add("placed");
  ["--at-x", "--at-y", "--width", "--height"].forEach((name, index) =>
    node.style.setProperty(name, String(box[index])),
  );
  return node;
}

/**
 * Gives a node its element's colour, border, and the side that its text stands against.
 *
 * @param {HTMLElement} node
 * @param {Part} part
 */
export function applyColours(node, { kind, colour = "", edge, side }) {
  node.dataset.side = side ?? "";
  node.style[kind === "text" ? "color" : "background"] = colour;
  if (edge) node.style.border = `2px solid ${edge}`;
}

/**
 * Shrinks a text until it fits its box. At its smallest size, its words are broken, and then it scrolls.
 *
 * @param {HTMLElement} node
 */
function shrinkToFit(node) {
  const overflows = () =>
    node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;
  node.classList.remove("broken", "long");
  node.style.removeProperty("--fit");
  const smallest = parseFloat(node.style.getPropertyValue("--smallest"));
  const canShrink = () => parseFloat(getComputedStyle(node).fontSize) > smallest;
  // The last condition ends it in a browser that is set to a larger minimum size.
  for (let share = 0.94; overflows() && canShrink() && share > 0.05; share *= 0.94) {
    node.style.setProperty("--fit", String(share));
  }
  node.classList.toggle("broken", overflows());
  node.classList.toggle("long", overflows());
}

/**
 * Gives all of a trial's items the size of the smallest, so that none stands out.
 *
 * @param {HTMLElement} layer
 */
export function equaliseItems(layer) {
  const items = /** @type {HTMLElement[]} */ ([...layer.querySelectorAll(".text[data-role=item]")]);
  const share = Math.min(...items.map(({ style }) => Number(style.getPropertyValue("--fit") || 1)));
  for (const { style } of items) style.setProperty("--fit", String(share));
}

/** Fits every text on the stage to its box again, as after a change of the window's size. */
export function shrinkAllToFit() {
  for (const node of stage.querySelectorAll("div.text")) shrinkToFit(/** @type {HTMLElement} */ (node));
}
addEventListener("resize", shrinkAllToFit);

/**
 * Puts a text element's words, weight and size into a node.
 *
 * @param {HTMLElement} node
 * @param {Part} part
 * @param {number} smallest In pixels. A page's own text stays larger.
 */
function fillWithText(node, part, smallest) {
  addText("div", node, part.text?.trim() ?? "");
  node.classList.toggle("ragged", part.centred === false);
  node.style.fontWeight = part.bold ? "bold" : "";
  node.style.setProperty("--size", String(part.size));
  node.style.setProperty("--smallest", `${part.role === "text" ? SMALLEST_PAGE_TEXT_PX : smallest}px`);
}

/**
 * Adds one element of a screen to a layer, and resolves to its node once it is ready to be shown.
 *
 * @param {HTMLElement} layer
 * @param {Part} part
 * @param {number} smallest
 * @returns {Promise<HTMLElement>}
 */
async function addElement(layer, part, smallest) {
  const node = placeInBox(addNode(part.kind === "picture" ? "img" : "div", layer), part.box);
  node.classList.add(part.kind);
  node.hidden = part.role === "progress" || Boolean(part.echoes); // the page has its own
  if (part.role) node.dataset.role = part.role;
  applyColours(node, part);
  if (node instanceof HTMLImageElement) {
    Object.assign(node, { alt: "", decoding: "sync", src: await addressOf(part.item ?? "") });
    await node.decode().catch(() => {}); // short of memory: it is decoded when it is painted
  } else if (part.kind === "text") {
    fillWithText(node, part, smallest);
    shrinkToFit(node);
  }
  return node;
}

/** Adds an empty, invisible layer to the stage, and returns it. */
function addHiddenLayer() {
  const layer = addNode("div", stage, { class: "layer" });
  layer.style.visibility = "hidden";
  return layer;
}

/**
 * Draws a screen's elements on an invisible layer, and resolves to that layer and their nodes.
 *
 * @param {Part[]} parts
 * @param {number} smallest The size in pixels below which no text shrinks.
 */
export async function buildLayer(parts, smallest = SMALLEST_TEXT_PX) {
  const layer = addHiddenLayer();
  return { layer, nodes: await Promise.all(parts.map((part) => addElement(layer, part, smallest))) };
}

/**
 * Returns an untimed screen's elements and response as they fit this window, and makes the stage as
 * tall as they need.
 *
 * @param {Part[]} parts
 * @param {Choice | Line | Typed} response
 */
export function layOut(parts, response) {
  const layer = addHiddenLayer();
  /**
   * Returns the rectangle that a text takes up at this CSS width.
   *
   * @type {(part: Part, width: string, classes: string) => DOMRect}
   */
  function measure(part, width, classes) {
    const node = addNode("div", layer, { class: classes });
    fillWithText(node, part, SMALLEST_TEXT_PX);
    node.style.width = width;
    return node.getBoundingClientRect();
  }
  const unit = placeInBox(addNode("div", layer), [0, 0, 1, 1]).getBoundingClientRect();
  const fitted = fitToWindow(parts, response, {
    across: unit.width,
    down: unit.height,
    width: document.documentElement.clientWidth,
    height: document.documentElement.clientHeight,
    longestWord: (part) => measure({ ...part, size: 0 }, "min-content", "text").width,
    textHeight: (part, width) => measure({ ...part, size: 0 }, `${width}px`, "text broken").height,
    fullTextHeight: (part, width) => measure(part, `${width}px`, "text broken").height,
  });
  layer.remove();
  stage.style.setProperty("--screen-height", String(fitted.height));
  stage.classList.toggle("tall", fitted.height * unit.height > document.documentElement.clientHeight + 1);
  return fitted;
}
