// The order in which screens are played. It follows `play` in timeline.py.

/** @import {Answer, Practice, Screen, Script, Step} from "./types.js" */
/** @typedef {(screen: Screen) => Promise<Answer>} Show */
/** @typedef {(step: Step, answer: Answer) => void} Keep */

/**
 * Shows a timeline's screens in order, with their feedback and practice, and passes each answer to
 * `onAnswer`.
 *
 * @param {Step[]} timeline
 * @param {Show} show
 * @param {Keep} onAnswer
 * @returns {Promise<Screen["instead"] | null>} What comes instead of the rest, if an answer ended it.
 */
export async function play(timeline, show, onAnswer = () => {}) {
  /** @type {"right" | "wrong" | "late"} */
  let verdict = "late";
  for (const step of timeline) {
    if ("criterion" in step) {
      await practise(step, show, onAnswer);
      continue;
    }
    /** @type {Answer} */
    let answer = { values: [null], rt: null, rt_first: null };
    if (!(step.if_answered && verdict === "late")) answer = await show(step);
    onAnswer(step, answer);
    const [value] = answer.values;
    if ("expected" in step) {
      if (value === null) verdict = "late";
      else verdict = value === step.expected ? "right" : "wrong";
    }
    if (step.feedback) await play(step.feedback[verdict], show, onAnswer);
    if (step.instead?.values.includes(value)) return step.instead;
  }
  return null;
}

/**
 * Repeats the practice until enough answers are right or its rounds are used up, and reports the
 * number of rounds.
 *
 * @param {Practice} practice
 * @param {Show} show
 * @param {Keep} onAnswer
 */
async function practise(practice, show, onAnswer) {
  let rounds = Math.min(practice.rounds_done ?? 0, practice.most);
  while (rounds < practice.most) {
    let nCorrect = 0;
    let nScored = 0;
    const screens = rounds > 0 ? [...practice.again, ...practice.screens] : practice.screens;
    rounds += 1;
    await play(screens, show, (step, answer) => {
      if ("expected" in step) {
        nScored += 1;
        if (answer.values[0] === step.expected) nCorrect += 1;
      }
      onAnswer(step, answer);
    });
    if (nCorrect >= practice.criterion * nScored) break;
  }
  onAnswer(practice, { values: [rounds], rt: 0, rt_first: 0 });
}

/**
 * Returns the steps that are left after the instructions and `done` trials. A round of practice
 * that was broken off starts again.
 *
 * @param {Script} script
 * @param {number} done
 * @param {object} about
 */
export function remainingSteps({ screens, opening }, done, about) {
  const last = screens.findLastIndex((step) =>
    "criterion" in step ? step.question in about : (step.trial ?? Infinity) <= done,
  );
  return screens.slice(Math.max(opening, last + 1));
}
