// What an operator can do to a domain's policies.

import { admin } from "./api.js";
import { h } from "./dom.js";
import { ApiError, messageOf } from "./errors.js";
import { queryOf } from "./route.js";
import { field } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Values } from "./route.js" */
/** @import { Overview } from "./types.js" */
/** @import { Visit } from "./visit.js" */

/**
 * Each action tells the server what the page showed, so that it is refused if that has moved.
 * It returns what to tell the operator, or nothing if they thought better of it.
 * @param {Visit} visit @param {Overview} live As the page shows it.
 */
export function actionsOn(visit, live) {
  const { domain } = visit;
  const sameTerm = { expect_term: live.term };
  const sameCanary = { expect_canary: live.canary?.id ?? 0 };

  /** @param {string} path @param {Values} expected @param {object} [body] @returns {Promise<Overview>} */
  const post = (path, expected, body) => admin(domain, "POST", path + queryOf(expected), body);

  /** @param {string} question @param {string} verb @param {string} effect @param {...Child} more */
  const ask = (question, verb, effect, ...more) =>
    visit.agree(`${question} in ${domain.name}?`, verb, h("p", {}, effect), ...more);

  return {
    /** @param {number} version */
    async promote(version) {
      const effect = "It takes the live policy's place, and catches up on the calls that it has not learnt from.";
      if (!(await ask(`Promote v${version}`, "Promote", effect))) return;
      // A canary that the guard has just withdrawn must not be promoted on the figures that it had before.
      const expected = version === live.canary?.version ? { ...sameTerm, ...sameCanary } : sameTerm;
      try {
        await post("promote", expected, { version });
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "refused")) throw error;
        if (!(await visit.agree(`v${version} was refused`, "Force it", h("p", {}, messageOf(error))))) return;
        await post("promote", expected, { version, force: true });
      }
      return `Promoted v${version}.`;
    },

    /** @param {number} version */
    async restore(version) {
      const effect = "A copy of it goes live, without what has been learnt since. Rolling back undoes this.";
      if (!(await ask(`Restore v${version}`, "Restore", effect))) return;
      return `Restored v${version}, as v${(await post("rollback", sameTerm, { version })).version}.`;
    },

    async rollBack() {
      const target = `v${live.rollback_to}`;
      const role = live.rollback_to === live.baseline ? "is the baseline" : "was live before a version was last chosen";
      const effect = `${target} ${role}. A copy of it goes live, without what has been learnt since.`;
      if (!(await ask(`Roll back to ${target}`, "Roll back", effect))) return;
      return `Rolled back to ${target}, as v${(await post("rollback", sameTerm)).version}.`;
    },

    /** @param {number} version */
    async startCanary(version) {
      const share = h("input", { type: "number", min: 1, max: 90, value: 10, required: true });
      const effect = "It takes a share of the new calls, and is withdrawn if it does clearly worse.";
      const loss = live.canary && h("p", {}, h("b", {}, `This ends the trial of v${live.canary.version}.`));
      const verb = live.canary ? "Replace the canary" : "Start";
      if (!(await ask(`Try v${version} as a canary`, verb, effect, loss, field("Share, in percent", share)))) return;
      await post("canary", sameCanary, { version, share: share.valueAsNumber / 100 });
      return `v${version} is the canary.`;
    },

    async withdrawCanary() {
      const name = `v${live.canary?.version}`;
      if (!(await ask(`Withdraw ${name}`, "Withdraw", "Its calls go to the live policy, and its trial ends."))) return;
      await admin(domain, "DELETE", `canary${queryOf(sameCanary)}`);
      return `Withdrew ${name}.`;
    },

    async freeze() {
      await post("freeze", { ...sameTerm, expect_frozen: "false" });
      return "The policy is frozen: it takes calls, and does not learn.";
    },

    async resume() {
      await post("resume", { ...sameTerm, expect_frozen: "true" });
      return "The policy is learning again.";
    },

    /** @param {number} version @returns {Promise<string>} */
    async estimate(version) {
      visit.notice.say(`Estimating v${version} from the stored calls…`);
      return `v${version}: ${(await admin(domain, "POST", `policies/${version}/estimate`)).explanation}`;
    },
  };
}
