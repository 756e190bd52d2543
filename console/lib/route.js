// Addresses such as #/calls?domain=town&outcome=failure, so that any view can be linked to.

/** @typedef {Record<string, string | number | null | undefined>} Values */

/** A query string of the values that are given. @param {Values} values */
export function queryOf(values) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** @param {string} view @param {Values} values */
export const addressOf = (view, values) => `#/${view}${queryOf(values)}`;

export function currentAddress() {
  const [view, ...query] = location.hash.slice(2).split("?");
  return { view, query: new URLSearchParams(query.join("?")) };
}

/** How far down each entry of the history was scrolled when it was left. @type {Map<number, number>} */
const places = new Map();
let entry = 0;

/** Notes the place on the page that is being left, and gives the place to return to on the new one. */
export function changePlace() {
  places.set(entry, scrollY);
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ entry }, "");
  return places.get(entry) ?? 0;
}
