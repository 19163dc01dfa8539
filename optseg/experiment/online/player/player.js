// A visit, from the link to the last page. The player knows no task, and no server.

import { frames, measureRate } from "./frames.js";
import { idInLink } from "./ids.js";
import { claimCredit, showLastPage, startAnew } from "./last_page.js";
import { Outbox, rememberedIds, sendLeftovers } from "./outbox.js";
import { askWithNotice, stage, useFont, explainLongWait } from "./page.js";
import { Refused, withRetries } from "./retry.js";
import { Runner } from "./runner.js";
import { playSession, countAnswered } from "./session.js";
import { play } from "./timeline.js";

/** @import {LastPage} from "./last_page.js" */
/** @import {Front, Host, Screen, Value} from "./types.js" */

/**
 * Asks someone who has begun how to go on. Without an id, they may be another person at the same
 * computer.
 *
 * @param {Front} front
 * @param {Outbox} outbox
 * @param {boolean} hasAnswers
 * @returns {Promise<"go on" | "instructions" | "someone else">}
 */
async function welcomeBack({ texts, date_language }, outbox, hasAnswers) {
  if (outbox.person.id) {
    if (!hasAnswers) return "instructions";
    const chosen = await askWithNotice("welcome_back", texts.welcome_back, [texts.go_on, texts.read_again]);
    return chosen ? "instructions" : "go on";
  }
  const { began } = outbox.kept;
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  const when = began ? ` (${new Date(began).toLocaleString(date_language || undefined, style)})` : "";
  const choices = hasAnswers ? [texts.go_on, texts.read_again] : [texts.go_on];
  const buttons = [...choices.map((choice) => `${texts.that_is_me} ${choice}`), texts.someone_else];
  const chosen = await askWithNotice("welcome_back", texts.same_person + when, buttons);
  if (chosen === choices.length) return "someone else";
  return chosen || !hasAnswers ? "instructions" : "go on";
}

/**
 * Takes a person from the consent form, or from where they stopped, through their trials, and
 * returns their last page.
 *
 * @param {Host} host
 * @param {Front} front
 * @param {Runner} runner
 * @param {Outbox} outbox
 * @returns {Promise<LastPage>}
 */
async function runVisit(host, front, runner, outbox) {
  const { texts } = front;
  const { person } = outbox;
  /** @type {<T>(call: () => Promise<T>) => Promise<T>} */
  const callHost = (call) => explainLongWait(withRetries(call), "waiting", texts.waiting);
  /** @param {Screen} screen */
  const show = (screen) => runner.show(screen);
  const sendAll = () => explainLongWait(outbox.send(), "sending", texts.sending);

  if (outbox.kept.isIneligible) throw new Refused("ineligible");
  let [place] = await Promise.all([callHost(() => host.enter(person)), measureRate()]);
  if (place) outbox.resumeFrom(place.done);
  const answered = place ? countAnswered(place, outbox) : 0;
  const hasFinished = place !== null && answered >= place.script.trials;
  let choice = "instructions";
  if (!place) {
    if (front.needs_id && !person.id) throw new Refused("no_id");
    // First, so that nobody on a phone or a slow screen takes a place that they cannot fill.
    if (front.is_timed) {
      await askWithNotice("keyboard", texts.keyboard);
      if (runner.isScreenSlow) await runner.waitForFastScreen();
    }
    /** @type {Record<string, Value>} */
    const about = {};
    const earlyEnd = await play(front.welcome, show, ({ question }, { values }) => {
      if (question) about[question] = values[0];
    });
    if (earlyEnd) {
      if (earlyEnd.why === "ineligible" && front.mode === "real") outbox.remember({ isIneligible: true });
      const ending = await callHost(() => host.leave(person, earlyEnd.why));
      await play(earlyEnd.screens, show);
      return { text: earlyEnd.last, ending, isRepeated: false };
    }
    outbox.remember({ about, waiting: [], early: [], showing: 0, rounds: 0, began: Date.now() });
    place = await callHost(() => host.join(person));
  } else if (!hasFinished) {
    outbox.send().catch(outbox.fail);
    choice = await welcomeBack(front, outbox, answered > 0);
  } else if (!person.id && front.closing.screens.length) {
    // The next person at this computer must not read the debriefing.
    outbox.send().catch(outbox.fail);
    const buttons = [texts.that_is_me, texts.someone_else];
    if (await askWithNotice("welcome_back", texts.same_person, buttons)) choice = "someone else";
  }
  if (choice === "someone else") {
    await sendAll(); // the earlier person's last answers
    return startAnew(outbox);
  }
  const done = Math.max(place.done, answered);
  await playSession({ ...place, done }, runner, outbox, choice === "instructions");
  await runner.close();
  await sendAll();
  const ending = await callHost(() => host.finish(person));
  if (front.mode === "pilot") outbox.forget();
  else outbox.remember({ about: {} });
  if (front.closing.screens.length) claimCredit(ending.link);
  await play(front.closing.screens, show);
  return { text: front.closing.last, ending, isRepeated: hasFinished };
}

/**
 * Makes older tabs of the same person stop, since two tabs would each show the same trials.
 *
 * @param {string} key
 * @param {() => void} stop Is called if a still newer tab takes over from this one.
 */
function takeOverFromOtherTabs(key, stop) {
  try {
    const tabs = new BroadcastChannel(key);
    tabs.postMessage("");
    tabs.onmessage = stop;
  } catch {
    // Storage is turned off, so another tab is another person.
  }
}

/**
 * Plays a study from this host, and shows the last page however the visit ends.
 *
 * @param {Host} host
 */
export async function startPlayer(host) {
  const front = await withRetries(() => host.front());
  const { texts } = front;
  useFont(front.font);
  stage.lang = front.language;

  const studyKey = ["optseg", host.key, front.design, front.mode].join(" ");
  const remembered = rememberedIds(studyKey);
  const id = idInLink(host.link, front.ids, remembered);
  const key = `${studyKey} ${id.toLowerCase()}`;
  for (const other of host.takesAnyonesTrials ? remembered : []) {
    if (other !== id.toLowerCase()) sendLeftovers(host, `${studyKey} ${other}`);
  }
  /** @type {(error: unknown) => void} */
  let fail = () => {};
  /** @type {Promise<never>} */
  const failed = new Promise((_, reject) => (fail = reject));
  takeOverFromOtherTabs(key, () => fail(new Refused("other_tab")));
  const outbox = new Outbox(host, key, id, fail);
  const runner = new Runner(front);

  /**
   * Returns the same last page and code again for someone who was not eligible, and throws any
   * other error.
   *
   * @param {unknown} error
   * @returns {Promise<LastPage>}
   */
  async function lastPageIfIneligible(error) {
    if (!(error instanceof Refused && error.message === "ineligible")) throw error;
    const ending = await withRetries(() => host.leave(outbox.person, "ineligible"));
    return { text: front.ineligible, ending, isRepeated: true };
  }

  let name = "last";
  /** @type {LastPage} */
  let last;
  try {
    last = await Promise.race([runVisit(host, front, runner, outbox).catch(lastPageIfIneligible), failed]);
  } catch (error) {
    name = error instanceof Refused && error.message in texts ? error.message : "problem";
    last = { text: texts[name], ending: null, isRepeated: name === "withdrawn" };
    if (name === "problem") console.error(error);
    if (name === "withdrawn") outbox.forget();
  }
  outbox.isClosed = true;
  frames.isFrozen = true;
  stage.hidden = true;
  await runner.close();
  showLastPage(name, last, texts, outbox);
  if (!last.ending && !["problem", "other_tab"].includes(name)) await host.dismiss?.();
}
