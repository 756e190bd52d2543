// Overview: how the calls ended, by task, and the questions at which callers are lost.

import { admin } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ENDINGS, questionInWords } from "../lib/endings.js";
import { capitalised, count, counted, moment, percent } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { card, empty, page, select, table } from "../lib/widgets.js";

/** @import { Values } from "../lib/route.js" */
/** @import { Domain, View } from "../lib/types.js" */
/**
 * @typedef {Record<string, number | undefined>} Counts Calls by ending.
 * @typedef {{task: string, label: string | null, endings: Counts}} TaskEndings
 * @typedef {{task: string | null, question: string, words: string | null, endings: Counts}} Question
 * @typedef {{since: string, open: number, endings: Counts, tasks: TaskEndings[], questions: Question[]}} Report
 * @typedef {(filters: Values, text: string) => HTMLElement} Link Leads to the period's calls that match.
 */

const PERIODS = [
  ["1", "Last 24 hours"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
];

/** The endings that some call had, in order. @param {Counts} counts */
const listed = (counts) =>
  Object.entries(ENDINGS).flatMap(([name, words]) => (counts[name] ? [{ name, calls: counts[name], ...words }] : []));

/** @param {{calls: number}[]} endings */
const sum = (endings) => endings.reduce((total, { calls }) => total + calls, 0);

/** @param {Report} report @param {Link} link */
function summary({ endings, open, since }, link) {
  const all = listed(endings);
  const total = sum(all);
  const fact = (/** @type {string} */ name, calls = 0) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, count(calls), h("small", {}, percent(calls / total))));
  const rows = all.map(({ name, label, meaning, calls }) =>
    h(
      "li",
      { "data-ending": name },
      h("div", {}, link({ ending: name }, label), h("p", { class: "muted small" }, meaning)),
      h("div", { class: "shares" }, h("span", { "--share": calls / total })),
      h("span", { class: "figure" }, count(calls)),
    ),
  );
  return card(
    "How calls ended",
    [`Since ${moment(since)}. `, open > 0 && link({ ending: "open" }, `${count(open)} still open`)],
    h(
      "dl",
      { class: "facts" },
      h("div", {}, h("dt", {}, "Calls"), h("dd", {}, count(total))),
      fact(ENDINGS.done.label, endings.done),
      fact(ENDINGS.asked_for_person.label, endings.asked_for_person),
      fact("Not served", sum(all.filter(({ isFailure }) => isFailure))),
      fact(ENDINGS.unknown.label, endings.unknown),
    ),
    h("ul", { class: "endings" }, rows),
  );
}

/** Each ending's count, as a link. @param {Counts} counts @param {Values} filters @param {Link} link */
function legend(counts, filters, link) {
  const entries = listed(counts).map(({ name, label, calls }) =>
    h("li", { "data-ending": name }, link({ ...filters, ending: name }, `${label}: ${count(calls)}`)),
  );
  return h("ul", { class: "legend" }, entries);
}

/** @param {TaskEndings[]} tasks @param {Link} link */
function byTask(tasks, link) {
  const rows = tasks.map(({ task, label, endings }) => {
    const all = listed(endings);
    const shares = all.map(({ name, calls }) => h("span", { "data-ending": name, "--share": calls / sum(all) }));
    return [
      link({ task }, capitalised(label ?? task)),
      count(sum(all)),
      h("div", { class: "breakdown" }, h("div", { class: "shares" }, shares), legend(endings, { task }, link)),
    ];
  });
  const lead = "A call counts for the task that it ended in, and for each that was done before.";
  return card("By task", lead, table(["Task", "Calls", "How it ended"], rows));
}

/** What to try: teaching where callers were not understood, and other words where they left.
 * @param {Domain} domain @param {Question} question */
function remedies(domain, { task, question, endings }) {
  const teach = addressOf("teach", { domain: task ? `${domain.name}.${task}` : domain.name });
  const file = task ? `${task}/domain.toml` : "domain.toml";
  const prompt = question.startsWith("request:") ? question.replace(":", ".") : question.split(":")[0];
  const hasLeft = endings.hung_up || endings.asked_for_person;
  return h(
    "div",
    { class: "breakdown" },
    endings.not_understood ? h("a", { href: teach }, "Teach what they said") : null,
    hasLeft ? h("span", {}, "Reword ", h("code", {}, `prompts.${prompt}`), " in ", h("code", {}, file)) : null,
  );
}

/** @param {Domain} domain @param {Question[]} questions @param {Link} link */
function byQuestion(domain, questions, link) {
  const rows = questions.map((entry) => {
    const { task, question, words, endings } = entry;
    const { slots } = domain.tasks?.find(({ name }) => name === task) ?? domain;
    const name = link({ task, question }, questionInWords(question, slots));
    const detail = h("p", { class: "muted small" }, task && `In ${task}. `, words && h("q", {}, words));
    return [h("div", {}, name, detail), legend(endings, { task, question }, link), remedies(domain, entry)];
  });
  return card(
    "Where callers are lost",
    "The last thing that they were asked, the worst first.",
    rows.length > 0
      ? table(["Question", "Callers", "What to try"], rows)
      : empty("Nobody was lost at a question", "No caller hung up, was not understood, or asked for a person."),
  );
}

/** @type {View} */
export async function overview(visit) {
  const { domain, query } = visit;
  const days = () => PERIODS.find(([days]) => days === query.get("days"))?.[0] ?? "7";

  /** @param {Report} report */
  function draw(report) {
    /** @type {Link} */
    const link = (filters, text) =>
      h("a", { href: addressOf("calls", { domain: domain.name, ...filters, since: report.since }) }, text);
    if (listed(report.endings).length === 0) {
      const advice = report.open
        ? [
            link({ ending: "open" }, counted(report.open, "call")),
            " still open. A call counts once it has its outcome.",
          ]
        : "Choose a longer period, or come back once callers have rung.";
      return h("section", { class: "card" }, empty("No call has ended in this period", advice));
    }
    return [
      summary(report, link),
      report.tasks.length > 0 && byTask(report.tasks, link),
      byQuestion(domain, report.questions, link),
    ];
  }

  const report = await visit.region(() => admin(domain, "GET", `endings?days=${days()}`), draw, { every: 5000 });
  const period = select({ "aria-label": "Period" }, PERIODS, days(), (days) => visit.search({ days }));
  return page("Overview", "What came of the calls. Each count leads to its calls.", period, report);
}
