// API: the reference, drawn from the server's own OpenAPI document.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { card, empty, page, table } from "../lib/widgets.js";

/** @import { Child } from "../lib/dom.js" */
/** @typedef {Record<string, any>} Part Any object of the document. */

const FIRST_TAGS = ["Dialogues", "Domains"];

/** A description, whose only markup is `code`. @param {string} [text] */
const prose = (text = "") => text.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));

/** @param {Part} spec @param {Part} part @returns {Part} */
function resolve(spec, part) {
  /** @type {string[] | undefined} */
  const path = part.$ref?.split("/").slice(1);
  return path ? path.reduce((parent, name) => parent[name], spec) : part;
}

/** A schema in a few words. @param {Part | boolean} [schema] @returns {string} */
function typeOf(schema = {}) {
  if (typeof schema === "boolean") return schema ? "any" : "nothing";
  if (schema.$ref) return schema.$ref.split("/").pop();
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : null);
  if (choices) return choices.map((/** @type {unknown} */ choice) => JSON.stringify(choice)).join(" | ");
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).map(typeOf).join(" | ");
  const name = (/** @type {string} */ type) => (type === "array" ? `list of ${typeOf(schema.items)}` : type);
  return [schema.format ?? schema.type ?? "any"].flat().map(name).join(" | ");
}

/** @param {Part[]} fields Each with a name and a schema, as parameters have. */
function fieldTable(fields) {
  const rows = fields.map(({ name, required, schema, description }) => [
    [h("code", {}, name), required && h("small", { class: "muted" }, " required")],
    h("code", { class: "muted" }, typeOf(schema)),
    prose(description),
  ]);
  return rows.length > 0 && table(["Name", "Type", "Meaning"], rows);
}

/** @param {Part} schema @returns {Child} */
function shape({ description, properties, required = [], examples, ...rest }) {
  const fields = Object.entries(properties ?? {}).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
    description: schema.description,
  }));
  return [
    description && h("p", {}, prose(description)),
    fieldTable(fields) || h("code", { class: "muted" }, typeOf(rest)),
    examples && h("pre", {}, JSON.stringify(examples[0], null, 2)),
  ];
}

/** A request's or a response's body. @param {Part} spec @param {Part} message */
function body(spec, { content = {} }) {
  return Object.values(content).flatMap(({ schema = {} }) => shape(resolve(spec, schema)));
}

/** @param {Child} summary @param {...(Child | Child[])} content */
function entry(summary, ...content) {
  return h("details", { class: "entry" }, h("summary", {}, summary), h("div", { class: "stack" }, ...content));
}

/** @param {Part} spec @param {Part} operation */
function operationEntry(spec, { method, path, summary, description, parameters = [], requestBody, responses }) {
  const answers = Object.keys(responses)
    .sort()
    .map((status) => {
      const response = resolve(spec, responses[status]);
      const heading = h("h3", {}, `${status} `, h("span", { class: "muted" }, prose(response.description)));
      // Every refusal is the same problem document, which is among the schemas.
      return h("div", { class: "stack" }, heading, Number(status) < 400 && body(spec, response));
    });
  const fields = fieldTable(parameters.map((/** @type {Part} */ parameter) => resolve(spec, parameter)));
  return entry(
    [
      h("span", { class: "badge", "data-name": method }, method.toUpperCase()),
      h("code", {}, path),
      h("span", { class: "muted" }, prose(summary)),
    ],
    description && h("p", {}, prose(description)),
    fields && [h("h3", {}, "Parameters"), fields],
    requestBody && h("div", { class: "stack" }, h("h3", {}, "Body"), body(spec, resolve(spec, requestBody))),
    answers,
  );
}

/** The entries under each heading. @param {Part} spec */
function sectionsOf(spec) {
  /** @type {Part[]} */
  const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, it]) => ({ parameters: [], ...it, method, path })),
  );
  const tagOf = (/** @type {Part} */ { tags }) => tags?.[0] ?? "Other";
  const sections = [...new Set([...FIRST_TAGS, ...operations.map(tagOf)])].map((title) => ({
    title,
    entries: operations.filter((it) => tagOf(it) === title).map((it) => operationEntry(spec, it)),
  }));
  const schemas = Object.entries(spec.components.schemas).map(([name, schema]) =>
    entry(h("code", {}, name), shape(schema)),
  );
  return [...sections, { title: "Schemas", entries: schemas }];
}

export async function reference() {
  /** @type {Part} */
  const spec = await api("GET", "openapi.json");
  const sections = sectionsOf(spec);
  const list = h("div", { class: "stack wide" });
  const draw = () => {
    const matches = (/** @type {Element} */ entry) =>
      entry.firstChild?.textContent?.toLowerCase().includes(filter.value.trim().toLowerCase());
    const cards = sections
      .filter(({ entries }) => entries.some(matches))
      .map(({ title, entries }) => card(title, null, h("div", {}, entries.filter(matches))));
    fill(list, cards.length ? cards : empty("Nothing matches", "Try a part of a path, such as turns."));
  };
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: draw });
  draw();
  return page("API", prose(spec.info.description), [h("a", { href: "openapi.json" }, "openapi.json"), filter], list);
}
