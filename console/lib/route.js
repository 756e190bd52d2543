// Addresses such as #/calls?domain=town&outcome=failure, so that any view can be linked to.

/** A query string of the values that are given. @param {Record<string, string | number | null | undefined>} values */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** @param {string} view @param {Parameters<typeof queryOf>[0]} values */
export const addressOf = (view, values) => `#/${view}${queryOf(values)}`;

export function currentAddress() {
  const [view, query] = location.hash.slice(2).split("?");
  return { view: view || "talk", query: new URLSearchParams(query) };
}
