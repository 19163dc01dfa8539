// One person's trials: which screens are left, and what is stored of them.

import { browserName } from "./browser_name.js";
import { isCoarse } from "./clock.js";
import { frames } from "./frames.js";
import { fetchAhead, picturesIn } from "./pictures.js";
import { play, remainingSteps } from "./timeline.js";

/** @import {Outbox} from "./outbox.js" */
/** @import {Runner} from "./runner.js" */
/** @import {Answer, Place, Screen, Step} from "./types.js" */

/**
 * Counts the trials that were answered, whether or not the host has them yet.
 *
 * @param {Place} place
 * @param {Outbox} outbox
 */
export function countAnswered({ done }, outbox) {
  return Math.max(done, outbox.kept.waiting.at(-1)?.trial ?? 0);
}

/**
 * Plays the screens that a participant has left, and puts each finished trial in the outbox.
 *
 * @param {Place} place Its `done` includes the trials that wait in the outbox.
 * @param {Runner} runner
 * @param {Outbox} outbox
 * @param {boolean} wantsInstructions Someone who comes back may go on without them.
 */
export async function playSession({ script, done }, runner, outbox, wantsInstructions) {
  if (done >= script.trials) return;
  const screens = remainingSteps(script, done, outbox.kept.about);
  const practice = screens.find((step) => "criterion" in step);
  const practiceTrials = practice?.screens.map((step) => ("trial" in step && step.trial) || 0) ?? [];
  const lastPractice = Math.max(0, ...practiceTrials);
  if (practice && done >= lastPractice) {
    practice.rounds_done = Math.max(1, outbox.kept.rounds);
    outbox.remember({ rounds: practice.rounds_done });
  }
  let opening = script.screens.slice(0, script.opening);
  fetchAhead(picturesIn(screens));
  runner.showProgress(done / script.trials);
  // A trial that was on the screen when the page closed is seen for the second time.
  const interrupted = outbox.kept.showing;
  if (done) runner.countBefore({ focus_lost: Number(interrupted <= done) });
  // Those that are timed remind them of the keys.
  if (!wantsInstructions) opening = opening.filter((step) => "stages" in step);

  let browser = browserName(navigator);
  // The analysis looks for these words, as COARSE_CLOCK in timing.py.
  if (isCoarse(() => performance.now())) browser += " coarse clock";

  /** @type {Answer[]} */
  let parts = [];

  /**
   * Shows a screen, and first notes in the browser's storage that its trial has been seen.
   *
   * @param {Screen} screen
   */
  function show(screen) {
    if (screen.is_part || (screen.trial ?? 0) > done) outbox.remember({ showing: done + 1 });
    return runner.show(screen);
  }

  /**
   * Keeps a screen's answer, and puts its trial in the outbox if that was the trial's last screen.
   *
   * @type {(step: Step, answer: Answer) => void}
   */
  function storeAnswer(step, answer) {
    const { about } = outbox.kept;
    if (step.question) outbox.remember({ about: { ...about, [step.question]: answer.values[0] } });
    if ("criterion" in step) return;
    if (!step.is_part && !step.trial) return runner.countBefore(answer);
    parts.push(answer);
    if (!step.trial) return;
    if (step.trial > done) {
      done = step.trial;
      if (interrupted === done) parts[0].focus_lost = (parts[0].focus_lost ?? 0) + 1;
      const conditions = { frame_rate: frames.rate, browser, time: Date.now() / 1000 };
      outbox.add({ trial: done, answers: parts, before: runner.before, about, ...conditions });
      runner.before = { focus_lost: 0, away: 0 };
      runner.showProgress(done / script.trials);
    } else parts.forEach((part) => runner.countBefore(part)); // practice, once more
    parts = [];
    if (step.trial === lastPractice) outbox.remember({ rounds: outbox.kept.rounds + 1 });
  }

  await play([...opening, ...screens], show, storeAnswer);
}
