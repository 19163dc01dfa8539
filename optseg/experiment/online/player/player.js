// A visit, from the link to the last page. The player knows no task, and no server.

import { frames, measureRate } from "./frames.js";
import { idIn } from "./ids.js";
import { claimCredit, showLastPage, startAnew } from "./last_page.js";
import { Outbox, rememberedIds, sendLeftovers } from "./outbox.js";
import { ask, stage, useFont, waiting } from "./page.js";
import { Refused, patiently } from "./retry.js";
import { Runner } from "./runner.js";
import { conduct, countAnswered } from "./session.js";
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
    const chosen = await ask("welcome_back", texts.welcome_back, [texts.go_on, texts.read_again]);
    return chosen ? "instructions" : "go on";
  }
  const { began } = outbox.kept;
  const style = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
  const when = began ? ` (${new Date(began).toLocaleString(date_language || undefined, style)})` : "";
  const ways = hasAnswers ? [texts.go_on, texts.read_again] : [texts.go_on];
  const buttons = [...ways.map((way) => `${texts.that_is_me} ${way}`), texts.someone_else];
  const chosen = await ask("welcome_back", texts.same_person + when, buttons);
  if (chosen === ways.length) return "someone else";
  return chosen || !hasAnswers ? "instructions" : "go on";
}

/**
 * @param {Host} host
 * @param {Front} front
 * @param {Runner} runner
 * @param {Outbox} outbox
 * @returns {Promise<LastPage>}
 */
async function visit(host, front, runner, outbox) {
  const { texts } = front;
  const { person } = outbox;
  /** @type {<T>(call: () => Promise<T>) => Promise<T>} */
  const reach = (call) => waiting(patiently(call), "waiting", texts.waiting);
  /** @param {Screen} screen */
  const show = (screen) => runner.show(screen);
  const sendAll = () => waiting(outbox.send(), "sending", texts.sending);

  if (outbox.kept.isIneligible) throw new Refused("ineligible");
  let [place] = await Promise.all([reach(() => host.enter(person)), measureRate()]);
  if (place) outbox.resumeFrom(place.done);
  const answered = place ? countAnswered(place, outbox) : 0;
  const hasFinished = place !== null && answered >= place.script.trials;
  let way = "instructions";
  if (!place) {
    if (front.needs_id && !person.id) throw new Refused("no_id");
    // First, so that nobody on a phone or a slow screen takes a place that they cannot fill.
    if (front.is_timed) {
      await ask("keyboard", texts.keyboard);
      if (runner.isScreenSlow) await runner.waitForFastScreen();
    }
    /** @type {Record<string, Value>} */
    const about = {};
    const instead = await play(front.welcome, show, ({ question }, { values }) => {
      if (question) about[question] = values[0];
    });
    if (instead) {
      if (instead.why === "ineligible" && front.mode === "real") outbox.keep({ isIneligible: true });
      const ending = await reach(() => host.leave(person, instead.why));
      await play(instead.screens, show);
      return { text: instead.last, ending, isRepeated: false };
    }
    outbox.keep({ about, waiting: [], early: [], showing: 0, rounds: 0, began: Date.now() });
    place = await reach(() => host.join(person));
  } else if (!hasFinished) {
    outbox.send().catch(outbox.fail);
    way = await welcomeBack(front, outbox, answered > 0);
  } else if (!person.id && front.closing.screens.length) {
    // The next person at this computer must not read the debriefing.
    outbox.send().catch(outbox.fail);
    const buttons = [texts.that_is_me, texts.someone_else];
    if (await ask("welcome_back", texts.same_person, buttons)) way = "someone else";
  }
  if (way === "someone else") {
    await sendAll(); // the earlier person's last answers
    return startAnew(outbox);
  }
  const done = Math.max(place.done, answered);
  await conduct({ ...place, done }, runner, outbox, way === "instructions");
  await runner.close();
  await sendAll();
  const ending = await reach(() => host.finish(person));
  if (front.mode === "pilot") outbox.forget();
  else outbox.keep({ about: {} });
  if (front.closing.screens.length) claimCredit(ending.link);
  await play(front.closing.screens, show);
  return { text: front.closing.last, ending, isRepeated: hasFinished };
}

/**
 * Two tabs would each show the same trials, so the newer one takes over.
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

/** @param {Host} host */
export async function start(host) {
  const front = await patiently(() => host.front());
  const { texts } = front;
  useFont(front.font);
  stage.lang = front.language;

  const studyKey = ["optseg", host.key, front.design, front.mode].join(" ");
  const remembered = rememberedIds(studyKey);
  const id = idIn(host.link, front.ids, remembered);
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
   * Someone who was not eligible gets the same page and code again.
   *
   * @param {unknown} error
   * @returns {Promise<LastPage>}
   */
  async function ifIneligible(error) {
    if (!(error instanceof Refused && error.message === "ineligible")) throw error;
    const ending = await patiently(() => host.leave(outbox.person, "ineligible"));
    return { text: front.ineligible, ending, isRepeated: true };
  }

  let name = "last";
  /** @type {LastPage} */
  let last;
  try {
    last = await Promise.race([visit(host, front, runner, outbox).catch(ifIneligible), failed]);
  } catch (error) {
    name = error instanceof Refused && error.message in texts ? error.message : "problem";
    last = { text: texts[name], ending: null, isRepeated: name === "withdrawn" };
    if (name === "problem") console.error(error);
    if (name === "withdrawn") outbox.forget();
  }
  outbox.isClosed = frames.isFrozen = stage.hidden = true;
  await runner.close();
  showLastPage(name, last, texts, outbox);
  if (!last.ending && !["problem", "other_tab"].includes(name)) await host.dismiss?.();
}
