import assert from "node:assert/strict";
import { test } from "node:test";

import { fakeScreen, fakeWindow, load } from "./fakes.js";

const { nextFrame, measureRate } = await load("frames.js");
const { playStages } = await load("stages.js");

const STAGES = [
  { name: "mask", ms: 100, elements: [] },
  { name: "prime", ms: 50, elements: [] },
];
const PRIMED = { name: "timed", blank_ms: 200, stages: STAGES, elements: [] };
const KEYS = { kind: "keys", keys: { f: "nonword", j: "word" }, timeout_ms: 1000 };
const ITEM_ONSET_MS = 350;

/** Plays a screen at 100 Hz. Each press has a key, and a time in ms from the item's planned onset. */
async function play(presses, screen = PRIMED, response = KEYS) {
  const send = fakeWindow();
  const monitor = fakeScreen(100, 1);
  await measureRate();
  const since = await nextFrame();
  const waiting = presses.map(({ at, ...press }) => ({ time: since + ITEM_ONSET_MS + at, ...press }));
  monitor.beforeFrame = () => {
    while (waiting[0]?.time <= monitor.time) {
      const { time, ...press } = waiting.shift();
      send("keydown", { timeStamp: time, ...press });
    }
  };
  const places = [];
  const display = { show: (place) => places.push(place), markReady() {} };
  const [answer] = await playStages(screen, response, since, display);
  return { ...answer, places };
}

test("each stage lasts its frames, and the time runs from the item to the key's own stamp", async () => {
  const { values, rt, shown, dropped, places } = await play([{ key: "j", at: 423 }]);
  assert.deepEqual([values, rt, dropped], [["word"], 0.423, 0]);
  assert.deepEqual(shown, { interval: 200, mask: 100, prime: 50, target: 440 });
  assert.deepEqual(places, [0, 1, 2, -1]);
});

test("keys before the item, other keys and second answers do not count", async () => {
  const presses = [["j", -20], ["k", 100], ["f", 301], ["j", 302]].map(([key, at]) => ({ key, at }));
  const { values, rt } = await play(presses);
  assert.deepEqual([values, rt], [["nonword"], 0.301]);
});

test("a key with a time stamp of 0 counts from when it arrives", async () => {
  const { values, rt } = await play([{ key: "f", at: 400, timeStamp: 0 }]);
  assert.deepEqual([values, rt], [["nonword"], 0.4]);
});

test("a key after the time-out is no answer", async () => {
  assert.deepEqual((await play([{ key: "f", at: 999 }])).values, ["nonword"]);
  const { values, rt } = await play([{ key: "f", at: 1001 }]);
  assert.deepEqual([values, rt], [[null], null]);
});

test("an item that has gone can still be answered", async () => {
  const { rt, shown } = await play([{ key: "f", at: 600 }], { ...PRIMED, shown_ms: 200 });
  assert.deepEqual([rt, shown.target], [0.6, 200]);
});

test("a screen without keys is seen for its time", async () => {
  const noKeys = { ...KEYS, keys: {}, timeout_ms: 300 };
  const { values, shown } = await play([{ key: "f", at: 50 }], PRIMED, noKeys);
  assert.deepEqual([values, shown.target], [[null], 300]);
});
