// Shows one screen after another, once its pictures are there and the participant is too.

import { browserName } from "./browser_name.js";
import { Focus } from "./focus.js";
import { frame, frames, hasRateChanged, measureRate } from "./frames.js";
import { ask, clearStage, showProgress, stage, waiting } from "./page.js";
import { addressOf, picturesIn } from "./pictures.js";
import { showTimed } from "./timed.js";
import { showUntimed } from "./untimed.js";

/** @import {Absence, Answer, Front, Screen} from "./types.js" */

// In full screen, WebKit on Linux (as in GNOME Web) keeps the key F from the page, and leaves full screen.
const takesKeyF = /^WebKit .* Linux$/.test(browserName(navigator));

export class Runner {
  focus = new Focus();
  showProgress = showProgress;
  /** @type {Absence} Outside the trials' own screens, since the last trial. */
  before = { focus_lost: 0, away: 0 };
  #hasFullScreen = document.fullscreenEnabled && !takesKeyF;
  #wasAway = false;
  /** @type {number | null} The end of the last screen, if that was timed. */
  #blankSince = null;

  /** @param {Front} front */
  constructor({ texts, slowest_rate }) {
    this.texts = texts;
    this.slowestRate = slowest_rate;
  }

  get isScreenSlow() {
    return frames.rate < this.slowestRate;
  }

  /** Measures the screen's rate, and asks for a change for as long as it is too slow. */
  async waitForFastScreen() {
    await measureRate();
    while (this.isScreenSlow) {
      await ask("slow_screen", this.texts.slow_screen);
      await measureRate();
    }
    this.#blankSince = null;
  }

  /** @param {Partial<Absence>} absence */
  countBefore({ focus_lost = 0, away = 0 }) {
    this.before = { focus_lost: this.before.focus_lost + focus_lost, away: this.before.away + away };
  }

  /** Timed trials do not go by while nobody is looking. */
  async #waitForParticipant() {
    const isSmall = () => this.#hasFullScreen && !document.fullscreenElement;
    if (this.isScreenSlow || hasRateChanged()) await this.waitForFastScreen();
    // They may leave again while the rate is measured.
    while (isSmall() || this.focus.isAway || this.#wasAway) {
      const name = isSmall() ? "full_screen" : "paused";
      await ask(name, this.texts[name]);
      if (isSmall()) {
        await document.documentElement.requestFullscreen().catch(() => (this.#hasFullScreen = false));
      }
      this.focus.resume(this.#hasFullScreen);
      this.#wasAway = false;
      await this.waitForFastScreen(); // it may be another screen now
    }
  }

  /**
   * @param {Screen} screen
   * @returns {Promise<Answer>}
   */
  async show(screen) {
    const { response } = screen;
    if (this.#blankSince === null) await frame();
    clearStage();
    document.body.classList.toggle("timed", response.kind === "keys");
    const pictures = Promise.all(picturesIn(screen).map(addressOf));
    const began = performance.now();
    await waiting(pictures, "waiting", this.texts.waiting);
    if (performance.now() > began + 1000) this.#blankSince = null; // a notice has been shown
    if (response.kind === "keys") await this.#waitForParticipant();
    const since = this.#blankSince ?? (await frame());
    this.countBefore(this.focus.take());

    let answer;
    if (response.kind === "keys") {
      [answer, this.#blankSince] = await showTimed(screen, response, since);
    } else {
      [answer, this.#blankSince] = [await showUntimed(screen, response, since), null];
    }
    for (const layer of stage.children) layer.removeAttribute("data-name");
    const absence = this.focus.take();
    this.#wasAway = response.kind === "keys" && absence.focus_lost > 0;
    return { ...answer, ...absence };
  }

  async close() {
    this.focus.needsFullScreen = false;
    clearStage();
    document.body.classList.remove("timed");
    if (document.fullscreenElement) await document.exitFullscreen().catch(() => {});
  }
}
