// Moves the boxes of an untimed screen, so that it can be read and tapped on a small phone. Where
// there is room for everything, nothing moves.

/** @import {Box, Choice, Line, Part, Target, Typed} from "./types.js" */

export const SMALLEST_TEXT_PX = 14;
const SMALLEST_BUTTON_PX = 40.5; // The half allows for the browser's rounding.
const GAP_PX = 4;
const MIN_BAND_SHARE = 0.1; // No band that holds something shrinks to less of its height.
const TOLERANCE = 1e-6;

/**
 * @typedef {object} Ruler Measures the page. Texts are measured at their smallest size.
 * @property {number} across The pixels in one of the timeline's units, across.
 * @property {number} down The same, downwards.
 * @property {number} width Of the window, in pixels.
 * @property {number} height
 * @property {(part: Part) => number} longestWord Its width in pixels.
 * @property {(part: Part, width: number) => number} textHeight In pixels, if wrapped at that width.
 * @property {(part: Part, width: number) => number} fullTextHeight The same, at its planned size.
 */

/**
 * @typedef {object} Need The height that a box asks for.
 * @property {Box} box
 * @property {number} pixels A lower box is stretched to this.
 * @property {number} filled A higher box may shrink to this, in pixels.
 */

const left = (/** @type {Box} */ box) => box[0] - box[2] / 2;
const right = (/** @type {Box} */ box) => box[0] + box[2] / 2;
const bottom = (/** @type {Box} */ box) => box[1] - box[3] / 2;
const top = (/** @type {Box} */ box) => box[1] + box[3] / 2;
const windowEdge = (/** @type {Ruler} */ ruler) => (ruler.width - GAP_PX) / 2 / ruler.across;

/**
 * Returns whether one box lies wholly inside another.
 *
 * @type {(outer: Box, inner: Box) => boolean}
 */
const contains = (outer, inner) =>
  left(inner) > left(outer) - TOLERANCE &&
  right(inner) < right(outer) + TOLERANCE &&
  bottom(inner) > bottom(outer) - TOLERANCE &&
  top(inner) < top(outer) + TOLERANCE;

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
  const partsOn = row.map(({ box }) => parts.filter((part) => contains(box, part.box)));
  row.forEach((target, index) => {
    let [, y, , height] = target.box;
    if (isStaggered) {
      y += (index % 2 ? -0.265 : 0.265) * height;
      height *= 0.47;
    }
    const x = (index - (row.length - 1) / 2) * step;
    for (const moved of [target, ...partsOn[index]]) moved.box = [x, y, width, height];
  });
}

/**
 * Returns the box that an element really covers. A circle stays round, although a phone's unit is
 * shorter across than down.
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
  const edge = windowEdge(ruler);
  const beside = parts
    .filter((part) => part !== text && part.kind !== "rect")
    .map((part) => drawnBox(part, ruler))
    .filter((other) => bottom(other) < top(box) - TOLERANCE && top(other) > bottom(box) + TOLERANCE);
  const gap = GAP_PX / ruler.across;
  const from = Math.max(-edge, ...beside.filter(([x]) => x < box[0]).map((other) => right(other) + gap));
  const to = Math.min(edge, ...beside.filter(([x]) => x > box[0]).map((other) => left(other) - gap));
  const width = Math.min(needed, to - from);
  if (width <= box[2]) return;
  const x = Math.min(Math.max(box[0], from + width / 2), to - width / 2);
  text.box = [x, box[1], width, box[3]];
}

/**
 * Makes room for a long word between the two buttons of each row, as in best-worst. The buttons move
 * to the window's edges, and become as narrow as a finger allows.
 *
 * @param {Target[]} buttons
 * @param {Part[]} parts
 * @param {Ruler} ruler
 */
function widenRows(buttons, parts, ruler) {
  const edge = windowEdge(ruler);
  const width = SMALLEST_BUTTON_PX / ruler.across;
  const inRows = parts.filter((part) => buttons.some(({ box }) => box[1] === part.box[1]));
  for (const { kind, role, box } of inRows) {
    if (role === "item") box[2] = 2 * (edge - width - (2 * GAP_PX) / ruler.across);
    else if (kind === "rect") box[2] = 2 * edge;
    else if (kind === "circle") box[0] = Math.sign(box[0]) * (edge - width / 2);
    else box[0] = Math.sign(box[0]) * (edge - width); // the row's number
  }
  for (const { box } of buttons) [box[0], box[2]] = [Math.sign(box[0]) * (edge - width / 2), width];
}

/**
 * Keeps the two labels under a scale at its ends. One that is too wide to be centred there is set
 * against the window's edge, so that it cannot be read as the label of the next point.
 *
 * @param {Box} scale From the middle of its first point to the middle of its last.
 * @param {Part[]} labels
 * @param {Part[]} parts
 * @param {Ruler} ruler
 */
function alignEndLabels(scale, labels, parts, ruler) {
  const end = right(scale);
  for (const label of labels) {
    const [x, y, width, height] = label.box;
    const furthest = windowEdge(ruler) - width / 2;
    label.box = [Math.sign(x) * Math.min(Math.max(Math.abs(x), end), furthest), y, width, height];
  }
  for (const label of labels) {
    widenText(label, parts, ruler);
    if (Math.abs(label.box[0]) < end - TOLERANCE) label.side = label.box[0] < 0 ? "left" : "right";
  }
}

/**
 * Returns the box from the first point of a scale to its last, or null if the response has no scale.
 *
 * @param {Choice | Line | Typed} response
 * @returns {Box | null}
 */
function scaleOf(response) {
  if (response.kind === "line") return response.box;
  if (response.kind !== "choice" || response.slots.length > 1 || !response.confirm) return null;
  const [points] = response.slots;
  const [x, y, , height] = points[points.length - 1].box;
  return [0, y, 2 * x, height];
}

/**
 * Cuts the screen into bands at the top and bottom of every box. The bands of a box that is too low
 * are stretched. Before the page has to scroll, the empty bands give up their room, and then the
 * boxes give up what they do not fill.
 *
 * @param {Box[]} boxes
 * @param {Need[]} needs
 * @param {Ruler} ruler
 * @returns {{moved: (box: Box) => Box, height: number}} The height is in the timeline's unit.
 */
function stretchBands(boxes, needs, ruler) {
  const edges = [...new Set([0.5, -0.5, ...boxes.map(top), ...boxes.map(bottom)])].sort((a, b) => b - a);
  const bands = edges.slice(1).map((low, index) => {
    const height = edges[index] - low;
    return { low, high: edges[index], height, least: MIN_BAND_SHARE * height };
  });
  const bandsOf = (/** @type {Box} */ box) =>
    bands.filter(({ low, high }) => low >= bottom(box) && high <= top(box));
  /** @type {(subset: typeof bands, measure?: "height" | "least") => number} */
  const total = (subset, measure = "height") => subset.reduce((sum, band) => sum + band[measure], 0);

  /**
   * Scales up the bands of a box until their heights, or their least heights, add up to `wanted`.
   *
   * @type {(box: Box, measure: "height" | "least", wanted: number) => void}
   */
  function stretch(box, measure, wanted) {
    const factor = Math.max(1, wanted / total(bandsOf(box), measure));
    for (const band of bandsOf(box)) band[measure] *= factor;
  }
  /**
   * Takes height from these bands, down to their least, until the screen fits the window.
   *
   * @param {typeof bands} subset
   */
  function shrink(subset) {
    const excess = total(bands) - ruler.height / ruler.down;
    const spare = total(subset) - total(subset, "least");
    if (excess <= 0 || spare <= 0) return;
    for (const band of subset) band.height -= Math.min(1, excess / spare) * (band.height - band.least);
  }

  const lowestFirst = [...needs].sort((a, b) => a.box[3] - b.box[3]);
  for (const { box, pixels } of lowestFirst) stretch(box, "height", pixels / ruler.down);
  for (const { box, filled } of lowestFirst) {
    stretch(box, "least", Math.min(filled / ruler.down, total(bandsOf(box))));
  }
  const occupied = new Set(boxes.flatMap(bandsOf));
  const empty = bands.filter((band) => !occupied.has(band));
  for (const band of empty) band.least = Math.min(band.height, GAP_PX / ruler.down);
  shrink(empty);
  shrink([...occupied]);

  const height = total(bands);
  const placeOf = (/** @type {number} */ y) => height / 2 - total(bands.filter(({ low }) => low >= y));
  /**
   * Returns a box as it lies after the bands have been stretched.
   *
   * @type {(box: Box) => Box}
   */
  function moved(box) {
    const [high, low] = [placeOf(top(box)), placeOf(bottom(box))];
    return [box[0], (high + low) / 2, box[2], high - low];
  }
  return { moved, height };
}

/**
 * Returns everything that can be clicked in a response: its choices, and its buttons to go on or
 * pass.
 *
 * @param {Choice | Line | Typed} response
 * @returns {Target[]}
 */
export function targetsOf(response) {
  const slots = response.kind === "choice" ? response.slots : [];
  return [...slots.flat(), response.confirm ?? [], response.pass ?? []].flat();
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
  const targets = targetsOf(response);

  for (const slot of slots) {
    const isRow = slot.every(({ box }) => box[1] === slot[0].box[1]);
    const isNarrow = slot.some(({ box }) => box[2] * ruler.across < SMALLEST_BUTTON_PX);
    if (isRow && isNarrow) spreadRow(slot, shown, ruler);
  }
  const words = shown.filter(({ kind, role }) => kind === "text" && role === "item");
  const areBetweenButtons = slots.length === 2 && slots[0][0].box[1] === slots[1][0].box[1];
  if (areBetweenButtons && words.some((word) => ruler.longestWord(word) + 1 > word.box[2] * ruler.across)) {
    widenRows(slots.flat(), shown, ruler);
  }

  const tapped = [...targets, ...shown.filter(({ echoes }) => echoes)].map(({ box }) => box);
  if (response.kind === "line") tapped.push(response.reach);
  const isOnControl = (/** @type {Part} */ part) => tapped.some((box) => contains(box, part.box));
  const scale = scaleOf(response);
  if (scale) {
    const below = shown.filter(({ kind, box }) => kind === "text" && box[1] < bottom(scale));
    alignEndLabels(scale, below.filter((text) => !isOnControl(text)), shown, ruler);
  }

  /** @type {Need[]} */
  const needs = tapped.map((box) => ({ box, pixels: SMALLEST_BUTTON_PX, filled: SMALLEST_BUTTON_PX }));
  for (const { box } of shown.filter(({ kind }) => kind === "picture")) {
    needs.push({ box, pixels: 0, filled: Infinity });
  }
  for (const text of shown.filter(({ kind, echoes }) => kind === "text" && !echoes)) {
    if (!isOnControl(text)) widenText(text, shown, ruler);
    const width = text.box[2] * ruler.across;
    // A text gets all the height that it needs, so that nobody agrees to a form whose end is hidden.
    const pixels = ruler.textHeight(text, width) + 1;
    needs.push({ box: text.box, pixels, filled: ruler.fullTextHeight(text, width) + 1 });
  }
  const hasRoom = needs.every(({ box, pixels }) => box[3] * ruler.down >= pixels);
  if (hasRoom && ruler.down <= ruler.height + 1) return { parts, response, height: 1 };

  const { moved, height } = stretchBands([...shown.map(({ box }) => box), ...tapped], needs, ruler);
  for (const placed of [...shown, ...targets]) placed.box = moved(placed.box);
  if (response.kind === "line") [response.box, response.reach] = [moved(response.box), moved(response.reach)];
  return { parts, response, height };
}
