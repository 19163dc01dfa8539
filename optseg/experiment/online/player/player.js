// A visit, from the link to the last page. The player knows no task, and no server.

import { frames, measureRate } from "./frames.js";
import { Outbox } from "./outbox.js";
import { add, ask, showProgress, stage, tell, useFont, waiting } from "./page.js";
import { Refused, patiently } from "./retry.js";
import { Runner } from "./runner.js";
import { conduct } from "./session.js";
import { play } from "./timeline.js";

/** @import {Ending, Front, Host, Screen, Value} from "./types.js" */

/**
 * A placeholder that was never filled in, such as {{%PROLIFIC_PID%}}, is no id.
 *
 * @param {Front} front
 * @param {URLSearchParams} link
 */
function idIn({ ids }, link) {
  const given = new Map([...link].map(([name, value]) => [name.toLowerCase(), value.trim()]));
  const found = ids.map((name) => given.get(name.toLowerCase()) ?? "");
  return found.find((id) => /^[^\p{C}{}%]{1,100}$/u.test(id)) ?? "";
}

/**
 * @param {Host} host
 * @param {Front} front
 * @param {Runner} runner
 * @param {Outbox} outbox
 * @returns {Promise<[string, Ending | null]>} The text of the last page, and what is below it.
 */
async function visit(host, front, runner, outbox) {
  const { texts } = front;
  const { person } = outbox;
  /** @type {<T>(call: () => Promise<T>) => Promise<T>} */
  const reach = (call) => waiting(patiently(call), "waiting", texts.waiting);
  /** @param {Screen} screen */
  const show = (screen) => runner.show(screen);

  if (front.needs_id && !person.id) throw new Refused("no_id");
  let [place] = await Promise.all([reach(() => host.enter(person)), measureRate()]);
  if (!place) {
    // First, so that nobody on a phone takes a place that they cannot fill.
    if (front.is_timed) await ask("keyboard", texts.keyboard);
    /** @type {Record<string, Value>} */
    const about = {};
    const instead = await play(front.welcome, show, ({ question }, { values }) => {
      if (question) about[question] = values[0];
    });
    if (instead) {
      await play(instead.screens, show);
      return [instead.last, null];
    }
    outbox.keep({ about, waiting: [], showing: 0 });
    place = await reach(() => host.join(person));
  }
  outbox.send().catch(outbox.fail);
  await conduct(place, runner, outbox);
  await runner.close();
  await waiting(outbox.send(), "sending", texts.sending);
  const ending = await reach(() => host.finish(person));
  outbox.keep(front.mode === "pilot" ? null : { about: {} });
  await play(front.closing.screens, show);
  return [front.closing.last, ending];
}

/** @param {Host} host */
export async function start(host) {
  const front = await patiently(() => host.front());
  const { texts } = front;
  useFont(front.font);
  stage.lang = front.language;

  const id = idIn(front, host.link);
  const key = ["optseg", host.key, front.design, front.mode, id.toLowerCase()].join(" ");
  /** @type {(error: unknown) => void} */
  let fail = () => {};
  /** @type {Promise<never>} */
  const failed = new Promise((_, reject) => (fail = reject));
  // Two tabs would each show the same trials, so the newer one takes over.
  const tabs = new BroadcastChannel(key);
  tabs.postMessage("");
  tabs.onmessage = () => fail(new Refused("other_tab"));
  const outbox = new Outbox(host, key, id, fail);
  const runner = new Runner(texts);

  let name = "last";
  let text, ending;
  try {
    [text, ending] = await Promise.race([visit(host, front, runner, outbox), failed]);
  } catch (error) {
    name = error instanceof Refused && error.message in texts ? error.message : "problem";
    text = texts[name];
    if (name === "problem") console.error(error);
  }
  outbox.isClosed = frames.isFrozen = stage.hidden = true;
  await runner.close();
  showProgress(null);
  const page = tell(name, text);
  if (ending?.code) {
    add("p", page, { textContent: texts.code });
    add("code", page, { textContent: ending.code });
  }
  if (ending?.link) add("a", page, { textContent: texts.finish, href: ending.link }).focus();
  if (!ending && !["problem", "other_tab"].includes(name)) await host.dismiss?.();
}
