// A screen that waits for clicks, taps or keys: a page, a question or a rating.

import { directionOf } from "./direction.js";
import { nextFrame, frames, waitUntilDue } from "./frames.js";
import { onKeys, timeOf } from "./keys.js";
import { equaliseItems, shrinkAllToFit, layOut, buildLayer, applyColours, placeInBox } from "./layers.js";
import { addNode } from "./page.js";
import { updateScrollCue } from "./scroll_cue.js";
import { Selection } from "./selection.js";
import { targetsOf } from "./small_screens.js";

/** @import {Answer, Choice, Line, Part, Screen, Target, Typed, Value} from "./types.js" */
/** @typedef {(event: Event, change: () => void, ends?: Target) => void} Act */

const TAP_PX = 15; // A finger that taps may move this far.

/**
 * Returns each target's name for a screen reader: the words on it, or else those in its row and in its
 * column. A text that is wider than the target, such as the question, belongs to no column.
 *
 * @param {Part[]} parts As they were planned, before a small screen has moved them.
 * @param {Choice | Line | Typed} response
 */
function labelsOf(parts, response) {
  const texts = parts.filter(({ text }) => text);
  return targetsOf(response).map(({ box: [x, y, width, height] }) => {
    const inColumn = texts.filter(({ box }) => Math.abs(box[0] - x) <= width / 2 && box[2] <= width);
    const inRow = texts.filter(({ box }) => Math.abs(box[1] - y) <= height / 2);
    const on = inRow.filter((part) => inColumn.includes(part));
    const headings = inColumn.filter(({ box }) => box[1] !== response.confirm?.box[1]);
    return (on.length ? on : [...inRow, ...headings]).map(({ text }) => text).join(" ");
  });
}

/**
 * Adds the unseen control of a slider, and returns a function that keeps it up to date.
 *
 * @param {HTMLElement} layer
 * @param {Line} line
 * @param {Selection} selection
 * @param {Act} applyInput
 */
function addLine(layer, line, selection, applyInput) {
  const range = { "aria-valuemin": line.low, "aria-valuemax": line.high };
  const node = addNode("div", layer, { class: "target", role: "slider", ...range });
  /**
   * Moves the slider to the value under the pointer.
   *
   * @param {PointerEvent} event
   */
  function slideTo(event) {
    const { left, width } = node.getBoundingClientRect();
    const x = line.reach[0] + ((event.clientX - left) / width - 0.5) * line.reach[2];
    const share = (x - line.box[0]) / line.box[2] + 0.5;
    applyInput(event, () => selection.slide(line.low + share * (line.high - line.low)));
  }

  // A finger may have come to scroll, so it counts only once it has moved sideways or has tapped.
  /** @type {{start: PointerEvent, before: Value[], isDragging: boolean} | null} */
  let press = null;
  node.onpointerdown = (event) => {
    if (event.button !== 0) return;
    node.setPointerCapture(event.pointerId);
    press = { start: event, before: selection.values, isDragging: event.pointerType === "mouse" };
    if (press.isDragging) slideTo(event);
  };
  node.onpointermove = node.onpointerup = (event) => {
    if (press?.start.pointerId !== event.pointerId) return;
    const across = Math.abs(event.clientX - press.start.clientX);
    const down = Math.abs(event.clientY - press.start.clientY);
    const isLifted = event.type === "pointerup";
    if (across > Math.max(TAP_PX, down)) press.isDragging = true;
    if (press.isDragging || (isLifted && Math.max(across, down) <= TAP_PX)) slideTo(event);
    if (isLifted) press = null;
  };
  // The browser has taken the gesture for scrolling or zooming.
  node.onpointercancel = (event) => {
    if (press?.start.pointerId !== event.pointerId) return;
    const { before } = press;
    press = null;
    applyInput(event, () => (selection.values = before));
  };
  return () => placeInBox(node, line.reach).setAttribute("aria-valuenow", String(selection.values[0] ?? ""));
}

/**
 * Adds the buttons, slider or text field that lie unseen over the elements. Returns functions that
 * keep them up to date.
 *
 * @param {HTMLElement} layer
 * @param {Part[]} parts
 * @param {string[]} labels In the order of `targetsOf`.
 * @param {Selection} selection
 * @param {Act} applyInput
 */
function addControls(layer, parts, labels, selection, applyInput) {
  const { response } = selection;
  /** @type {(() => void)[]} */
  const updates = [];
  /** @type {(target: Target, change: () => void) => HTMLButtonElement} */
  const button = (target, change) => {
    const label = labels[targetsOf(response).indexOf(target)];
    const node = addNode("button", layer, { class: "target", "aria-label": label });
    updates.push(() => placeInBox(node, target.box));
    node.onmousedown = (event) => event.preventDefault(); // so that Enter still means Next
    node.onclick = (event) => applyInput(event, change, target);
    return node;
  };
  if (response.kind === "line") updates.push(addLine(layer, response, selection, applyInput));
  if (response.kind === "text") {
    const label = parts.find(({ role }) => role === "text")?.text ?? "";
    const field = addNode("input", layer, { maxlength: response.longest, "aria-label": label });
    field.autocomplete = "off";
    field.spellcheck = false;
    updates.push(() => placeInBox(field, (parts.find(({ echoes }) => echoes) ?? parts[0]).box));
    field.oninput = () => {
      field.dir = directionOf(field.value);
      // Half of an emoji, cut off by the limit, would be no text at all.
      selection.values = [field.value.replace(/\p{Cs}/gu, "").trim()];
    };
  }
  for (const [slot, targets] of response.kind === "choice" ? response.slots.entries() : []) {
    for (const target of targets) {
      const node = button(target, () => selection.choose(slot, target.value));
      updates.push(() => node.setAttribute("aria-pressed", String(selection.values[slot] === target.value)));
    }
  }
  if (response.confirm) {
    const node = button(response.confirm, () => {});
    updates.push(() => node.setAttribute("aria-disabled", String(!selection.isComplete)));
  }
  if (response.pass) button(response.pass, () => {});
  return updates;
}

/**
 * Shows a screen that waits for clicks, taps or keys, and resolves to its answer.
 *
 * @param {Screen} screen
 * @param {Choice | Line | Typed} plannedResponse
 * @param {number} since When the blank before it began.
 * @returns {Promise<Answer>}
 */
export async function showUntimed(screen, plannedResponse, since) {
  const { parts, response } = layOut(screen.elements, plannedResponse);
  const { layer, nodes } = await buildLayer(parts);
  equaliseItems(layer);
  const selection = new Selection(response);
  const listening = new AbortController();
  let onset = Infinity;
  /** @type {number | null} */
  let firstRt = null;
  /** @type {(answer: Answer) => void} */
  let end;
  const ended = new Promise((resolve) => (end = resolve));

  /** Brings the elements and controls up to date with the answer so far. */
  function draw() {
    parts.forEach((part, index) => {
      const drawn = selection.appearanceOf(part);
      if (part.slides) nodes[index].hidden = !drawn;
      if (drawn) applyColours(placeInBox(nodes[index], drawn.box), drawn);
    });
    for (const update of updates) update();
  }

  /** Gives everything its box for the window's new size, as when a phone has been turned. */
  function layOutAgain() {
    const fitted = layOut(screen.elements, plannedResponse);
    const moved = [...fitted.parts, ...targetsOf(fitted.response)];
    [...parts, ...targetsOf(response)].forEach((placed, index) => (placed.box = moved[index].box));
    parts.forEach((part, index) => (part.side = fitted.parts[index].side));
    if (response.kind === "line" && fitted.response.kind === "line") {
      [response.box, response.reach] = [fitted.response.box, fitted.response.reach];
    }
    draw();
    shrinkAllToFit();
    equaliseItems(layer);
    updateScrollCue();
  }
  addEventListener("resize", layOutAgain, { signal: listening.signal });

  /**
   * Makes the change that a click or key asks for, and ends the screen if that completes the
   * answer.
   *
   * @type {Act}
   */
  function applyInput(event, change, target) {
    const time = timeOf(event);
    if (time < onset + (screen.ignore_ms ?? 0)) return;
    const rt = (time - onset) / 1000;
    change();
    if (selection.values.some((value) => value !== null)) firstRt ??= rt;
    const rt_first = firstRt ?? rt;
    if (target && target === response.pass) end({ values: [target.value], rt, rt_first });
    else if (selection.isComplete && (!response.confirm || target === response.confirm)) {
      end({ values: selection.values, rt, rt_first });
    } else requestAnimationFrame(draw);
  }

  const labels = labelsOf(screen.elements, plannedResponse);
  const updates = addControls(layer, parts, labels, selection, applyInput);
  onKeys(listening.signal, (key, event) => {
    // Someone who came to a button with Tab presses it with these. Once chosen, Enter goes on.
    const isPressing = key === "space" || key === "enter";
    const { target } = event;
    const isOnButton = target instanceof HTMLButtonElement && target.getAttribute("aria-pressed") !== "true";
    if (isPressing && isOnButton) return;
    const ends = [response.pass, response.confirm].find((button) => button?.keys.includes(key));
    if (response.kind === "text" && !ends) return;
    event.preventDefault();
    applyInput(event, () => ends ?? selection.press(key), ends);
  });
  draw();
  await nextFrame();
  await waitUntilDue(since, screen.blank_ms);
  layer.style.visibility = "";
  scrollTo(0, 0);
  updateScrollCue();
  const [field, long] = ["input", ".long"].map((name) => layer.querySelector(name));
  if (long instanceof HTMLElement) long.tabIndex = 0; // for the arrow keys to scroll
  /** @type {HTMLElement | null} */ (field ?? long)?.focus({ preventScroll: true });
  onset = await nextFrame();
  while (frames.now < onset + (screen.ignore_ms ?? 0)) await nextFrame();
  layer.dataset.name = screen.name;
  const answer = await ended;
  listening.abort();
  return answer;
}
