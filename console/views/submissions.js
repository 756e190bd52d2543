// Submissions: the forms that callers have filled in, and what became of each.

import { api, request } from "../lib/api.js";
import { h, save } from "../lib/dom.js";
import { counted, moment, spelt } from "../lib/format.js";
import { addressOf, queryOf } from "../lib/route.js";
import { midnight } from "../lib/time.js";
import { button, empty, page, searchForm, select, table, valuesOf } from "../lib/widgets.js";

/** @import { View } from "../lib/types.js" */
/** @import { Visit } from "../lib/visit.js" */
/**
 * @typedef {Record<string, string | Record<string, string>[]>} Slots
 * @typedef {object} Submission
 * @property {string} id
 * @property {string} dialogue
 * @property {string} submitted_at
 * @property {string} [task]
 * @property {Slots} slots
 * @property {Record<string, Slots>} [needs]
 * @property {string} status
 * @property {{data?: Slots, slot?: string, say?: string} | null} result
 * @property {boolean} late
 * @property {string | null} note
 */

/** Each status's name, and what it leaves unsaid. @type {Record<string, string[]>} */
const STATUSES = {
  accepted: ["Accepted"],
  rejected: ["Turned down"],
  unconfirmed: ["Passed on", "The back end has it, and said neither yes nor no."],
  taken: ["Stored here", "There is no back end to send it to."],
  pending: ["Being sent", "The back end has not answered yet."],
  failed: ["Not delivered", "The back end does not have it."],
  unanswered: ["No answer", "The call ended or is still waiting, and no result has come."],
};
const WITHHELD = "[withheld]";
const PAGE = 25;

/** @param {Slots[string]} value */
const shown = (value) =>
  Array.isArray(value) ? value.map((entry) => Object.values(entry).join(", ")).join("; ") : value;

/** @param {[string, Slots[string]][]} entries */
function values(entries) {
  const hidden = entries.filter(([, value]) => value === WITHHELD).map(([name]) => name.replaceAll("_", " "));
  const pairs = entries
    .filter(([, value]) => value !== WITHHELD)
    .map(([name, value]) => [h("dt", {}, spelt(name)), h("dd", {}, shown(value))]);
  return [
    pairs.length > 0 && h("dl", { class: "values" }, pairs),
    hidden.length > 0 && h("p", { class: "muted small event" }, `Hidden: ${hidden.join(", ")}`),
  ];
}

/** What the back end answered, or why it has not. @param {Submission} form */
function resultOf({ status, result, note, late }) {
  const remarks = [
    result?.slot && `The caller was asked again for ${result.slot}.`,
    result?.say !== WITHHELD && result?.say,
    STATUSES[status]?.[1],
    note && `Last try: ${note}`,
  ];
  const warning = "The caller was passed to a person first. Check that it was not booked twice.";
  return h(
    "div",
    { class: "breakdown" },
    values(Object.entries(result?.data ?? {})),
    remarks.map((remark) => remark && h("p", { class: "muted small" }, remark)),
    late && h("p", { class: "wary small" }, warning),
  );
}

/** @param {Visit} visit @param {Submission} form */
function row(visit, form) {
  const { id, dialogue, submitted_at, task, slots, needs = {}, status } = form;
  const call = h("a", { href: addressOf("call", { domain: visit.domain.name, id: dialogue }) }, moment(submitted_at));
  const needed = Object.entries(needs).flatMap(([need, known]) =>
    Object.entries(known).map(([name, value]) => /** @type {[string, Slots[string]]} */ ([`${need} ${name}`, value])),
  );
  const retry = async () => {
    await api("POST", `v1/admin/submissions/${encodeURIComponent(id)}/retry`);
    return "The form is being sent again.";
  };
  return [
    h("div", {}, call, task && h("p", { class: "muted small" }, spelt(task))),
    h("div", { class: "breakdown" }, values([...Object.entries(slots), ...needed])),
    h(
      "div",
      { class: "row" },
      h("span", { class: "badge", "data-status": status }, STATUSES[status]?.[0] ?? status),
      ["pending", "failed"].includes(status) && visit.button("Send again", retry, "quiet"),
    ),
    resultOf(form),
  ];
}

/** @type {View} */
export async function submissions(visit) {
  const { domain, query } = visit;
  const choice = (/** @type {string} */ name, /** @type {string[][]} */ options) =>
    select({ name }, [["", "Any"], ...options], query.get(name));
  const day = (/** @type {string} */ name) => h("input", { name, type: "date", value: query.get(name) });
  const tasks = domain.tasks?.map(({ name }) => [name, spelt(name)]);
  const statuses = Object.entries(STATUSES).map(([name, [label]]) => [name, label]);
  const controls = {
    ...(tasks && { Task: choice("task", tasks) }),
    Status: choice("status", statuses),
    From: day("from"),
    To: day("to"),
  };
  const selection = () => ({
    domain: domain.name,
    task: query.get("task"),
    status: query.get("status"),
    since: midnight(query.get("from")),
    until: midnight(query.get("to"), 1),
  });
  const read = () =>
    api("GET", `v1/admin/submissions${queryOf({ ...selection(), limit: PAGE, cursor: query.get("cursor") })}`);

  /** @param {{submissions: Submission[], next: string | null}} answer */
  function draw({ submissions, next }) {
    const rows = submissions.map((form) => row(visit, form));
    const paging = h(
      "div",
      { class: "row" },
      query.has("cursor") && button("Newest", () => visit.search({ cursor: null })),
      next && button("Older", () => visit.search({ cursor: next })),
    );
    const isFiltered = Object.keys(valuesOf(controls)).some((name) => query.has(name));
    const nothing = isFiltered
      ? empty("No form matches", "Widen the dates, or choose any status.")
      : empty("No forms yet", "A form shows here once its caller has said yes to the read-back.");
    return h(
      "section",
      { class: "card submissions" },
      rows.length > 0 ? table(["Submitted", "Values", "Status", "Result"], rows) : nothing,
      h("div", { class: "row between muted small" }, rows.length > 0 && counted(rows.length, "form"), paging),
    );
  }

  async function download() {
    // So that the list shows what the file holds.
    visit.remember({ ...valuesOf(controls), cursor: null });
    const file = await (await request("GET", `v1/admin/submissions.csv${queryOf(selection())}`)).blob();
    save(`${domain.name}-submissions.csv`, file);
    return "Every form that matches is in the file.";
  }

  const results = await visit.region(read, draw, { every: 5000 });
  const filters = searchForm(controls, (chosen) => visit.search({ ...chosen, cursor: null }));
  const lead = "The forms that callers have filled in, newest first. Sensitive slots are hidden.";
  return page("Submissions", lead, visit.button("Download CSV", download), filters, results);
}
