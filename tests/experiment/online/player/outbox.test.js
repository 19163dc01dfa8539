import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { fakeStorage, fakeWindow, load, setGlobal, skipPauses } from "./fakes.js";

const { Outbox, rememberedIds, sendLeftovers } = await load("outbox.js");
const { Refused } = await load("retry.js");

const KEY = "study anna";
const numbers = (trials) => trials.map(({ trial }) => trial);
const upTo = (last) => Array.from({ length: last }, (_, at) => at + 1);
const UNREACHABLE = { send: () => new Promise(() => {}) };

/** Like the server, it stores each trial once and in order. It can lose its next replies. */
class Host {
  stored = [];
  sizes = [];
  repliesToLose = 0;

  async send(_, trials) {
    this.sizes.push(trials.length);
    for (const trial of trials) if (trial.trial === this.stored.length + 1) this.stored.push(trial);
    if (this.repliesToLose-- > 0) throw new Error("lost");
    return this.stored.length;
  }
}

function outboxWith(host, trials = []) {
  const outbox = new Outbox(host, KEY, "anna", () => {});
  for (const trial of trials) outbox.add({ trial });
  return outbox;
}

let send;
beforeEach(() => {
  send = fakeWindow();
  fakeStorage();
  skipPauses();
});

test("trials arrive in order and in small batches, although replies are lost", async () => {
  const host = Object.assign(new Host(), { repliesToLose: 2 });
  const outbox = outboxWith(host, upTo(120));
  await outbox.send();
  assert.deepEqual(numbers(host.stored), upTo(120));
  assert.deepEqual([Math.max(...host.sizes), outbox.kept.waiting], [50, []]);
});

test("the token and the waiting trials outlast a reload, and leaving asks first", async () => {
  const before = outboxWith(UNREACHABLE, [1, 2]);
  assert.ok(send("beforeunload").defaultPrevented);
  const host = new Host();
  const after = outboxWith(host);
  await after.send();
  assert.deepEqual([after.person.token, numbers(host.stored)], [before.person.token, [1, 2]]);
});

test("a server that went back to a backup gets the trials again", async () => {
  const host = new Host();
  const outbox = outboxWith(host, [1, 2, 3]);
  await outbox.send();
  host.stored.length = 1;
  outbox.add({ trial: 4 });
  await outbox.send();
  assert.deepEqual(numbers(host.stored), upTo(4));
});

test("trials that nobody has are repeated, and the waiting answers still count", async () => {
  outboxWith(UNREACHABLE).add({ trial: 2, answer: "first" });
  const host = new Host();
  await assert.rejects(outboxWith(host).send(), Refused);
  const outbox = outboxWith(host);
  outbox.resumeFrom(0);
  for (const trial of [1, 2]) outbox.add({ trial, answer: "repeated" });
  await outbox.send();
  assert.deepEqual(host.stored.map(({ answer }) => answer), ["repeated", "first"]);
});

test("without storage, trials are still sent", async () => {
  setGlobal("localStorage", undefined);
  const host = new Host();
  await outboxWith(host, [1, 2]).send();
  assert.deepEqual([numbers(host.stored), rememberedIds("study")], [[1, 2], []]);
});

test("a person who is forgotten leaves nothing behind", () => {
  const outbox = outboxWith(UNREACHABLE, [1]);
  assert.deepEqual([rememberedIds("study"), rememberedIds("other")], [["anna"], []]);
  outbox.forget();
  outbox.remember({ showing: 2 });
  assert.deepEqual(Object.keys(localStorage), []);
});

test("an earlier person's trials are sent, or deleted if they have withdrawn", async () => {
  outboxWith(UNREACHABLE, upTo(60));
  const host = new Host();
  await sendLeftovers(host, KEY);
  assert.deepEqual([numbers(host.stored), JSON.parse(localStorage[KEY]).waiting], [upTo(60), []]);
  outboxWith(UNREACHABLE, [61]);
  await sendLeftovers({ send: () => Promise.reject(new Refused("withdrawn")) }, KEY);
  assert.deepEqual(Object.keys(localStorage), []);
});
