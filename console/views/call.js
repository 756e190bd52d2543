// One stored dialogue, a turn at a time.

import { api, dialoguePath } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, moment } from "../lib/format.js";
import { saveScript } from "../lib/script.js";
import { Transcript } from "../lib/transcript.js";
import { badge, button, page } from "../lib/widgets.js";

/** @import { Dialogue, View } from "../lib/types.js" */

/** @type {View} */
export async function call({ query }) {
  /** @type {Dialogue} */
  const dialogue = await api("GET", `${dialoguePath(query.get("id") ?? "")}?explain=true`);
  const { id, turns, outcome, arm, learn } = dialogue;
  const step = (/** @type {string} */ label, /** @type {number} */ by) =>
    button(label, () => transcript.select(transcript.selected + by), "repeats");
  const hint = h("span", { class: "muted small" }, "The arrow keys step too.");
  const steps = h("div", { class: "row" }, step("Previous", -1), step("Next", 1));
  /** @type {Transcript} */
  const transcript = new Transcript(h("footer", { class: "row between" }, steps, hint));
  transcript.show(turns, Number.parseInt(query.get("turn") ?? "", 10) || 1);
  transcript.element.querySelector('.turn[aria-current="true"]')?.setAttribute("data-first", "");

  const facts = [
    moment(turns[0].at ?? ""),
    counted(turns.length - 1, "turn"),
    arm !== "live" && `held by the ${arm}`,
    !learn && "not learnt from",
    outcome?.source === "inferred" && "outcome inferred",
    id,
  ];
  const actions = [badge(outcome?.outcome ?? "open"), button("Save as a test script", () => saveScript(dialogue))];
  return page("Call", facts.filter(Boolean).join(" · "), actions, transcript.element);
}
