// The shapes that the player is given and sends back. timeline.py says what a screen's parts mean.

/**
 * @typedef {number | string | null} Value
 * @typedef {[x: number, y: number, width: number, height: number]} Box
 * @typedef {{value: Value, box: Box, keys: string[]}} Target
 *
 * @typedef {object} Part One element of a screen.
 * @property {"text" | "rect" | "circle" | "picture"} kind
 * @property {Box} box
 * @property {string} [role]
 * @property {string} [text]
 * @property {string} [item]
 * @property {number} [size]
 * @property {string} [colour]
 * @property {string | null} [edge]
 * @property {boolean} [bold]
 * @property {boolean} [centred]
 * @property {"left" | "right"} [side] The player sets it, for a text that stands against that edge.
 * @property {boolean} [slides]
 * @property {boolean} [echoes]
 * @property {{when: "complete" | [number, Value], colour: string}} [lit]
 *
 * @typedef {{confirm?: Target, pass?: Target}} Ends
 * @typedef {Ends & {kind: "choice", slots: Target[][]}} Choice
 * @typedef {Ends & {kind: "text", longest: number}} Typed
 * @typedef {Ends & {kind: "line", low: number, high: number, box: Box, reach: Box,
 *   keys: Record<string, number>, steps: Record<string, number>}} Line
 * @typedef {{kind: "keys", keys: Record<string, Value>, timeout_ms: number}} Keys
 * @typedef {{name: string, ms: number, elements: Part[]}} Stage
 * @typedef {{screens: Step[], last: string}} Farewell
 * @typedef {"declined" | "ineligible"} Departure
 *
 * @typedef {object} Screen
 * @property {string} name
 * @property {number} blank_ms
 * @property {number} [ignore_ms]
 * @property {Part[]} elements
 * @property {Choice | Typed | Line | Keys} response
 * @property {Stage[]} [stages]
 * @property {number} [shown_ms]
 * @property {number} [trial]
 * @property {string} [question]
 * @property {boolean} [is_part]
 * @property {boolean} [if_answered]
 * @property {Value} [expected]
 * @property {Record<"right" | "wrong" | "late", Step[]> | null} [feedback]
 * @property {Farewell & {values: Value[], why: Departure}} [instead]
 *
 * @typedef {{screens: Step[], again: Step[], criterion: number, most: number, question: string,
 *   rounds_done?: number}} Practice
 * @typedef {Screen | Practice} Step
 */

/**
 * @typedef {{focus_lost: number, away: number}} Absence
 * @typedef {{values: Value[], rt: number | null, rt_first: number | null,
 *   shown?: Record<string, number>, dropped?: number} & Partial<Absence>} Answer
 *
 * @typedef {object} Trial What is stored. It is `TrialRecord` in trial_records.py.
 * @property {number} trial
 * @property {Answer[]} answers
 * @property {Absence} before
 * @property {Record<string, Value>} about
 * @property {number} frame_rate
 * @property {string} browser
 * @property {number} time
 */

/**
 * @typedef {object} Front What anyone may see, from script.py.
 * @property {string} design
 * @property {"real" | "pilot"} mode
 * @property {boolean} is_timed
 * @property {number} slowest_rate In Hz. Timed screens wait for a screen that is at least this fast.
 * @property {string} font
 * @property {string} language Of the items.
 * @property {string} date_language If it is empty, dates are in the browser's language.
 * @property {Record<string, string>} texts
 * @property {string[]} ids The parts of the link that may hold an id.
 * @property {boolean} needs_id
 * @property {Step[]} welcome
 * @property {string} ineligible The last text for someone who comes back after being ineligible.
 * @property {Farewell} closing
 *
 * @typedef {{trials: number, opening: number, screens: Step[]}} Script
 * @typedef {{script: Script, done: number}} Place `done` counts the trials that the host has.
 * @typedef {{token: string, id: string}} Person
 * @typedef {{code: string, link: string}} Ending
 */

/**
 * Where places come from and trials go. The player tries again after any error but `Refused`, so
 * each call must be safe to repeat.
 *
 * @typedef {object} Host
 * @property {string} key Tells this study's storage in the browser from that of others.
 * @property {URLSearchParams} link
 * @property {boolean} [takesAnyonesTrials] Whether `send` works for someone who has not entered.
 * @property {() => Promise<Front>} front
 * @property {(person: Person) => Promise<Place | null>} enter Before consent; null for a newcomer.
 * @property {(person: Person) => Promise<Place>} join After consent.
 * @property {(person: Person, trials: Trial[]) => Promise<number>} send Gives the new `done`.
 * @property {(person: Person) => Promise<Ending>} finish
 * @property {(person: Person, why: Departure) => Promise<Ending>} leave Before they have a place.
 * @property {() => Promise<void>} [dismiss] After someone was turned away.
 */

export {};
