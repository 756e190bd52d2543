// One stay on one page: the way in which every view loads, acts and fails.

import { fill, h } from "./dom.js";
import { ApiError, messageOf, NoAnswer } from "./errors.js";
import { addressOf } from "./route.js";
import { pause } from "./time.js";
import { button, failure, form, Notice } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Values } from "./route.js" */
/** @import { Domain } from "./types.js" */

/**
 * A part of a page that shows what the server answers. Only the answer to its latest request is ever drawn.
 * @template T
 */
class Region {
  element = h("div", { class: "region stack wide" });
  #requests = 0;
  #shown = "";

  /** @param {() => Promise<T>} read @param {(answer: T) => Child | Child[]} draw @param {AbortSignal} signal */
  constructor(read, draw, signal) {
    this.read = read;
    this.draw = draw;
    this.signal = signal;
  }

  /** @param {boolean} [isPoll] A poll shows no progress, and does not redraw what has not changed. */
  async load(isPoll) {
    if (isPoll && this.element.ariaBusy === "true") return;
    const request = ++this.#requests;
    const isWanted = () => request === this.#requests && !this.signal.aborted;
    this.element.ariaBusy = String(!isPoll);
    try {
      const answer = await this.read();
      const text = JSON.stringify(answer);
      if (!isWanted() || (isPoll && text === this.#shown)) return;
      fill(this.element, this.draw(answer));
      this.#shown = text;
    } catch (error) {
      if (isWanted()) throw error;
    } finally {
      if (isWanted()) this.element.ariaBusy = "false";
    }
  }

  /** Loads the answer to a new question. The old answer does not stay if that fails. */
  async ask() {
    await this.load().catch((error) => {
      this.#shown = "";
      fill(
        this.element,
        failure(error, () => this.ask()),
      );
    });
  }
}

export class Visit {
  /** What came of the latest action. It floats at the foot of the page, unless the view places it. */
  notice = new Notice();
  /** @type {Region<any>[]} */
  #regions = [];
  #isActing = false;

  /** @param {string} view @param {Domain} domain @param {URLSearchParams} query
   * @param {AbortSignal} signal Aborted when the page is left. */
  constructor(view, domain, query, signal) {
    this.view = view;
    this.domain = domain;
    this.query = query;
    this.signal = signal;
  }

  /**
   * An element that shows what `read` gives. It is read again after each action and search.
   * @template T
   * @param {() => Promise<T>} read @param {(answer: T) => Child | Child[]} draw
   * @param {{every?: number}} [options] `every` also reads it again after so many milliseconds.
   */
  async region(read, draw, { every } = {}) {
    const region = new Region(read, draw, this.signal);
    this.#regions.push(region);
    await region.load();
    if (every) this.#poll(region, every);
    return region.element;
  }

  /** Keeps state in the address, for a reload, a link or Back. An empty value is dropped. @param {Values} values */
  remember(values) {
    if (this.signal.aborted) return;
    for (const [name, value] of Object.entries(values)) this.query.set(name, String(value ?? ""));
    for (const [name, value] of [...this.query]) if (!value) this.query.delete(name);
    history.replaceState(history.state, "", addressOf(this.view, Object.fromEntries(this.query)));
  }

  /** Remembers the values, and reads every region again. @param {Values} [values] */
  async search(values = {}) {
    this.remember(values);
    this.notice.say("");
    await Promise.all(this.#regions.map((region) => region.ask()));
  }

  /**
   * Does one thing at a time, shows that it is under way, reads the regions again, and says what came of it.
   * @param {() => Promise<string | undefined | void>} action Gives what to say.
   */
  async act(action) {
    if (this.signal.aborted) return;
    if (this.#isActing) return this.notice.say("Wait for the last action to finish.", "wary");
    this.#setActing(true);
    this.notice.say("");
    try {
      const done = (await action()) ?? "";
      this.notice.say((await this.#reload()) ? done : `${done} The page could not be brought up to date.`);
    } catch (error) {
      const mayHaveMoved =
        error instanceof NoAnswer || (error instanceof ApiError && [404, 409, 503].includes(error.status));
      const isFresh = mayHaveMoved && this.#regions.length > 0 && (await this.#reload());
      this.notice.say(`${messageOf(error)}${isFresh ? " The page shows how things stand now." : ""}`, "bad");
    }
    this.#setActing(false);
  }

  /** A button that acts. @param {string} label @param {Parameters<Visit["act"]>[0]} action @param {string} [look] */
  button(label, action, look) {
    return button(label, () => this.act(action), look);
  }

  /**
   * Asks before something that callers will notice. Leaving the page answers no.
   * @param {string} title @param {string} action @param {...Child} content @returns {Promise<boolean>}
   */
  async agree(title, action, ...content) {
    if (this.signal.aborted) return false;
    const cancel = button("Cancel", () => dialog.close());
    const buttons = h("div", { class: "row end" }, cancel, h("button", { class: "primary" }, action));
    const question = form("stack", () => dialog.close("yes"), h("h2", {}, title), ...content, buttons);
    const dialog = h("dialog", { "aria-label": title }, question);
    document.body.append(dialog);
    dialog.showModal();
    this.signal.addEventListener("abort", () => dialog.close());
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
    dialog.remove();
    return dialog.returnValue === "yes" && !this.signal.aborted;
  }

  /** @param {boolean} isActing */
  #setActing(isActing) {
    this.#isActing = isActing;
    if (this.signal.aborted) return;
    const main = document.querySelector("main");
    main?.toggleAttribute("data-acting", isActing);
    // A redraw may have removed the control that had the focus.
    if (document.activeElement === document.body) main?.focus({ preventScroll: true });
  }

  /** Whether every region could be read again. */
  async #reload() {
    if (this.signal.aborted) return false;
    const results = await Promise.allSettled(this.#regions.map((region) => region.load()));
    return results.every(({ status }) => status === "fulfilled");
  }

  /** @param {Region<any>} region @param {number} milliseconds */
  async #poll(region, milliseconds) {
    let complaint = "";
    for (await pause(milliseconds); !this.signal.aborted; await pause(milliseconds)) {
      // A redraw would take away what is being typed, or reached by keyboard.
      if (document.hidden || this.#isActing || region.element.querySelector(":focus-visible")) continue;
      try {
        await region.load(true);
        if (this.notice.element.textContent === complaint) this.notice.say("");
      } catch (error) {
        complaint = `This page is out of date. ${messageOf(error)}`;
        this.notice.say(complaint, "bad");
      }
    }
  }
}

/**
 * Makes a double click, or a held Enter, count once. The second click would often land on what the first one brought
 * up, so this is settled for the whole page. A button with the class `repeats` takes every click.
 */
export function ignoreRepeats() {
  /** @param {Event} event */
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const isButton = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.closest("button:not(.repeats)");
  addEventListener("click", (event) => event.detail > 1 && isButton(event) && ignore(event), true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}
