// The timing of a screen whose stages last whole frames, and which ends at a key or a time-out.

import { frame, frames, hold, isDue } from "./frames.js";
import { onKeys, timeOf } from "./keys.js";

/** @import {Answer, Keys, Screen} from "./types.js" */

/**
 * @typedef {object} Display
 * @property {(place: number) => void} show Shows the stage at that place, or none for -1.
 * @property {() => void} markReady Is called once the last stage can be answered.
 */

/**
 * Returns the screen's stages, with its own elements as the last.
 *
 * @param {Screen} screen
 */
export function stagesOf(screen) {
  return [...(screen.stages ?? []), { name: "target", ms: 0, elements: screen.elements }];
}

/**
 * @param {Screen} screen
 * @param {Keys} response
 * @param {number} since When the blank before it began.
 * @param {Display} display
 * @returns {Promise<[Answer, number]>} With the time at which the screen went blank again.
 */
export async function playStages(screen, response, since, display) {
  const stages = stagesOf(screen);
  /** @type {{key: string, time: number}[]} */
  const presses = [];
  const listening = new AbortController();
  /** @type {(key: string, event: KeyboardEvent) => void} */
  const pressed = (key, event) => {
    event.preventDefault();
    if (key in response.keys) presses.push({ key, time: timeOf(event) });
  };
  onKeys(listening.signal, pressed, true);

  /** @param {number} place */
  function change(place) {
    display.show(place);
    return frame();
  }

  await frame();
  await hold(since, screen.blank_ms);
  frames.dropped = 0;
  const onsets = [since];
  let onset = since;
  for (const [at, { ms }] of stages.entries()) {
    onsets.push((onset = await change(at)));
    await hold(onset, ms);
  }
  const { dropped } = frames;

  const deadline = onset + (response.timeout_ms || Infinity);
  const hasKeys = Object.keys(response.keys).length > 0;
  display.markReady();
  const lasts = screen.shown_ms || (hasKeys ? 0 : response.timeout_ms);
  const answered = () => presses.find(({ time }) => onset < time && time <= deadline);
  /** @type {number | null} */
  let ended = null;
  while (!answered() && frames.now <= deadline && (hasKeys || ended === null)) {
    if (ended === null && lasts && isDue(onset, lasts)) ended = await change(-1);
    else await frame();
  }
  ended ??= await change(-1);
  listening.abort();
  onsets.push(ended);

  const names = ["interval", ...stages.map(({ name }) => name)];
  const shown = Object.fromEntries(names.map((name, at) => [name, onsets[at + 1] - onsets[at]]));
  const press = answered();
  const rt = press ? (press.time - onset) / 1000 : null;
  const values = [press ? response.keys[press.key] : null];
  return [{ values, rt, rt_first: rt, shown, dropped }, Math.max(ended, press?.time ?? 0)];
}
