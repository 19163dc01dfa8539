import assert from "node:assert/strict";
import { test } from "node:test";

import { fakeStorage, fakeWindow, load, setGlobal } from "./fakes.js";

const { Outbox } = await load("outbox.js");
const { playSession, countAnswered } = await load("session.js");

const timed = (name, more) => ({ name, stages: [], ...more });
const script = () => ({
  trials: 3,
  opening: 2,
  screens: [
    { name: "instructions" },
    timed("key"),
    {
      question: "practice_rounds",
      screens: [timed("practice", { expected: "yes", trial: 1 })],
      again: [],
      criterion: 1,
      most: 3,
    },
    timed("item", { is_part: true }),
    timed("sure", { trial: 2 }),
    { name: "break" },
    timed("last", { trial: 3 }),
  ],
});

/** Plays the script. `answers` has the next answers to each screen, where they are not "yes". */
async function session({ done = 0, kept = {}, answers = {}, wantsInstructions = true }) {
  fakeWindow();
  fakeStorage();
  setGlobal("navigator", { userAgent: "Firefox/140.0 Linux", maxTouchPoints: 0 });
  const outbox = new Outbox({ send: () => new Promise(() => {}) }, "key", "", assert.fail);
  outbox.remember(kept);
  const shown = [];
  const runner = {
    before: { focus_lost: 0, away: 0 },
    countBefore: ({ focus_lost = 0 }) => (runner.before.focus_lost += focus_lost),
    showProgress() {},
    async show({ name }) {
      shown.push(name);
      return { values: ["yes"], focus_lost: 0, ...answers[name]?.shift() };
    },
  };
  await playSession({ script: script(), done }, runner, outbox, wantsInstructions);
  return { shown: shown.join(" "), trials: outbox.kept.waiting, outbox };
}

test("each trial is stored once, with the answers to all of its screens", async () => {
  const { shown, trials, outbox } = await session({});
  assert.equal(shown, "instructions key practice item sure break last");
  assert.deepEqual(trials.map(({ trial, answers }) => [trial, answers.length]), [[1, 1], [2, 2], [3, 1]]);
  assert.equal(trials[0].browser, "Firefox 140 Linux");
  assert.equal(countAnswered({ done: 1 }, outbox), 3);
});

test("only the first round of practice is stored, and the later trials count the rounds", async () => {
  const { trials } = await session({ answers: { practice: [{ values: ["no"] }] } });
  assert.deepEqual(trials.map(({ answers }) => answers[0].values[0]), ["no", "yes", "yes"]);
  assert.deepEqual(trials.map(({ about }) => about.practice_rounds), [undefined, 2, 2]);
});

test("leaving during a break is stored with the next trial, apart from its own screens", async () => {
  const { trials } = await session({ answers: { break: [{ focus_lost: 2 }] } });
  assert.deepEqual(trials.map(({ before }) => before.focus_lost), [0, 0, 2]);
  assert.equal(trials[2].answers[0].focus_lost, 0);
});

test("someone who goes on without the instructions still tries the keys", async () => {
  const { shown } = await session({ done: 2, wantsInstructions: false });
  assert.equal(shown, "key break last");
});

test("a trial that was on the screen during a reload is marked", async () => {
  const [during] = (await session({ done: 2, kept: { showing: 3 } })).trials;
  assert.deepEqual([during.answers[0].focus_lost, during.before.focus_lost], [1, 0]);
  const [between] = (await session({ done: 2 })).trials;
  assert.deepEqual([between.answers[0].focus_lost, between.before.focus_lost], [0, 1]);
});

test("someone who has finished sees nothing", async () => {
  assert.equal((await session({ done: 3 })).shown, "");
});
