// Learning: how the live policy's calls have gone over time, and when the policy has learnt to confirm.

import { admin, livePolicy } from "../lib/api.js";
import { legend, lineChart, shareChart } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { earningsCard } from "../lib/earnings.js";
import { count, counted, decimal, moment, percent } from "../lib/format.js";
import { queryOf } from "../lib/route.js";
import { thresholds } from "../lib/thresholds.js";
import { card, empty, page, select, table } from "../lib/widgets.js";
import { botActName, MEANING } from "../lib/words.js";

/** @import { Earnings } from "../lib/earnings.js" */
/** @import { View } from "../lib/types.js" */
/**
 * @typedef {{at: string, policy: number, acts: Record<string, number>, is_telling: boolean}
 *   & Record<"successes" | "failures" | "unknown_outcomes", number>
 *   & Record<"success" | "reward" | "turns", number | null>} Measures
 * @typedef {{through: number, dialogues: number}} Run
 * @typedef {Run & Measures} Period A run of calls, measured on those that the live policy took.
 */

const SPANS = [["", "All calls"], ...[500, 5000, 50000].map((last) => [`${last}`, `The last ${count(last)}`])];
/** The usual kinds of act keep their colours, whichever others occur. */
const KINDS = [
  "request",
  "confirm",
  "confreq",
  "select",
  "offer",
  "inform",
  "canthelp",
  "reqmore",
  "repeat",
  "scripted",
];
const MEASURES = /** @type {const} */ ([
  { name: "success", title: "Success", format: percent, tick: percent, including: [1], better: 1 },
  { name: "reward", title: "Reward a call", format: decimal, tick: count, including: [], better: 1 },
  { name: "turns", title: "Turns a call", format: decimal, tick: count, including: [], better: -1 },
]);
const HEADLINE_CALLS = 50;
const OUTCOMES = /** @type {const} */ ([
  { name: "successes", label: "Succeeded", colour: "success" },
  { name: "failures", label: "Failed", colour: "failure" },
  { name: "unknown_outcomes", label: "Unknown", colour: "unknown" },
]);

const callsIn = (/** @type {Period} */ period) => period.successes + period.failures + period.unknown_outcomes;

/** Leaves out other policies' calls, and the means that too few known outcomes would bend.
 * @param {(Run & {live: Measures | null})[]} runs @returns {Period[]} */
function livePeriods(runs) {
  return runs.flatMap(({ through, dialogues, live }) =>
    live ? { through, dialogues, ...live, ...(!live.is_telling && { success: null, reward: null }) } : [],
  );
}

const first = (/** @type {Period} */ { through, dialogues }) => through - dialogues + 1;
const extent = (/** @type {Period} */ period) => `${count(first(period))} to ${count(period.through)}`;
const endsOf = (/** @type {Period[]} */ periods) => [
  `call ${count(first(periods[0]))}`,
  count(periods[periods.length - 1].through),
];

/** A measure over the first few periods, since one short period is mostly noise. They are never over half of all.
 * @param {Period[]} periods @param {typeof MEASURES[number]["name"]} name */
function pooled(periods, name) {
  const pool = { calls: 0, unknown: 0, measured: 0, sum: 0 };
  for (const period of periods.slice(0, Math.max(1, periods.length / 2))) {
    if (pool.calls >= HEADLINE_CALLS) break;
    const value = period[name];
    const weight = callsIn(period) - (name === "turns" ? 0 : period.unknown_outcomes);
    pool.calls += callsIn(period);
    pool.unknown += period.unknown_outcomes;
    if (value == null) continue;
    pool.measured += weight;
    pool.sum += weight * value;
  }
  return { ...pool, value: 2 * pool.measured >= pool.calls ? pool.sum / pool.measured : null };
}

/** @param {Period[]} periods @param {typeof MEASURES[number]} measure */
function curve(periods, { name, title, format, tick, including, better }) {
  const was = periods.length > 1 ? pooled(periods, name).value : null;
  const { value: now, calls, unknown } = pooled(periods.toReversed(), name);
  const from =
    was != null &&
    now != null &&
    h("span", { class: "trend", "data-trend": Math.sign(better * (now - was)) }, `from ${format(was)}`);
  const points = periods.map((period) => ({
    value: period[name],
    hint: `${format(period[name])} in calls ${extent(period)}\n${moment(period.at)}, policy v${period.policy}`,
  }));
  const summary = `${title}: from ${format(was)} to ${format(now)}`;
  const chart = lineChart({ summary, points, including: [...including], format: tick, ends: endsOf(periods) });
  const doubt = name !== "turns" && unknown > 0 ? `, ${count(unknown)} with no known outcome` : "";
  const basis = `In ${counted(calls, "recent call")}${doubt}`;
  const headline = h("p", { class: "headline" }, h("b", {}, now == null ? "Not known" : format(now)), from);
  const hasPoints = points.some(({ value }) => value != null);
  const advice = "Have your front end send each call's outcome.";
  return card(title, basis, headline, hasPoints ? chart : h("p", { class: "muted" }, advice));
}

/** @param {Period[]} periods */
function outcomes(periods) {
  const columns = periods.map((period) =>
    OUTCOMES.map(({ name, label, colour }) => ({
      share: period[name] / callsIn(period),
      colour,
      hint: `${label}: ${count(period[name])} of ${count(callsIn(period))}`,
    })),
  );
  const chart = shareChart("Each outcome's share of the calls", columns, endsOf(periods));
  const lead = "Success and reward count only the known outcomes, and are not given when those are too few";
  return card("How calls ended", lead, chart, legend([...OUTCOMES]));
}

/** @param {Period[]} periods */
function mix(periods) {
  const seen = new Set(periods.flatMap(({ acts }) => Object.keys(acts)));
  const [spare, others] = [KINDS.filter((kind) => !seen.has(kind)), [...seen].filter((kind) => !KINDS.includes(kind))];
  const kinds = [...KINDS.filter((kind) => seen.has(kind)), ...others.sort()].map((kind) => {
    const lender = KINDS.includes(kind) ? kind : spare[others.indexOf(kind) % spare.length];
    return { kind, label: botActName(kind), colour: KINDS.indexOf(lender) };
  });
  const columns = periods.map(({ acts }) =>
    kinds.map(({ kind, label, colour }) => ({
      share: acts[kind] ?? 0,
      colour,
      hint: `${label} ${percent(acts[kind])}`,
    })),
  );
  const chart = shareChart("Each kind's share of the bot's turns", columns, endsOf(periods));
  return card("What the bot does", "How it spends its turns", chart, legend(kinds));
}

/** @param {Period[]} periods */
function figures(periods) {
  const row = (/** @type {Period} */ period) => [
    extent(period),
    ...OUTCOMES.map(({ name }) => count(period[name])),
    ...MEASURES.map(({ name, format }) => format(period[name])),
    `v${period.policy}`,
    moment(period.at),
  ];
  const columns = ["Calls", ...OUTCOMES.map(({ label }) => label), "Success", "Reward", "Turns", "Policy", "Until"];
  return table(columns, periods.map(row));
}

/** @type {View} */
export async function learning(visit) {
  const { domain, query } = visit;

  const numbers = h("div");
  const details = h("details", { class: "card" }, h("summary", {}, "The figures as a table"), numbers);
  /** @typedef {[{periods: Parameters<typeof livePeriods>[0]}, Parameters<typeof thresholds>[0], {earnings: Earnings[]}]} Answers */
  /** @type {{state: string, answers: Answers} | undefined} */
  let known;

  async function read() {
    // The curves cost far more than this look at whether anything has changed.
    const { version, dialogues_finished, late_outcomes } = await livePolicy(domain);
    const progress = `progress${queryOf({ last: query.get("last") })}`;
    const state = `${version} ${dialogues_finished} ${late_outcomes} ${progress}`;
    if (known?.state === state) return known.answers;
    const answers = await Promise.all([
      admin(domain, "GET", progress),
      admin(domain, "GET", "thresholds"),
      admin(domain, "GET", "earnings"),
    ]);
    known = { state, answers };
    return answers;
  }

  /** @param {Answers} answers */
  function draw([progress, probed, { earnings }]) {
    const periods = livePeriods(progress.periods);
    details.hidden = periods.length === 0;
    if (details.hidden) {
      const advice = [
        "Calls that the bot learns from show here. To watch simulated ones, serve with ",
        h("code", {}, "--demo"),
        ".",
      ];
      return [
        h("div", { class: "card" }, empty("The live policy has finished no call yet", advice)),
        thresholds(probed),
      ];
    }
    const curves = h("div", { class: "columns three" }, ...MEASURES.map((measure) => curve(periods, measure)));
    fill(numbers, figures(periods));
    const shares = h("div", { class: "columns" }, outcomes(periods), mix(periods));
    return [...earnings.map(earningsCard), curves, shares, thresholds(probed)];
  }

  const charts = await visit.region(read, draw, { every: 3000 });
  const span = select({ "aria-label": "Span" }, SPANS, query.get("last"), (last) => visit.search({ last }));
  const lead = `The curves show the live policy's calls, and leave out those of any version that it is compared with. ${MEANING.reward}`;
  return page("Learning", lead, span, charts, details);
}
