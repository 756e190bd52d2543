// Reads the schemas of an OpenAPI document.

/** @typedef {Record<string, any>} Part Any object of the document. */

/** @param {Part} spec @param {Part} part @returns {Part} */
export function resolve(spec, part) {
  /** @type {string[] | undefined} */
  const path = part.$ref?.split("/").slice(1);
  return path ? path.reduce((parent, name) => parent[name], spec) : part;
}

/** The schemas that a value may follow, but for null. @param {Part} spec @param {Part} schema @returns {Part[]} */
function alternatives(spec, schema) {
  const resolved = resolve(spec, schema);
  /** @type {Part[] | undefined} */
  const choices = resolved.anyOf ?? resolved.oneOf;
  return choices?.flatMap((it) => alternatives(spec, it)) ?? (resolved.type === "null" ? [] : [resolved]);
}

/** The object with named fields that a value is, or is a list of. @param {Part} spec @param {Part} schema @returns {Part | undefined} */
export function objectIn(spec, schema) {
  const found = alternatives(spec, schema).map((it) => (it.items ? objectIn(spec, it.items) : it));
  return found.find((it) => it?.properties);
}

/** A schema in a few words. @param {Part} spec @param {Part | boolean} [schema] @returns {string} */
export function typeOf(spec, schema = {}) {
  if (typeof schema === "boolean") return schema ? "any" : "nothing";
  const resolved = resolve(spec, schema);
  if (schema.$ref && resolved.properties) return schema.$ref.split("/").pop();
  const values = resolved.enum ?? ("const" in resolved ? [resolved.const] : null);
  if (values) return values.map((/** @type {unknown} */ value) => JSON.stringify(value)).join(" | ");
  /** @type {Part[] | undefined} */
  const choices = resolved.anyOf ?? resolved.oneOf;
  if (choices) return choices.map((it) => typeOf(spec, it)).join(" | ");
  const name = (/** @type {string} */ type) => {
    if (type === "array") return `list of ${typeOf(spec, resolved.items)}`;
    const entries = type === "object" && resolved.additionalProperties;
    return entries ? `map of ${typeOf(spec, entries)}` : type;
  };
  return [resolved.format ?? resolved.type ?? "any"].flat().map(name).join(" | ");
}

/** The schema's own example, or else a value with all that it requires.
 * @param {Part} spec @param {Part} schema @param {string} name @returns {unknown} */
export function exampleOf(spec, schema, name) {
  const [first = {}] = alternatives(spec, schema);
  const given = schema.examples ?? first.examples ?? first.enum ?? ("const" in first ? [first.const] : null);
  if (given) return given[0];
  const [type] = [first.type].flat();
  if (type === "array") return [exampleOf(spec, first.items ?? {}, name)];
  if (type === "boolean") return true;
  if (type === "integer") return Math.max(first.minimum ?? 1, 1);
  if (type === "number") return first.default ?? 0.1;
  if (type !== "object") return name.toUpperCase();
  /** @type {string[]} */
  const required = first.required ?? [];
  return Object.fromEntries(required.map((field) => [field, exampleOf(spec, first.properties[field], field)]));
}
