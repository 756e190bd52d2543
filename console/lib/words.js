// The field's terms, as a bot's owner would put them.

import { spelt } from "./format.js";

/** @import { Act, Item } from "./types.js" */

/** What a figure means, as a sentence to put beside it. */
export const MEANING = {
  reward:
    "Reward is a call's points: a bonus if it succeeds (20 by default), less a cost for each turn (1 by default).",
  score: "A score says how sure the recogniser was, from 0 to 1.",
  policy: "The policy is what chooses the bot's next move. Each version is one stage of its learning.",
  baseline: "The baseline is the policy that learning is measured against.",
  canary: "A canary is a version that is tried on a share of the calls.",
};

/** @type {Record<string, string | undefined>} */
const BOT_ACTS = {
  hello: "Greet",
  request: "Ask",
  confirm: "Check",
  confreq: "Check and ask",
  select: "Ask which",
  offer: "Offer",
  inform: "Tell",
  canthelp: "Say nothing matches",
  reqmore: "Ask what else",
  repeat: "Ask to hear it again",
  lookup: "Look up",
  submit: "Send the form",
  handoff: "Transfer to a person",
  bye: "Say goodbye",
  scripted: "Follow a rule",
};

/** @type {Record<string, string | undefined>} */
const CALLER_ACTS = {
  hello: "Says hello",
  inform: "Gives",
  request: "Asks about",
  confirm: "Checks",
  deny: "Corrects",
  affirm: "Says yes",
  negate: "Says no",
  ack: "Says okay",
  reqalts: "Wants another",
  reqmore: "Wants to hear more",
  repeat: "Wants it repeated",
  restart: "Wants to start again",
  help: "Wants help",
  cancel: "Wants to cancel",
  wait: "Needs a moment",
  handoff: "Wants a person",
  thankyou: "Says thanks",
  bye: "Says goodbye",
  start: "Wants",
  submit: "Wants to go ahead",
  sort: "Sorts by",
  count: "Asks how many",
  list: "Asks for the choices of",
  recall: "Goes back to offer",
  silence: "Says nothing",
  null: "Is not understood",
};

/** @type {Record<string, string | undefined>} */
const BOUNDS = { "<": "under", "<=": "at most", ">": "over", ">=": "at least" };

/** @param {string | undefined} value */
export const valueWords = (value) => (value === "dontcare" ? "any" : value);

/** @param {Item} item */
function itemWords({ slot, value, negated, op, or }) {
  const said = valueWords(value);
  const wanted = said != null && [negated && "not", op && BOUNDS[op], said].filter(Boolean).join(" ");
  return or ? `or ${wanted}` : [slot?.replaceAll("_", " "), wanted].filter(Boolean).join(" = ");
}

/** @param {string} name @param {Act} act */
const withItems = (name, { items = [] }) => (items.length ? `${name}: ${items.map(itemWords).join(", ")}` : name);

/** A kind of the bot's acts: `confreq` as "Check and ask". @param {string} type */
export const botActName = (type) => BOT_ACTS[type] ?? spelt(type);

/** A kind of a caller's acts: `reqalts` as "Wants another". @param {string} type */
const callerActName = (type) => CALLER_ACTS[type] ?? spelt(type);

/** `confirm(food=Thai)` as "Check: food = Thai". @param {Act} act */
export const botActWords = (act) => withItems(botActName(act.type), act);

/** `request(phone)` as "Asks about: phone". Notation stays as it is. @param {Act | Act[] | string} act @returns {string} */
export function callerActWords(act) {
  if (typeof act === "string") return act;
  return Array.isArray(act) ? act.map(callerActWords).join("; ") : withItems(callerActName(act.type), act);
}
