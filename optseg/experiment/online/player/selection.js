// An answer as it takes shape. It follows `Selection` in runners/controls.py.

/** @import {Choice, Line, Part, Typed, Value} from "./types.js" */

export class Selection {
  /** @param {Choice | Line | Typed} response */
  constructor(response) {
    this.response = response;
    /** @type {Value[]} Null in a slot that is still empty. */
    this.values = response.kind === "choice" ? response.slots.map(() => null) : [null];
    if (response.kind === "text") this.values = [""];
  }

  get isComplete() {
    return !this.values.includes(null);
  }

  /**
   * @param {number} slot
   * @param {Value} value
   */
  choose(slot, value) {
    this.values = this.values.map((held, at) => (at === slot ? value : held === value ? null : held));
  }

  /** @param {number} value On the line. */
  slide(value) {
    const { low, high } = /** @type {Line} */ (this.response);
    this.values = [Math.min(high, Math.max(low, Math.round(value)))];
  }

  /** @param {string} key */
  press(key) {
    const { response, values } = this;
    if (key === "backspace") this.values = values.map(() => null);
    else if (response.kind === "line") {
      const value = response.keys[key] ?? values[0];
      if (value !== null) this.slide(value + (response.steps[key] ?? 0));
    } else if (response.kind === "choice") {
      const due = Math.max(0, values.indexOf(null));
      const { value } = response.slots[due].find(({ keys }) => keys.includes(key)) ?? {};
      if (value !== undefined && !values.slice(0, due).includes(value)) {
        this.values = values.map((held, at) => (at < due ? held : at === due ? value : null));
      }
    }
  }

  /**
   * The element as it looks with this answer, or null if it is hidden.
   *
   * @param {Part} part
   * @returns {Part | null}
   */
  drawn(part) {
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
