import assert from "node:assert/strict";
import { test } from "node:test";

import { fakeScreen, load, sharedCases } from "./fakes.js";

const { nextFrame, frames, framesFor, hasRateChanged, waitUntilDue, measureRate } = await load("frames.js");

async function countHeldFrames(screen, ms) {
  const onset = await nextFrame();
  const first = screen.count;
  await waitUntilDue(onset, ms);
  await nextFrame();
  return screen.count - first;
}

test("durations get the same numbers of frames as in Python", () => {
  for (const shared of sharedCases("frames.json")) {
    assert.deepEqual({ ...shared, frames: framesFor(shared.ms, shared.rate) }, shared);
  }
});

test("the rate is measured as it is stored, in spite of dropped frames", async () => {
  fakeScreen(59.94).drops = [5, 6, 20];
  await measureRate();
  assert.equal(frames.rate, 59.9);
});

test("with a clock of whole milliseconds, 50 ms still has one length on each screen", async () => {
  for (const [rate, expected] of Object.entries({ 50: 3, 60: 3, 90: 5, 144: 7, 170: 9, 240: 12 })) {
    for (const error of [0.999, 1, 1.001]) {
      const screen = fakeScreen(rate * error, 1);
      await measureRate();
      assert.equal(await countHeldFrames(screen, 50), expected, `at ${screen.rate} Hz`);
    }
  }
});

test("a fast screen is measured for long enough to outweigh a clock of whole milliseconds", async () => {
  fakeScreen(170, 1).time += 0.9;
  await measureRate();
  assert.ok(Math.abs(frames.rate - 170) < 0.35, String(frames.rate));
});

test("a dropped frame is counted, and does not lengthen a stage", async () => {
  const screen = fakeScreen(60);
  await measureRate();
  frames.dropped = 0;
  screen.drops = [screen.count + 3];
  assert.equal(await countHeldFrames(screen, 100), 6);
  assert.equal(frames.dropped, 1);
});

test("a rate that falls is noticed, but not a few dropped frames", async () => {
  const screen = fakeScreen(60);
  await measureRate();
  screen.drops = [10, 20, 30, 31, 32].map((later) => screen.count + later);
  await waitUntilDue(frames.now, 3000);
  assert.equal(hasRateChanged(), false);
  screen.rate = 30;
  await waitUntilDue(frames.now, 3000);
  assert.equal(hasRateChanged(), true);
  await measureRate();
  assert.deepEqual([frames.rate, hasRateChanged()], [30, false]);
});
