// The chat widget. It is a classic script, so that any page or tag manager can load it from another origin.
(() => {
  /**
   * @typedef {"title" | "close" | "message" | "send" | "you" | "bot" | "restart" | "ended" | "no_answer" | "retry"
   *   | "too_fast"} Word
   * @typedef {{language: string, longest: number, words: Record<Word, string>}} Look
   * @typedef {{title: string, payload: string}} Button
   * @typedef {{id: string, turn: number, text: string, done: boolean, buttons: Button[], handoff?: object}} Reply
   * @typedef {{turn?: number, text?: string, payload?: string}} Message With no turn, it asks for the greeting.
   * @typedef {{from: "you" | "bot", text: string}} Line
   *
   * @typedef {object} Chat All that outlives a reload.
   * @property {string} secret Whoever knows it can continue the chat.
   * @property {number} turn Of the last reply.
   * @property {Line[]} lines
   * @property {Button[]} buttons
   * @property {Message | null} unanswered It is sent until it is answered. Its turn number makes that safe.
   * @property {boolean} isDone
   * @property {boolean} isOpen
   */

  /** The server puts widget.css here. */
  const STYLE = "{{style}}";
  /** Where widget.css fills the screen. */
  const SMALL_SCREEN = matchMedia("(max-width: 480px), (max-height: 480px)");
  const PATIENCE_MS = 20_000;
  const RETRY_PAUSES_MS = [500, 2000];
  const ENDED = ["dialogue_ended", "dialogue_expired", "unknown_dialogue"];

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const { domain = "", key, title } = script.dataset;
  const address = new URL(`channels/widget/${encodeURIComponent(domain)}`, script.src).href;

  class Refusal extends Error {
    /** @param {{status: number, code: string, detail: string}} problem */
    constructor(problem) {
      super(problem.detail);
      this.problem = problem;
    }
  }

  /**
   * Tries again by itself if the network or the server fails.
   * @param {object} [body]
   * @returns {Promise<unknown>}
   */
  async function request(body, pauses = RETRY_PAUSES_MS) {
    try {
      const response = await fetch(address, {
        method: body ? "POST" : "GET",
        headers: key ? { authorization: `Bearer ${key}` } : {},
        body: JSON.stringify(body),
        credentials: "omit",
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      const answer = await response.json();
      if (!response.ok) throw new Refusal(answer);
      return answer;
    } catch (error) {
      if (pauses.length === 0 || (error instanceof Refusal && error.problem.status < 500)) throw error;
      await new Promise((resolve) => setTimeout(resolve, pauses[0]));
      return request(body, pauses.slice(1));
    }
  }

  /** @returns {Chat} */
  function newChat() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const secret = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return { secret, turn: 0, lines: [], buttons: [], unanswered: {}, isDone: false, isOpen: false };
  }

  /** @returns {Chat | null} */
  function storedChat() {
    try {
      return JSON.parse(sessionStorage.getItem(address) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {Chat} chat */
  function store(chat) {
    try {
      sessionStorage.setItem(address, JSON.stringify(chat));
    } catch {
      // Where storage is blocked, the chat lasts as long as the page.
    }
  }

  /**
   * Strings among the children become text, never markup.
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children
   */
  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  /**
   * @param {string} label
   * @param {() => void} onPress
   * @param {Record<string, string>} attributes
   */
  function button(label, onPress, attributes = {}) {
    const made = element("button", { type: "button", ...attributes }, label);
    made.addEventListener("click", onPress);
    return made;
  }

  /** @param {Look} look */
  function mount({ language, longest, words }) {
    let chat = storedChat() ?? newChat();
    let isWaiting = false;

    const name = title ?? words.title;
    const launcher = button(name, openByHand, { class: "launcher", "aria-haspopup": "dialog" });
    const closer = button("×", () => panel.close(), { class: "close", "aria-label": words.close });
    const log = element("div", { role: "log", tabindex: "0", "aria-labelledby": "title" }, ...chat.lines.map(bubble));
    const notice = element("p", { role: "status" });
    const choices = element("div", { class: "choices" });
    const field = element("input", {
      "aria-label": words.message,
      placeholder: words.message,
      maxlength: String(longest),
      autocomplete: "off",
      enterkeyhint: "send",
    });
    const form = element("form", {}, field, element("button", {}, words.send));
    const header = element("header", {}, element("h2", { id: "title" }, name), closer);
    const panel = element("dialog", { "aria-labelledby": "title" }, header, log, notice, choices, form);
    const host = document.createElement("turnwise-chat");
    const root = host.attachShadow({ mode: "open" });

    /** @param {Line} line */
    function bubble({ from, text }) {
      return element("p", { class: from }, element("span", { class: "speaker" }, `${words[from]}: `), text);
    }

    /** @param {Line} line */
    function addLine(line) {
      chat.lines.push(line);
      log.append(bubble(line));
    }

    /** @param {string} [trouble] Why the last message has no answer. */
    function update(trouble) {
      store(chat);
      const hadFocus = root.activeElement;
      const choice = (/** @type {Button} */ { title, payload }) => button(title, () => say(title, { payload }));
      if (chat.isDone) choices.replaceChildren(button(words.restart, restart));
      else if (trouble && chat.unanswered) choices.replaceChildren(button(words.retry, deliver));
      else choices.replaceChildren(...chat.buttons.map(choice));
      notice.textContent = chat.isDone ? words.ended : (trouble ?? "");
      form.hidden = chat.isDone;
      log.classList.toggle("waiting", isWaiting);
      log.scrollTop = log.scrollHeight;
      if (hadFocus && (!hadFocus.isConnected || (chat.isDone && form.contains(hadFocus)))) takeFocus();
    }

    /** On a phone, the field would bring up a keyboard that hides the reply. */
    function takeFocus() {
      (chat.isDone || SMALL_SCREEN.matches ? log : field).focus();
    }

    /**
     * @param {string} shown
     * @param {Message} message
     */
    function say(shown, message) {
      addLine({ from: "you", text: shown });
      chat.buttons = [];
      chat.unanswered = { turn: chat.turn + 1, ...message };
      deliver();
    }

    async function deliver() {
      if (isWaiting || !chat.unanswered) return;
      isWaiting = true;
      update();
      let trouble;
      try {
        take(/** @type {Reply} */ (await request({ chat: chat.secret, ...chat.unanswered })));
      } catch (error) {
        const problem = error instanceof Refusal ? error.problem : undefined;
        chat.isDone = ENDED.includes(problem?.code ?? "");
        // A message that is refused for what it holds would be refused again.
        if (chat.isDone || problem?.status === 422) chat.unanswered = null;
        trouble = problem?.status === 429 ? words.too_fast : words.no_answer;
      }
      isWaiting = false;
      update(trouble);
    }

    /** @param {Reply} reply */
    function take({ id, turn, text, done, buttons, handoff }) {
      chat = { ...chat, turn, buttons, unanswered: null, isDone: done };
      if (text) addLine({ from: "bot", text });
      store(chat);
      if (handoff) host.dispatchEvent(new CustomEvent("turnwise:handoff", { bubbles: true, detail: { id, handoff } }));
    }

    function restart() {
      chat = { ...newChat(), isOpen: true };
      log.replaceChildren();
      deliver();
    }

    function open() {
      chat.isOpen = true;
      launcher.hidden = true;
      // A panel that covers the page must keep the focus from it. One beside the page must not take it unasked.
      if (SMALL_SCREEN.matches && !panel.open) panel.showModal();
      else panel.open = true;
      update();
      deliver();
    }

    function openByHand() {
      open();
      takeFocus();
    }

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = field.value.trim();
      if (chat.unanswered) {
        deliver();
      } else if (text) {
        field.value = "";
        say(text, { text });
      }
    });
    panel.addEventListener("close", () => {
      chat.isOpen = false;
      store(chat);
      launcher.hidden = false;
      launcher.focus();
    });
    panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) panel.close();
    });
    // The Back button may bring this page back as it was left, though the chat has gone on in another.
    addEventListener("pageshow", ({ persisted }) => {
      if (!persisted) return;
      chat = storedChat() ?? chat;
      log.replaceChildren(...chat.lines.map(bubble));
      if (chat.isOpen) open();
      else panel.close();
    });
    // The page cannot see that a field has the focus, and would take letters for its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) {
      panel.addEventListener(type, (event) => event.stopPropagation());
    }

    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    root.append(element("div", { class: "widget", lang: language }, launcher, panel));
    document.body.append(host);
    if (chat.isOpen) open();
  }

  const bodyIsThere = new Promise((resolve) => {
    if (document.body) resolve(undefined);
    else document.addEventListener("DOMContentLoaded", resolve);
  });
  Promise.all([request(), bodyIsThere]).then(
    ([look]) => mount(/** @type {Look} */ (look)),
    (error) => console.error(`Turnwise: no chat. Check data-domain, data-key and --chat-origins. ${error}`),
  );
})();
