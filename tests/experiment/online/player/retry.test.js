import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { fakeWindow, load, setGlobal, skipPauses } from "./fakes.js";

const { Refused, fetchInTime, withRetries } = await load("retry.js");

/** Returns a call that fails that many times, and then gives the number of its attempts. */
function failing(times, error = new Error("down")) {
  let attempts = 0;
  return async () => {
    if (++attempts <= times) throw error;
    return attempts;
  };
}

test("a call is repeated, with pauses that grow up to a limit", async () => {
  fakeWindow();
  const pauses = skipPauses();
  assert.equal(await withRetries(failing(12)), 13);
  assert.ok(pauses[0] < 400 && pauses.at(-1) >= 4000 && Math.max(...pauses) <= 12_000, String(pauses));
});

test("a refusal is final", async () => {
  await assert.rejects(withRetries(failing(1, new Refused("full"))), { message: "full" });
});

test("a pause ends when the network is back", async () => {
  const send = fakeWindow();
  setGlobal("setTimeout", () => setImmediate(() => send("online")));
  assert.equal(await withRetries(failing(1)), 2);
});

test("a request without a reply is given up", async () => {
  const delays = skipPauses();
  setGlobal("fetch", async (_, { signal }) => {
    await once(signal, "abort");
    throw signal.reason;
  });
  await assert.rejects(fetchInTime("api/front"), { name: "AbortError" });
  assert.deepEqual(delays, [60_000]);
});
