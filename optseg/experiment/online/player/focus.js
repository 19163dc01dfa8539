// How often, and for how long, the participant was in another window or out of full screen.

/** @import {Absence} from "./types.js" */

/** Counts the participant's absences from the page, from its events. */
export class Focus {
  needsFullScreen = false;
  /** @type {Absence} */
  #absence = { focus_lost: 0, away: 0 };
  /** @type {number | null} */
  #awaySince = null;

  constructor() {
    addEventListener("blur", () => this.#onChange(false));
    addEventListener("focus", () => this.#onChange(true));
    for (const change of ["visibilitychange", "fullscreenchange"]) {
      document.addEventListener(change, () => this.#onChange(document.hasFocus()));
    }
  }

  /** Returns whether the participant is away at this moment. */
  get isAway() {
    return this.#awaySince !== null;
  }

  /**
   * Ends an absence after a key press, which shows that the participant is here even if no event
   * has said so.
   *
   * @param {boolean} needsFullScreen
   */
  resume(needsFullScreen) {
    this.needsFullScreen = needsFullScreen;
    this.#onChange(true);
  }

  /**
   * Notes whether the participant is away now, and counts it if they have just left.
   *
   * @param {boolean} hasFocus
   */
  #onChange(hasFocus) {
    const hasLeftFullScreen = this.needsFullScreen && !document.fullscreenElement;
    const isAway = !hasFocus || document.hidden || hasLeftFullScreen;
    if (isAway && !this.isAway) this.#absence.focus_lost += 1;
    this.#addTimeAway(isAway);
  }

  /**
   * Adds the time since the last call if the participant was away, and notes whether they are now.
   *
   * @param {boolean} isAway
   */
  #addTimeAway(isAway) {
    const now = performance.now();
    this.#absence.away += (now - (this.#awaySince ?? now)) / 1000;
    this.#awaySince = isAway ? now : null;
  }

  /**
   * Returns how often and how long the participant was away since the last call, and starts again.
   */
  takeAbsence() {
    this.#addTimeAway(this.isAway);
    const taken = this.#absence;
    this.#absence = { focus_lost: 0, away: 0 };
    return taken;
  }
}
