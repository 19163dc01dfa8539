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

const SEAT_PREFIX = "person-";
const INELIGIBLE_PREFIX = "ineligible-";
const MAX_ATTEMPTS = 20;
const HASH_ROUNDS = 200_000; // to make guessing an id from its digest slow

/**
 * Returns the name under which a person's seat is kept, from the start of their token. The rest of
 * the token stays secret, so nobody can send answers in another's name.
 */
export const seatName = (/** @type {string} */ token) => SEAT_PREFIX + token.slice(0, 16);

/**
 * Resolves once the batch session can be read. While the channel is down, jatos.js gives an empty
 * session, and only a write can tell that from a new batch.
 */
async function waitForConnection() {
  while (!Object.keys(jatos.batchSession.getAll()).length) await writeEntry("optseg", 1, false);
}

/**
 * Writes one entry of the batch session.
 *
 * @param {string} name
 * @param {unknown} value
 * @param {boolean} ifUnchanged Fail if anyone has written since this browser last heard.
 */
async function writeEntry(name, value, ifUnchanged) {
  jatos.batchSessionVersioning = ifUnchanged;
  await jatos.batchSession.set(name, value);
}

/**
 * Returns this person's seat, if they have one, and everyone else's, as last heard.
 *
 * @typedef {{existing: Seat | undefined, others: Seat[]}} Seats
 * @param {string} token
 * @returns {Seats}
 */
function readSeats(token) {
  const { [seatName(token)]: existing, ...rest } = jatos.batchSession.getAll();
  const names = Object.keys(rest).filter((name) => name.startsWith(SEAT_PREFIX) && rest[name]);
  return { existing, others: names.map((name) => rest[name]) };
}

/**
 * Waits for the connection, and returns this person's seat and everyone else's.
 *
 * @param {string} token
 */
export async function fetchSeats(token) {
  await waitForConnection();
  return readSeats(token);
}

/**
 * Take the seat that `choose` picks. If two people pick at once, JATOS accepts only the first,
 * and the second picks again.
 *
 * @param {string} token
 * @param {(others: Seat[]) => Seat} choose Throws if there is none.
 * @returns {Promise<Seat>}
 */
export async function claimSeat(token, choose) {
  for (let attempt = 1; ; attempt++) {
    await waitForConnection();
    // No await between reading and writing, or the write would carry a newer version.
    const { existing, others } = readSeats(token);
    if (existing) return existing; // also when only the acknowledgement was lost
    const seat = choose(others);
    try {
      await writeEntry(seatName(token), seat, true);
      return seat;
    } catch (error) {
      if (attempt === MAX_ATTEMPTS) throw error;
      await new Promise((resume) => setTimeout(resume, Math.random() * 50 * attempt));
    }
  }
}

/**
 * Stores a person's changed seat. Nobody else writes this seat, so other people's writes need not
 * make it fail.
 *
 * @param {string} token
 * @param {Seat} seat
 */
export const updateSeat = (token, seat) => writeEntry(seatName(token), seat, false);

/**
 * Remembers that an id was not eligible, so that it cannot try again in another browser.
 *
 * @param {string} who The digest of the id.
 */
export const markIneligible = (who) => writeEntry(INELIGIBLE_PREFIX + who, true, false);

/**
 * Returns whether this digest of an id was marked as not eligible. Call it after `fetchSeats`,
 * which waits for the true session.
 *
 * @param {string} who
 */
export const isIneligible = (who) => INELIGIBLE_PREFIX + who in jatos.batchSession.getAll();

/**
 * Returns the lowest number that nobody has completed or is working on, or why there is none. It
 * follows `next_number` in participant_numbers.py.
 *
 * @param {number[]} numbers
 * @param {Seat[]} others
 * @param {number} awaySince Someone who has not answered since then has left.
 * @returns {number | "full" | "busy"}
 */
export function nextNumber(numbers, others, awaySince) {
  const done = new Set(others.filter((seat) => seat.complete).map((seat) => seat.number));
  const inUse = new Set(others.filter((seat) => seat.seen > awaySince).map((seat) => seat.number));
  const incomplete = numbers.filter((number) => !done.has(number));
  if (!incomplete.length) return "full";
  return incomplete.find((number) => !inUse.has(number)) ?? "busy";
}

/**
 * Returns a slow, salted hash of an id, in hexadecimal.
 *
 * @param {string} id
 * @param {string} salt The study's own, so that digests cannot be compared between studies.
 */
export async function digestId(id, salt) {
  const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(id), "PBKDF2", false, ["deriveBits"]);
  const algorithm = { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: HASH_ROUNDS };
  const bits = new Uint8Array(await crypto.subtle.deriveBits(algorithm, key, 96));
  return Array.from(bits, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
