// The order in which screens are played. It follows `play` in timeline.py.

/** @import {Answer, Practice, Screen, Script, Step} from "./types.js" */
/** @typedef {(screen: Screen) => Promise<Answer>} Show */
/** @typedef {(step: Step, answer: Answer) => void} Keep */

/**
 * @param {Step[]} timeline
 * @param {Show} show
 * @param {Keep} keep
 * @returns {Promise<Screen["instead"] | null>} What comes instead of the rest, if an answer ended it.
 */
export async function play(timeline, show, keep = () => {}) {
  /** @type {"right" | "wrong" | "late"} */
  let verdict = "late";
  for (const step of timeline) {
    if ("criterion" in step) {
      await practise(step, show, keep);
      continue;
    }
    /** @type {Answer} */
    let answer = { values: [null], rt: null, rt_first: null };
    if (!(step.if_answered && verdict === "late")) answer = await show(step);
    keep(step, answer);
    const [value] = answer.values;
    if ("expected" in step) {
      verdict = value === null ? "late" : value === step.expected ? "right" : "wrong";
    }
    if (step.feedback) await play(step.feedback[verdict], show, keep);
    if (step.instead?.values.includes(value)) return step.instead;
  }
  return null;
}

/**
 * @param {Practice} practice
 * @param {Show} show
 * @param {Keep} keep
 */
async function practise(practice, show, keep) {
  let rounds = Math.min(practice.rounds_done ?? 0, practice.most);
  while (rounds < practice.most) {
    let [right, asked] = [0, 0];
    const screens = [...(rounds++ ? practice.again : []), ...practice.screens];
    await play(screens, show, (step, answer) => {
      if ("expected" in step) {
        asked += 1;
        right += Number(answer.values[0] === step.expected);
      }
      keep(step, answer);
    });
    if (right >= practice.criterion * asked) break;
  }
  keep(practice, { values: [rounds], rt: 0, rt_first: 0 });
}

/**
 * What is left after the instructions. A round of practice that was broken off starts again.
 *
 * @param {Script} script
 * @param {number} done
 * @param {object} about
 */
export function rest({ screens, opening }, done, about) {
  const last = screens.findLastIndex((step) =>
    "criterion" in step ? step.question in about : (step.trial ?? Infinity) <= done,
  );
  return screens.slice(Math.max(opening, last + 1));
}
