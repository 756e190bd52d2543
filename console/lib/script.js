// A stored dialogue as a script for `turnwise test`.

import { isNotation, itemNotation, notation } from "./acts.js";
import { h } from "./dom.js";

/** @import { Dialogue, Input, Turn } from "./types.js" */

const isOneLine = (/** @type {string} */ text) => !/\p{Cc}/u.test(text);

/** Plain words or acts where they say all of a turn, and otherwise its JSON. @param {Input} input */
function callerLine(input) {
  const whole = { ...input, turn: undefined };
  const { hypotheses, ...rest } = whole;
  if (hypotheses && Object.values(rest).every((value) => value === undefined)) {
    if (hypotheses.length === 0) return ">";
    const [{ act, text = "", score }] = hypotheses;
    const line = act ? notation(act) : text;
    const readsBack = act ? !text && isNotation(line) : /^[^({]+$/.test(line) && line === line.trim();
    if (hypotheses.length === 1 && score === 1 && readsBack && isOneLine(line)) return `> ${line}`;
  }
  return `> ${JSON.stringify(whole)}`;
}

/** @param {Turn} turn */
function systemLine({ act }) {
  return `< ${notation({ ...act, items: act.items?.filter((item) => isOneLine(itemNotation(item))) })}`;
}

/** @param {Dialogue} dialogue */
function scriptOf({ id, domain, turns: [greeting, ...turns], belief }) {
  const { time_zone, slots } = greeting.input;
  const firm = Object.entries(belief).flatMap(([slot, values]) =>
    Object.keys(values)
      .filter((value) => values[value] > 0.5)
      .map((value) => `= ${slot}=${value}`),
  );
  const lines = [
    `# Dialogue ${id} in ${domain}, as policy v${greeting.policy} held it.`,
    "# Another policy may choose other acts: keep the expectations that matter.",
    slots && `# It began with these values known: ${JSON.stringify(slots)}`,
    `@ ${greeting.at}`,
    time_zone && `@ ${time_zone}`,
    systemLine(greeting),
    ...turns.flatMap((turn) => [callerLine(turn.input), systemLine(turn)]),
    ...firm.filter(isOneLine),
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

/** @param {Dialogue} dialogue */
export function saveScript(dialogue) {
  const href = URL.createObjectURL(new Blob([scriptOf(dialogue)], { type: "text/plain" }));
  h("a", { href, download: `${dialogue.id.replace(/[^\w-]+/g, "-")}.txt` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
