// The learnt threshold for confirming, as a picture.

import { legend, lineChart } from "./charts.js";
import { h } from "./dom.js";
import { count, decimal, percent, spelt } from "./format.js";
import { card, empty } from "./widgets.js";
import { botActWords, MEANING } from "./words.js";

/** @import { Act } from "./types.js" */
/**
 * @typedef {{score: number, belief: number, response: string, act: Act, advantage: number | null}} Probe
 * @typedef {{slot: string, value: string, threshold: number | null, probes: Probe[]}} Threshold
 */

const RESPONSES = ["asks_again", "confirms", "confirms_in_passing", "goes_on"];

/** One slot's replies, from the lowest score to the highest. @param {Threshold} slot */
function strip({ slot, value, threshold, probes }) {
  const cells = probes.map(({ score, belief, response, act }) => {
    const title = `“${value}” heard at ${decimal(score, 2)} and believed at ${percent(belief)}. ${botActWords(act)}`;
    return h("span", { "data-colour": response, class: score === threshold && "edge", title });
  });
  const verdict = threshold == null ? "never" : `up to ${decimal(threshold, 2)}`;
  return [
    h("span", { class: "clipped" }, slot),
    h("span", { class: "strip" }, cells),
    h("span", { class: "figure" }, verdict),
  ];
}

/** @param {number} version @param {Threshold[]} slots */
function strips(version, slots) {
  const scale = h("span", { class: "scale" }, ...["0", "0.5", "1"].map((tick) => h("span", {}, tick)));
  const heads = [h("span"), scale, h("span", { class: "scale" }, "Outright")];
  return card(
    "When it confirms",
    `How v${version} takes a first answer, by its score. ${MEANING.score}`,
    h("div", { class: "strips" }, heads, slots.map(strip)),
    legend(RESPONSES.map((name) => ({ label: spelt(name), colour: name }))),
  );
}

/** The mean over the slots, at each score. @param {Threshold[]} slots */
function worth(slots) {
  const points = slots[0].probes.map(({ score }, index) => {
    const known = slots.flatMap(({ probes }) => probes[index].advantage ?? []);
    const value = known.length > 0 ? known.reduce((sum, advantage) => sum + advantage) / known.length : null;
    return { value, hint: `${decimal(value, 2)} at a score of ${decimal(score, 2)}` };
  });
  const summary = "The value of confirming, less that of the best other act, by score";
  const chart = lineChart({ summary, points, format: count, ends: ["low score", "high score"] });
  return card(
    "What confirming is worth",
    "The reward that it gains over the best other move. Above 0, it pays.",
    chart,
  );
}

/** @param {{version: number, slots: Threshold[]}} probed */
export function thresholds({ version, slots }) {
  if (slots.length === 0)
    return card("When it confirms", null, empty("It never does", "This kind of domain confirms nothing."));
  return h("div", { class: "columns" }, strips(version, slots), worth(slots));
}
