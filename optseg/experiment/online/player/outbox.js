// What the browser keeps for one person: their token, and the trials that the host lacks.

import { patiently } from "./retry.js";

/** @import {Host, Person, Trial, Value} from "./types.js" */

const MOST_AT_ONCE = 50;

function newToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  kept = {
    token: newToken(),
    /** @type {Record<string, Value>} */
    about: {},
    /** @type {Trial[]} */
    waiting: [],
    showing: 0, // the trial that is on the screen
    rounds: 0, // of practice that were finished
    began: 0, // the time of their consent
    isIneligible: false,
  };
  isClosed = false;
  /** @type {Promise<void> | null} */
  #sending = null;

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

  /** @param {Partial<Outbox["kept"]>} changes */
  keep(changes) {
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

  /** @param {Trial} trial */
  add(trial) {
    this.keep({ waiting: [...this.kept.waiting, trial], showing: 0 });
    this.send().catch(this.fail);
  }

  /** Resolves once the host has every trial. */
  async send() {
    while (this.kept.waiting.length && !this.isClosed) {
      this.#sending ??= this.#sendSome().finally(() => (this.#sending = null));
      await this.#sending;
    }
  }

  async #sendSome() {
    const some = () => this.kept.waiting.slice(0, MOST_AT_ONCE);
    const done = await patiently(() => this.host.send(this.person, some()));
    this.keep({ waiting: this.kept.waiting.filter(({ trial }) => trial > done) });
  }
}
