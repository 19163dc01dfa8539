import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./fakes.js";

const { fitToWindow } = await load("small_screens.js");

// Each letter is 7 px wide, and each line 18 px high.
const LETTERS = {
  longestWord: ({ text }) => 7 * Math.max(...text.split(" ").map((word) => word.length)),
  textHeight: ({ text }, width) => 18 * Math.ceil((7 * text.length) / width),
};
LETTERS.fullTextHeight = LETTERS.textHeight;
const PHONE = { across: 258, down: 512, width: 320, height: 512, ...LETTERS };
const LAPTOP = { across: 768, down: 768, width: 1366, height: 768, ...LETTERS };

function scale(points, label = "low") {
  const apart = 1.06 / points;
  const targets = Array.from({ length: points }, (_, at) => ({
    value: at,
    box: [(at - (points - 1) / 2) * apart, -0.1, apart - 0.02, 0.1],
  }));
  const parts = [
    { kind: "text", text: label, box: [targets[0].box[0], -0.21, 0.26, 0.09] },
    ...targets.map(({ value, box }) => ({ kind: "text", text: String(value), box })),
  ];
  return [parts, { kind: "choice", slots: [targets], confirm: { box: [0, -0.4, 0.32, 0.075] } }];
}

const overlap = (a, b) =>
  [0, 1].every((axis) => Math.abs(a[axis] - b[axis]) < (a[axis + 2] + b[axis + 2]) / 2);

test("nothing moves where there is room", () => {
  const [parts, response] = scale(9);
  assert.deepEqual(fitToWindow(parts, response, LAPTOP), { parts, response, height: 1 });
});

test("on a phone, every scale has large buttons in their order, each under its own label", () => {
  for (let points = 2; points <= 9; points++) {
    const { parts, response } = fitToWindow(...scale(points), PHONE);
    const boxes = response.slots[0].map(({ box }) => box);
    assert.deepEqual(parts.slice(1).map(({ box }) => box), boxes);
    assert.ok(boxes.every(([x], at) => !at || x > boxes[at - 1][0]));
    boxes.push(response.confirm.box);
    for (const box of boxes) {
      const [x, , width, height] = box;
      assert.ok(width * 258 >= 40 && height * 512 >= 40, `${points} points: ${box}`);
      assert.ok((Math.abs(x) + width / 2) * 258 <= 160);
      assert.ok(!boxes.some((other) => other !== box && overlap(box, other)));
    }
  }
});

test("a long word gets a wider box within the window", () => {
  const [x, , width] = fitToWindow(...scale(5, "außerordentlich"), PHONE).parts[0].box;
  assert.ok(width * 258 >= 7 * 15 && (x - width / 2) * 258 >= -160);
});

test("the page grows only when its empty bands are used up", () => {
  assert.ok(Math.abs(fitToWindow(...scale(9), PHONE).height - 1) < 1e-9);
  const { parts, height } = fitToWindow(...scale(9, "word ".repeat(60)), PHONE);
  assert.ok(height > 1 && parts[0].box[3] * 512 >= PHONE.textHeight(parts[0], 0.26 * 258));
});

test("the planned screen is left as it was, for a round of practice that comes again", () => {
  const planned = scale(9);
  fitToWindow(...planned, PHONE);
  assert.deepEqual(planned, scale(9));
});
