// Talk: call the bot in words or acts, on a line as noisy as you like, and say how it went.

import { notation } from "../lib/acts.js";
import { livePolicy } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { Complaint } from "../lib/errors.js";
import { percent } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { Transcript } from "../lib/transcript.js";
import { Trial } from "../lib/trial.js";
import { badge, button, form, page } from "../lib/widgets.js";

/** @import { Domain, Input, Turn, View } from "../lib/types.js" */
/** @typedef {(work: () => Promise<string | void>) => Promise<void>} Act Runs an action, and draws the call again. */

const LOOKUP_EXAMPLE = '{"choices": ["09:00", "11:30"]}';

/** Something that this domain would understand. @param {Domain} domain */
function example({ slots, tasks }) {
  if (tasks) return `start(task=${tasks[tasks.length - 1].name})`;
  const slot = slots.find(({ values }) => values.length > 0);
  return slot ? notation({ type: "inform", items: [{ slot: slot.name, value: slot.values[0] }] }) : "affirm()";
}

/** @param {Trial} trial */
function noiseControl(trial) {
  const figure = h("output", { class: "figure" }, percent(trial.kept.noise));
  const oninput = () => {
    trial.keep({ noise: slider.valueAsNumber });
    fill(figure, percent(trial.kept.noise));
  };
  const range = { min: 0, max: 0.6, step: 0.05, value: trial.kept.noise };
  const slider = h("input", { type: "range", name: "noise", ...range, oninput });
  return h("label", { class: "row", title: "How often the bot mishears you" }, "Noise", slider, figure);
}

/** Where the caller's turn is typed. @param {Trial} trial @param {Act} act */
function composer(trial, act) {
  const placeholder = `Words, or an act such as ${example(trial.domain)}`;
  const line = h("input", { "aria-label": "Your turn", placeholder, autocomplete: "off", "data-first": true });
  /** @param {string} typed */
  async function say(typed) {
    const before = Math.max(trial.turns.length, 1);
    try {
      await trial.say(typed.trim());
    } finally {
      // What was refused stays, to be put right, and so does what was typed meanwhile.
      const isSent = trial.kept.unanswered || trial.turns[before]?.typed;
      if (isSent) line.value = line.value.replace(typed, "");
    }
  }
  const send = () => line.value.trim() && act(() => say(line.value));
  return form("composer", send, line, h("button", { class: "primary" }, "Send"));
}

/** Stands in for the back end, unless the domain has a real one. @param {Trial} trial @param {Act} act @param {Turn} submit */
function backEnd(trial, act, submit) {
  /** @param {string} label @param {Input} input @param {string} [look] */
  const answer = (label, input, look) => button(label, () => act(() => trial.take(input)), look);
  const { slots, has_webhook } = trial.domain.tasks?.find(({ name }) => name === submit.task) ?? trial.domain;
  if (has_webhook) return h("div", { class: "row" }, answer("Hear the back end's answer", { hypotheses: [] }));
  const fields = slots.filter(({ name, type }) => type && submit.act.items?.some(({ slot }) => slot === name));
  const refusals = fields.map(({ name }) => answer(`Reject ${name}`, { result: { accepted: false, slot: name } }));
  const lead = h("span", { class: "muted" }, "As the back end:");
  return h("div", { class: "row" }, lead, answer("Accept", { result: { accepted: true } }, "primary"), refusals);
}

/** Stands in for the back end of a look-up that has no URL. @param {Trial} trial @param {Act} act */
function lookUp(trial, act) {
  const answer = h("input", { "aria-label": "The back end's answer", placeholder: LOOKUP_EXAMPLE });
  const parsed = () => {
    try {
      return JSON.parse(answer.value);
    } catch {
      throw new Complaint(`Write the back end's answer as JSON, such as ${LOOKUP_EXAMPLE}.`);
    }
  };
  const send = () => answer.value.trim() && act(() => trial.take({ lookup: parsed() }));
  const fail = button("Fail", () => act(() => trial.take({ lookup: { failed: true } })));
  return form("composer", send, answer, h("button", { class: "primary" }, "Answer"), fail);
}

/** @param {Trial} trial @param {Act} act */
function resend(trial, act) {
  const typed = trial.kept.notes[trial.turns.length]?.typed;
  const what = h("span", {}, "No reply came to ", typed ? h("q", {}, typed) : "the last turn", ".");
  const again = button("Send it again", () => act(() => trial.send()), "primary");
  return h("div", { class: "row between" }, what, again);
}

/** @param {Trial} trial */
function ending({ domain, kept, hasExpired }) {
  const review = h("a", { href: addressOf("call", { domain: domain.name, id: kept.id }) }, "Open it in Calls");
  const reason = hasExpired ? "This call ended after too long without a turn. " : "This call has ended. ";
  return h("p", { class: "muted" }, reason, review);
}

/** What comes of the outcome that was given. @param {Trial} trial */
async function lesson({ domain, teaches, turns }) {
  if (!teaches || turns.length < 2) return "Noted. This call teaches the bot nothing.";
  if (domain.tasks) return "Noted. Each task learns from its own part of the call.";
  const { frozen } = await livePolicy(domain);
  return frozen
    ? "Noted. Learning is frozen, so this call is kept for later."
    : "Noted. The bot learns from this call.";
}

/** The buttons that say how the call went, or what was said. @param {Trial} trial @param {Act} act */
function verdictOf(trial, act) {
  if (trial.outcome && trial.outcome.source !== "inferred") return ["Outcome", badge(trial.outcome.outcome)];
  /** @param {string} label @param {boolean} success */
  const mark = (label, success) => button(label, () => act(() => trial.conclude(success).then(() => lesson(trial))));
  return ["Outcome", mark("Success", true), mark("Failure", false)];
}

/** @type {View} */
export async function talk(visit) {
  const { domain, notice } = visit;
  const trial = new Trial(domain);
  if (!(await trial.catchUp())) notice.say("The server no longer has your last call.");

  /** @type {Act} */
  const act = (work) =>
    visit.act(() =>
      work().finally(() => {
        draw();
        (prompt.querySelector("input") ?? prompt.querySelector("button"))?.focus({ preventScroll: true });
      }),
    );
  const line = composer(trial, act);
  const silence = button("Say nothing", () => act(() => trial.take({ hypotheses: [] })), "quiet");
  const greet = button("Hear the greeting", () => act(() => trial.start()), "quiet");
  const prompt = h("div");
  const extra = h("span");
  const verdict = h("div", { class: "row small" });
  const tools = h("div", { class: "row between small" }, noiseControl(trial), extra);
  const transcript = new Transcript(h("footer", { class: "stack" }, notice.element, prompt, tools, verdict));
  const lead = h("span");
  /** The turn that `prompt` answers, so that a refused answer is not wiped. @type {Turn | undefined} */
  let prompted;

  /** @param {Turn | undefined} last */
  function promptFor(last) {
    if (trial.isOver) return ending(trial);
    if (trial.kept.unanswered) return resend(trial, act);
    if (last?.act.type === "submit") return backEnd(trial, act, last);
    if (last?.act.type !== "lookup") return line;
    return (last === prompted && prompt.querySelector("form")) || lookUp(trial, act);
  }

  function draw() {
    const last = trial.turns.at(-1);
    const wanted = promptFor(last);
    prompted = last;
    if (prompt.firstChild !== wanted) fill(prompt, wanted);
    fill(extra, wanted === line && (last ? silence : greet));
    fill(verdict, last && verdictOf(trial, act));
    fill(
      lead,
      "Be the caller, and select any turn to see why it went as it did.",
      last && (trial.teaches ? " This call teaches the bot." : " This call teaches the bot nothing."),
      [domain, ...(domain.tasks ?? [])].some(({ has_webhook }) => has_webhook) && " Forms go to your real back end.",
    );
    transcript.show(trial.turns);
  }

  async function hangUp() {
    const effect = h("p", {}, "It has no outcome, so the bot may learn from it as from a caller who gave up.");
    const wouldTeach = trial.teaches && trial.turns.length > 1 && !trial.isOver;
    if (!wouldTeach || (await visit.agree("Leave this call?", "Leave it", effect))) trial.forget();
  }

  const onchange = () => {
    trial.keep({ learn: learn.checked });
    notice.say(trial.turns.length > 0 && learn.checked !== trial.teaches ? "That holds from the next call on." : "");
  };
  const learn = h("input", { type: "checkbox", name: "learn", checked: trial.kept.learn, onchange });
  const actions = [
    h("label", { class: "row small" }, learn, "Learn from my calls"),
    button("New call", () => act(hangUp)),
  ];
  draw();
  return page("Talk", lead, actions, transcript.element);
}
