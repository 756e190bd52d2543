// Calls: search the stored calls by how they ended, their task, outcome, date and policy.

import { gist } from "../lib/acts.js";
import { admin } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ENDINGS, endingBadge, questionInWords } from "../lib/endings.js";
import { Complaint } from "../lib/errors.js";
import { capitalised, counted, moment, spelt } from "../lib/format.js";
import { addressOf, queryOf } from "../lib/route.js";
import { button, empty, page, searchForm, select, table } from "../lib/widgets.js";

/** @import { Domain, Input, View } from "../lib/types.js" */
/** @typedef {{id: string, started_at: string, policy: number, outcome: string | null, ending?: string | null, turns: number, opening: Input | null}} Listed */
/** @typedef {{dialogues: Listed[], next: string | null}} Page */

const OUTCOMES = ["success", "failure", "reward", "unknown", "open"];
const PAGE = 25;
const MOST_PAGES = 40;

/**
 * The filters that come with an address and have no field, each in words.
 * `before` keeps newer calls from moving the list under someone who is going through it.
 * @type {Record<string, (value: string) => string>}
 */
const LINKED = {
  question: (question) => `Lost at: ${questionInWords(question)}`,
  since: (time) => `Since ${moment(time)}`,
  before: (time) => `Up to ${moment(time)}`,
};
const FILTERS = ["ending", "task", "outcome", "from", "to", "policy", "question", "since"];

/** @param {Date} date */
function timeOf(date) {
  if (Number.isNaN(date.getTime())) throw new Complaint("The address has a date that cannot be read.");
  return date.toISOString();
}

/** The local midnight that begins a day, or a later one. @param {string} day */
function midnight(day, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return timeOf(date);
}

/** The API's terms for an address's. @param {URLSearchParams} query */
function termsOf(query) {
  const { ending, task, question, outcome, from, to, since, before, policy = "" } = Object.fromEntries(query);
  const [min_policy, max_policy = min_policy] = policy.match(/\d+/g) ?? [];
  const starts = [from && midnight(from), since && timeOf(new Date(since))].filter(Boolean).sort();
  const ends = [to && midnight(to, 1), before && timeOf(new Date(before))].filter(Boolean).sort();
  return { ending, task, question, outcome, since: starts.at(-1), until: ends[0], min_policy, max_policy, limit: PAGE };
}

/** The form's fields, by label. @param {Domain} domain @param {URLSearchParams} query */
function controlsOf({ tasks }, query) {
  /** @param {string} name @param {string[][]} options */
  function choice(name, options) {
    const chosen = query.get(name);
    // The field must show what the address asks for, even a task that the bot no longer has.
    const other = chosen && !options.some(([value]) => value === chosen) ? [[chosen, chosen]] : [];
    return select({ name }, [["", "Any"], ...options, ...other], chosen);
  }
  const input = (/** @type {string} */ name, /** @type {object} */ more) =>
    h("input", { name, value: query.get(name), ...more });
  const endings = Object.entries(ENDINGS).map(([name, { label }]) => [name, label]);
  const outcomes = OUTCOMES.map((name) => [name, spelt(name)]);
  const offered = tasks?.map(({ name, label }) => [name, capitalised(label ?? name)]);
  return {
    "How it ended": choice("ending", endings),
    ...(offered && { Task: choice("task", offered) }),
    Outcome: choice("outcome", outcomes),
    From: input("from", { type: "date" }),
    To: input("to", { type: "date" }),
    Policy: input("policy", {
      placeholder: "12, or 12-40",
      pattern: "v?\\d+( ?- ?v?\\d+)?",
      title: "A version or a range",
    }),
  };
}

/** @param {Domain} domain @param {boolean} isFiltered */
function nothingFound(domain, isFiltered) {
  const link = (/** @type {string} */ view, /** @type {string} */ text) =>
    h("a", { href: addressOf(view, { domain: domain.name }) }, text);
  if (isFiltered) return empty("No call matches", ["Widen the search, or ", link("calls", "show every call"), "."]);
  const advice = [link("talk", "Talk to it"), ", or serve with ", h("code", {}, "--demo"), " for simulated callers."];
  return empty("No calls yet", advice);
}

/** @type {View} */
export async function calls(visit) {
  const { domain, query } = visit;
  const controls = controlsOf(domain, query);
  const pages = () => Math.min(Math.max(Number(query.get("pages")) || 1, 1), MOST_PAGES);
  /** Those read so far for this search. @type {Page[]} */
  let known = [];

  async function read() {
    const terms = termsOf(query);
    const own = [...known];
    while (own.length < pages() && own.at(-1)?.next !== null) {
      own.push(await admin(domain, "GET", `dialogues${queryOf({ ...terms, cursor: own.at(-1)?.next })}`));
    }
    return own;
  }

  /** @param {Record<string, string | null>} values */
  function search(values) {
    known = [];
    return visit.search({ pages: null, opened: null, before: null, ...values });
  }

  /** Notes where the list begins, so that Back finds it as it was. @param {Record<string, string | number>} place */
  function keep(place) {
    const [newest] = known.flatMap(({ dialogues }) => dialogues);
    const before = query.get("before") ?? (newest && timeOf(new Date(Date.parse(newest.started_at) + 1)));
    visit.remember({ before, ...place });
  }

  /** @param {Listed} dialogue */
  function row({ id, started_at, policy, outcome, ending, turns, opening }) {
    const { kind, text } = opening ? gist(opening) : { kind: "event", text: "Nothing was said" };
    const attributes = {
      class: `clipped ${kind}`,
      href: addressOf("call", { domain: domain.name, id }),
      "data-first": id === query.get("opened"),
      onclick: () => keep({ opened: id }),
    };
    return [
      h("a", attributes, text),
      endingBadge(ending ?? (outcome ? "unknown" : "open")),
      turns,
      `v${policy}`,
      moment(started_at),
    ];
  }

  async function lookFurther() {
    const shown = results.querySelectorAll("tbody a").length;
    keep({ pages: pages() + 1 });
    await visit.search();
    const first = results.querySelectorAll("tbody a")[shown] ?? results.querySelector(".further");
    if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  }

  function linkedFilters() {
    const given = Object.entries(LINKED).filter(([name]) => query.get(name));
    const chips = given.map(([name, inWords]) => {
      const words = inWords(query.get(name) ?? "");
      const chip = button(`${words} ×`, () => search({ [name]: null }), "quiet small");
      chip.ariaLabel = `Remove the filter: ${words}`;
      return chip;
    });
    return chips.length > 0 && h("div", { class: "row" }, chips);
  }

  /** @param {Page[]} answer */
  function draw(answer) {
    known = answer;
    const rows = answer.flatMap(({ dialogues }) => dialogues).map(row);
    const hasMore = Boolean(answer.at(-1)?.next);
    const further =
      pages() < MOST_PAGES ? button("Look further back", lookFurther, "further") : "Choose dates to see older ones.";
    const total = `${counted(rows.length, "call")}${hasMore ? " so far" : ""}`;
    const isFiltered = [...FILTERS, "before"].some((name) => query.get(name));
    return h(
      "section",
      { class: "card" },
      linkedFilters(),
      rows.length > 0 && table(["First turn", "How it ended", "Turns", "Policy", "Started"], rows),
      rows.length > 0 || hasMore
        ? h("div", { class: "row between muted small" }, h("span", {}, total), hasMore && further)
        : nothingFound(domain, isFiltered),
    );
  }

  const results = await visit.region(read, draw);
  return page("Calls", "Every stored call, newest first.", null, searchForm(controls, search), results);
}
