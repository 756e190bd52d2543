// Who said what in one turn: the caller, the back end, and the bot or the system that it only listened to.

import { answerWords, gist, isNotation, notation } from "./acts.js";
import { h } from "./dom.js";
import { actCode } from "./widgets.js";
import { botActWords } from "./words.js";

/** @import { Child } from "./dom.js" */
/** @import { Turn } from "./types.js" */

const aside = (/** @type {string} */ text) => h("span", { class: "aside" }, text);

/** @param {Turn} turn @param {Turn | undefined} before */
function heard({ input, typed }, before) {
  const { kind, text } = typed ? { text: typed, kind: isNotation(typed) ? "act" : "words" } : gist(input);
  if (kind === "back-end") return aside(text);
  // The first release kept the empty turn that fetched a webhook's answer, and not the answer.
  if (before?.act.type === "submit" && !input.said) return aside("The back end answers");
  return h("span", { class: `bubble caller ${kind}`, dir: "auto" }, kind === "act" ? actCode(text) : text);
}

/** What was said in place of the reply: null if that is not known, and undefined if the reply was itself spoken.
 * @param {Turn} turn @param {Turn | undefined} next */
function saidInstead({ spoken, input }, next) {
  if (spoken !== undefined) return spoken;
  if (next) return next.input.said ? { act: next.input.said, text: undefined } : undefined;
  return input.said ? null : undefined;
}

/** @param {Turn} turn @param {Turn | undefined} next */
function reply(turn, next) {
  const { text, act, task } = turn;
  const bubble = (/** @type {Child} */ words, /** @type {Child} */ code) =>
    h("span", { class: "bubble system" }, h("span", { dir: "auto" }, words), code);
  const other = saidInstead(turn, next);
  if (other === undefined) {
    const part = next?.input.interrupted_after;
    const cut = part !== undefined && aside(part ? `The caller cut in after “${part}”` : "The caller cut in at once");
    return [bubble(text, actCode(`${task ? `${task}: ` : ""}${notation(act)}`)), cut];
  }
  const words = other && (other.text ?? (typeof other.act === "string" ? other.act : botActWords(other.act)));
  return [
    other ? bubble(words, actCode(notation(other.act))) : aside("What was said next is not on record"),
    h("span", { class: "unspoken" }, "Turnwise would have said ", h("q", { dir: "auto" }, text)),
  ];
}

/** @param {Turn[]} turns @param {number} index */
export function bubbles(turns, index) {
  const turn = turns[index];
  const lookups = (turn.input.looked_up ?? []).map((answer) => aside(answerWords(answer)));
  return [turn.turn > 0 && heard(turn, turns[index - 1]), ...lookups, ...reply(turn, turns[index + 1])];
}
