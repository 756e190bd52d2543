// Saves a stored call as a script for `turnwise test`.

import { admin } from "./api.js";
import { save } from "./dom.js";

/** @import { Domain } from "./types.js" */

/** Gives what to say of it. @param {Domain} domain @param {string} id */
export async function saveScript(domain, id) {
  /** @type {{script: string, stops?: {turn: number}}} */
  const { script, stops } = await admin(domain, "GET", `dialogues/${encodeURIComponent(id)}/script`);
  const name = `${id.replace(/[^\w-]+/g, "-")}.txt`;
  save(name, new Blob([script], { type: "text/plain" }));
  return stops
    ? `Saved ${name}. It stops before turn ${stops.turn}, where the bot's files now lead elsewhere; the file says how.`
    : `Saved ${name}. Put it in the domain's tests folder, and run turnwise test.`;
}
