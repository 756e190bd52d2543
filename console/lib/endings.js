// How calls end, and the questions at which they do, in an owner's words.

import { h } from "./dom.js";
import { spelt } from "./format.js";

/** @import { Slot } from "./types.js" */

/**
 * In the order in which they are shown. `isFailure` marks those in which the caller was not served.
 * @type {Record<string, {label: string, meaning: string, isFailure?: boolean}>}
 */
export const ENDINGS = {
  done: { label: "Done", meaning: "The form went through, or the call was reported as a success." },
  asked_for_person: { label: "Asked for a person", meaning: "The caller's own wish, and so not a failure." },
  not_understood: {
    label: "Not understood",
    meaning: "Several turns in a row were silent or meant nothing to the bot.",
    isFailure: true,
  },
  hung_up: { label: "Hung up", meaning: "The caller left, or called it off, before it was done.", isFailure: true },
  not_identified: { label: "Not identified", meaning: "The caller's details matched no record.", isFailure: true },
  refused: { label: "Turned down", meaning: "The back end said no, or had nothing to offer.", isFailure: true },
  too_long: { label: "Too long", meaning: "The call reached its limit of turns.", isFailure: true },
  back_end_failed: { label: "Back end failed", meaning: "It failed, or did not answer in time.", isFailure: true },
  reported_failed: {
    label: "Reported as failed",
    meaning: "Your front end said so, and the call does not show why.",
    isFailure: true,
  },
  unknown: { label: "Unknown", meaning: "Nothing tells how it went. Your front end can report an outcome." },
  open: { label: "Still open", meaning: "It is going on, or waits for its outcome." },
};

/** @type {Record<string, string | undefined>} */
const QUESTIONS = {
  hello: "The greeting",
  confirm: "The read-back",
  reqmore: "Asking what else",
  repeat: "Asking to hear it again",
  offer: "An offer",
  inform: "An answer",
  canthelp: "Saying that nothing matches",
};

/** `request:date` as "Asking for date". @param {string} question @param {Slot[]} [slots] For their labels. */
export function questionInWords(question, slots = []) {
  const [act, ...rest] = question.split(":");
  const asked = rest.join(":");
  const slot = slots.find(({ name }) => name === asked)?.label ?? asked.replaceAll("_", " ");
  if (!slot) return QUESTIONS[act] ?? spelt(act);
  return `${act === "request" ? "Asking for" : "Checking"} ${slot}`;
}

/** Red only where the caller was not served: a transfer that was asked for is no failure. @param {string} ending */
export function endingBadge(ending) {
  const { label = spelt(ending), isFailure = false } = ENDINGS[ending] ?? {};
  const tone = ending === "done" ? "success" : ending;
  return h("span", { class: "badge", "data-name": isFailure ? "failure" : tone }, label);
}
