// A dialogue's turns, one of them selected and explained beside the rest.

import { bubbles } from "./bubbles.js";
import { fill, h } from "./dom.js";
import { percent } from "./format.js";
import { inspect } from "./inspector.js";
import { button, empty } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Turn } from "./types.js" */

const EXPLAINED = "For each turn, this shows what the bot heard, what it believes, and which replies it weighed.";

/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, Home: -Infinity, End: Infinity };

export class Transcript {
  /** @type {Turn[]} */
  turns = [];
  selected = 0;
  /** @type {((index: number) => void) | undefined} */
  onSelect;
  #list = h("div", { class: "turns", role: "log", "aria-label": "Turns", onkeydown: (event) => this.#onKey(event) });
  #inspector = h("aside", { class: "inspector stack", "aria-label": "The selected turn" });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];

  /** @param {Child} footer What goes under the turns. */
  constructor(footer) {
    this.element = h(
      "div",
      { class: "split" },
      h("section", { class: "card chat" }, this.#list, footer),
      this.#inspector,
    );
  }

  /** Shows these turns, and selects one. Those that are already shown stay, so only new ones are announced.
   * @param {Turn[]} turns */
  show(turns, selected = turns.length - 1) {
    if (turns.length === 0) return this.#clear();
    if (turns[0] !== this.turns[0]) {
      this.#buttons = [];
      fill(this.#list);
    }
    this.turns = [...turns];
    for (let index = this.#buttons.length; index < turns.length; index++) {
      const onclick = () => {
        this.select(index);
        this.#revealInspector();
      };
      const { noise } = turns[index];
      const mark = noise ? h("small", { class: "noisy" }, `Said with ${percent(noise)} noise`) : null;
      this.#buttons.push(h("button", { type: "button", class: "turn", onclick }, mark, bubbles(turns, index)));
      this.#list.append(this.#buttons[index]);
    }
    this.select(selected);
  }

  /** @param {number} index */
  select(index) {
    this.selected = Math.max(0, Math.min(index, this.turns.length - 1));
    for (const [place, button] of this.#buttons.entries()) {
      button.ariaCurrent = String(place === this.selected);
      button.tabIndex = place === this.selected ? 0 : -1;
    }
    const back = button("Back to the call", () => this.element.scrollIntoView(), "quiet narrow");
    fill(this.#inspector, back, inspect(this.turns[this.selected]));
    this.onSelect?.(this.selected);
    // Only the list scrolls, never the page; and not before the view is on it.
    requestAnimationFrame(() => {
      const { offsetTop = 0, offsetHeight = 0 } = this.#buttons.at(this.selected) ?? {};
      this.#list.scrollTop = offsetTop - Math.max(0, this.#list.clientHeight - offsetHeight) / 2;
    });
  }

  #clear() {
    this.turns = [];
    this.#buttons = [];
    fill(this.#list, empty("No call yet", "Type what a caller would say, and the call starts."));
    fill(this.#inspector, h("div", { class: "card" }, empty("Why it says what it says", EXPLAINED)));
  }

  /** On a narrow screen the inspector is under the turns, out of sight. */
  #revealInspector() {
    if (this.#inspector.offsetTop > this.element.offsetTop) this.#inspector.scrollIntoView();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = STEPS[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    this.select(this.selected + step);
    this.#buttons[this.selected].focus({ preventScroll: true });
  }
}
