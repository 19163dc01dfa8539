// The player on a JATOS server. export/jatos.py writes its files, and online/jatos.py reads its lines.

import {
  claim,
  digest,
  isIneligible,
  jatos,
  markIneligible,
  nameOf,
  nextNumber,
  seats,
  update,
} from "./batch.js";
import { start } from "./player.js";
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
const ENDING_MS = 5000;
const MOST_UNSEEN_SECONDS = 60; // JATOS passes each write on to everyone, so they are kept rare

/** @type {Plan} */
let plan;
/** @type {Seat} */
let seat;
/** @type {Promise<string> | undefined} */
let digested;
let done = 0;
let ahead = 0; // the server's clock, since a participant's own may be hours off
let isBusy = false;

const now = () => Math.round((Date.now() + ahead) / 1000);
/** The researcher's own, from the Run button. It takes no seat. */
const isTest = () => jatos.workerType === "Jatos";

/** @param {string} name */
async function fetched(name) {
  const reply = await fetchInTime(name, { cache: "no-store" });
  if (!reply.ok) throw new Error(name);
  ahead = Date.parse(reply.headers.get("Date") ?? "") - Date.now() || 0;
  return reply;
}

async function front() {
  plan = await (await fetched("study.json")).json();
  return isTest() ? { ...plan.front, needs_id: false } : plan.front;
}

/** @param {Person} person */
function who({ id }) {
  if (!id) return "";
  if (!isSecureContext) {
    console.error("Ids in links need a JATOS server with HTTPS.");
    throw new Refused("problem");
  }
  return (digested ??= digest(id.toLowerCase(), plan.key));
}

/**
 * @param {string} who
 * @param {Seat[]} others
 * @returns {Seat}
 */
function newSeat(who, others) {
  const earlier = others.filter((other) => who && other.who === who);
  if (earlier.some((other) => other.complete)) throw new Refused("finished");
  if (earlier.length) throw new Refused("taken");
  if (who && !isTest() && isIneligible(who)) throw new Refused("ineligible");
  const number = nextNumber(plan.numbers, others, now() - plan.away_seconds);
  isBusy = number === "busy";
  if (typeof number === "string") throw new Refused(number);
  return { number, who, started: now(), seen: now(), complete: false };
}

/**
 * Each line stands alone, since a reload starts a new result. It is ASCII, since JATOS exports in
 * its own computer's encoding.
 *
 * @param {Person} person
 * @param {object[]} contents
 */
async function append({ token }, contents) {
  const { number: participant, started } = seat;
  const head = { optseg: FORMAT, design: plan.front.design, token, participant, started };
  const lines = contents.map((own) => JSON.stringify({ ...head, test: isTest(), ...own }));
  const escaped = (/** @type {string} */ c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  try {
    await jatos.appendResultData(`${lines.join("\n")}\n`.replace(/[^\n -~]/g, escaped));
  } catch (error) {
    // This result is full. The text asks for a reload, which starts an empty one.
    throw /failed: 413\b/.test(String(error)) ? new Refused("problem") : error;
  }
}

/** A page cannot read its results back from JATOS, so the browser counts those that arrived. */
const countKey = (/** @type {Person} */ { token }) => `optseg ${nameOf(token)} ${seat.started}`;

/**
 * @param {Person} person
 * @returns {Promise<Place>}
 */
async function place(person) {
  const [first, last] = plan.range;
  if (!(seat.number >= first && seat.number <= last)) throw new Refused("taken"); // it was withdrawn
  const packed = (await (await fetched(`trials/${seat.number}.bin`)).blob()).stream();
  /** @type {Script} */
  const script = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
  if (seat.complete) return { script, done: script.trials };
  try {
    done = Number(localStorage.getItem(countKey(person)));
  } catch {
    // Storage is turned off, so they cannot have been here before.
  }
  await append(person, [{ id: person.id }]);
  showLife(person);
  return { script, done };
}

/**
 * Trials never wait for this. If it fails, the next trial tries again.
 *
 * @param {Person} person
 */
function showLife({ token }) {
  const { seen } = seat;
  if (isTest() || now() - seen < Math.min(MOST_UNSEEN_SECONDS, plan.away_seconds / 10)) return;
  seat.seen = now();
  update(token, seat).catch(() => (seat.seen = seen));
}

/** @param {Person} person */
async function enter(person) {
  if (!jatos.urlQueryParameters) throw new Refused("problem"); // jatos.js gave up on its server
  if (isTest()) return null;
  const hidden = await who(person);
  const { own, others } = await seats(person.token);
  seat = own ?? newSeat(hidden, others); // so that nobody reads the consent form for nothing
  return own ? place(person) : null;
}

/** @param {Person} person */
async function join(person) {
  const hidden = await who(person);
  if (isTest()) seat = newSeat(hidden, []);
  else seat = await claim(person.token, (others) => newSeat(hidden, others));
  return place(person);
}

/**
 * @param {Person} person
 * @param {Trial[]} trials
 */
async function send(person, trials) {
  await append(
    person,
    trials.map((record) => ({ record })),
  );
  done = Math.max(done, ...trials.map(({ trial }) => trial));
  try {
    localStorage.setItem(countKey(person), String(done));
  } catch {
    // As above.
  }
  showLife(person);
  return done;
}

/**
 * Only the state in JATOS's table of results depends on this, so it keeps nobody from their code.
 * Never abortStudy, which deletes the run's results.
 *
 * @param {boolean} successful
 */
async function end(successful) {
  const endRun = jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax;
  const ended = Promise.resolve(endRun(successful)).catch(console.warn);
  await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, ENDING_MS))]);
}

/**
 * JATOS refuses to load a page of a run that has ended, and a single-use link starts no other. So
 * a run stays open if its last page has a code or a link, which a reload must show again.
 *
 * @param {"completion" | Departure} name
 * @param {string} id
 * @returns {Promise<Ending>}
 */
async function wayOut(name, id) {
  const { code, link } = plan.endings[name];
  if (!code && !link) await end(name === "completion");
  return { code, link: link.replaceAll("{id}", encodeURIComponent(id)) };
}

/** @param {Person} person */
async function finish({ token, id }) {
  if (!seat.complete && !isTest()) await update(token, { ...seat, seen: now(), complete: true });
  return wayOut("completion", id);
}

/**
 * @param {Person} person
 * @param {Departure} why
 */
async function leave(person, why) {
  if (why === "ineligible" && person.id && !isTest()) await markIneligible(await who(person));
  return wayOut(why, person.id);
}

jatos.onLoad(() =>
  start({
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
    dismiss: async () => (isBusy ? undefined : end(false)),
  }),
);
