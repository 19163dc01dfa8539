// The page on which a visit ends, and the way back to the platform that sent the person.

import { addNode, addText, showProgress, showNotice } from "./page.js";

/** @import {Outbox} from "./outbox.js" */
/** @import {Ending} from "./types.js" */

/**
 * @typedef {object} LastPage
 * @property {string} text
 * @property {Ending | null} ending Null for someone who was turned away.
 * @property {boolean} isRepeated Whether the person may have left before this page was shown.
 */

const MIN_STAY_MS = 2500;
const READING_MS_PER_CHARACTER = 50; // for each character

/**
 * Asks SONA for the person's credit now, since they may close the tab at the debriefing. SONA
 * gives it once, however often its link is loaded. Other platforms' links are not safe to repeat.
 *
 * @param {string} link
 */
export function claimCredit(link) {
  if (!/^[^?]*\/webstudy_credit\.aspx\?/i.test(link)) return;
  const options = /** @type {const} */ ({ mode: "no-cors", credentials: "include", keepalive: true });
  fetch(link, options).catch(() => {}); // its reply cannot be read, and the last page goes there too
}

/**
 * Loads the page again for another person. It never resolves, since the page goes away.
 *
 * @param {Outbox} outbox
 * @returns {Promise<never>}
 */
export function startAnew(outbox) {
  outbox.forget();
  location.reload();
  return new Promise(() => {});
}

/**
 * Shows the last text with its code and link, and goes to that link after a while where that is
 * safe.
 *
 * @param {string} name
 * @param {LastPage} last
 * @param {Record<string, string>} texts
 * @param {Outbox} outbox
 */
export function showLastPage(name, { text, ending, isRepeated }, texts, outbox) {
  showProgress(null);
  const page = showNotice(name, text);
  const { code, link } = ending ?? { code: "", link: "" };
  const mayBeSomeoneElse = isRepeated && !outbox.person.id;
  if (code) {
    addText("p", page, texts.code);
    addNode("code", page).textContent = code;
  }
  // SONA gives credit only when its link is loaded. But a code that has to be copied must stay.
  if (link && link.includes(code) && !mayBeSomeoneElse) {
    addText("p", page, texts.leaving);
    setTimeout(() => location.assign(link), Math.max(MIN_STAY_MS, READING_MS_PER_CHARACTER * text.length));
  }
  if (link) addText("a", page, texts.finish, { href: link }).focus();
  if (mayBeSomeoneElse) {
    addText("button", page, texts.someone_else, { class: "minor" }).onclick = () => startAnew(outbox);
  }
}
