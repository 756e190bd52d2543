// API: the reference, drawn from the server's own OpenAPI document.

import { api } from "../lib/api.js";
import { copyable, curl } from "../lib/curl.js";
import { fill, h } from "../lib/dom.js";
import { queryOf } from "../lib/route.js";
import { exampleOf, objectIn, resolve, typeOf } from "../lib/schemas.js";
import { card, empty, page, table } from "../lib/widgets.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Part } from "../lib/schemas.js" */

const FIRST_TAGS = ["Dialogues", "Domains"];

/** A description, whose only markup is `code`. @param {string} [text] */
const prose = (text = "") => text.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));

/** The fields of an object within another. They are drawn when asked for, since a schema may hold itself.
 * @param {Part} spec @param {string} name @param {Part} object */
function innerFields(spec, name, object) {
  const fields = h("div", { class: "stack" });
  const ontoggle = () => fields.hasChildNodes() || fill(fields, shape(spec, object));
  return h("details", { class: "inner", ontoggle }, h("summary", {}, `The fields of ${name}`), fields);
}

/** @param {Part} spec @param {Part[]} fields Each with a name and a schema, as parameters have. */
function fieldTable(spec, fields) {
  const rows = fields.map(({ name, required, schema, description }) => {
    const object = objectIn(spec, schema);
    return [
      [h("code", {}, name), required && h("small", { class: "muted" }, " required")],
      h("code", { class: "muted" }, typeOf(spec, schema)),
      [...prose(description), object && innerFields(spec, name, object)],
    ];
  });
  return rows.length > 0 && table(["Name", "Type", "Meaning"], rows);
}

/** @param {Part} spec @param {Part} schema @returns {Child} */
function shape(spec, { description, properties, required = [], examples, ...rest }) {
  const fields = Object.entries(properties ?? {}).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
    description: schema.description,
  }));
  return [
    description && h("p", {}, prose(description)),
    fieldTable(spec, fields) || h("code", { class: "muted" }, typeOf(spec, rest)),
  ];
}

/** A request's or a response's body. @param {Part} spec @param {Part} message */
function body(spec, { content = {} }) {
  return Object.values(content).flatMap(({ schema = {} }) => shape(spec, resolve(spec, schema)));
}

/** An operation as a command, unless it is a socket or a vendor's form. @param {Part} spec @param {Part} operation */
function wholeRequest(spec, { method, path, parameters, requestBody, responses, security }) {
  const schema = requestBody?.content["application/json"]?.schema;
  if (responses[101] || (requestBody && !schema)) return null;
  const needed = (/** @type {string} */ place) =>
    Object.fromEntries(
      /** @type {Part[]} */ (parameters)
        .filter((it) => it.required && it.in === place)
        .map(({ name, schema }) => [name, String(exampleOf(spec, schema, name))]),
    );
  const inPath = needed("path");
  const target = path.replace(/{(\w+)}/g, (/** @type {string} */ _, /** @type {string} */ name) => inPath[name]);
  const parts = { body: schema && exampleOf(spec, schema, "body"), needsKey: security.length > 0 };
  return copyable(curl(method.toUpperCase(), `${target}${queryOf(needed("query"))}`, parts));
}

/** The key's header, and a whole call to copy. @param {string} domain */
function firstCall(domain) {
  const id = `first-call-${Date.now().toString(36)}`;
  const requests = [
    curl("POST", "/v1/dialogues", { body: { domain, id, learn: false } }),
    curl("POST", `/v1/dialogues/${id}/turns`, { body: { turn: 1, hypotheses: [{ text: "hello", score: 0.9 }] } }),
    curl("POST", `/v1/dialogues/${id}/outcome`, { body: { success: true } }),
  ];
  const keys =
    "On a server that has keys, send one in the header `Authorization: Bearer KEY`. Routes under `/v1/admin` need an " +
    "admin key. The commands here take it from `TURNWISE_KEY`; in those below, replace any word in capitals.";
  const lead = "Start it, take a turn, and say how it went";
  return card("A first call", lead, h("p", {}, prose(keys)), copyable(requests.join("\n")));
}

/** @param {Child} summary @param {...(Child | Child[])} content */
function entry(summary, ...content) {
  return h("details", { class: "entry" }, h("summary", {}, summary), h("div", { class: "stack" }, ...content));
}

/** @param {Part} spec @param {Part} operation */
function operationEntry(spec, operation) {
  const { method, path, summary, description, parameters, requestBody, responses } = operation;
  const answers = Object.keys(responses)
    .sort()
    .map((status) => {
      const response = resolve(spec, responses[status]);
      const heading = h("h3", {}, `${status} `, h("span", { class: "muted" }, prose(response.description)));
      // Every refusal is the same problem document, which is among the schemas.
      return h("div", { class: "stack" }, heading, Number(status) < 400 && body(spec, response));
    });
  const fields = fieldTable(spec, parameters);
  return entry(
    [
      h("span", { class: "badge", "data-name": method }, method.toUpperCase()),
      h("code", {}, path),
      h("span", { class: "muted" }, prose(summary)),
    ],
    description && h("p", {}, prose(description)),
    wholeRequest(spec, operation),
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
    entry(h("code", {}, name), shape(spec, schema)),
  );
  return [...sections, { title: "Schemas", entries: schemas }];
}

/** @param {URLSearchParams} query */
export async function reference(query) {
  /** @type {Part} */
  const spec = await api("GET", "openapi.json");
  const sections = sectionsOf(spec);
  const introduction = firstCall(query.get("domain")?.split(".")[0] || "town");
  const list = h("div", { class: "stack wide" });
  const draw = () => {
    const matches = (/** @type {Element} */ entry) =>
      entry.firstChild?.textContent?.toLowerCase().includes(filter.value.trim().toLowerCase());
    const cards = sections
      .filter(({ entries }) => entries.some(matches))
      .map(({ title, entries }) => card(title, null, h("div", {}, entries.filter(matches))));
    const found = cards.length ? cards : empty("Nothing matches", "Try a part of a path, such as turns.");
    fill(list, !filter.value && introduction, found);
  };
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: draw });
  draw();
  return page("API", prose(spec.info.description), [h("a", { href: "openapi.json" }, "openapi.json"), filter], list);
}
