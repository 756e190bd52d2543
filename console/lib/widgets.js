// The small parts that every view is made of.

import { fill, h } from "./dom.js";
import { messageOf } from "./errors.js";
import { spelt } from "./format.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {string} title @param {Child} lead @param {Child} actions @param {...Child} content */
export function page(title, lead, actions, ...content) {
  const heading = h("div", {}, h("h1", {}, title), h("p", { class: "muted" }, lead));
  return h("div", { class: "page" }, h("header", {}, heading, h("div", { class: "row" }, actions)), ...content);
}

/** @param {string} title @param {Child} lead @param {...Child} content */
export function card(title, lead, ...content) {
  const heading = h("header", {}, h("h2", {}, title), lead && h("p", { class: "muted" }, lead));
  return h("section", { class: "card" }, heading, ...content);
}

/** Says why there is nothing here, and what to do. @param {string} title @param {Child} advice @param {Child} [action] */
export function empty(title, advice, action) {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, advice), action);
}

/** @param {string} label @param {() => unknown} onclick @param {string} [look] */
export const button = (label, onclick, look) => h("button", { type: "button", class: look, onclick }, label);

/** @param {string} label @param {...Child} control */
export const field = (label, ...control) => h("label", { class: "field" }, h("span", {}, label), ...control);

/** @param {Attributes} attributes @param {string[][]} options Values with their labels.
 * @param {string | null} chosen @param {(value: string) => unknown} [onChoose] */
export function select(attributes, options, chosen, onChoose) {
  const list = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { ...attributes, onchange: (event) => onChoose?.(event.target.value) }, list);
}

/** A form that never leaves the page. @param {string} look @param {() => unknown} onSubmit @param {...Child} content */
export function form(look, onSubmit, ...content) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    onSubmit();
  };
  return h("form", { class: look, onsubmit }, ...content);
}

/** @typedef {Record<string, {name: string, value: string} & HTMLElement>} Controls A search's fields, by label. */

/** @param {Controls} controls */
export const valuesOf = (controls) =>
  Object.fromEntries(Object.values(controls).map(({ name, value }) => [name, value]));

/** @param {Controls} controls @param {(values: Record<string, string>) => unknown} onSearch */
export function searchForm(controls, onSearch) {
  const fields = Object.entries(controls).map(([label, control]) => field(label, control));
  return form("filters", () => onSearch(valuesOf(controls)), fields, h("button", { class: "primary" }, "Search"));
}

/** @param {string} name Its colour comes from the style sheet, by this name. */
export const badge = (name) => h("span", { class: "badge", "data-name": name }, spelt(name));

/** Acts in notation, which wrap between their items. @param {string} notation */
export function actCode(notation) {
  const items = notation.match(/(?:"(?:\\.|[^"\\])*"|[^,|])*[,|]?/g) ?? [];
  return h("code", { class: "items" }, ...items.map((item) => item && h("span", {}, item)));
}

/** On a narrow screen each row becomes a block, and its cells are labelled. @param {string[]} columns @param {Child[][]} rows */
export function table(columns, rows) {
  const heads = columns.map((column) => h("th", { scope: "col" }, column));
  const cell = (/** @type {Child} */ content, /** @type {number} */ index) =>
    h("td", { "data-label": columns[index] }, content);
  const body = rows.map((cells) => h("tr", {}, cells.map(cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, body));
}

/** Stands in for what could not be loaded. @param {unknown} error @param {() => unknown} retry */
export const failure = (error, retry) => empty("This could not be shown", messageOf(error), button("Try again", retry));

/** A place for what came of an action, which screen readers announce. */
export class Notice {
  element = h("p", { class: "notice", role: "status" });

  /** @param {string} text */
  say(text, tone = "plain") {
    this.element.dataset.tone = tone;
    fill(this.element, text);
  }
}
