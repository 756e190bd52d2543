// The frame around the views, and the choice of view by the address.

import { ApiError, admin, api, key, livePolicy } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { count } from "./lib/format.js";
import { addressOf, currentAddress } from "./lib/route.js";
import { every } from "./lib/time.js";
import { button, empty, messageOf, select } from "./lib/widgets.js";
import { call } from "./views/call.js";
import { calls } from "./views/calls.js";
import { askForKey } from "./views/key.js";
import { learning } from "./views/learning.js";
import { policies } from "./views/policies.js";
import { reference } from "./views/reference.js";
import { talk } from "./views/talk.js";
import { teach } from "./views/teach.js";

/** @import { Domain, View } from "./lib/types.js" */

const TABS = { talk: "Talk", calls: "Calls", teach: "Teach", learning: "Learning", policies: "Policies", api: "API" };
/** @type {Map<string, View>} */
const VIEWS = new Map(Object.entries({ talk, calls, call, teach, learning, policies }));

const tabs = h("nav", { "aria-label": "Views" });
const status = h("div", { class: "status" });
const main = h("main", { tabindex: -1 });
let leaving = new AbortController();

function toggleTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

/** @param {string} view @param {string | null} domain */
function drawTabs(view, domain) {
  const entries = Object.entries(TABS);
  const [current, title] = entries.find(([name]) => name === (view === "call" ? "calls" : view)) ?? [];
  document.title = title ? `${title} · Turnwise` : "Turnwise";
  const tab = (/** @type {string[]} */ [name, label]) =>
    h("a", { href: addressOf(name, { domain }), "aria-current": name === current && "page" }, label);
  fill(tabs, entries.map(tab));
}

/** The live policy's version, kept up to date. @param {Domain} domain @param {AbortSignal} signal */
function policyChip(domain, signal) {
  const chip = h("a", { class: "live", href: addressOf("policies", { domain: domain.name }) });
  const refresh = async () => {
    const { version, dialogues_learnt, frozen } = await livePolicy(domain);
    chip.dataset.state = frozen ? "frozen" : "learning";
    fill(chip, h("b", {}, `v${version}`), h("span", {}, frozen ? "frozen" : `${count(dialogues_learnt)} learnt`));
  };
  every(1000, signal, refresh, () => {
    chip.dataset.state = "lost";
    fill(chip, h("b", {}, "Offline"));
  });
  return chip;
}

/** What a view can be about. Calls are held with a whole bot, and each of its tasks learns by itself.
 * @param {string} view @param {Domain} domain @returns {Domain[]} */
function subjects(view, domain) {
  const tasks = (domain.tasks ?? []).map((task) => ({
    ...task,
    name: `${domain.name}.${task.name}`,
    attributes: task.slots.map(({ name }) => name),
  }));
  if (view === "teach") return [domain, ...tasks];
  return tasks.length > 0 && ["learning", "policies"].includes(view) ? tasks : [domain];
}

/** @param {string} view @param {URLSearchParams} query @param {AbortSignal} signal */
async function domainView(view, query, signal) {
  /** @type {{domains: Domain[]}} */
  const served = await api("GET", "v1/domains");
  const domains = served.domains.flatMap((domain) => subjects(view, domain));
  const wanted = query.get("domain") ?? "";
  const ofSameBot = domains.find(({ name }) => name.split(".")[0] === wanted.split(".")[0]);
  const usual = domains.find(({ kind, name }) => kind === "search" && !name.includes(".")) ?? domains[0];
  const domain = domains.find(({ name }) => name === wanted) ?? ofSameBot ?? usual;
  if (!domain) return empty("No domains", "This key may use none of the domains that are served.");
  // A front end's key can list domains too, so the role is tried before any view depends on it.
  if (key.get()) await admin(domain, "GET", "dialogues?limit=1");
  signal.throwIfAborted();

  const choose = (/** @type {string} */ name) => {
    location.hash = addressOf(view === "call" ? "calls" : view, { domain: name });
  };
  const names = domains.map(({ name }) => [name, name]);
  const forget = () => {
    key.set(null);
    show();
  };
  fill(
    status,
    !domain.tasks && policyChip(domain, signal),
    select({ "aria-label": "Domain" }, names, domain.name, choose),
    key.get() && button("Forget key", forget, "quiet"),
  );
  const draw = VIEWS.get(view);
  return draw ? draw({ domain, query, signal }) : empty("No such page", "Choose one of the views above.");
}

/** @param {unknown} error */
function failure(error) {
  const needsKey = error instanceof ApiError && (error.status === 401 || (error.status === 403 && key.get()));
  if (needsKey) return askForKey(error.status, show);
  return empty("This could not be shown", messageOf(error), button("Try again", show));
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { view, query } = currentAddress();
  drawTabs(view, query.get("domain"));
  main.ariaBusy = "true";
  if (view === "api") fill(status);
  const content = await (view === "api" ? reference() : domainView(view, query, signal)).catch(failure);
  if (signal.aborted) return;
  fill(main, content);
  main.ariaBusy = "false";
  scrollTo(0, 0);
  const first = main.querySelector("[data-first]");
  (first instanceof HTMLElement ? first : main).focus({ preventScroll: true });
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
document.body.append(
  h(
    "header",
    { class: "top" },
    h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), h("span", {}, "Turnwise")),
    tabs,
    status,
    h("button", { class: "theme quiet", "aria-label": "Switch between light and dark", onclick: toggleTheme }),
  ),
  main,
);
addEventListener("hashchange", show);
show();
