// Whole requests as commands, to copy into a shell.

import { h } from "./dom.js";
import { button } from "./widgets.js";

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** A request to this server. The key is left to the shell, so that it is never on the screen.
 * @param {string} method @param {string} path @param {{body?: unknown, needsKey?: boolean}} parts */
export function curl(method, path, { body, needsKey = true }) {
  const lines = [
    `curl -X ${method} ${quoted(new URL(`.${path}`, location.href).href)}`,
    needsKey && '-H "Authorization: Bearer $TURNWISE_KEY"',
    body && "-H 'Content-Type: application/json'",
    body && `-d ${quoted(JSON.stringify(body))}`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

/** @param {string} text */
export function copyable(text) {
  const block = h("pre", { tabindex: 0 }, text);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      copy.textContent = "Selected: copy it";
    }
  });
  copy.onblur = () => copy.replaceChildren("Copy");
  return h("div", { class: "copyable" }, block, copy);
}
