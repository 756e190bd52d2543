// Learning: how dialogues have gone over time, and when the policy has learnt to confirm.

import { admin, livePolicy } from "../lib/api.js";
import { legend, lineChart, shareChart } from "../lib/charts.js";
import { fill, h } from "../lib/dom.js";
import { earningsCard } from "../lib/earnings.js";
import { count, counted, decimal, moment, percent } from "../lib/format.js";
import { queryOf } from "../lib/route.js";
import { thresholds } from "../lib/thresholds.js";
import { card, empty, page, select, table } from "../lib/widgets.js";

/** @import { Earnings } from "../lib/earnings.js" */
/** @import { View } from "../lib/types.js" */
/**
 * @typedef {{through: number, dialogues: number, at: string, policy: number, acts: Record<string, number>}
 *   & Record<"success" | "reward" | "turns", number | null>} Period
 */

const SPANS = [["", "All dialogues"], ...[500, 5000, 50000].map((last) => [`${last}`, `The last ${count(last)}`])];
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
  { name: "reward", title: "Reward a dialogue", format: decimal, tick: count, including: [], better: 1 },
  { name: "turns", title: "Turns a dialogue", format: decimal, tick: count, including: [], better: -1 },
]);

const first = (/** @type {Period} */ { through, dialogues }) => through - dialogues + 1;
const extent = (/** @type {Period} */ period) => `${count(first(period))} to ${count(period.through)}`;
const endsOf = (/** @type {Period[]} */ periods) => [
  `dialogue ${count(first(periods[0]))}`,
  count(periods[periods.length - 1].through),
];

/** @param {Period[]} periods @param {typeof MEASURES[number]} measure */
function curve(periods, { name, title, format, tick, including, better }) {
  const known = periods.flatMap((period) => period[name] ?? []);
  const [was, now] = [known.at(0), known.at(-1)];
  const trend = Math.sign(better * ((now ?? 0) - (was ?? 0)));
  const from = known.length > 1 && h("span", { class: "trend", "data-trend": trend }, `from ${format(was)}`);
  const points = periods.map((period) => ({
    value: period[name],
    hint: `${format(period[name])} in dialogues ${extent(period)}\n${moment(period.at)}, policy v${period.policy}`,
  }));
  const summary = `${title}: from ${format(was)} to ${format(now)}`;
  const chart = lineChart({ summary, points, including: [...including], format: tick, ends: endsOf(periods) });
  return card(title, null, h("p", { class: "headline" }, h("b", {}, format(now)), from), chart);
}

/** @param {Period[]} periods */
function mix(periods) {
  const seen = new Set(periods.flatMap(({ acts }) => Object.keys(acts)));
  const [spare, others] = [KINDS.filter((kind) => !seen.has(kind)), [...seen].filter((kind) => !KINDS.includes(kind))];
  const kinds = [...KINDS.filter((kind) => seen.has(kind)), ...others.sort()].map((label) => {
    const lender = KINDS.includes(label) ? label : spare[others.indexOf(label) % spare.length];
    return { label, colour: KINDS.indexOf(lender) };
  });
  const columns = periods.map(({ acts }) =>
    kinds.map(({ label, colour }) => ({ share: acts[label] ?? 0, colour, hint: `${label} ${percent(acts[label])}` })),
  );
  const chart = shareChart("Each kind's share of the acts", columns, endsOf(periods));
  return card("The mix of acts", "What the manager spends its turns on", chart, legend(kinds));
}

/** @param {Period[]} periods */
function figures(periods) {
  const row = (/** @type {Period} */ period) => [
    extent(period),
    ...MEASURES.map(({ name, format }) => format(period[name])),
    `v${period.policy}`,
    moment(period.at),
  ];
  return table(["Dialogues", "Success", "Reward", "Turns", "Policy", "Until"], periods.map(row));
}

/** @type {View} */
export async function learning(visit) {
  const { domain, query } = visit;
  const lead = h("span");
  const numbers = h("div");
  const details = h("details", { class: "card" }, h("summary", {}, "The figures as a table"), numbers);
  /** @typedef {[{periods: Period[]}, Parameters<typeof thresholds>[0], {earnings: Earnings[]}]} Answers */
  /** @type {{state: string, answers: Answers} | undefined} */
  let known;

  async function read() {
    // The curves cost far more than this look at whether anything has changed.
    const { version, dialogues_finished } = await livePolicy(domain);
    const progress = `progress${queryOf({ last: query.get("last") })}`;
    const state = `${version} ${dialogues_finished} ${progress}`;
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
  function draw([{ periods }, probed, { earnings }]) {
    details.hidden = periods.length === 0;
    if (details.hidden) {
      const advice = ["Mark an outcome in Talk, or serve with ", h("code", {}, "--demo"), " for simulated callers."];
      fill(lead, "How dialogues go, as the policy learns from them.");
      return [h("div", { class: "card" }, empty("No dialogue has finished yet", advice)), thresholds(probed)];
    }
    fill(lead, `Each point is the mean of about ${counted(periods[0].dialogues, "dialogue")}, exploration included.`);
    const curves = h("div", { class: "columns three" }, ...MEASURES.map((measure) => curve(periods, measure)));
    fill(numbers, figures(periods));
    return [...earnings.map(earningsCard), curves, mix(periods), thresholds(probed)];
  }

  const charts = await visit.region(read, draw, { every: 3000 });
  const span = select({ "aria-label": "Span" }, SPANS, query.get("last"), (last) => visit.search({ last }));
  return page("Learning", lead, span, charts, details);
}
