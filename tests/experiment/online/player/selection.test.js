import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./fakes.js";

const { Selection } = await load("selection.js");

const FOUR = [0, 1, 2, 3].map((value) => ({ value, keys: [String(value + 1)] }));
const BEST_WORST = { kind: "choice", slots: [FOUR, FOUR] };
const LINE = {
  kind: "line",
  low: 0,
  high: 100,
  box: [0, 0, 0.8, 0.1],
  keys: { 1: 0, 5: 50, 9: 100 },
  steps: { left: -1, right: 1 },
};

function after(response, ...keys) {
  const selection = new Selection(response);
  for (const key of keys) selection.press(key);
  return selection;
}

test("keys fill the slots in order, and then start again", () => {
  assert.deepEqual(after(BEST_WORST, "1", "4").values, [0, 3]);
  assert.deepEqual(after(BEST_WORST, "1", "4", "2").values, [1, null]);
  assert.deepEqual(after(BEST_WORST, "1", "x").values, [0, null]);
  assert.deepEqual(after(BEST_WORST, "1", "4", "backspace").values, [null, null]);
});

test("no item is both best and worst", () => {
  assert.deepEqual(after(BEST_WORST, "2", "2").values, [1, null]);
  const selection = after(BEST_WORST, "2", "3");
  assert.equal(selection.isComplete, true);
  selection.choose(1, 1);
  assert.deepEqual([selection.values, selection.isComplete], [[null, 1], false]);
});

test("a line has whole values within its ends, and arrows only move a marker that is there", () => {
  assert.deepEqual(after(LINE, "right").values, [null]);
  assert.deepEqual(after(LINE, "5", "left").values, [49]);
  assert.deepEqual(after(LINE, "1", "left").values, [0]);
  assert.deepEqual(after(LINE, "9", "right").values, [100]);
  const selection = after(LINE);
  selection.slide(32.6);
  assert.deepEqual(selection.values, [33]);
});

test("the marker is hidden until there is a value, and then stands at it", () => {
  const marker = { slides: true, box: [0, 0, 0.04, 0.04] };
  assert.equal(after(LINE).appearanceOf(marker), null);
  assert.deepEqual(after(LINE, "9").appearanceOf(marker).box, [0.4, 0, 0.04, 0.04]);
});

test("an element lights up for its own value, or for a whole answer", () => {
  const colour = (when, ...keys) =>
    after(BEST_WORST, ...keys).appearanceOf({ colour: "grey", lit: { when, colour: "blue" } }).colour;
  assert.deepEqual([colour([0, 0], "1"), colour([1, 0], "1")], ["blue", "grey"]);
  assert.deepEqual([colour("complete", "1", "2"), colour("complete", "1")], ["blue", "grey"]);
});

test("a typed answer may stay empty", () => {
  assert.equal(after({ kind: "text" }).isComplete, true);
});
