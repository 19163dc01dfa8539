import assert from "node:assert/strict";
import { test } from "node:test";

import { fakeWindow, load, setGlobal } from "./fakes.js";

const { keyName, onKeys, timeOf } = await load("keys.js");

test("a Latin letter or a digit is named by what it types, and any other key by its place", () => {
  const cases = [
    ["F", "KeyF", "f"],
    ["a", "KeyQ", "a"], // French
    ["é", "Digit2", "2"],
    ["а", "KeyF", "f"], // Russian
    ["ח", "KeyJ", "j"], // Hebrew
    ["3", "Numpad3", "3"],
    ["ArrowLeft", "Numpad4", "left"],
    ["Enter", "NumpadEnter", "enter"],
    [" ", "Space", "space"],
    ["Shift", "ShiftLeft", ""],
  ];
  for (const [key, code, name] of cases) assert.equal(keyName({ key, code }), name, code);
});

test("a shortcut is no answer", () => {
  for (const held of ["ctrlKey", "metaKey", "altKey"]) {
    assert.equal(keyName({ key: "f", code: "KeyF", [held]: true }), "");
  }
});

test("the Enter that picks an input method's candidate is no answer", () => {
  const enter = { key: "Enter", code: "Enter", keyCode: 13, isComposing: false };
  assert.equal(keyName(enter), "enter");
  assert.equal(keyName({ ...enter, isComposing: true }), "");
  assert.equal(keyName({ ...enter, keyCode: 229 }), ""); // Safari
});

test("a time stamp counts if it can be true, and otherwise the clock does", () => {
  setGlobal("performance", { now: () => 60_000 });
  for (const timeStamp of [59_990, 58_000, 60_001]) assert.equal(timeOf({ timeStamp }), timeStamp);
  for (const timeStamp of [0, -5, 1000, 1.7e12, NaN]) assert.equal(timeOf({ timeStamp }), 60_000);
  setGlobal("performance", { now: () => 900 });
  assert.equal(timeOf({ timeStamp: 0 }), 900);
});

test("a held key answers once, and only untimed screens let arrows repeat", () => {
  for (const [isTimed, expected] of [[false, ["f", "left"]], [true, ["f"]]]) {
    const send = fakeWindow();
    const listening = new AbortController();
    const names = [];
    onKeys(listening.signal, (name) => names.push(name), isTimed);
    send("keydown", { key: "f" });
    assert.ok(send("keydown", { key: "f", repeat: true }).defaultPrevented);
    send("keydown", { key: "ArrowLeft", repeat: true });
    listening.abort();
    send("keydown", { key: "j" });
    assert.deepEqual(names, expected);
  }
});
