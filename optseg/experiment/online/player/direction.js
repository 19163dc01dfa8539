// The side from which a paragraph is read.

const LEFT_TO_RIGHT_MARK = "\u200e";
// Unicode keeps these ranges for scripts such as Hebrew and Arabic. The last character is the
// right-to-left mark.
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}\u200f]/u;
const FIRST_WITH_DIRECTION = /[\p{L}\u061c\u200e\u200f]/u;
const WORDS = /\p{L}[\p{L}\p{M}]*/gu;

/**
 * Returns the direction in which a paragraph is read. A browser goes by the first letter alone,
 * which fails if Hebrew opens with a Latin name. So the greater part of the words counts too. It
 * follows `is_right_to_left` in runners/shaping.py.
 *
 * @param {string} paragraph
 * @returns {"rtl" | "ltr"}
 */
export function directionOf(paragraph) {
  if (paragraph.startsWith(LEFT_TO_RIGHT_MARK)) return "ltr";
  if (RIGHT_TO_LEFT.test(FIRST_WITH_DIRECTION.exec(paragraph)?.[0] ?? "")) return "rtl";
  const initials = (paragraph.match(WORDS) ?? []).map(([initial]) => initial);
  const rightToLeft = initials.filter((initial) => RIGHT_TO_LEFT.test(initial));
  return 2 * rightToLeft.length > initials.length ? "rtl" : "ltr";
}
