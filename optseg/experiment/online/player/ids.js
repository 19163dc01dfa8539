// The id that a platform such as Prolific puts in a participant's link.

/**
 * Returns the id in the link, or "". A placeholder that was never filled in, such as
 * {{%PROLIFIC_PID%}}, is no id. Someone who has begun keeps their id, even if the study now looks
 * for ids in another part of the link.
 *
 * @param {URLSearchParams} link
 * @param {string[]} names The parts of the link that may hold an id, from the first choice.
 * @param {string[]} remembered The ids that this browser knows, in lower case.
 */
export function idInLink(link, names, remembered) {
  const values = new Map([...link].map(([name, value]) => [name.toLowerCase(), value.trim()]));
  const candidates = names.map((name) => values.get(name.toLowerCase()) ?? "");
  candidates.push(...[...values.values()].filter((value) => remembered.includes(value.toLowerCase())));
  return candidates.find((id) => /^[^\p{C}{}%]{1,100}$/u.test(id)) ?? "";
}
