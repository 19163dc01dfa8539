/**
 * Who has which participant number, kept in JATOS's batch session.
 *
 * Every participant can read that session, so it holds no token, id or answer.
 */

/**
 * @typedef {object} Seat One person.
 * @property {number} number Their participant number.
 * @property {string} who The digest of the id in their link, or "".
 * @property {number} started In seconds, on the server's clock.
 * @property {number} seen When they last answered.
 * @property {boolean} complete
 */

/**
 * @typedef {object} Jatos What is used of JATOS's own script, jatos.js.
 * @property {(then: () => void) => void} onLoad
 * @property {Record<string, string>} [urlQueryParameters]
 * @property {string} workerType
 * @property {string} batchId
 * @property {string} studyResultUuid
 * @property {boolean} batchSessionVersioning
 * @property {{getAll: () => Record<string, Seat>,
 *   set: (name: string, value: unknown) => PromiseLike<unknown>}} batchSession
 * @property {(text: string) => PromiseLike<unknown>} appendResultData
 * @property {(successful: boolean) => PromiseLike<unknown>} [endStudyWithoutRedirect]
 * @property {(successful: boolean) => PromiseLike<unknown>} endStudyAjax Its earlier name.
 */

/** @type {Jatos} */
export const jatos = Reflect.get(globalThis, "jatos");

const PREFIX = "person-";
const INELIGIBLE = "ineligible-";
const ATTEMPTS = 20;
const ROUNDS = 200_000; // to make guessing an id from its digest slow

/** The rest of the token stays secret, so nobody can send answers in another's name. */
export const nameOf = (/** @type {string} */ token) => PREFIX + token.slice(0, 16);

/**
 * Returns once `read` gives the true session. While the channel is down, jatos.js gives an empty
 * one, and only a write can tell that from a new batch.
 */
async function connected() {
  while (!Object.keys(jatos.batchSession.getAll()).length) await write("optseg", 1, false);
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {boolean} ifUnchanged Fail if anyone has written since this browser last heard.
 */
async function write(name, value, ifUnchanged) {
  jatos.batchSessionVersioning = ifUnchanged;
  await jatos.batchSession.set(name, value);
}

/**
 * @typedef {{own: Seat | undefined, others: Seat[]}} Seats
 * @param {string} token
 * @returns {Seats}
 */
function read(token) {
  const { [nameOf(token)]: own, ...rest } = jatos.batchSession.getAll();
  const names = Object.keys(rest).filter((name) => name.startsWith(PREFIX) && rest[name]);
  return { own, others: names.map((name) => rest[name]) };
}

/** @param {string} token */
export async function seats(token) {
  await connected();
  return read(token);
}

/**
 * Take the seat that `choose` picks. If two people pick at once, JATOS accepts only the first,
 * and the second picks again.
 *
 * @param {string} token
 * @param {(others: Seat[]) => Seat} choose Throws if there is none.
 * @returns {Promise<Seat>}
 */
export async function claim(token, choose) {
  for (let attempt = 1; ; attempt++) {
    await connected();
    // No await between reading and writing, or the write would carry a newer version.
    const { own, others } = read(token);
    if (own) return own; // also when only the acknowledgement was lost
    const seat = choose(others);
    try {
      await write(nameOf(token), seat, true);
      return seat;
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
      await new Promise((resume) => setTimeout(resume, Math.random() * 50 * attempt));
    }
  }
}

/**
 * Nobody else writes this seat, so other people's writes need not make it fail.
 *
 * @param {string} token
 * @param {Seat} seat
 */
export const update = (token, seat) => write(nameOf(token), seat, false);

/**
 * Remembers that an id was not eligible, so that it cannot try again in another browser.
 *
 * @param {string} who The digest of the id.
 */
export const markIneligible = (who) => write(INELIGIBLE + who, true, false);

/**
 * Call it after `seats`, which waits for the true session.
 *
 * @param {string} who
 */
export const isIneligible = (who) => INELIGIBLE + who in jatos.batchSession.getAll();

/**
 * The lowest that nobody has completed or is working on, as in slots.py.
 *
 * @param {number[]} numbers
 * @param {Seat[]} others
 * @param {number} awaySince Someone who has not answered since then has left.
 * @returns {number | "full" | "busy"}
 */
export function nextNumber(numbers, others, awaySince) {
  const done = new Set(others.filter((seat) => seat.complete).map((seat) => seat.number));
  const held = new Set(others.filter((seat) => seat.seen > awaySince).map((seat) => seat.number));
  const left = numbers.filter((number) => !done.has(number));
  return left.length ? (left.find((number) => !held.has(number)) ?? "busy") : "full";
}

/**
 * @param {string} id
 * @param {string} salt The study's own, so that digests cannot be compared between studies.
 */
export async function digest(id, salt) {
  const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(id), "PBKDF2", false, ["deriveBits"]);
  const how = { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: ROUNDS };
  const bits = new Uint8Array(await crypto.subtle.deriveBits(how, key, 96));
  return Array.from(bits, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
