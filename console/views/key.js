// Asks for an admin key, on a server that has keys.

import { key } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { card, field, form, Notice } from "../lib/widgets.js";

const REASONS = {
  401: "That key is not known. It may have been revoked.",
  403: "That key does not have the admin role.",
};

/** @param {401 | 403} status Of the refusal. @param {() => unknown} onKey */
export function askForKey(status, onKey) {
  const notice = new Notice();
  if (key.get()) notice.say(REASONS[status], "bad");
  key.set(null);
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "[ -~]+",
    "data-first": true,
  });
  const submit = () => {
    key.set(input.value.trim());
    onKey();
  };
  const advice = ["Give one of ", h("code", {}, "TURNWISE_ADMIN_KEYS"), ". It is forgotten when this tab closes."];
  const unlock = h("button", { class: "primary" }, "Unlock");
  const question = form("stack", submit, field("Admin key", input), notice.element, unlock);
  return h("div", { class: "gate" }, card("This server needs an admin key", advice, question));
}
