// The call that is held in Talk. The server has its turns; this tab keeps the rest, for each domain, through a reload.

import { isNotation } from "./acts.js";
import { admin, api, dialoguePath } from "./api.js";
import { ApiError } from "./errors.js";

/** @import { Dialogue, Domain, Input, Turn } from "./types.js" */
/**
 * @typedef {Pick<Turn, "typed" | "meanings" | "noise">} Note What the server does not know of a turn.
 * @typedef {object} Kept
 * @property {number} noise
 * @property {boolean} learn Whether a new call is to teach the bot.
 * @property {string} [id]
 * @property {Record<number, Note>} notes By turn.
 * @property {Input & {turn: number}} [unanswered] A turn that the server may have taken. Only the same may be sent again.
 */

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
const newId = () => `talk-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** @param {unknown} error @param {...number} statuses */
const hasStatus = (error, ...statuses) => error instanceof ApiError && statuses.includes(error.status);

export class Trial {
  /** Empty until the call starts. @type {Turn[]} */
  turns = [];
  /** Whether this call teaches the bot. */
  teaches = false;
  hasExpired = false;
  /** @type {Dialogue["outcome"]} */
  outcome = null;

  /** @param {Domain} domain */
  constructor(domain) {
    this.domain = domain;
    /** @type {Kept} */
    this.kept = { noise: 0, learn: false, notes: {}, ...JSON.parse(sessionStorage.getItem(this.#name) ?? "{}") };
  }

  get #name() {
    return `talk ${this.domain.name}`;
  }

  get #path() {
    return dialoguePath(this.kept.id ?? "");
  }

  get isOver() {
    return Boolean(this.turns.at(-1)?.done || this.hasExpired || this.outcome);
  }

  /** @param {Partial<Kept>} changes */
  keep(changes) {
    Object.assign(this.kept, changes);
    sessionStorage.setItem(this.#name, JSON.stringify(this.kept));
  }

  forget() {
    this.turns = [];
    this.outcome = null;
    this.hasExpired = false;
    this.keep({ id: undefined, notes: {}, unanswered: undefined });
  }

  /** Takes the call as the server has it. False if the server no longer has it. */
  async catchUp() {
    if (!this.kept.id) return true;
    try {
      /** @type {Dialogue} */
      const { turns, learn, expired, outcome } = await api("GET", `${this.#path}?explain=true`);
      this.turns = turns.map((turn) => ({ ...turn, ...this.kept.notes[turn.turn] }));
      this.teaches = learn;
      this.hasExpired = expired;
      this.outcome = outcome;
      if (this.isOver || this.kept.unanswered?.turn !== turns.length) this.keep({ unanswered: undefined });
      return true;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      this.forget();
      return false;
    }
  }

  async start() {
    // A start whose reply was lost has left its id.
    if (this.turns.length === 0) await this.catchUp();
    if (this.turns.length > 0) return;
    this.keep({ id: newId() });
    const { id, learn } = this.kept;
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    const opening = { domain: this.domain.name, id, learn, time_zone: timeZone };
    this.turns = [{ ...(await api("POST", "v1/dialogues?explain=true", opening)), input: {} }];
    this.teaches = learn;
  }

  /** Says words or acts over the noisy line. @param {string} typed */
  async say(typed) {
    await this.start();
    const { id, noise } = this.kept;
    const meant = { [isNotation(typed) ? "act" : "text"]: typed, score: 1 };
    const speech = { dialogue: id, meant, error_rate: noise };
    const { hypotheses, meanings } = await this.#orCatchUp(admin(this.domain, "POST", "recognise", speech));
    await this.take({ hypotheses }, { typed, meanings, noise });
  }

  /** @param {Input} input @param {Note} [note] */
  async take(input, note = {}) {
    const turn = this.turns.length;
    this.keep({ unanswered: { ...input, turn }, notes: { ...this.kept.notes, [turn]: note } });
    await this.send();
  }

  /** Sends the unanswered turn. The server takes it once, however often it is sent. */
  async send() {
    const { unanswered: input, notes } = this.kept;
    if (!input) return;
    const sent = api("POST", `${this.#path}/turns?explain=true`, input).catch((error) => {
      const isRefused = error instanceof ApiError && error.status < 500;
      if (isRefused) this.keep({ unanswered: undefined, notes: { ...notes, [input.turn]: {} } });
      throw error;
    });
    const followsSubmit = this.turns.at(-1)?.act.type === "submit";
    this.turns.push({ ...(await this.#orCatchUp(sent)), input, ...notes[input.turn] });
    this.keep({ unanswered: undefined });
    // What a webhook answered is only in the stored turn.
    if (followsSubmit && !input.result) await this.catchUp();
  }

  /** @param {boolean} success */
  async conclude(success) {
    const { outcome } = await this.#orCatchUp(api("POST", `${this.#path}/outcome`, { success }));
    this.outcome = { outcome, source: "sent" };
  }

  /** A refusal may mean that the call has expired, was erased, or has gone on in another tab. @param {Promise<any>} request */
  #orCatchUp(request) {
    return request.catch(async (error) => {
      if (hasStatus(error, 404, 409)) await this.catchUp();
      throw error;
    });
  }
}
