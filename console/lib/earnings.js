// What learning has earned, in plain words.

import { h } from "./dom.js";
import { count, counted, decimal } from "./format.js";
import { card, table } from "./widgets.js";

/**
 * @typedef {{value: number, low: number, high: number}} Interval
 * @typedef {{verdict: keyof typeof VERDICTS, start: number}
 *   & Record<"dialogues" | "live_dialogues" | "start_dialogues" | "unknown_outcomes", number>
 *   & Record<"reward" | "failed" | "turns", Interval | null>} Earnings
 */

const VERDICTS = {
  better: "Calls have gone better than under the starting policy.",
  worse: "Calls have gone worse than under the starting policy.",
  fewer_failures: "Fewer calls are known to have failed than under the starting policy.",
  more_failures: "More calls are known to have failed than under the starting policy.",
  outcomes_unknown: "Too few outcomes are known to tell. Send them to find out.",
  no_clear_difference: "No clear difference yet: too few calls to tell one this small.",
  too_few_calls: "Too few calls to tell.",
};

const signed = (/** @type {number} */ number) => `${number > 0 ? "+" : ""}${decimal(number)}`;

/** @param {string} measure @param {Interval | null} gain */
function rows(measure, gain, scale = 1, hasEstimate = true) {
  if (!gain) return [];
  const range = `${signed(scale * gain.low)} to ${signed(scale * gain.high)}`;
  return [[measure, hasEstimate ? signed(scale * gain.value) : "Not known", range]];
}

/** @param {Earnings} earnings */
export function earningsCard({ verdict, start, reward, failed, turns, ...calls }) {
  const gains = [
    ...rows("Reward a call", reward, 1, 2 * calls.unknown_outcomes <= calls.dialogues),
    ...rows("Known failures in 100 calls", failed, 100),
    ...rows("Turns a call", turns),
  ];
  const held = `The live policy held ${counted(calls.live_dialogues, "call")}, and the starting policy (v${start}) held ${count(calls.start_dialogues)}, drawn at random.`;
  const unknown = ` The range for reward allows for ${counted(calls.unknown_outcomes, "unknown outcome")} going either way. One that is sent late stays unknown here.`;
  return card(
    "What learning has earned",
    calls.unknown_outcomes > 0 && reward ? held + unknown : held,
    h("p", { class: "earned" }, h("b", {}, VERDICTS[verdict])),
    gains.length > 0 && table(["Measure", "Against the starting policy", "Range, 95% sure"], gains),
  );
}
