// Policies: the registry, with estimates, a canary, promotion and rollback.

import { admin, livePolicy } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { ApiError } from "../lib/errors.js";
import { capitalised, count, counted, decimal, moment, percent, spelt } from "../lib/format.js";
import { badge, button, card, empty, field, page, table } from "../lib/widgets.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Arm, Overview, View } from "../lib/types.js" */
/** @import { Visit } from "../lib/visit.js" */
/**
 * @typedef {{value?: number, low?: number, high?: number, verdict: string, explanation: string}} Estimate
 * @typedef {{version: number, origin: string, created_at: string, dialogues_learnt: number, note: string,
 *   estimate: Estimate | null}} Policy
 * @typedef {{at: string, actor: string, action: string}} Entry
 */

const AUDIT_ENTRIES = 20;

/** @param {Record<string, Child>} named */
function facts(named) {
  const entries = Object.entries(named).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl", { class: "facts" }, entries);
}

/** @param {Estimate} estimate */
function estimateOf({ value, low, high, verdict, explanation }) {
  const interval = value != null && [
    decimal(value),
    h("span", { class: "muted" }, `${decimal(low)} to ${decimal(high)}`),
  ];
  return h("span", { class: "row", title: explanation }, badge(verdict), interval);
}

/** What an operator can do. Each returns what to tell them, or nothing if they thought better of it. @param {Visit} visit */
function actionsOn(visit) {
  const { domain } = visit;
  const agree = visit.agree.bind(visit);
  /** @param {string} path @param {object} [body] @returns {Promise<Overview>} */
  const post = (path, body) => admin(domain, "POST", path, body);
  return {
    /** @param {number} version */
    async promote(version) {
      const effect = "It takes the live policy's place, and then learns from the dialogues that it has not seen.";
      if (!(await agree(`Promote v${version}?`, "Promote", h("p", {}, effect)))) return;
      try {
        await post("promote", { version });
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "refused")) throw error;
        if (!(await agree(`v${version} was refused`, "Force it", h("p", {}, capitalised(error.message))))) return;
        await post("promote", { version, force: true });
      }
      return `Promoted v${version}.`;
    },

    /** @param {number} [version] */
    async rollBack(version) {
      const target = version ? `v${version}` : "the version before the last promotion, or else the baseline";
      const effect = `A copy of ${target} goes live, without what has been learnt since.`;
      if (!(await agree("Roll back?", "Roll back", h("p", {}, effect)))) return;
      return `Rolled back, as v${(await post("rollback", { version })).version}.`;
    },

    /** @param {number} version */
    async startCanary(version) {
      const share = h("input", { type: "number", min: 1, max: 90, value: 10, required: true });
      const effect = h("p", {}, "It holds a share of the new dialogues, and is withdrawn if it does clearly worse.");
      if (!(await agree(`Try v${version} as a canary?`, "Start", effect, field("Share, in percent", share)))) return;
      await post("canary", { version, share: share.valueAsNumber / 100 });
      return `v${version} is the canary.`;
    },

    withdrawCanary: () => admin(domain, "DELETE", "canary").then(() => "Withdrew the canary."),
    freeze: () => post("freeze").then(() => "The policy is frozen: it serves, and does not learn."),
    resume: () => post("resume").then(() => "The policy is learning again."),
  };
}

/** @type {View} */
export async function policies(visit) {
  const { domain, notice } = visit;
  const actions = actionsOn(visit);
  /** Those asked for here, by version. @type {Map<number, Estimate>} */
  const estimates = new Map();

  const control = visit.button.bind(visit);

  /** @param {number} version */
  async function estimate(version) {
    notice.say(`Estimating v${version} from the stored dialogues…`);
    const live = await livePolicy(domain);
    /** @type {Estimate} */
    const found = await admin(domain, "GET", `policies/${version}/against/${live.version}`);
    estimates.set(version, found);
    return found.explanation;
  }

  /** @param {Overview} live */
  function liveCard({ version, learner, features, dialogues_learnt, baseline, frozen }) {
    const learning = frozen ? control("Resume learning", actions.resume) : control("Freeze", actions.freeze);
    return card(
      "Live",
      `${learner} on the features ${features}${frozen ? ", frozen" : ""}`,
      facts({ Version: `v${version}`, "Dialogues learnt": count(dialogues_learnt), Baseline: `v${baseline}` }),
      h("div", { class: "row" }, learning, control("Roll back", actions.rollBack)),
    );
  }

  /** @param {Overview} live */
  function canaryCard({ canary }) {
    if (!canary) return card("Canary", null, empty("No canary", "Try a version below on a share of the calls first."));
    const arm = (/** @type {Arm} */ { reward, dialogues }) => [
      decimal(reward),
      h("small", {}, counted(dialogues, "call")),
    ];
    const { version, share, arms } = canary;
    const promote = control("Promote", () => actions.promote(version));
    return card(
      "Canary",
      `Holds ${percent(share)} of the new dialogues`,
      facts({ Version: `v${version}`, "Its reward": arm(arms.canary), "Live reward": arm(arms.live) }),
      h("div", { class: "row" }, promote, control("Withdraw", actions.withdrawCanary)),
    );
  }

  /** @param {Overview} live @param {Policy} policy */
  function versionRow(live, { version, origin, created_at, dialogues_learnt, note, ...policy }) {
    const roles = { live: live.version, baseline: live.baseline, canary: live.canary?.version };
    const held = Object.entries(roles).filter(([, holder]) => holder === version);
    const known = estimates.get(version) ?? policy.estimate;
    const isLive = version === live.version;
    const offer = { Canary: actions.startCanary, Promote: actions.promote, Restore: actions.rollBack };
    const buttons = Object.entries(offer).map(([label, action]) => control(label, () => action(version), "quiet"));
    return [
      h("span", { class: "row" }, h("b", {}, `v${version}`), ...held.map(([role]) => badge(role))),
      h("span", { title: note }, spelt(origin)),
      count(dialogues_learnt),
      moment(created_at),
      known ? estimateOf(known) : !isLive && control("Estimate", () => estimate(version), "quiet"),
      !isLive && h("span", { class: "actions" }, buttons),
    ];
  }

  const read = () => Promise.all([admin(domain, "GET", "policies"), admin(domain, "GET", "audit")]);

  /** @param {[{live: Overview, policies: Policy[]}, {entries: Entry[]}]} answers */
  function draw([{ live, policies }, { entries }]) {
    const versions = policies.map((policy) => versionRow(live, policy));
    const audit = entries
      .slice(0, AUDIT_ENTRIES)
      .map(({ at, actor, action }) => [capitalised(action), actor, moment(at)]);
    return [
      h("div", { class: "columns" }, liveCard(live), canaryCard(live)),
      card(
        "Versions",
        "Estimates are of the reward a dialogue, with a 95% interval and a verdict against the live policy",
        table(["Version", "Origin", "Learnt", "Made", "Estimate", ""], versions),
      ),
      card("Audit trail", "The latest changes", table(["Action", "By", "When"], audit)),
    ];
  }

  const content = await visit.region(read, draw);
  const refresh = button("Refresh", () => visit.search());
  return page("Policies", "Every version that is kept, and which of them hold calls.", refresh, content);
}
