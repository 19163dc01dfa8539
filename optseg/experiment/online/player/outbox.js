// What the browser keeps for one person: their token, and the trials that the host lacks.

import { Refused, withRetries } from "./retry.js";

/** @import {Host, Person, Trial, Value} from "./types.js" */

const MAX_TRIALS_PER_REQUEST = 50;

/** Returns a new random token of 64 hexadecimal digits. */
function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Returns the id of each person whom this browser remembers, in lower case.
 *
 * @param {string} studyKey
 */
export function rememberedIds(studyKey) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(`${studyKey} `));
    return keys.map((key) => key.slice(studyKey.length + 1));
  } catch {
    return []; // Storage is turned off.
  }
}

/**
 * Sends what an earlier person at this computer left waiting. It gives up in silence, since the
 * trials stay in the browser.
 *
 * @param {Host} host
 * @param {string} key
 */
export async function sendLeftovers(host, key) {
  // It is read anew each time, since that person's own tab may still be open and add to it.
  /** @type {() => Partial<Outbox["kept"]>} */
  const read = () => JSON.parse(localStorage.getItem(key) ?? "{}");
  try {
    for (;;) {
      const { token = "", waiting = [] } = read();
      if (!waiting.length) return;
      const batch = waiting.slice(0, MAX_TRIALS_PER_REQUEST);
      const done = await withRetries(() => host.send({ token, id: "" }, batch));
      const now = read();
      if (done < batch[0].trial || now.token !== token) return;
      now.waiting = now.waiting?.filter(({ trial }) => trial > done);
      localStorage.setItem(key, JSON.stringify(now));
    }
  } catch (error) {
    if (error instanceof Refused && error.message === "withdrawn") localStorage.removeItem(key);
  }
}

/** Keeps one person's token and unsent trials in the browser's storage, and sends the trials. */
export class Outbox {
  kept = {
    token: newToken(),
    /** @type {Record<string, Value>} */
    about: {},
    /** @type {Trial[]} */
    waiting: [],
    /** @type {Trial[]} Those that must wait until the trials before them are answered again. */
    early: [],
    showing: 0, // the trial that is on the screen
    rounds: 0, // of practice that were finished
    began: 0, // the time of their consent
    isIneligible: false,
  };
  isClosed = false;
  /** @type {Promise<void> | null} */
  #sending = null;
  /** @type {Trial[]} They are sent again if the study is then served from an older backup. */
  #arrived = [];

  /**
   * @param {Host} host
   * @param {string} key
   * @param {string} id
   * @param {(error: unknown) => void} fail
   */
  constructor(host, key, id, fail) {
    this.host = host;
    this.key = key;
    this.fail = fail;
    try {
      Object.assign(this.kept, JSON.parse(localStorage.getItem(key) ?? "{}"));
    } catch {
      // Storage is turned off, so the trials wait in memory alone.
    }
    /** @type {Person} */
    this.person = { token: this.kept.token, id };
    addEventListener("beforeunload", (event) => {
      if (this.kept.waiting.length && !this.isClosed) event.preventDefault();
    });
  }

  /**
   * Changes what is kept of the person, and writes it to the browser's storage.
   *
   * @param {Partial<Outbox["kept"]>} changes
   */
  remember(changes) {
    Object.assign(this.kept, changes);
    if (this.isClosed) return;
    try {
      localStorage.setItem(this.key, JSON.stringify(this.kept));
    } catch {
      // As above.
    }
  }

  /** Deletes all that this browser has of the person, so that its next visitor is a newcomer. */
  forget() {
    this.isClosed = true;
    try {
      localStorage.removeItem(this.key);
    } catch {
      // As above.
    }
  }

  /**
   * Sets the waiting trials aside if they do not follow on the `done` trials that the host has. If
   * the host lacks trials that this browser no longer has, the person goes on from the host's last
   * one. The answers that were waiting still count, in place of the repeated ones.
   *
   * @param {number} done
   */
  resumeFrom(done) {
    const { waiting, early } = this.kept;
    if (waiting.length && waiting[0].trial > done + 1) {
      this.remember({ waiting: [], early: [...early, ...waiting] });
    }
  }

  /**
   * Queues a finished trial, and starts to send it. An earlier answer to the same trial is sent in
   * its place.
   *
   * @param {Trial} trial
   */
  add(trial) {
    const { waiting, early } = this.kept;
    const first = early.find((earlier) => earlier.trial === trial.trial) ?? trial;
    const later = early.filter((earlier) => earlier.trial > trial.trial);
    this.remember({ waiting: [...waiting, first], early: later, showing: 0 });
    this.send().catch(this.fail);
  }

  /** Sends the waiting trials, and resolves once the host has them all. */
  async send() {
    while (this.kept.waiting.length && !this.isClosed) {
      this.#sending ??= this.#sendBatch().finally(() => (this.#sending = null));
      await this.#sending;
    }
  }

  /** Sends the first waiting trials, and keeps waiting only those that the host still lacks. */
  async #sendBatch() {
    const batch = () => this.kept.waiting.slice(0, MAX_TRIALS_PER_REQUEST);
    const done = await withRetries(() => this.host.send(this.person, batch()));
    const all = [...this.#arrived, ...this.kept.waiting];
    const waiting = all.filter(({ trial }) => trial > done);
    this.#arrived = all.filter(({ trial }) => trial <= done);
    this.remember({ waiting });
    // The text asks for a reload, after which the missing trials are shown again.
    if (waiting.length && waiting[0].trial > done + 1) throw new Refused("problem");
  }
}
