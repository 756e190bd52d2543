// The frame around the views, and the choice of view by the address.

import { admin, api, key, livePolicy } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { ApiError } from "./lib/errors.js";
import { count } from "./lib/format.js";
import { addressOf, changePlace, currentAddress } from "./lib/route.js";
import { every } from "./lib/time.js";
import { ignoreRepeats, Visit } from "./lib/visit.js";
import { button, empty, failure, select } from "./lib/widgets.js";
import { call } from "./views/call.js";
import { calls } from "./views/calls.js";
import { askForKey } from "./views/key.js";
import { learning } from "./views/learning.js";
import { overview } from "./views/overview.js";
import { policies } from "./views/policies.js";
import { reference } from "./views/reference.js";
import { submissions } from "./views/submissions.js";
import { talk } from "./views/talk.js";
import { teach } from "./views/teach.js";

/** @import { Domain, View } from "./lib/types.js" */

/**
 * @typedef {object} Page
 * @property {View} [draw] The API's reference has none, since it is about no domain.
 * @property {string} [label] Its tab.
 * @property {string} [under] The tab that it belongs to, if it has none.
 * @property {"tasks" | "both"} [about] In a bot, whether it shows one task at a time, or the bot too. Else the whole bot.
 */

/** In the order of the tabs. @type {Map<string, Page>} */
const PAGES = new Map([
  ["overview", { label: "Overview", draw: overview }],
  ["talk", { label: "Talk", draw: talk }],
  ["calls", { label: "Calls", draw: calls }],
  ["call", { under: "calls", draw: call }],
  ["submissions", { label: "Submissions", draw: submissions }],
  ["teach", { label: "Teach", draw: teach, about: "both" }],
  ["learning", { label: "Learning", draw: learning, about: "tasks" }],
  ["policies", { label: "Policies", draw: policies, about: "tasks" }],
  ["api", { label: "API" }],
]);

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
  const current = PAGES.get(view)?.under ?? view;
  const title = PAGES.get(current)?.label;
  document.title = title ? `${title} · Turnwise` : "Turnwise";
  const links = [...PAGES].map(
    ([name, { label }]) =>
      label && h("a", { href: addressOf(name, { domain }), "aria-current": name === current && "page" }, label),
  );
  fill(tabs, links);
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
 * @param {Domain} domain @param {Page["about"]} about @returns {Domain[]} */
function subjects(domain, about) {
  const tasks = (domain.tasks ?? []).map((task) => ({
    ...task,
    name: `${domain.name}.${task.name}`,
    attributes: task.slots.map(({ name }) => name),
  }));
  if (about === "both") return [domain, ...tasks];
  return tasks.length > 0 && about === "tasks" ? tasks : [domain];
}

/** The subject that an address names. A bot stands for its first task, and a task for its bot, where a view needs that.
 * @param {string | null} wanted @param {Domain[]} offered @param {Domain[]} served */
function subjectNamed(wanted, offered, served) {
  if (!wanted) return offered.find(({ kind, name }) => kind === "search" && !name.includes(".")) ?? offered[0];
  const isWanted = (/** @type {Domain} */ { name }) => name === wanted;
  const bot = served.find((domain) => subjects(domain, "both").some(isWanted));
  return offered.find(isWanted) ?? offered.find(({ name }) => name.split(".")[0] === bot?.name);
}

/** @param {string} view @param {Domain[]} offered @param {Domain} domain @param {AbortSignal} signal */
function drawStatus(view, offered, domain, signal) {
  const choose = (/** @type {string} */ name) => {
    location.hash = addressOf(PAGES.get(view)?.under ?? view, { domain: name });
  };
  const names = offered.map(({ name }) => [name, name]);
  const forget = () => {
    // What was typed in Talk goes with the key.
    sessionStorage.clear();
    show();
  };
  fill(
    status,
    !domain.tasks && policyChip(domain, signal),
    select({ "aria-label": "Domain" }, names, domain.name, choose),
    key.get() && button("Forget key", forget, "quiet"),
  );
}

/** @param {string} asked The view in the address, if any. @param {URLSearchParams} query @param {AbortSignal} signal */
async function domainView(asked, query, signal) {
  /** @type {{domains: Domain[]}} */
  const { domains } = await api("GET", "v1/domains");
  if (domains.length === 0) return empty("No domains", "This key may use none of the domains that are served.");
  const offered = domains.flatMap((domain) => subjects(domain, PAGES.get(asked)?.about));
  const domain = subjectNamed(query.get("domain"), offered, domains);
  if (!domain) {
    const links = offered.map(({ name }) => h("a", { href: addressOf(asked, { domain: name }) }, name));
    const advice = ["Nothing called ", h("q", {}, query.get("domain")), " is served here. Choose one of these."];
    return empty("No such domain", advice, h("div", { class: "row" }, links));
  }
  // A front end's key can list domains too, so this also tries the role before any view depends on it.
  const latest = (key.get() || !asked) && (await admin(domain, "GET", "dialogues?limit=1"));
  const view = asked || (latest.dialogues.length > 0 ? "overview" : "talk");
  if (signal.aborted) return null;

  drawTabs(view, domain.name);
  drawStatus(view, offered, domain, signal);
  const draw = PAGES.get(view)?.draw;
  if (!draw) return empty("No such page", "Choose one of the views above.");
  const visit = new Visit(view, domain, query, signal);
  visit.remember({ domain: domain.name });
  const content = await draw(visit);
  if (!content.contains(visit.notice.element)) {
    visit.notice.element.classList.add("floating");
    content.append(visit.notice.element);
  }
  return content;
}

/** Ends the page's dialogs, polls and pending answers, and gives the signal for the next page. */
function leave() {
  leaving.abort();
  leaving = new AbortController();
  main.removeAttribute("data-acting");
  return leaving.signal;
}

/** @param {HTMLElement | null} content */
function present(content, place = 0) {
  fill(main, content);
  main.inert = false;
  main.ariaBusy = "false";
  scrollTo(0, place);
  const first = main.querySelector("[data-first]");
  (first instanceof HTMLElement ? first : main).focus({ preventScroll: true });
}

/** @param {401 | 403} refusal */
function lock(refusal) {
  leave();
  fill(status);
  present(askForKey(refusal, show));
}

async function show() {
  const signal = leave();
  const place = changePlace();
  const { view, query } = currentAddress();
  drawTabs(view, query.get("domain"));
  // The page that was left stays in sight until the next is ready, but nothing on it can be used.
  main.inert = true;
  main.ariaBusy = "true";
  const chrome = status.firstChild;
  try {
    const content = await (view === "api" ? reference(query) : domainView(view, query, signal));
    if (!signal.aborted) present(content, place);
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof ApiError && error.status === 403 && key.get()) lock(403);
    else present(failure(error, show));
  }
  // A page that drew no status of its own must not keep the last page's.
  if (!signal.aborted && status.firstChild === chrome) fill(status);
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
history.scrollRestoration = "manual";
ignoreRepeats();
addEventListener("keyrefused", () => lock(401));
addEventListener("hashchange", show);
show();
