// What can go wrong, and how it is put to the person at the console.

import { capitalised } from "./format.js";

/** An error whose message is written for that person. */
export class Complaint extends Error {}

/** No answer came, so the server may or may not have acted. */
export class NoAnswer extends Complaint {
  constructor() {
    super("The server did not answer. Check that it is running, and try again.");
  }
}

/** A problem document. */
export class ApiError extends Error {
  /** @param {number} status @param {{code: string, detail: string}} problem */
  constructor(status, { code, detail }) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

const BUSY = "The server is too busy. Try again in a moment.";
const UNREADABLE = "The server could not read that. Check what you typed, and the page's address.";

/** For the refusals whose own detail is written for programmers. @type {Record<string, string | undefined>} */
const BY_CODE = {
  database_unavailable: "The server cannot reach its database. Try again in a moment.",
  dialogue_busy: BUSY,
  overloaded: BUSY,
  rate_limited: BUSY,
  body_too_large: "That is too long for the server to take.",
  malformed_body: UNREADABLE,
  turn_conflict: "The call has gone on somewhere else.",
  turn_out_of_order: "The call has gone on somewhere else.",
  unknown_dialogue: "There is no such call. It may have been erased.",
  unknown_domain: "This domain is no longer served.",
};

/** The server's detail, without a parser's paths and positions. @param {string} detail */
function plainly(detail) {
  if (/expected .* at character \d+/.test(detail)) return "That is not a well-formed act. One is inform(food=thai).";
  if (/deserialize|invalid (type|value|length)|(unknown|missing) (field|variant)/i.test(detail)) return UNREADABLE;
  const bare = detail
    .replace(/^[a-z_]+([.[][\w.[\]]*)?: /, "")
    .replace(/ at line \d+ column \d+/, "")
    .replace(/\.$/, "");
  return `${capitalised(bare)}.`;
}

/** One or two plain sentences for any error. @param {unknown} error */
export function messageOf(error) {
  if (error instanceof Complaint) return error.message;
  if (error instanceof ApiError) return BY_CODE[error.code] ?? plainly(error.message);
  console.error(error);
  return "Something went wrong in the console itself. Reload the page.";
}
