// Policies: which versions take calls, the others that are kept, and who changed what.

import { admin } from "../lib/api.js";
import { auditTrail } from "../lib/audit.js";
import { h } from "../lib/dom.js";
import { count, counted, decimal, moment, percent } from "../lib/format.js";
import { actionsOn } from "../lib/registry.js";
import { badge, card, empty, page, table } from "../lib/widgets.js";
import { MEANING } from "../lib/words.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Arm, Overview, View } from "../lib/types.js" */
/** @import { Visit } from "../lib/visit.js" */
/**
 * @typedef {{value?: number, low?: number, high?: number, verdict: keyof typeof PAST_VERDICTS, explanation: string,
 *   incumbent: string, live?: {version: number, term: number} | null}} Estimate
 * @typedef {{version: number, origin: keyof typeof ORIGINS, features: string, created_at: string,
 *   dialogues_learnt: number, note: string, estimate: Estimate | null, is_passing: boolean}} Policy
 * @typedef {{live: Overview, policies: Policy[], can_estimate: boolean}} Versions
 */

const REFRESH = 3000;
const ORIGINS = {
  start: "The start",
  online: "Learning",
  retrained: "Retraining",
  imported: "A file",
  restored: "An earlier version",
};
const PAST_VERDICTS = {
  better: "Was better than",
  no_worse: "Was no worse than",
  worse: "Was worse than",
  cannot_tell: "Had no clear verdict against",
};

/** @param {Record<string, Child>} named */
function facts(named) {
  const entries = Object.entries(named).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, entries);
}

/** A verdict stands only against the very version that it was made against. @param {Estimate} estimate @param {Overview} now */
function verdictOf({ value, low, high, verdict, explanation, incumbent, live }, now) {
  const shown = (/** @type {Child[]} */ ...parts) => h("span", { class: "row verdict", title: explanation }, parts);
  const muted = (/** @type {string} */ text) => h("span", { class: "muted" }, text);
  if (live?.term !== now.term) return shown(badge("out_of_date"), !live && muted(`Judged against ${incumbent}`));
  if (live.version !== now.version)
    return shown(muted(`${PAST_VERDICTS[verdict]} v${live.version}, which has learnt since`));
  const figures = verdict !== "cannot_tell" && [decimal(value), muted(`${decimal(low)} to ${decimal(high)}`)];
  return shown(badge(verdict), figures);
}

/** @param {Visit} visit @param {Overview} live */
function liveCard(visit, live) {
  const { version, dialogues_learnt, baseline, frozen, rollback_to } = live;
  const { freeze, resume, rollBack } = actionsOn(visit, live);
  return card(
    "Live",
    `${frozen ? "Frozen: it takes calls, and does not learn." : "It takes calls, and learns from them."} ${MEANING.baseline}`,
    facts({ Version: `v${version}`, "Calls learnt from": count(dialogues_learnt), Baseline: `v${baseline}` }),
    h(
      "div",
      { class: "row" },
      frozen ? visit.button("Resume learning", resume) : visit.button("Freeze", freeze),
      rollback_to != null && visit.button(`Roll back to v${rollback_to}`, rollBack),
    ),
  );
}

/** @param {Visit} visit @param {Overview} live @param {boolean} hasCandidates */
function canaryCard(visit, live, hasCandidates) {
  if (!live.canary) {
    const advice = hasCandidates
      ? "Try a version below before you promote it."
      : "There is no other version yet. They come as the bot learns from calls, or is retrained.";
    return card("Canary", MEANING.canary, empty("No canary", advice));
  }
  const { version, share, arms } = live.canary;
  const { promote, withdrawCanary } = actionsOn(visit, live);
  const arm = (/** @type {Arm} */ { reward, dialogues, failed }) => [
    decimal(reward),
    h("small", {}, counted(dialogues, "call"), failed != null && `, ${percent(failed)} failed`),
  ];
  return card(
    "Canary",
    `On trial with ${percent(share)} of the new calls`,
    facts({ Version: `v${version}`, "Its reward": arm(arms.canary), "Live reward": arm(arms.live) }),
    h(
      "div",
      { class: "row" },
      visit.button("Promote", () => promote(version)),
      visit.button("Withdraw", withdrawCanary),
    ),
  );
}

/** @param {Policy} policy @param {Overview} live */
const isCandidate = ({ version, features }, live) => version !== live.version && features === live.features;

/** @param {Visit} visit @param {Versions} versions @param {Policy} policy */
function versionRow(visit, { live, can_estimate }, policy) {
  const { version, origin, created_at, dialogues_learnt, note, estimate, features } = policy;
  const actions = actionsOn(visit, live);
  const roles = { live: live.version, baseline: live.baseline, canary: live.canary?.version };
  const held = Object.entries(roles).filter(([, holder]) => holder === version);
  /** @param {string} label @param {(version: number) => Promise<string | undefined>} action */
  const control = (label, action) => visit.button(label, () => action(version), "quiet");
  const controls = isCandidate(policy, live) && [
    can_estimate && control(estimate ? "Estimate again" : "Estimate", actions.estimate),
    version !== roles.canary && control("Try", actions.startCanary),
    control("Promote", actions.promote),
    control("Restore", actions.restore),
  ];
  const misfit = features !== live.features && h("span", { class: "muted" }, "No longer fits this domain");
  return [
    h("span", { class: "row" }, h("b", {}, `v${version}`), ...held.map(([role]) => badge(role))),
    h("span", { title: note }, ORIGINS[origin]),
    count(dialogues_learnt),
    moment(created_at),
    controls && estimate ? verdictOf(estimate, live) : misfit,
    controls && h("span", { class: "actions" }, controls),
  ];
}

/** @type {View} */
export async function policies(visit) {
  /** @param {Versions} versions */
  function draw(versions) {
    const { live } = versions;
    // The buttons of a checkpoint that is about to be thinned out would fail.
    const lasting = versions.policies.filter(({ is_passing }) => !is_passing);
    const hasCandidates = lasting.some((policy) => isCandidate(policy, live));
    const rows = lasting.map((policy) => versionRow(visit, versions, policy));
    return [
      h("div", { class: "columns" }, liveCard(visit, live), canaryCard(visit, live, hasCandidates)),
      card(
        "Versions",
        `An estimate uses the stored calls to say what reward a version would earn, with a range that is 95% sure. ${MEANING.reward}`,
        h("div", { class: "versions" }, table(["Version", "From", "Calls", "Made", "Against the live one", ""], rows)),
      ),
    ];
  }

  const read = () => admin(visit.domain, "GET", "policies");
  const regions = await Promise.all([visit.region(read, draw, { every: REFRESH }), auditTrail(visit, REFRESH)]);
  return page("Policies", MEANING.policy, null, ...regions);
}
