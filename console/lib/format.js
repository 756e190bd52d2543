// Numbers, times and names as people read them.

const MISSING = "–";

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number | null | undefined} number */
export const decimal = (number, digits = 1) => (number == null ? MISSING : number.toFixed(digits).replace("-", "−"));

/** @param {number | null | undefined} share */
export const percent = (share) => (share == null ? MISSING : `${Math.round(100 * share)}%`);

/** @param {string} time */
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `no_worse` as "No worse". @param {string} name */
export const spelt = (name) => capitalised(name.replaceAll("_", " "));
