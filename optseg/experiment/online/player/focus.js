// How often, and for how long, the participant was in another window or out of full screen.

/** @import {Absence} from "./types.js" */

export class Focus {
  needsFullScreen = false;
  /** @type {Absence} */
  #absence = { focus_lost: 0, away: 0 };
  /** @type {number | null} */
  #since = null;

  constructor() {
    addEventListener("blur", () => this.#note(false));
    addEventListener("focus", () => this.#note(true));
    for (const change of ["visibilitychange", "fullscreenchange"]) {
      document.addEventListener(change, () => this.#note(document.hasFocus()));
    }
  }

  get isAway() {
    return this.#since !== null;
  }

  /**
   * After a key press, which shows that they are here even if no event has said so.
   *
   * @param {boolean} needsFullScreen
   */
  resume(needsFullScreen) {
    this.needsFullScreen = needsFullScreen;
    this.#note(true);
  }

  /** @param {boolean} hasFocus */
  #note(hasFocus) {
    const isSmall = this.needsFullScreen && !document.fullscreenElement;
    const isAway = !hasFocus || document.hidden || isSmall;
    this.#absence.focus_lost += Number(isAway && !this.isAway);
    this.#count(isAway);
  }

  /** @param {boolean} isAway */
  #count(isAway) {
    const now = performance.now();
    this.#absence.away += (now - (this.#since ?? now)) / 1000;
    this.#since = isAway ? now : null;
  }

  /** All since the last call. */
  take() {
    this.#count(this.isAway);
    const taken = this.#absence;
    this.#absence = { focus_lost: 0, away: 0 };
    return taken;
  }
}
