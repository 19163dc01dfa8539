// Moves the boxes of an untimed screen, so that it can be read and tapped on a small phone. Where
// there is room for everything, nothing moves.

/** @import {Box, Choice, Line, Part, Target, Typed} from "./types.js" */

export const SMALLEST_TEXT_PX = 14;
const SMALLEST_BUTTON_PX = 40.5; // The half allows for the browser's rounding.
const GAP_PX = 4;
const SCROLLED_TEXT_PX = 160; // A page's text scrolls in its box, so it needs no more than this.
const NEAR = 1e-6;

/**
 * @typedef {object} Ruler Measures the page. Texts are measured at their smallest size.
 * @property {number} across The pixels in one of the timeline's units, across.
 * @property {number} down The same, downwards.
 * @property {number} width Of the window, in pixels.
 * @property {number} height
 * @property {(part: Part) => number} longestWord Its width in pixels.
 * @property {(part: Part, width: number) => number} textHeight In pixels, if wrapped at that width.
 */

const left = (/** @type {Box} */ box) => box[0] - box[2] / 2;
const right = (/** @type {Box} */ box) => box[0] + box[2] / 2;
const bottom = (/** @type {Box} */ box) => box[1] - box[3] / 2;
const top = (/** @type {Box} */ box) => box[1] + box[3] / 2;

/** @type {(outer: Box, inner: Box) => boolean} */
const holds = (outer, inner) =>
  left(inner) > left(outer) - NEAR &&
  right(inner) < right(outer) + NEAR &&
  bottom(inner) > bottom(outer) - NEAR &&
  top(inner) < top(outer) + NEAR;

/**
 * Spreads a row of narrow buttons over the window's width. If they are still too narrow, every
 * second one steps down, so that a scale keeps its order from left to right.
 *
 * @param {Target[]} row From left to right.
 * @param {Part[]} parts Those on a button move with it.
 * @param {Ruler} ruler
 */
function spreadRow(row, parts, ruler) {
  const room = (ruler.width - GAP_PX) / ruler.across;
  const gap = GAP_PX / ruler.across;
  const isStaggered = (room / row.length - gap) * ruler.across < SMALLEST_BUTTON_PX;
  const step = room / (isStaggered ? row.length + 1 : row.length);
  const width = (isStaggered ? 2 * step : step) - gap;
  const partsOn = row.map(({ box }) => parts.filter((part) => holds(box, part.box)));
  row.forEach((target, at) => {
    let [, y, , height] = target.box;
    if (isStaggered) {
      y += (at % 2 ? -0.265 : 0.265) * height;
      height *= 0.47;
    }
    const x = (at - (row.length - 1) / 2) * step;
    for (const moved of [target, ...partsOn[at]]) moved.box = [x, y, width, height];
  });
}

/**
 * A circle stays round, although a phone's unit is shorter across than down.
 *
 * @param {Part} part
 * @param {Ruler} ruler
 * @returns {Box}
 */
function drawnBox({ kind, box }, ruler) {
  const [x, y, , height] = box;
  return kind === "circle" ? [x, y, (height * ruler.down) / ruler.across, height] : box;
}

/**
 * Widens a text whose longest word does not fit, as far as the window and its neighbours allow.
 *
 * @param {Part} text
 * @param {Part[]} parts
 * @param {Ruler} ruler
 */
function widenText(text, parts, ruler) {
  const { box } = text;
  const needed = (ruler.longestWord(text) + 1) / ruler.across;
  if (needed <= box[2]) return;
  const edge = (ruler.width / 2 - GAP_PX / 2) / ruler.across;
  const beside = parts
    .filter((part) => part !== text && part.kind !== "rect")
    .map((part) => drawnBox(part, ruler))
    .filter((other) => bottom(other) < top(box) - NEAR && top(other) > bottom(box) + NEAR);
  const gap = GAP_PX / ruler.across;
  const from = Math.max(-edge, ...beside.filter(([x]) => x < box[0]).map((other) => right(other) + gap));
  const to = Math.min(edge, ...beside.filter(([x]) => x > box[0]).map((other) => left(other) - gap));
  const width = Math.min(needed, to - from);
  if (width <= box[2]) return;
  const x = Math.min(Math.max(box[0], from + width / 2), to - width / 2);
  text.box = [x, box[1], width, box[3]];
}

/**
 * Cuts the screen into bands at the top and bottom of every box. The bands of a box that is too low
 * are stretched, and empty bands give up their room before the page has to scroll.
 *
 * @param {Box[]} boxes
 * @param {[Box, number][]} needs Boxes, and the pixels that they need.
 * @param {Ruler} ruler
 * @returns {{moved: (box: Box) => Box, height: number}} The height is in the timeline's unit.
 */
function stretchBands(boxes, needs, ruler) {
  const edges = [...new Set([0.5, -0.5, ...boxes.map(top), ...boxes.map(bottom)])].sort((a, b) => b - a);
  const bands = edges.slice(1).map((low, at) => ({ low, high: edges[at], height: edges[at] - low }));
  const bandsOf = (/** @type {Box} */ box) =>
    bands.filter(({ low, high }) => low >= bottom(box) && high <= top(box));
  const total = (/** @type {typeof bands} */ some) => some.reduce((sum, band) => sum + band.height, 0);

  for (const [box, pixels] of [...needs].sort(([a], [b]) => a[3] - b[3])) {
    const factor = Math.max(1, pixels / ruler.down / total(bandsOf(box)));
    for (const band of bandsOf(box)) band.height *= factor;
  }
  const filled = new Set(boxes.flatMap(bandsOf));
  const gap = GAP_PX / ruler.down;
  const empty = bands.filter((band) => !filled.has(band) && band.height > gap);
  const excess = total(bands) - ruler.height / ruler.down;
  const share = Math.min(1, Math.max(0, excess / (total(empty) - gap * empty.length)));
  for (const band of empty) band.height -= share * (band.height - gap);

  const height = total(bands);
  const placeOf = (/** @type {number} */ y) => height / 2 - total(bands.filter(({ low }) => low >= y));
  /** @type {(box: Box) => Box} */
  function moved(box) {
    const [high, low] = [placeOf(top(box)), placeOf(bottom(box))];
    return [box[0], (high + low) / 2, box[2], high - low];
  }
  return { moved, height };
}

/**
 * Returns copies of the elements and the response with their new boxes, and the screen's height in
 * the timeline's unit.
 *
 * @template {Choice | Line | Typed} Response
 * @param {Part[]} plannedParts
 * @param {Response} plannedResponse
 * @param {Ruler} ruler
 * @returns {{parts: Part[], response: Response, height: number}}
 */
export function fitToWindow(plannedParts, plannedResponse, ruler) {
  /** @type {[Part[], Response]} */
  const [parts, response] = JSON.parse(JSON.stringify([plannedParts, plannedResponse]));
  const shown = parts.filter(({ role }) => role !== "progress");
  const slots = response.kind === "choice" ? response.slots : [];
  const targets = [...slots.flat(), response.confirm ?? [], response.pass ?? []].flat();

  for (const slot of slots) {
    const isRow = slot.every(({ box }) => box[1] === slot[0].box[1]);
    const isNarrow = slot.some(({ box }) => box[2] * ruler.across < SMALLEST_BUTTON_PX);
    if (isRow && isNarrow) spreadRow(slot, shown, ruler);
  }

  const tapped = [...targets, ...shown.filter(({ echoes }) => echoes)].map(({ box }) => box);
  if (response.kind === "line") tapped.push(response.reach);
  /** @type {[Box, number][]} */
  const needs = tapped.map((box) => [box, SMALLEST_BUTTON_PX]);
  for (const text of shown.filter(({ kind, echoes }) => kind === "text" && !echoes)) {
    if (!tapped.some((box) => holds(box, text.box))) widenText(text, shown, ruler);
    const pixels = ruler.textHeight(text, text.box[2] * ruler.across) + 1;
    needs.push([text.box, text.role === "text" ? Math.min(pixels, SCROLLED_TEXT_PX) : pixels]);
  }
  const hasRoom = needs.every(([box, pixels]) => box[3] * ruler.down >= pixels);
  if (hasRoom && ruler.down <= ruler.height + 1) return { parts, response, height: 1 };

  const { moved, height } = stretchBands([...shown.map(({ box }) => box), ...tapped], needs, ruler);
  for (const placed of [...shown, ...targets]) placed.box = moved(placed.box);
  if (response.kind === "line") [response.box, response.reach] = [moved(response.box), moved(response.reach)];
  return { parts, response, height };
}
