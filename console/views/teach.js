// Teach: the meanings that callers have shown, the sentences that were not understood, and those that have been taught.

import { bestSentence } from "../lib/acts.js";
import { admin, api, dialoguePath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ApiError, Complaint } from "../lib/errors.js";
import { count, counted, moment } from "../lib/format.js";
import { Meanings } from "../lib/meanings.js";
import { addressOf } from "../lib/route.js";
import { card, empty, field, form, page, table } from "../lib/widgets.js";

/** @import { Dialogue, View } from "../lib/types.js" */
/** @typedef {{id: number, text: string, count: number, at: string, dialogue: string, turn: number}} Missed */
/** @typedef {{id: number, text: string, calls: number, rephrased_as: string | null, at: string, dialogue: string, turn: number}} Suggestion */
/** @typedef {{act: string, calls: number, sentences: Suggestion[]}} Group */
/** @typedef {{id: number, text: string, act: string, successes: number, failures: number}} Example */

const LONGEST_SENTENCE = 300;

/** The sentence of the call and turn that the address names, unless that call is gone. @param {URLSearchParams} query */
async function sentenceIn(query) {
  const id = query.get("call");
  if (!id) return null;
  try {
    /** @type {Dialogue} */
    const { turns } = await api("GET", dialoguePath(id));
    return bestSentence(turns[Number(query.get("turn"))]?.input ?? {});
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  }
}

/** @type {View} */
export async function teach(visit) {
  const { domain } = visit;
  const meanings = new Meanings((await admin(domain, "GET", "meanings")).meanings);
  // What has been typed or unticked outlasts each redraw. Both go by the sentence's id.
  /** @type {Map<number, HTMLInputElement>} */
  const drafts = new Map();
  /** @type {Map<number, HTMLInputElement>} */
  const ticks = new Map();

  /** @param {Map<number, HTMLInputElement>} inputs @param {number} id @param {() => HTMLInputElement} make */
  function kept(inputs, id, make) {
    const input = inputs.get(id) ?? make();
    inputs.set(id, input);
    return input;
  }

  /** @param {string} text @param {HTMLInputElement} meaning */
  async function teachSentence(text, meaning) {
    const { act } = await admin(domain, "POST", "examples", { text, act: meanings.actOf(meaning.value) });
    meaning.value = "";
    return `Taught “${text}”. ${meanings.labelOf(act)}.`;
  }

  /** @param {Missed | Suggestion} sentence */
  const linkToCall = ({ at, dialogue, turn }) =>
    h("a", { href: addressOf("call", { domain: domain.name, id: dialogue, turn }) }, moment(at));

  /** @param {Group} group */
  function suggestedGroup({ act, calls, sentences }) {
    const tick = (/** @type {number} */ id) => kept(ticks, id, () => h("input", { type: "checkbox", checked: true }));
    const rows = sentences.map((sentence) => [
      h("label", {}, tick(sentence.id), " ", h("q", {}, sentence.text)),
      count(sentence.calls),
      sentence.rephrased_as === null ? "Yes, when asked" : h("q", {}, sentence.rephrased_as),
      linkToCall(sentence),
    ]);
    /** @param {string} path @param {string} done */
    const settle = (path, done) => async () => {
      const ids = sentences.map(({ id }) => id).filter((id) => tick(id).checked);
      if (ids.length === 0) throw new Complaint("Tick a sentence first.");
      await admin(domain, "POST", path, { ids });
      // What is left of this group is a new question.
      for (const { id } of sentences) ticks.delete(id);
      return `${done} ${counted(ids.length, "sentence")}.`;
    };
    const buttons = [
      visit.button("Accept", settle("suggestions/accept", "Taught"), "primary"),
      visit.button("Dismiss", settle("suggestions/dismiss", "Dismissed"), "quiet"),
    ];
    const label = meanings.labelOf(act);
    const meaning = [h("strong", {}, label), h("span", { class: "muted" }, counted(calls, "call"))];
    return h(
      "div",
      { class: "stack suggestion", role: "group", "aria-label": label },
      h("div", { class: "row between" }, h("div", { class: "row" }, meaning), h("div", { class: "row" }, buttons)),
      table(["Sentence", "Calls", "The caller then said", "Last heard"], rows),
    );
  }

  /** @param {Missed} missed */
  function missedRow(missed) {
    const { id, text, count: times } = missed;
    const meaning = kept(drafts, id, () => meanings.field());
    const dismiss = async () => {
      await admin(domain, "POST", "missed/dismiss", { ids: [id] });
      return `Dismissed “${text}”. It will not be listed again.`;
    };
    const submit = () => visit.act(() => teachSentence(text, meaning));
    const buttons = [h("button", {}, "Teach"), visit.button("Dismiss", dismiss, "quiet")];
    return [h("q", {}, text), count(times), linkToCall(missed), form("composer", submit, meaning, buttons)];
  }

  /** @param {Example} example */
  function taughtRow({ id, text, act, successes, failures }) {
    const remove = async () => {
      await admin(domain, "DELETE", `examples/${id}`);
      return `Removed “${text}”.`;
    };
    const meaning = h("span", { title: act }, meanings.labelOf(act));
    return [h("q", {}, text), meaning, count(successes), count(failures), visit.button("Remove", remove, "quiet")];
  }

  /** @param {string | null | undefined} given */
  function newSentence(given) {
    const text = h("input", { name: "sentence", required: true, maxlength: LONGEST_SENTENCE, value: given });
    const meaning = meanings.field();
    meaning.toggleAttribute("data-first", Boolean(given));
    const add = async () => {
      const done = await teachSentence(text.value, meaning);
      text.value = "";
      visit.remember({ call: null, turn: null });
      return done;
    };
    const fields = [field("When a caller says", text), field("It means", meaning)];
    const lesson = form("lesson", () => visit.act(add), fields, h("button", { class: "primary" }, "Add"));
    return card("Add a sentence", "One that was taken the wrong way, or that you expect callers to say", lesson);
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
      : empty("Nothing to teach", "When a caller's words mean nothing to the bot, they are listed here.");
    const taught = examples.length
      ? table(["Sentence", "Meaning", "Calls that succeeded", "Calls that failed", ""], examples.map(taughtRow))
      : empty("Nothing taught yet", "A sentence that you teach is understood from the next turn on.");
    const suggested = suggestions.length
      ? h("div", { class: "stack wide" }, ...suggestions.map(suggestedGroup))
      : empty("No suggestions", "When a caller puts a missed sentence another way, or agrees to a guess, it is here.");
    return [
      card("Suggested", "What callers showed that they meant. Nothing is taught until you accept it", suggested),
      card("Not understood", "The commonest first", missed),
      card("Taught", "With how the calls that used each one ended", taught),
    ];
  }

  const [lists, given] = await Promise.all([visit.region(read, draw), sentenceIn(visit.query)]);
  const lead = "Say what a sentence means, and it is understood from then on.";
  return page("Teach", lead, null, newSentence(given), lists, meanings.element);
}
