// An answer as it takes shape. It follows `Selection` in runners/controls.py.

/** @import {Choice, Line, Part, Typed, Value} from "./types.js" */

/** Holds the answer that a participant has made so far on an untimed screen. */
export class Selection {
  /** @param {Choice | Line | Typed} response */
  constructor(response) {
    this.response = response;
    /** @type {Value[]} Null in a slot that is still empty. */
    this.values = response.kind === "choice" ? response.slots.map(() => null) : [null];
    if (response.kind === "text") this.values = [""];
  }

  /** Returns whether every slot of the answer has a value. */
  get isComplete() {
    return !this.values.includes(null);
  }

  /**
   * Puts a value in a slot, and takes it out of any other slot.
   *
   * @param {number} slot
   * @param {Value} value
   */
  choose(slot, value) {
    this.values = this.values.map((current) => (current === value ? null : current));
    this.values[slot] = value;
  }

  /**
   * Sets the answer to the whole number on the line that is nearest to this value.
   *
   * @param {number} value On the line.
   */
  slide(value) {
    const { low, high } = /** @type {Line} */ (this.response);
    this.values = [Math.min(high, Math.max(low, Math.round(value)))];
  }

  /**
   * Changes the answer as this key asks: it clears it, moves along the line, or fills the next
   * slot.
   *
   * @param {string} key
   */
  press(key) {
    const { response, values } = this;
    if (key === "backspace") this.values = values.map(() => null);
    else if (response.kind === "line") {
      const value = response.keys[key] ?? values[0];
      if (value !== null) this.slide(value + (response.steps[key] ?? 0));
    } else if (response.kind === "choice") {
      const nextSlot = Math.max(0, values.indexOf(null));
      const { value } = response.slots[nextSlot].find(({ keys }) => keys.includes(key)) ?? {};
      if (value !== undefined && !values.slice(0, nextSlot).includes(value)) {
        this.values = values.map((current, index) => (index < nextSlot ? current : null));
        this.values[nextSlot] = value;
      }
    }
  }

  /**
   * Returns an element as it looks with this answer, or null if it is hidden.
   *
   * @param {Part} part
   * @returns {Part | null}
   */
  appearanceOf(part) {
    const { response, values } = this;
    if (part.slides && response.kind === "line") {
      if (values[0] === null) return null;
      const share = (Number(values[0]) - response.low) / (response.high - response.low);
      const [, y, width, height] = part.box;
      return { ...part, box: [response.box[0] + (share - 0.5) * response.box[2], y, width, height] };
    }
    if (!part.lit) return part;
    const { when, colour } = part.lit;
    const isLit = when === "complete" ? this.isComplete : values[when[0]] === when[1];
    return isLit ? { ...part, colour } : part;
  }
}
