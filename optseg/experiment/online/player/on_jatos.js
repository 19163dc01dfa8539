// The player on a JATOS server. export/jatos.py writes its files,
// and online/jatos_results.py reads its lines.

import {
  claimSeat,
  digestId,
  isIneligible,
  jatos,
  markIneligible,
  seatName,
  nextNumber,
  fetchSeats,
  updateSeat,
} from "./batch.js";
import { startPlayer } from "./player.js";
import { Refused, fetchInTime } from "./retry.js";

/** @import {Seat} from "./batch.js" */
/** @import {Departure, Ending, Front, Person, Place, Script, Trial} from "./types.js" */

/**
 * @typedef {object} Plan
 * @property {Front} front
 * @property {string} key
 * @property {[number, number]} range The first and last number that has a script.
 * @property {number[]} numbers Those that may be given out.
 * @property {number} away_seconds
 * @property {Record<"completion" | Departure, Ending>} endings
 */

const FORMAT = 1;
const END_TIMEOUT_MS = 5000;
const MAX_UNSEEN_SECONDS = 60; // JATOS passes each write on to everyone, so they are kept rare

/** @type {Plan} */
let plan;
/** @type {Seat} */
let seat;
/** @type {Promise<string> | undefined} */
let idDigestPromise;
let done = 0;
let serverAheadMs = 0; // the server's clock, since a participant's own may be hours off
let isBusy = false;

/** Returns the time on the server's clock, in seconds. */
const serverSeconds = () => Math.round((Date.now() + serverAheadMs) / 1000);
/**
 * Returns whether the researcher started this run with JATOS's Run button. Such a run takes no
 * seat.
 */
const isTest = () => jatos.workerType === "Jatos";

/**
 * Fetches one of the study's files, and sets the server's clock from the reply.
 *
 * @param {string} name
 */
async function fetchFile(name) {
  const reply = await fetchInTime(name, { cache: "no-store" });
  if (!reply.ok) throw new Error(name);
  serverAheadMs = Date.parse(reply.headers.get("Date") ?? "") - Date.now() || 0;
  return reply;
}

/** Loads the study's plan, and returns what anyone may see before they join. */
async function front() {
  plan = await (await fetchFile("study.json")).json();
  return isTest() ? { ...plan.front, needs_id: false } : plan.front;
}

/**
 * Returns the digest of a person's id, or "" if they have none. It needs HTTPS.
 *
 * @param {Person} person
 */
function digestOfId({ id }) {
  if (!id) return "";
  if (!isSecureContext) {
    console.error("Ids in links need a JATOS server with HTTPS.");
    throw new Refused("problem");
  }
  return (idDigestPromise ??= digestId(id.toLowerCase(), plan.key));
}

/**
 * Returns a seat with the next free number, or throws Refused if this id may not join or no number
 * is free.
 *
 * @param {string} who
 * @param {Seat[]} others
 * @returns {Seat}
 */
function newSeat(who, others) {
  const earlier = others.filter((other) => who && other.who === who);
  if (earlier.some((other) => other.complete)) throw new Refused("finished");
  if (earlier.length) throw new Refused("taken");
  if (who && !isTest() && isIneligible(who)) throw new Refused("ineligible");
  const number = nextNumber(plan.numbers, others, serverSeconds() - plan.away_seconds);
  isBusy = number === "busy";
  if (typeof number === "string") throw new Refused(number);
  return { number, who, started: serverSeconds(), seen: serverSeconds(), complete: false };
}

/**
 * Sends one line of JSON for each of the contents to this run's results. Each line stands alone,
 * since a reload starts a new result. It is ASCII, since JATOS exports in its own computer's
 * encoding.
 *
 * @param {Person} person
 * @param {object[]} contents
 */
async function appendResults({ token }, contents) {
  const { number: participant, started } = seat;
  const head = { optseg: FORMAT, design: plan.front.design, token, participant, started };
  const lines = contents.map((content) => JSON.stringify({ ...head, test: isTest(), ...content }));
  const escaped = (/** @type {string} */ c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  try {
    await jatos.appendResultData(`${lines.join("\n")}\n`.replace(/[^\n -~]/g, escaped));
  } catch (error) {
    // This result is full. The text asks for a reload, which starts an empty one.
    throw /failed: 413\b/.test(String(error)) ? new Refused("problem") : error;
  }
}

/**
 * Returns the key under which the browser counts a person's stored trials. A page cannot read its
 * results back from JATOS.
 */
const countKey = (/** @type {Person} */ { token }) => `optseg ${seatName(token)} ${seat.started}`;

/**
 * Loads the script for the person's seat, and returns it with how many of its trials are done.
 *
 * @param {Person} person
 * @returns {Promise<Place>}
 */
async function loadScript(person) {
  const [first, last] = plan.range;
  if (!(seat.number >= first && seat.number <= last)) throw new Refused("taken"); // it was withdrawn
  const packed = (await (await fetchFile(`trials/${seat.number}.bin`)).blob()).stream();
  /** @type {Script} */
  const script = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
  if (seat.complete) return { script, done: script.trials };
  try {
    done = Number(localStorage.getItem(countKey(person)));
  } catch {
    // Storage is turned off, so they cannot have been here before.
  }
  await appendResults(person, [{ id: person.id }]);
  markActive(person);
  return { script, done };
}

/**
 * Notes in the person's seat that they are still at work, if that was not done lately. Trials never
 * wait for this. If it fails, the next trial tries again.
 *
 * @param {Person} person
 */
function markActive({ token }) {
  const { seen } = seat;
  if (isTest() || serverSeconds() - seen < Math.min(MAX_UNSEEN_SECONDS, plan.away_seconds / 10)) return;
  seat.seen = serverSeconds();
  updateSeat(token, seat).catch(() => (seat.seen = seen));
}

/**
 * Returns the script of someone who has a seat. For a newcomer, it returns null or throws Refused.
 *
 * @param {Person} person
 */
async function enter(person) {
  if (!jatos.urlQueryParameters) throw new Refused("problem"); // jatos.js gave up on its server
  if (isTest()) return null;
  const idDigest = await digestOfId(person);
  const { existing, others } = await fetchSeats(person.token);
  seat = existing ?? newSeat(idDigest, others); // so that nobody reads the consent form for nothing
  return existing ? loadScript(person) : null;
}

/**
 * Takes a seat for someone who has consented, and returns their script.
 *
 * @param {Person} person
 */
async function join(person) {
  const idDigest = await digestOfId(person);
  if (isTest()) seat = newSeat(idDigest, []);
  else seat = await claimSeat(person.token, (others) => newSeat(idDigest, others));
  return loadScript(person);
}

/**
 * Appends trials to the results, and returns the number of the last trial that has arrived.
 *
 * @param {Person} person
 * @param {Trial[]} trials
 */
async function send(person, trials) {
  await appendResults(
    person,
    trials.map((record) => ({ record })),
  );
  done = Math.max(done, ...trials.map(({ trial }) => trial));
  try {
    localStorage.setItem(countKey(person), String(done));
  } catch {
    // As above.
  }
  markActive(person);
  return done;
}

/**
 * Tells JATOS that the run has ended, and waits a few seconds at most. Only the state in JATOS's
 * table of results depends on this, so it keeps nobody from their code. Never abortStudy, which
 * deletes the run's results.
 *
 * @param {boolean} successful
 */
async function endJatosRun(successful) {
  const endRun = jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax;
  const ended = Promise.resolve(endRun(successful)).catch(console.warn);
  await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, END_TIMEOUT_MS))]);
}

/**
 * Returns the code and link of an ending, and ends the run if it has neither. JATOS refuses to load
 * a page of a run that has ended, and a single-use link starts no other. So a run stays open if its
 * last page has a code or a link, which a reload must show again.
 *
 * @param {"completion" | Departure} name
 * @param {string} id
 * @returns {Promise<Ending>}
 */
async function codeAndLink(name, id) {
  const { code, link } = plan.endings[name];
  if (!code && !link) await endJatosRun(name === "completion");
  return { code, link: link.replaceAll("{id}", encodeURIComponent(id)) };
}

/**
 * Marks the person's seat as complete, and returns the completion code and link.
 *
 * @param {Person} person
 */
async function finish({ token, id }) {
  if (!seat.complete && !isTest()) {
    await updateSeat(token, { ...seat, seen: serverSeconds(), complete: true });
  }
  return codeAndLink("completion", id);
}

/**
 * Returns the code and link for someone who declined or is not eligible, and remembers an
 * ineligible id.
 *
 * @param {Person} person
 * @param {Departure} why
 */
async function leave(person, why) {
  if (why === "ineligible" && person.id && !isTest()) await markIneligible(await digestOfId(person));
  return codeAndLink(why, person.id);
}

jatos.onLoad(() =>
  startPlayer({
    get key() {
      return `${plan.key} ${isTest() ? jatos.studyResultUuid : jatos.batchId}`;
    },
    link: new URLSearchParams(jatos.urlQueryParameters),
    front,
    enter,
    join,
    send,
    finish,
    leave,
    // Someone who is asked to try later must be able to reload, so their run stays open.
    dismiss: async () => (isBusy ? undefined : endJatosRun(false)),
  }),
);
