// Teach: the meanings that callers have shown, the sentences that were not understood, and those that have been taught.

import { notation } from "../lib/acts.js";
import { admin } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, counted, moment } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { actCode, button, card, empty, form, page, table } from "../lib/widgets.js";

/** @import { Domain, View } from "../lib/types.js" */
/** @typedef {{text: string, count: number, at: string, dialogue: string, turn: number}} Missed */
/** @typedef {{id: number, text: string, calls: number, rephrased_as: string | null, at: string, dialogue: string, turn: number}} Suggestion */
/** @typedef {{act: string, calls: number, sentences: Suggestion[]}} Group */
/** @typedef {{id: number, text: string, act: string, successes: number, failures: number}} Example */

const BARE_ACTS = ["affirm", "negate", "reqalts", "repeat", "restart", "help", "thankyou", "bye", "handoff"];

/** The acts that a sentence is likely to mean, to choose from. @param {Domain} domain */
function likelyActs({ slots, attributes, tasks }) {
  const type = tasks ? "start" : "inform";
  const acts = [
    ...slots.flatMap(({ name, values }) => values.map((value) => ({ type, items: [{ slot: name, value }] }))),
    ...attributes.map((slot) => ({ type: "request", items: [{ slot }] })),
    ...BARE_ACTS.map((type) => ({ type })),
  ];
  return h("datalist", { id: "acts" }, ...acts.map((act) => h("option", { value: notation(act) })));
}

/** @type {View} */
export async function teach(visit) {
  const { domain, notice } = visit;

  /** @param {string} done @param {Parameters<typeof admin>} request */
  const change = (done, ...request) => visit.act(() => admin(...request).then(() => done));

  /** @param {Missed | Suggestion} sentence */
  const linkToCall = ({ at, dialogue, turn }) =>
    h("a", { href: addressOf("call", { domain: domain.name, id: dialogue, turn }) }, moment(at));

  /** @param {Group} group */
  function suggestedGroup({ act, calls, sentences }) {
    const ticks = sentences.map(() => h("input", { type: "checkbox", checked: true }));
    const rows = sentences.map((sentence, index) => [
      h("label", {}, ticks[index], " ", h("q", {}, sentence.text)),
      count(sentence.calls),
      sentence.rephrased_as === null ? "Yes, when asked" : h("q", {}, sentence.rephrased_as),
      linkToCall(sentence),
    ]);
    /** @param {string} action @param {string} done */
    const settle = (action, done) => () => {
      const ids = sentences.filter((_, index) => ticks[index].checked).map(({ id }) => id);
      if (ids.length) change(`${done} ${counted(ids.length, "sentence")}.`, domain, "POST", action, { ids });
      else notice.say("Tick a sentence first.");
    };
    const buttons = [
      button("Accept", settle("suggestions/accept", "Taught"), "primary"),
      button("Dismiss", settle("suggestions/dismiss", "Dismissed"), "quiet"),
    ];
    const meaning = h("div", { class: "row" }, actCode(act), h("span", { class: "muted" }, counted(calls, "call")));
    return h(
      "div",
      { class: "stack suggestion", role: "group", "aria-label": act },
      h("div", { class: "row between" }, meaning, h("div", { class: "row" }, ...buttons)),
      table(["Sentence", "Calls", "The caller then said", "Last heard"], rows),
    );
  }

  /** @param {Missed} missed */
  function missedRow(missed) {
    const { text, count: times } = missed;
    const act = h("input", {
      list: "acts",
      required: true,
      placeholder: "Choose or type an act",
      "aria-label": "Meaning",
    });
    const submit = () =>
      change(`Taught: it now means ${act.value}.`, domain, "POST", "examples", { text, act: act.value });
    return [
      h("q", {}, text),
      count(times),
      linkToCall(missed),
      form("composer", submit, act, h("button", {}, "Teach")),
    ];
  }

  /** @param {Example} example */
  function taughtRow({ id, text, act, successes, failures }) {
    const remove = button("Remove", () => change("Removed.", domain, "DELETE", `examples/${id}`), "quiet");
    return [h("q", {}, text), h("code", {}, act), count(successes), count(failures), remove];
  }

  const read = () =>
    Promise.all([
      admin(domain, "GET", "suggestions"),
      admin(domain, "GET", "missed"),
      admin(domain, "GET", "examples"),
    ]);

  /** @param {[{suggestions: Group[]}, {sentences: Missed[]}, {examples: Example[]}]} answers */
  function draw([{ suggestions }, { sentences }, { examples }]) {
    const missed = sentences.length
      ? table(["Sentence", "Times", "Last heard", "Meaning"], sentences.map(missedRow))
      : empty("Nothing to teach", "When a caller's words mean nothing to the manager, they are listed here.");
    const taught = examples.length
      ? table(["Sentence", "Meaning", "Successes", "Failures", ""], examples.map(taughtRow))
      : empty("Nothing taught yet", "A sentence that you teach is understood from the next turn on.");
    const suggested = suggestions.length
      ? h("div", { class: "stack wide" }, ...suggestions.map(suggestedGroup))
      : empty("No suggestions", "When a caller puts a missed sentence another way, or agrees to a guess, it is here.");
    return [
      card("Suggested", "What callers showed that they meant. Nothing is taught until you accept it", suggested),
      card("Not understood", "The commonest first", missed),
      card("Taught", "Each is trusted as far as the dialogues that use it succeed", taught),
    ];
  }

  const lists = await visit.region(read, draw);
  return page(
    "Teach",
    "Say what a sentence means, and it is understood from then on.",
    null,
    lists,
    likelyActs(domain),
  );
}
