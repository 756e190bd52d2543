// The audit trail, a page at a time.

import { admin } from "./api.js";
import { h } from "./dom.js";
import { capitalised, moment } from "./format.js";
import { queryOf } from "./route.js";
import { card, table } from "./widgets.js";

/** @import { Visit } from "./visit.js" */
/** @typedef {{entries: {at: string, actor: string, action: string}[], next: number | null}} Trail */

const PAGE = 20;
const LONG_PAGE = 100;

/** The latest page, and after it the older entries that are shown already, unless there is a gap between them.
 * @param {Trail} latest @param {Trail} shown @returns {Trail} */
function joined(latest, shown) {
  const seam = shown.entries.findLastIndex(({ at }) => at === latest.entries.at(-1)?.at);
  if (seam < 0 || latest.next == null) return latest;
  return { entries: [...latest.entries, ...shown.entries.slice(seam + 1)], next: shown.next };
}

/** @param {Visit} visit @param {number} every Milliseconds between readings. */
export function auditTrail(visit, every) {
  /** @type {Trail} */
  let trail = { entries: [], next: null };
  /** @param {number} limit @param {number | null} [before] @returns {Promise<Trail>} */
  const readPage = (limit, before) => admin(visit.domain, "GET", `audit${queryOf({ limit, before })}`);

  async function read() {
    trail = joined(await readPage(PAGE), trail);
    return trail;
  }

  async function readOlder() {
    const shown = trail;
    const { entries, next } = await readPage(LONG_PAGE, shown.next);
    trail = { entries: [...shown.entries, ...entries], next };
  }

  /** @param {Trail} trail */
  function draw({ entries, next }) {
    const rows = entries.map(({ at, actor, action }) => [capitalised(action), actor, moment(at)]);
    return card(
      "Audit trail",
      "Who changed what. The guard is the server's own watch for a policy that does badly.",
      h("div", { class: "audit" }, table(["Action", "By", "When"], rows)),
      next != null && h("div", { class: "row" }, visit.button("Show older", readOlder)),
    );
  }

  return visit.region(read, draw, { every });
}
