// Calls the public API, with the key if there is one.

import { ApiError, NoAnswer } from "./errors.js";

/** @import { Domain, Overview } from "./types.js" */

/** The admin key. It is kept for as long as this tab is open. */
export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (/** @type {string | null} */ value) =>
    value ? sessionStorage.setItem("key", value) : sessionStorage.removeItem("key"),
};

/** Milliseconds after which a request counts as lost. An estimate over many calls is the slowest that there is. */
const PATIENCE = 120_000;

/**
 * The path is relative, so that the console also works under a proxy's prefix.
 * A refused key raises `keyrefused` on the window, whichever request found it out.
 * @param {string} method @param {string} path @param {object} [body] @returns {Promise<Response>}
 */
export async function request(method, path, body) {
  const sent = key.get();
  const headers = new Headers(body && { "content-type": "application/json" });
  if (sent) headers.set("authorization", `Bearer ${sent}`);
  const signal = AbortSignal.timeout(PATIENCE);
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: "no-store", signal }).catch(
    lost,
  );
  if (response.ok) return response;
  if (response.status === 401 && sent === key.get()) dispatchEvent(new Event("keyrefused"));
  const problem = await response.json().catch(lost);
  // Anything but a problem document comes from a proxy.
  throw problem?.code && problem.detail ? new ApiError(response.status, problem) : new NoAnswer();
}

/** @returns {never} */
function lost() {
  throw new NoAnswer();
}

/** A request's answer, as JSON. @param {Parameters<typeof request>} parts @returns {Promise<any>} */
export async function api(...parts) {
  const response = await request(...parts);
  return response.status === 204 ? null : response.json().catch(lost);
}

/** @param {Domain} domain @param {string} path */
const adminPath = (domain, path) => `v1/admin/domains/${encodeURIComponent(domain.name)}/${path}`;

/** @param {Domain} domain @param {string} method @param {string} path @param {object} [body] */
export function admin(domain, method, path, body) {
  return api(method, adminPath(domain, path), body);
}

/** @param {Domain} domain @returns {Promise<Overview>} */
export const livePolicy = (domain) => api("GET", `v1/domains/${encodeURIComponent(domain.name)}/policy`);

/** @param {string} id */
export const dialoguePath = (id) => `v1/dialogues/${encodeURIComponent(id)}`;
