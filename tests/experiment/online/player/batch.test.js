import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { load, setGlobal, skipPauses } from "./fakes.js";

const jatos = { batchSession: {} };
setGlobal("jatos", jatos);
const { claimSeat, digestId, isIneligible, markIneligible, seatName, nextNumber, fetchSeats } =
  await load("batch.js");

const TOKEN = "a".repeat(64);
const afterTheOthers = (others) => ({ number: others.length + 1 });
let session;

/** Makes the next write of a seat fail, after `meanwhile` has changed the session. */
function failNextClaim(meanwhile) {
  const { set } = jatos.batchSession;
  jatos.batchSession.set = async (name, value) => {
    assert.equal(jatos.batchSessionVersioning, true);
    jatos.batchSession.set = set;
    meanwhile(name, value);
    throw new Error("outdated");
  };
}

beforeEach(() => {
  skipPauses();
  session = { optseg: 1 };
  jatos.batchSession.getAll = () => session;
  jatos.batchSession.set = async (name, value) => (session[name] = value);
});

test("a newcomer gets the lowest number that is neither complete nor in use", () => {
  const others = [
    { number: 1, complete: true, seen: 0 },
    { number: 2, complete: false, seen: 100 },
  ];
  assert.equal(nextNumber([1, 2, 3], others, 50), 3);
  assert.equal(nextNumber([1, 2, 3], others, 150), 2);
  assert.equal(nextNumber([1, 2], others, 50), "busy");
  assert.equal(nextNumber([1], others, 50), "full");
});

test("the second of two people who pick at once picks again", async () => {
  failNextClaim(() => (session["person-other"] = { number: 1 }));
  assert.deepEqual(await claimSeat(TOKEN, afterTheOthers), { number: 2 });
});

test("a seat whose acknowledgement was lost is not taken twice", async () => {
  failNextClaim((name, value) => (session[name] = value));
  let picks = 0;
  assert.deepEqual(await claimSeat(TOKEN, () => ({ number: ++picks })), { number: 1 });
  assert.deepEqual(await fetchSeats(TOKEN), { existing: { number: 1 }, others: [] });
});

test("a session that looks empty while its channel is down is not believed", async () => {
  session = {};
  jatos.batchSession.set = () => Promise.reject(new Error("no channel"));
  await assert.rejects(fetchSeats(TOKEN), /no channel/);
});

test("the session holds neither a whole token nor an id", async () => {
  const [who, elsewhere] = await Promise.all([
    digestId("anna", "study"),
    digestId("anna", "other study"),
  ]);
  assert.match(who, /^[0-9a-f]{24}$/);
  assert.notEqual(who, elsewhere);
  assert.ok(!seatName(TOKEN).includes(TOKEN.slice(0, 17)));
  await markIneligible(who);
  assert.deepEqual([isIneligible(who), isIneligible(elsewhere)], [true, false]);
});
