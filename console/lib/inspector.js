// Why a turn went as it did: what was heard, what is believed, and what each act was worth.

import { gist, notation, ranked } from "./acts.js";
import { h } from "./dom.js";
import { decimal, percent } from "./format.js";
import { actCode, card } from "./widgets.js";
import { botActWords, callerActWords, MEANING, valueWords } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Candidate, Hypothesis, Turn } from "./types.js" */

/** Values that are less likely than this would only be clutter. */
const FAINTEST = 0.005;

const note = (/** @type {Child} */ text) => h("p", { class: "muted" }, text);

/** @param {Child} label @param {number} share @param {string} figure */
function bar(label, share, figure) {
  const track = h("span", { class: "track" }, h("span", { class: "fill", "--share": share }));
  return h("li", { class: "bar" }, h("span", {}, label), track, h("span", { class: "figure" }, figure));
}

/** @param {Hypothesis[]} hypotheses @param {string} [scale] */
function nBest(hypotheses, scale) {
  const list = ranked(hypotheses);
  const top = list[0]?.score ?? 0;
  const row = (/** @type {Hypothesis} */ { act, text, score }) => {
    const share = score == null ? 0 : scale === "log" ? Math.exp(score - top) : score / Math.max(top, 1);
    const meaning = act && typeof act !== "string" && `${callerActWords(act)} `;
    return bar([text && h("q", {}, text), " ", meaning, act && actCode(notation(act))], share, decimal(score, 2));
  };
  return h("ol", { class: "bars" }, list.map(row));
}

/** @param {Turn} turn */
function heard({ turn, input, meanings = [], warnings }) {
  const list = [...(input.hypotheses ?? []), ...(input.transcripts ?? [])];
  const isAsWords = meanings.length > 0 && list.every(({ act }) => !act);
  return card(
    "Heard",
    isAsWords ? "What the words may mean" : "What the caller may have said, the likeliest first",
    list.length > 0
      ? nBest(isAsWords ? meanings : list, input.scale)
      : note(turn === 0 ? "The caller has not spoken yet." : `${gist(input).text}.`),
    !isAsWords && list.some(({ score }) => score != null) && input.scale !== "log" && note(MEANING.score),
    warnings.map((warning) => h("p", { class: "notice", "data-tone": "wary" }, warning)),
  );
}

/** @param {Turn} turn */
function believed({ belief = {} }) {
  const slots = Object.entries(belief).map(([slot, values]) => {
    const likely = Object.entries(values).filter(([, probability]) => probability >= FAINTEST);
    return { slot, values: likely.sort((a, b) => b[1] - a[1]) };
  });
  const rows = slots.flatMap(({ slot, values }) =>
    values.map(([value, probability], rank) =>
      bar(
        [h("span", { class: rank ? "slot again" : "slot" }, slot), h("span", {}, valueWords(value))],
        probability,
        percent(probability),
      ),
    ),
  );
  const unsaid = slots.filter(({ values }) => values.length === 0).map(({ slot }) => slot);
  return card(
    "Believed",
    "What the caller wants, by all turns so far",
    rows.length > 0 && h("ol", { class: "bars belief" }, rows),
    unsaid.length > 0 && note(`Nothing yet about ${unsaid.join(", ")}.`),
    slots.length === 0 && note("This domain tracks no slots."),
  );
}

/** Each value as a dot, with a deviation either side, on one scale. @param {Candidate[]} candidates @param {string} chosen */
function ranking(candidates, chosen) {
  const low = Math.min(...candidates.map(({ value, deviation }) => value - deviation));
  const width = Math.max(...candidates.map(({ value, deviation }) => value + deviation)) - low;
  const at = (/** @type {number} */ value) => (width > 0 ? (value - low) / width : 0.5);
  const row = (/** @type {Candidate} */ { act, value, deviation, probability }) =>
    h(
      "li",
      { class: "candidate", "aria-current": notation(act) === chosen && "true" },
      h("span", { title: notation(act) }, botActWords(act)),
      h("span", { class: "range", "--from": at(value - deviation), "--at": at(value), "--to": at(value + deviation) }),
      h("span", { class: "figure" }, decimal(value), h("span", { class: "muted" }, ` ± ${decimal(deviation)}`)),
      h("span", { class: "figure" }, percent(probability)),
    );
  const heads = ["Reply", "", "Reward", "Chance"].map((label) => h("span", {}, label));
  const rows = candidates.toSorted((a, b) => b.value - a.value).map(row);
  return h("ol", { class: "bars" }, h("li", { class: "candidate heads" }, heads), rows);
}

/** @param {Turn} turn */
function weighed({ turn, act, candidates, policy }) {
  const absence =
    turn === 0
      ? "The greeting is fixed."
      : "The replies that were weighed are kept only for calls made in Talk, or with ?explain=true.";
  const chosen = candidates?.find((candidate) => notation(candidate.act) === notation(act));
  const isExploring = chosen && candidates?.some(({ value }) => value > chosen.value);
  return card(
    "Weighed",
    `The reward that policy v${policy} expected of each reply`,
    candidates?.length ? ranking(candidates, notation(act)) : note(absence),
    candidates?.length === 1 && note("There was no choice to make: a rule decided, or only one reply made sense."),
    isExploring && note("The reply with the highest reward was passed over, to try another or to follow the rules."),
    Boolean(candidates?.length) && note(MEANING.reward),
  );
}

/** @param {Turn} turn */
export const inspect = (turn) => [heard(turn), believed(turn), weighed(turn)];
