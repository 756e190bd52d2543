// Calls the public API, with the key if there is one.

/** @import { Domain, Overview } from "./types.js" */

/** The admin key. It is kept for as long as this tab is open. */
export const key = {
  get: () => sessionStorage.getItem("key"),
  set: (/** @type {string | null} */ value) =>
    value ? sessionStorage.setItem("key", value) : sessionStorage.removeItem("key"),
};

/** A problem document. */
export class ApiError extends Error {
  /** @param {number} status @param {{code?: string, detail?: string} | null} problem */
  constructor(status, problem) {
    super(problem?.detail ?? `the server answered with status ${status}`);
    this.status = status;
    this.code = problem?.code;
  }
}

/**
 * The path is relative, so that the console also works under a proxy's prefix.
 * @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>}
 */
export async function api(method, path, body) {
  const headers = new Headers(body && { "content-type": "application/json" });
  if (key.get()) headers.set("authorization", `Bearer ${key.get()}`);
  const response = await fetch(path, { method, headers, body: JSON.stringify(body), cache: "no-store" }).catch(() => {
    throw new Error("the server cannot be reached; check that it is running");
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}

/** @param {Domain} domain @param {string} method @param {string} path @param {object} [body] */
export function admin(domain, method, path, body) {
  return api(method, `v1/admin/domains/${encodeURIComponent(domain.name)}/${path}`, body);
}

/** @param {Domain} domain @returns {Promise<Overview>} */
export const livePolicy = (domain) => api("GET", `v1/domains/${encodeURIComponent(domain.name)}/policy`);

/** @param {string} id */
export const dialoguePath = (id) => `v1/dialogues/${encodeURIComponent(id)}`;
