// What the player reads from texts: the id in a link, the browser's name and a paragraph's direction.

import assert from "node:assert/strict";
import { test } from "node:test";

import { load, sharedCases } from "./fakes.js";

const { browserName } = await load("browser_name.js");
const { directionOf } = await load("direction.js");
const { idInLink } = await load("ids.js");

const idOf = (link, remembered = []) =>
  idInLink(new URLSearchParams(link), ["PROLIFIC_PID", "id"], remembered);

test("the id is the first named part of the link, however that is capitalised", () => {
  assert.equal(idOf("?id=7&prolific_pid=+Ab%26c+"), "Ab&c");
  assert.equal(idOf("?ID=7"), "7");
  assert.equal(idOf("?other=7"), "");
});

test("a placeholder, a control character or an overlong text is no id", () => {
  for (const id of ["{{%25PROLIFIC_PID%25}}", "%25SURVEY_CODE%25", "a%00b", "x".repeat(101)]) {
    assert.equal(idOf(`?PROLIFIC_PID=${id}`), "", id);
    assert.equal(idOf(`?PROLIFIC_PID=${id}&id=7`), "7", id);
  }
});

test("someone who has begun keeps an id from another part of the link", () => {
  assert.equal(idOf("?worker=Anna", ["anna"]), "Anna");
});

test("a browser is stored under its own name, and not under those that it imitates", () => {
  const chrome = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
  const webKit = "AppleWebKit/605.1.15 (KHTML, like Gecko)";
  const iPhone = `(iPhone; CPU iPhone OS 17_5 like Mac OS X) ${webKit}`;
  const mac = `(Macintosh; Intel Mac OS X 10_15_7) ${webKit} Version/17.5 Safari/605.1.15`;
  const cases = {
    "Chrome 140 Windows": `(Windows NT 10.0; Win64; x64) ${chrome}`,
    "Edge 141 Windows": `(Windows NT 10.0; Win64; x64) ${chrome} Edg/141.0.0.0`,
    "Edge 141 Android": `(Linux; Android 10; K) ${chrome} EdgA/141.0.0.0`,
    "Samsung 28 Android": `(Linux; Android 10; K) SamsungBrowser/28.0 ${chrome}`,
    "Firefox 140 Mac": "(Macintosh; Intel Mac OS X 10.15; rv:140.0) Gecko/20100101 Firefox/140.0",
    "Safari 17 Mac": mac,
    "Safari 17 iPhone": `${iPhone} Version/17.5 Mobile/15E148 Safari/604.1`,
    "Chrome 140 iPhone": `${iPhone} CriOS/140.0.7339.122 Mobile/15E148 Safari/604.1`,
    "Firefox 143 iPhone": `${iPhone} FxiOS/143.0 Mobile/15E148 Safari/605.1.15`,
    "WebKit 605 Linux": `(X11; Linux x86_64) ${webKit} Version/60.5 Safari/605.1.15`,
    browser: "unknown",
  };
  for (const [name, userAgent] of Object.entries(cases)) {
    assert.equal(browserName({ userAgent, maxTouchPoints: 0 }), name);
  }
  assert.equal(browserName({ userAgent: mac, maxTouchPoints: 5 }), "Safari 17 iPad");
});

test("a paragraph is read from the same side as in the window", () => {
  for (const { text, direction } of sharedCases("directions.json")) {
    assert.equal(directionOf(text), direction, text);
  }
});
