import assert from "node:assert/strict";
import { test } from "node:test";

import { load } from "./fakes.js";

const { play, remainingSteps } = await load("timeline.js");

/** Plays the timeline. Screens that expect something, or can end it, get the next of those answers. */
async function played(timeline, answers) {
  const shown = [];
  const kept = [];
  async function show(screen) {
    shown.push(screen.name);
    return { values: ["expected" in screen || screen.instead ? answers.shift() : 0] };
  }
  const instead = await play(timeline, show, (step, { values }) => kept.push([step.name, values[0]]));
  return { shown: shown.join(" "), kept, instead };
}

const feedback = { right: [{ name: "right" }], wrong: [{ name: "wrong" }], late: [{ name: "late" }] };
const practice = {
  name: "practice",
  question: "practice_rounds",
  screens: [1, 2].map((trial) => ({ name: `p${trial}`, expected: "yes", trial })),
  again: [{ name: "again" }],
  criterion: 0.75,
  most: 3,
};

test("feedback follows the answer", async () => {
  const trial = { name: "item", expected: "yes", feedback };
  const { shown } = await played([trial, trial, trial], ["yes", "no", null]);
  assert.equal(shown, "item right item wrong item late");
});

test("a screen that needs an answer is skipped after a time-out, and stored as empty", async () => {
  const trial = [{ name: "item", expected: "yes" }, { name: "sure", if_answered: true }];
  const { shown, kept } = await played([...trial, ...trial], ["no", null]);
  assert.equal(shown, "item sure item");
  assert.deepEqual(kept.at(-1), ["sure", null]);
});

test("declining ends the timeline", async () => {
  const timeline = [{ name: "consent", instead: { values: [1], why: "declined" } }, { name: "age" }];
  const declined = await played(timeline, [1]);
  assert.deepEqual([declined.shown, declined.instead.why], ["consent", "declined"]);
  const agreed = await played(timeline, [0]);
  assert.deepEqual([agreed.shown, agreed.instead], ["consent age", null]);
});

test("practice is repeated until it is passed, and its rounds are stored", async () => {
  const { shown, kept } = await played([practice], ["yes", "no", "yes", "yes"]);
  assert.equal(shown, "p1 p2 again p1 p2");
  assert.deepEqual(kept.at(-1), ["practice", 2]);
});

test("practice ends after its most rounds, counting those before a reload", async () => {
  const { shown, kept } = await played([{ ...practice, rounds_done: 2 }], ["no", "no"]);
  assert.equal(shown, "again p1 p2");
  assert.deepEqual(kept.at(-1), ["practice", 3]);
});

test("someone who comes back gets what follows their last trial", () => {
  const later = [{ name: "t3", trial: 3 }, { name: "break" }, { name: "t4", trial: 4 }];
  const script = { opening: 1, screens: [{ name: "instructions" }, practice, ...later] };
  const names = (done, about) => remainingSteps(script, done, about).map(({ name }) => name).join(" ");
  assert.equal(names(2, {}), "practice t3 break t4");
  assert.equal(names(2, { practice_rounds: 1 }), "t3 break t4");
  assert.equal(names(3, { practice_rounds: 1 }), "break t4");
});
