// The player on optseg's own server. Addresses are relative, so that a proxy may add a path.

import { startPlayer } from "./player.js";
import { Refused, fetchInTime } from "./retry.js";

const WORTH_REPEATING = [404, 408, 429]; // a proxy gives 404 while the server is down

/**
 * Calls one of the server's addresses and returns its JSON. It throws Refused if trying again would
 * not help.
 *
 * @param {string} name
 * @param {import("./types.js").Person} [person]
 * @param {object} [body]
 */
async function callServer(name, person, body = { id: person?.id }) {
  // Not Authorization, which a proxy's own password may need.
  const headers = { "Optseg-Token": person?.token ?? "", "Content-Type": "application/json" };
  const post = person && { method: "POST", headers, body: JSON.stringify(body) };
  const reply = await fetchInTime(`api/${name}`, post);
  if (reply.status >= 500 || WORTH_REPEATING.includes(reply.status)) throw new Error(name);
  const content = await reply.json(); // fails on a hotel's log-in page, and so is tried again
  // A server that lacks earlier trials says how many it has, so that they are sent again.
  if (!reply.ok && !("done" in content)) throw new Refused(content.refused ?? "problem");
  return content;
}

let version = "";

/** Fetches what anyone may see before they join, and notes its version. */
async function front() {
  const firstScreens = await callServer("front");
  ({ version } = firstScreens);
  return firstScreens;
}

startPlayer({
  key: location.pathname.replace(/index\.html$/, ""),
  link: new URLSearchParams(location.search),
  takesAnyonesTrials: true,
  front,
  enter: (person) => callServer("enter", person),
  join: (person) => callServer("join", person, { id: person.id, front: version }),
  // With `sent`, the server can tell when each answer was given, whatever this clock says.
  send: async (person, records) => {
    const reply = await callServer("trials", person, { records, sent: Date.now() / 1000 });
    return reply.done;
  },
  finish: (person) => callServer("finish", person),
  leave: (person, ending) => callServer("leave", person, { id: person.id, ending }),
});
