// Choosing what a sentence means, in plain words.

import { isNotation } from "./acts.js";
import { h } from "./dom.js";
import { Complaint } from "./errors.js";

/** @typedef {{act: string, label: string}} Meaning */

export class Meanings {
  #all;

  /** @param {Meaning[]} all */
  constructor(all) {
    this.#all = all;
    /** The list that every field offers. It goes on the page once. */
    this.element = h("datalist", { id: "meanings" }, ...all.map(({ label }) => h("option", { value: label })));
  }

  field() {
    const placeholder = "Choose a meaning";
    return h("input", { list: "meanings", required: true, autocomplete: "off", placeholder, "aria-label": "Meaning" });
  }

  /** Notation stays as it is where the list lacks it. @param {string} act */
  labelOf(act) {
    return this.#all.find((meaning) => meaning.act === act)?.label ?? act;
  }

  /** The act for a label, or for an act in notation. @param {string} typed */
  actOf(typed) {
    const line = typed.trim();
    const chosen = this.#all.find(({ label }) => label.toLowerCase() === line.toLowerCase());
    if (chosen || isNotation(line)) return chosen?.act ?? line;
    throw new Complaint("Choose a meaning from the list. Type a word of it to find it.");
  }
}
