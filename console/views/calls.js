// Calls: search the stored dialogues by outcome, date and policy.

import { gist } from "../lib/acts.js";
import { admin } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, moment, spelt } from "../lib/format.js";
import { addressOf, queryOf } from "../lib/route.js";
import { badge, button, empty, field, form, page, select, table } from "../lib/widgets.js";

/** @import { Domain, Input, View } from "../lib/types.js" */
/** @typedef {{id: string, started_at: string, policy: number, outcome: string | null, turns: number, opening: Input | null}} Listed */

const OUTCOMES = ["success", "failure", "reward", "unknown", "open"];
const PAGE = 25;

/** The local midnight that begins a day, or a later one. @param {string} day */
function midnight(day, daysLater = 0) {
  if (!day) return null;
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toISOString();
}

/** The API's terms for the form's. @param {Record<string, string>} filters */
function termsOf({ outcome, from, to, policy }) {
  const [min_policy, max_policy = min_policy] = policy.match(/\d+/g) ?? [];
  return { outcome, since: midnight(from), until: midnight(to, 1), min_policy, max_policy, limit: PAGE };
}

/** @param {Domain} domain @param {Listed} dialogue */
function row(domain, { id, started_at, policy, outcome, turns, opening }) {
  const { kind, text } = opening ? gist(opening) : { kind: "event", text: "Nothing was said" };
  const link = h("a", { class: `clipped ${kind}`, href: addressOf("call", { domain: domain.name, id }) }, text);
  return [link, badge(outcome ?? "open"), turns, `v${policy}`, moment(started_at)];
}

/** @param {Domain} domain @param {boolean} isFiltered */
function nothingFound(domain, isFiltered) {
  if (isFiltered) return empty("No dialogue matches", "Widen the dates or the versions, or choose any outcome.");
  const talk = h("a", { href: addressOf("talk", { domain: domain.name }) }, "Talk to it");
  return empty("No calls yet", [talk, ", or serve with ", h("code", {}, "--demo"), " for simulated callers."]);
}

/** @type {View} */
export async function calls(visit) {
  const { domain, query } = visit;
  const outcomes = [["", "Any"], ...OUTCOMES.map((name) => [name, spelt(name)])];
  const input = (/** @type {string} */ name, /** @type {object} */ more) =>
    h("input", { name, value: query.get(name), ...more });
  const controls = {
    Outcome: select({ name: "outcome" }, outcomes, query.get("outcome")),
    From: input("from", { type: "date" }),
    To: input("to", { type: "date" }),
    Policy: input("policy", {
      placeholder: "12, or 12-40",
      pattern: "v?\\d+( ?- ?v?\\d+)?",
      title: "A version or a range",
    }),
  };

  const chosen = () => Object.fromEntries(Object.values(controls).map(({ name, value }) => [name, value]));
  const pages = () => Number(query.get("pages")) || 1;

  async function read() {
    const terms = termsOf(chosen());
    /** @type {{found: Listed[], next?: string}} */
    const answer = { found: [] };
    for (let left = pages(); left > 0; left--) {
      const { dialogues, next } = await admin(domain, "GET", `dialogues${queryOf({ ...terms, cursor: answer.next })}`);
      answer.found.push(...dialogues);
      answer.next = next;
      if (!next) break;
    }
    return answer;
  }

  /** @param {Awaited<ReturnType<typeof read>>} answer */
  function draw({ found, next }) {
    const rows = found.map((dialogue) => row(domain, dialogue));
    const older = next && button("Look further back", () => visit.search({ pages: pages() + 1 }));
    return h(
      "section",
      { class: "card" },
      rows.length > 0 && table(["First turn", "Outcome", "Turns", "Policy", "Started"], rows),
      rows.length > 0 || next
        ? h(
            "div",
            { class: "row between muted small" },
            `${counted(rows.length, "dialogue")}${next ? " so far" : ""}`,
            older,
          )
        : nothingFound(domain, Object.values(chosen()).some(Boolean)),
    );
  }

  const search = () => visit.search({ ...chosen(), pages: null });
  const results = await visit.region(read, draw);
  const fields = Object.entries(controls).map(([label, control]) => field(label, control));
  const filters = form("filters", search, fields, h("button", { class: "primary" }, "Search"));
  return page("Calls", "Every stored dialogue, newest first.", null, filters, results);
}
