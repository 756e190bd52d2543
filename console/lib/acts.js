// Acts and callers' turns as text.

/** @import { Act, Answer, Hypothesis, Input, Item } from "./types.js" */

/** @param {string} text */
const word = (text) => (/^[^\s!(),=<>"|\\]+$/.test(text) ? text : `"${text.replace(/[\\"]/g, "\\$&")}"`);

/** @param {Item} item */
function itemNotation({ slot, value, negated, op, or }) {
  const equals = or ? "|=" : "=";
  const relation = negated ? `!${op ?? "="}` : (op ?? (value == null ? "" : equals));
  return `${slot == null ? "" : word(slot)}${relation}${value == null ? "" : word(value)}`;
}

/** The field's usual notation: `inform(food=thai)`. @param {Act | Act[] | string} act @returns {string} */
export function notation(act) {
  if (typeof act === "string") return act;
  if (Array.isArray(act)) return act.map(notation).join("|");
  return `${word(act.type)}(${(act.items ?? []).map(itemNotation).join(",")})`;
}

/** Whether a typed line is meant as acts, not as words. @param {string} line */
export const isNotation = (line) => /^\w+\(.*\)$/.test(line);

/** Best first; without scores, as they came. @param {Hypothesis[]} hypotheses */
export const ranked = (hypotheses) => hypotheses.toSorted((a, b) => (b.score ?? -1e9) - (a.score ?? -1e9));

/** The likeliest words of a turn, if it has any. @param {Input} input */
export const bestSentence = ({ hypotheses = [] }) => ranked(hypotheses)[0]?.text;

/** A look-up's answer in one line. @param {Answer} answer */
export function answerWords({ failed, found }) {
  if (failed) return "The look-up fails";
  return found === false ? "The look-up finds nothing" : "The back end answers the look-up";
}

/** A caller's turn in one line, and which kind of line that is. @param {Input} input */
export function gist({ hypotheses = [], transcripts = [], dtmf, result, lookup }) {
  if (lookup) return { kind: "back-end", text: answerWords(lookup) };
  if (result?.status) return { kind: "back-end", text: `The form is ${result.status.replaceAll("_", " ")}` };
  if (result) {
    const refusal = result.slot ? `rejects the ${result.slot}` : "rejects it";
    return { kind: "back-end", text: `The back end ${result.accepted ? "accepts it" : refusal}` };
  }
  if (dtmf != null) return { kind: "event", text: `Keys ${dtmf}` };
  const [top] = ranked(hypotheses.length ? hypotheses : transcripts);
  if (top?.text) return { kind: "words", text: top.text };
  return top?.act ? { kind: "act", text: notation(top.act) } : { kind: "event", text: "Silence" };
}
