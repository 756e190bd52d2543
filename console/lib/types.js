// The shapes of the API's answers, as far as the console reads them, and of a view.

/**
 * @typedef {{slot?: string, value?: string, negated?: boolean, op?: string, or?: boolean}} Item
 * @typedef {{type: string, items?: Item[]}} Act
 * @typedef {{act?: Act | Act[] | string, text?: string, score?: number}} Hypothesis
 * @typedef {{found?: boolean, failed?: boolean}} Answer To a look-up.
 * @typedef {Record<string, Record<string, number>>} Belief
 * @typedef {{act: Act, value: number, deviation: number, probability: number}} Candidate
 * @typedef {{name: string, label: string, type: string | null, values: string[]}} Slot
 * @typedef {{name: string, kind: string, slots: Slot[], attributes: string[], has_webhook: boolean, tasks?: Task[]}} Domain
 * @typedef {{name: string, label?: string, kind: string, slots: Slot[], has_webhook: boolean}} Task
 */

/**
 * @typedef {object} Input A caller's turn, or at turn 0 the request that started the dialogue.
 * @property {number} [turn]
 * @property {Hypothesis[]} [hypotheses]
 * @property {Hypothesis[]} [transcripts]
 * @property {string} [scale]
 * @property {string} [dtmf]
 * @property {{accepted?: boolean, status?: string, slot?: string}} [result]
 * @property {Answer} [lookup]
 * @property {Answer[]} [looked_up] What the back end told the server during the turn.
 * @property {Act | string} [said] What another system said before it, in place of our reply.
 * @property {string} [interrupted_after] What the caller had heard of our reply when they cut in.
 * @property {string} [time_zone]
 * @property {Record<string, string>} [slots]
 */

/**
 * @typedef {object} Turn A reply, with the input that it answered.
 * @property {number} turn
 * @property {Act} act
 * @property {string | null} [task] In a bot, the task that the act belongs to.
 * @property {string} text
 * @property {boolean} done
 * @property {{reason: string} | null} [handoff]
 * @property {number} policy
 * @property {string[]} warnings
 * @property {Input} input
 * @property {{act: Act, text?: string} | null} [spoken] In an imported call, what was said in place of the reply.
 * @property {string} [at]
 * @property {Belief} [belief]
 * @property {Candidate[]} [candidates]
 * @property {string} [typed] What was typed in Talk, before any noise.
 * @property {Hypothesis[]} [meanings] What that may mean.
 * @property {number} [noise] How often the line was set to garble it.
 */

/**
 * @typedef {object} Dialogue
 * @property {string} id
 * @property {string} domain
 * @property {string} arm
 * @property {boolean} learn
 * @property {boolean} expired
 * @property {Turn[]} turns
 * @property {Belief} belief
 * @property {{outcome: string, source: string} | null} outcome
 */

/**
 * @typedef {object} Overview The live policy.
 * @property {number} version
 * @property {number} baseline
 * @property {number} term Rises with each promotion and rollback.
 * @property {number | null} rollback_to
 * @property {number} late_outcomes
 * @property {string} features
 * @property {number} dialogues_learnt
 * @property {number} dialogues_finished
 * @property {boolean} frozen
 * @property {{id: number, version: number, share: number, arms: Record<"canary" | "live", Arm>} | null} canary
 * @typedef {{dialogues: number, reward: number | null, failed: number | null}} Arm
 */

/** @typedef {(visit: import("./visit.js").Visit) => Promise<HTMLElement>} View */

export {};
