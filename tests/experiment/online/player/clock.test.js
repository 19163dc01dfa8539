import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./fakes.js";

const { isCoarse } = await load("clock.js");

/** Each reading takes a microsecond, and the first is followed by a pause. */
function clock(step, pause = 0) {
  let readings = 0;
  return () => step * Math.floor((readings / 1000 + (readings++ ? pause : 0)) / step);
}

test("only steps of more than a few milliseconds are coarse", () => {
  const found = [0.1, 1, 2, 16.67, 100].map((step) => isCoarse(clock(step)));
  assert.deepEqual(found, [false, false, false, true, true]);
});

test("a busy moment does not make a clock coarse", () => {
  assert.equal(isCoarse(clock(1, 50)), false);
});
