// Shows one screen after another, once its pictures are there and the participant is too.

import { browserName } from "./browser_name.js";
import { Focus } from "./focus.js";
import { nextFrame, frames, hasRateChanged, measureRate } from "./frames.js";
import { askWithNotice, clearStage, showProgress, stage, explainLongWait } from "./page.js";
import { addressOf, picturesIn } from "./pictures.js";
import { showTimed } from "./timed.js";
import { showUntimed } from "./untimed.js";

/** @import {Absence, Answer, Front, Screen} from "./types.js" */

// In full screen, WebKit on Linux (as in GNOME Web) keeps the key F from the page, and leaves full screen.
const takesKeyF = /^WebKit .* Linux$/.test(browserName(navigator));

/** Shows screens in the browser, and counts the participant's absences between trials. */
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

  /** Returns whether the screen's measured rate is too low for timed trials. */
  get isScreenSlow() {
    return frames.rate < this.slowestRate;
  }

  /** Measures the screen's rate, and asks for a change for as long as it is too slow. */
  async waitForFastScreen() {
    await measureRate();
    while (this.isScreenSlow) {
      await askWithNotice("slow_screen", this.texts.slow_screen);
      await measureRate();
    }
    this.#blankSince = null;
  }

  /**
   * Adds an absence to the total that is stored as having come before the next trial.
   *
   * @param {Partial<Absence>} absence
   */
  countBefore({ focus_lost = 0, away = 0 }) {
    this.before = { focus_lost: this.before.focus_lost + focus_lost, away: this.before.away + away };
  }

  /**
   * Waits until the page has the focus, the full screen and a fast enough rate. Timed trials must
   * not go by while nobody is looking.
   */
  async #waitForParticipant() {
    const needsFullScreen = () => this.#hasFullScreen && !document.fullscreenElement;
    if (this.isScreenSlow || hasRateChanged()) await this.waitForFastScreen();
    // They may leave again while the rate is measured.
    while (needsFullScreen() || this.focus.isAway || this.#wasAway) {
      const name = needsFullScreen() ? "full_screen" : "paused";
      await askWithNotice(name, this.texts[name]);
      if (needsFullScreen()) {
        await document.documentElement.requestFullscreen().catch(() => (this.#hasFullScreen = false));
      }
      this.focus.resume(this.#hasFullScreen);
      this.#wasAway = false;
      await this.waitForFastScreen(); // it may be another screen now
    }
  }

  /**
   * Shows one screen, and resolves to its answer with the absences during it.
   *
   * @param {Screen} screen
   * @returns {Promise<Answer>}
   */
  async show(screen) {
    const { response } = screen;
    if (this.#blankSince === null) await nextFrame();
    clearStage();
    document.body.classList.toggle("timed", response.kind === "keys");
    const pictures = Promise.all(picturesIn(screen).map(addressOf));
    const began = performance.now();
    await explainLongWait(pictures, "waiting", this.texts.waiting);
    if (performance.now() > began + 1000) this.#blankSince = null; // a notice has been shown
    if (response.kind === "keys") await this.#waitForParticipant();
    const since = this.#blankSince ?? (await nextFrame());
    this.countBefore(this.focus.takeAbsence());

    let answer;
    if (response.kind === "keys") {
      [answer, this.#blankSince] = await showTimed(screen, response, since);
    } else {
      answer = await showUntimed(screen, response, since);
      this.#blankSince = null;
    }
    for (const layer of stage.children) layer.removeAttribute("data-name");
    const absence = this.focus.takeAbsence();
    this.#wasAway = response.kind === "keys" && absence.focus_lost > 0;
    return { ...answer, ...absence };
  }

  /** Clears the stage and leaves the full screen. */
  async close() {
    this.focus.needsFullScreen = false;
    clearStage();
    document.body.classList.remove("timed");
    if (document.fullscreenElement) await document.exitFullscreen().catch(() => {});
  }
}
