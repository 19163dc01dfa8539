// One screen of a study, for its author to look at. A timed one is played over and over.

import { nextFrame, measureRate } from "./frames.js";
import { layOut, buildLayer } from "./layers.js";
import { stage, useFont } from "./page.js";
import { showTimed } from "./timed.js";

const LONGEST_MS = 1500;

/** @type {{screen: import("./types.js").Screen, font: string}} */
const { screen, font } = await (await fetch("screen.json", { cache: "no-store" })).json();
useFont(font);
if (screen.stages?.length) {
  await measureRate();
  for (;;) {
    await showTimed(screen, { kind: "keys", keys: {}, timeout_ms: LONGEST_MS }, await nextFrame());
    stage.replaceChildren();
  }
}
const { elements, response } = screen;
const parts = response.kind === "keys" ? elements : layOut(elements, response).parts;
const { layer } = await buildLayer(parts.filter(({ slides }) => !slides));
layer.style.visibility = "";
