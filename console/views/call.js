// One stored call, a turn at a time.

import { bestSentence } from "../lib/acts.js";
import { api, dialoguePath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { endingBadge } from "../lib/endings.js";
import { counted, moment } from "../lib/format.js";
import { addressOf } from "../lib/route.js";
import { saveScript } from "../lib/script.js";
import { Transcript } from "../lib/transcript.js";
import { badge, button, page } from "../lib/widgets.js";

/** @import { Dialogue, View } from "../lib/types.js" */

/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

/** @type {Record<string, string | undefined>} */
const HOLDERS = {
  baseline: "held by the baseline",
  start: "held by the starting policy",
  canary: "held by the canary",
};

/** @param {Dialogue} dialogue */
function factsOf({ id, turns, outcome, arm, learn }) {
  const facts = [
    moment(turns[0].at ?? ""),
    counted(turns.length - 1, "turn"),
    turns.some(({ input, spoken }) => input.said || spoken !== undefined) && "held by another system",
    HOLDERS[arm],
    !learn && "not learnt from",
    outcome?.source === "inferred" && "outcome guessed from the call",
    id,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @type {View} */
export async function call(visit) {
  /** @type {Dialogue} */
  const dialogue = await api("GET", `${dialoguePath(visit.query.get("id") ?? "")}?explain=true`);
  const { id, domain, turns, outcome } = dialogue;
  // The header, the links and the script are all about the call's own domain.
  if (domain !== visit.domain.name && !visit.signal.aborted) {
    location.replace(addressOf("call", { ...Object.fromEntries(visit.query), domain }));
    return h("div");
  }

  const step = (/** @type {number} */ by) => transcript.select(transcript.selected + by);
  const previous = button("Previous", () => step(-1), "repeats");
  const next = button("Next", () => step(1), "repeats");
  const steps = h("div", { class: "row" }, previous, next, h("span", { class: "muted small" }, "or the arrow keys"));
  const teach = h("a", { class: "small" }, "Teach this sentence");

  /** @param {number} turn */
  function follow(turn) {
    visit.remember({ turn });
    // Whoever asked the question heard the answer. The address leaves the caller's words out of the browser's history.
    const listener = [domain, turns[turn - 1]?.task].filter(Boolean).join(".");
    teach.href = addressOf("teach", { domain: listener, call: id, turn });
    teach.hidden = !bestSentence(turns[turn].input);
  }

  /** @type {Transcript} */
  const transcript = new Transcript(h("footer", { class: "row between" }, steps, teach));
  transcript.onSelect = follow;
  const wanted = Number.parseInt(visit.query.get("turn") ?? "", 10);
  transcript.show(turns, Number.isNaN(wanted) ? 1 : wanted);
  transcript.element.querySelector('.turn[aria-current="true"]')?.setAttribute("data-first", "");

  /** The transcript takes the keys only while one of its turns has the focus. @param {KeyboardEvent} event */
  function onKey(event) {
    const by = STEPS[event.key];
    const isTaken =
      event.defaultPrevented || event.altKey || event.metaKey || event.target instanceof HTMLSelectElement;
    if (!by || isTaken) return;
    event.preventDefault();
    step(by);
  }
  addEventListener("keydown", onKey, { signal: visit.signal });

  const save = visit.button("Save as a test script", () => saveScript(visit.domain, id));
  const isTransfer = turns.at(-1)?.handoff?.reason === "asked_for_person";
  const verdict = isTransfer ? endingBadge("asked_for_person") : badge(outcome?.outcome ?? "open");
  return page("Call", factsOf(dialogue), [verdict, save], transcript.element);
}
