// Talk: hold a dialogue in words or acts, on a line as noisy as you like, and say how it went.

import { isNotation, notation } from "../lib/acts.js";
import { admin, api, dialoguePath, livePolicy } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { pause } from "../lib/time.js";
import { Transcript } from "../lib/transcript.js";
import { badge, button, form, page } from "../lib/widgets.js";

/** @import { Domain, Input, Turn, View } from "../lib/types.js" */
/** @typedef {{id: string, learn: boolean, turns: Turn[], outcome?: string}} Chat */

/** Each domain's dialogue, kept while other views are visited. @type {Map<string, Chat>} */
const chats = new Map();
const noise = h("input", { type: "range", name: "noise", min: 0, max: 0.6, step: 0.05, value: 0 });

/** @param {Domain} domain @param {boolean} learn */
async function startChat(domain, learn) {
  const greeting = await api("POST", "v1/dialogues?explain=true", { domain: domain.name, learn });
  /** @type {Chat} */
  const chat = { id: greeting.id, learn, turns: [{ ...greeting, input: {} }] };
  chats.set(domain.name, chat);
  return chat;
}

/** @param {Chat} chat @param {Input} input @param {Partial<Turn>} [more] */
async function takeTurn(chat, input, more) {
  const reply = await api("POST", `${dialoguePath(chat.id)}/turns?explain=true`, { ...input, turn: chat.turns.length });
  chat.turns.push({ ...reply, input, ...more });
}

/** @param {Domain} domain @param {Chat} chat @param {string} typed */
async function say(domain, chat, typed) {
  if (!typed) return takeTurn(chat, { hypotheses: [] });
  const meant = { [isNotation(typed) ? "act" : "text"]: typed, score: 1 };
  const speech = { dialogue: chat.id, meant, error_rate: noise.valueAsNumber };
  const { hypotheses, meanings } = await admin(domain, "POST", "recognise", speech);
  return takeTurn(chat, { hypotheses }, { typed, meanings });
}

/** Reports the outcome, and says what the policy made of it. @param {Domain} domain @param {Chat} chat @param {boolean} success */
async function conclude(domain, chat, success) {
  const before = await livePolicy(domain);
  chat.outcome = (await api("POST", `${dialoguePath(chat.id)}/outcome`, { success })).outcome;
  if (!chat.learn || chat.turns.length < 2) return "Noted. This dialogue teaches the policy nothing.";
  if (domain.tasks) return "Noted. Each task learns from its own part of the call.";
  if (before.frozen) return "Noted. The policy is frozen, so this dialogue is kept for retraining.";
  for (let tries = 0; tries < 40; tries++) {
    await pause(250);
    const { version } = await livePolicy(domain);
    if (version !== before.version) return `Learnt: the policy moved from v${before.version} to v${version}.`;
  }
  return "Noted. The policy has not moved yet.";
}

/** Something that this domain would understand. @param {Domain} domain */
function example({ slots, tasks }) {
  if (tasks) return `start(task=${tasks[tasks.length - 1].name})`;
  const slot = slots.find(({ values }) => values.length > 0);
  return slot ? notation({ type: "inform", items: [{ slot: slot.name, value: slot.values[0] }] }) : "affirm()";
}

function noiseControl() {
  const figure = h("output", { class: "figure" });
  noise.oninput = () => fill(figure, percent(noise.valueAsNumber));
  fill(figure, percent(noise.valueAsNumber));
  return h("label", { class: "row", title: "How often the top hypothesis is wrong" }, "Noise", noise, figure);
}

/** @type {View} */
export async function talk(visit) {
  const { domain, notice } = visit;
  let chat = chats.get(domain.name) ?? (await startChat(domain, true));
  const [prompt, verdict] = [h("div"), h("div", { class: "row" })];
  const tools = h("div", { class: "row between small" }, noiseControl(), verdict);
  const transcript = new Transcript(h("footer", { class: "stack" }, notice.element, prompt, tools));

  /** @param {() => Promise<string | void>} work */
  const act = (work) =>
    visit.act(async () => {
      const done = await work();
      draw();
      (prompt.querySelector("input") ?? prompt.querySelector("button"))?.focus({ preventScroll: true });
      return done;
    });
  const restart = () =>
    act(async () => {
      chat = await startChat(domain, learn.checked);
    });
  const learn = h("input", { type: "checkbox", checked: chat.learn, onchange: restart });

  const placeholder = `Words, or an act such as ${example(domain)}`;
  const line = h("input", { "aria-label": "Your turn", placeholder, autocomplete: "off", "data-first": true });
  const send = () =>
    act(async () => {
      const typed = line.value;
      await say(domain, chat, typed.trim());
      // What was typed meanwhile stays.
      line.value = line.value.replace(typed, "");
    });
  const composer = form("composer", send, line, h("button", { class: "primary" }, "Send"));

  /** Stands in for the back end, unless the domain has a real one. @param {Turn} submit */
  function backEnd(submit) {
    /** @param {string} label @param {Input} input @param {string} [look] */
    const answer = (label, input, look) => button(label, () => act(() => takeTurn(chat, input)), look);
    const { slots, has_webhook } = domain.tasks?.find(({ name }) => name === submit.task) ?? domain;
    if (has_webhook) return h("div", { class: "row" }, answer("Hear the back end's answer", { hypotheses: [] }));
    const fields = slots.filter(({ name, type }) => type && submit.act.items?.some(({ slot }) => slot === name));
    const refusals = fields.map(({ name }) => answer(`Reject ${name}`, { result: { accepted: false, slot: name } }));
    return h("div", { class: "row" }, answer("Accept", { result: { accepted: true } }, "primary"), refusals);
  }

  /** Stands in for the back end of a look-up that has no URL. */
  function lookUp() {
    const answer = h("input", {
      "aria-label": "The back end's answer",
      placeholder: '{"choices": ["09:00", "11:30"]}',
    });
    const send = () => act(async () => takeTurn(chat, { lookup: JSON.parse(answer.value) }));
    const fail = button("Fail", () => act(() => takeTurn(chat, { lookup: { failed: true } })));
    return form("composer", send, answer, h("button", { class: "primary" }, "Answer"), fail);
  }

  function draw() {
    const last = chat.turns[chat.turns.length - 1];
    const review = h("a", { href: addressOf("call", { domain: domain.name, id: chat.id }) }, "Open it in Calls");
    const ended = h("p", { class: "muted" }, "This dialogue has ended. ", review);
    const asked = () => (last.act.type === "submit" ? backEnd(last) : last.act.type === "lookup" ? lookUp() : composer);
    const wanted = last.done || chat.outcome ? ended : asked();
    if (prompt.firstChild !== wanted) fill(prompt, wanted);
    const mark = (/** @type {string} */ label, /** @type {boolean} */ success) =>
      button(label, () => act(() => conclude(domain, chat, success)));
    fill(verdict, "Outcome", chat.outcome ? badge(chat.outcome) : [mark("Success", true), mark("Failure", false)]);
    transcript.show(chat.turns);
  }

  draw();
  const actions = [h("label", { class: "row small" }, learn, "Learn from it"), button("New dialogue", restart)];
  return page("Talk", "Be the caller. Select any turn to see why it went as it did.", actions, transcript.element);
}
