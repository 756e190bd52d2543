// Teach: the sentences that were not understood, and those that have been taught.

import { notation } from "../lib/acts.js";
import { admin } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { button, card, empty, form, Notice, page, table } from "../lib/widgets.js";

/** @import { Domain, View } from "../lib/types.js" */
/** @typedef {{text: string, count: number, at: string, dialogue: string, turn: number}} Missed */
/** @typedef {{id: number, text: string, act: string, successes: number, failures: number}} Example */

const BARE_ACTS = ["affirm", "negate", "reqalts", "repeat", "restart", "help", "thankyou", "bye", "handoff"];

/** The acts that a sentence is likely to mean, to choose from. @param {Domain} domain */
function suggestions({ slots, attributes, tasks }) {
  const type = tasks ? "start" : "inform";
  const acts = [
    ...slots.flatMap(({ name, values }) => values.map((value) => ({ type, items: [{ slot: name, value }] }))),
    ...attributes.map((slot) => ({ type: "request", items: [{ slot }] })),
    ...BARE_ACTS.map((type) => ({ type })),
  ];
  return h("datalist", { id: "acts" }, ...acts.map((act) => h("option", { value: notation(act) })));
}

/** @type {View} */
export async function teach({ domain }) {
  const notice = new Notice();
  const lists = h("div", { class: "stack wide" });

  /** @param {string} done @param {Parameters<typeof admin>} request */
  const change = (done, ...request) =>
    notice.attempt(async () => {
      await admin(...request);
      await load();
      notice.say(done);
      lists.querySelector("input")?.focus({ preventScroll: true });
    });

  /** @param {Missed} missed */
  function missedRow({ text, count: times, at, dialogue, turn }) {
    const act = h("input", {
      list: "acts",
      required: true,
      placeholder: "Choose or type an act",
      "aria-label": "Meaning",
    });
    const submit = () =>
      change(`Taught: it now means ${act.value}.`, domain, "POST", "examples", { text, act: act.value });
    const context = h("a", { href: addressOf("call", { domain: domain.name, id: dialogue, turn }) }, moment(at));
    return [h("q", {}, text), count(times), context, form("composer", submit, act, h("button", {}, "Teach"))];
  }

  /** @param {Example} example */
  function taughtRow({ id, text, act, successes, failures }) {
    const remove = button("Remove", () => change("Removed.", domain, "DELETE", `examples/${id}`), "quiet");
    return [h("q", {}, text), h("code", {}, act), count(successes), count(failures), remove];
  }

  async function load() {
    /** @type {[{sentences: Missed[]}, {examples: Example[]}]} */
    const [{ sentences }, { examples }] = await Promise.all([
      admin(domain, "GET", "missed"),
      admin(domain, "GET", "examples"),
    ]);
    const missed = sentences.length
      ? table(["Sentence", "Times", "Last heard", "Meaning"], sentences.map(missedRow))
      : empty("Nothing to teach", "When a caller's words mean nothing to the manager, they are listed here.");
    const taught = examples.length
      ? table(["Sentence", "Meaning", "Successes", "Failures", ""], examples.map(taughtRow))
      : empty("Nothing taught yet", "A sentence that you teach is understood from the next turn on.");
    fill(
      lists,
      card("Not understood", "The commonest first", missed),
      card("Taught", "Each is trusted as far as the dialogues that use it succeed", taught),
    );
  }

  await load();
  notice.element.classList.add("floating");
  return page(
    "Teach",
    "Say what a sentence means, and it is understood from then on.",
    null,
    lists,
    notice.element,
    suggestions(domain),
  );
}
