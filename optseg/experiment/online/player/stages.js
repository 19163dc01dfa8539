// The timing of a screen whose stages last whole frames, and which ends at a key or a time-out.

import { nextFrame, frames, waitUntilDue, isDue } from "./frames.js";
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
 * Shows a timed screen's stages frame by frame, and resolves to the first key in time, with the
 * measured durations.
 *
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
  const onPress = (key, event) => {
    event.preventDefault();
    if (key in response.keys) presses.push({ key, time: timeOf(event) });
  };
  onKeys(listening.signal, onPress, true);

  /**
   * Shows the stage at this index, or none for -1, and resolves to the time of its first frame.
   *
   * @param {number} place
   */
  function showStage(place) {
    display.show(place);
    return nextFrame();
  }

  await nextFrame();
  await waitUntilDue(since, screen.blank_ms);
  frames.dropped = 0;
  const onsets = [since];
  let onset = since;
  for (const [index, { ms }] of stages.entries()) {
    onset = await showStage(index);
    onsets.push(onset);
    await waitUntilDue(onset, ms);
  }
  const { dropped } = frames;

  const deadline = onset + (response.timeout_ms || Infinity);
  const hasKeys = Object.keys(response.keys).length > 0;
  display.markReady();
  const targetMs = screen.shown_ms || (hasKeys ? 0 : response.timeout_ms);
  const firstValidPress = () => presses.find(({ time }) => onset < time && time <= deadline);
  /** @type {number | null} */
  let ended = null;
  while (!firstValidPress() && frames.now <= deadline && (hasKeys || ended === null)) {
    if (ended === null && targetMs && isDue(onset, targetMs)) ended = await showStage(-1);
    else await nextFrame();
  }
  ended ??= await showStage(-1);
  listening.abort();
  onsets.push(ended);

  const names = ["interval", ...stages.map(({ name }) => name)];
  const shown = Object.fromEntries(names.map((name, index) => [name, onsets[index + 1] - onsets[index]]));
  const press = firstValidPress();
  const rt = press ? (press.time - onset) / 1000 : null;
  const values = [press ? response.keys[press.key] : null];
  return [{ values, rt, rt_first: rt, shown, dropped }, Math.max(ended, press?.time ?? 0)];
}
