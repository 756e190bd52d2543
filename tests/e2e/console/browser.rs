//! Headless Chromium, driven through chromedriver.

use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::harness::{Client, Response, Scratch, eventually, free_port, tool};

pub const ENTER: &str = "\u{e007}";
pub const ARROW_DOWN: &str = "\u{e015}";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900";

/// Stands between the page and the network. Requests reach the server; it is their replies that are held or lost.
const TROUBLE: &str = "(window.trouble ??= (() => {
    const fetchAsUsual = window.fetch, trouble = {held: []};
    window.fetch = async (url, options) => {
        const fate = trouble.part && url.includes(trouble.part) && trouble.fate;
        if (fate) trouble.part = null;
        const response = await fetchAsUsual(url, options);
        if (fate === 'lose') throw new TypeError('Failed to fetch');
        if (fate === 'hold') await new Promise((release) => trouble.held.push(release));
        return response;
    };
    return trouble;
})())";

pub struct Browser {
    session: Client,
    driver: Child,
    site: String,
    home: Scratch,
    /// A browser is heavy, so one runs at a time.
    _turn: MutexGuard<'static, ()>,
}

impl Browser {
    /// A browser for the console of `server`, or `None` if Chromium is not installed.
    pub fn new(server: &Client) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let (chromium, chromedriver) = (tool("chromium")?, tool("chromedriver")?);
        let (turn, home, port) = (TURN.lock().unwrap_or_else(PoisonError::into_inner), Scratch::with(&[]), free_port());
        let driver = Command::new(chromedriver).arg(format!("--port={port}")).stdout(Stdio::null()).spawn().unwrap();
        let session = Client::new(&format!("http://127.0.0.1:{port}"));
        let mut browser = Self { session, driver, site: server.url.clone(), home, _turn: turn };
        eventually("chromedriver listens", || browser.session.try_send("GET", "/status", "").is_ok());

        // Chromium refuses to start as root with its sandbox on.
        let is_root = std::fs::metadata(browser.home.root()).unwrap().uid() == 0;
        let flags: Vec<&str> = FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")).collect();
        let prefs = json!({"download.default_directory": browser.home.root()});
        let wanted = json!({"capabilities": {"alwaysMatch": {
            "goog:chromeOptions": {"binary": chromium, "args": flags, "prefs": prefs},
            "goog:loggingPrefs": {"browser": "WARNING"},
        }}});
        let id = browser.command("/session", &wanted)["sessionId"].as_str().unwrap().to_owned();
        browser.session.url += &format!("/session/{id}");
        Some(browser)
    }

    #[track_caller]
    pub fn command(&self, path: &str, body: &Value) -> Value {
        self.session.post(path, body).ok()["value"].take()
    }

    /// Goes to an address such as `calls?domain=town`.
    pub fn open(&self, address: &str) {
        self.command("/url", &json!({"url": format!("{}/#/{address}", self.site)}));
    }

    pub fn reload(&self) {
        self.command("/refresh", &json!({}));
    }

    pub fn back(&self) {
        self.command("/back", &json!({}));
    }

    /// Loses the reply to the next request whose URL has this part.
    pub fn lose_reply(&self, part: &str) {
        self.evaluate(&format!("void Object.assign({TROUBLE}, {})", json!({"part": part, "fate": "lose"})));
    }

    /// Holds back the reply to the next request whose URL has this part.
    pub fn hold(&self, part: &str) {
        self.evaluate(&format!("void Object.assign({TROUBLE}, {})", json!({"part": part, "fate": "hold"})));
    }

    #[track_caller]
    pub fn await_held(&self) {
        eventually("a reply is held", || self.evaluate("trouble.held.length") != 0);
    }

    /// Lets the held reply through, and gives the page time to read it.
    pub fn release(&self) {
        self.await_held();
        self.evaluate("new Promise((done) => { trouble.held.pop()(); setTimeout(done, 300); })");
    }

    /// Sends a command of the DevTools protocol.
    pub fn devtools(&self, name: &str, params: &Value) {
        self.command("/goog/cdp/execute", &json!({"cmd": name, "params": params}));
    }

    /// The value of a JavaScript expression in the page.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.command("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text of each element that a CSS selector matches.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = format!("[...document.querySelectorAll({})].map((it) => it.textContent)", json!(selector));
        serde_json::from_value(self.evaluate(&texts)).unwrap()
    }

    #[track_caller]
    pub fn await_text(&self, selector: &str, text: &str) {
        eventually(&format!("{selector} shows {text}"), || self.texts(selector).iter().any(|it| it.contains(text)));
    }

    #[track_caller]
    pub fn await_count(&self, selector: &str, count: usize) {
        eventually(&format!("there are {count} of {selector}"), || self.texts(selector).len() == count);
    }

    /// Whether nothing is loading, and no action is under way but for one that is asking a question.
    fn is_ready(&self) -> bool {
        !self.texts("dialog").is_empty() || self.texts("[aria-busy=true], [data-acting]").is_empty()
    }

    /// Acts on an element as soon as it is there and can be acted on.
    #[track_caller]
    fn act_on(&self, using: &str, locator: &str, action: &str, body: &Value) {
        let attempt = || -> Option<Response> {
            self.is_ready().then_some(())?;
            let found = self.session.post("/element", &json!({"using": using, "value": locator}));
            let element = found.body["value"]["element-6066-11e4-a52e-4f735466cecf"].as_str()?;
            Some(self.session.post(&format!("/element/{element}/{action}"), body))
        };
        eventually(&format!("{locator} takes a {action}"), || attempt().is_some_and(|response| response.status == 200));
    }

    /// Clicks the first button, link or option with this label, in the open dialog if there is one.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.act_on("xpath", &control_labelled(label), "click", &json!({}));
    }

    /// A slow double click: its second half comes once the first has had its effect, on whatever is then in its place.
    #[track_caller]
    pub fn double_click(&self, label: &str) {
        let centre = format!(
            "((it) => {{ it?.scrollIntoView({{block: 'center'}}); const box = it?.getBoundingClientRect(); \
             return box && {{x: box.x + box.width / 2, y: box.y + box.height / 2}}; }})\
             (document.evaluate({}, document).iterateNext())",
            json!(control_labelled(label))
        );
        eventually(&format!("{label} can be clicked"), || self.is_ready() && self.evaluate(&centre).is_object());
        let place = self.evaluate(&centre);
        for clicks in [1, 2] {
            for kind in ["mousePressed", "mouseReleased"] {
                let event =
                    json!({"type": kind, "x": place["x"], "y": place["y"], "button": "left", "clickCount": clicks});
                self.devtools("Input.dispatchMouseEvent", &event);
            }
            eventually("the click has had its effect", || self.is_ready());
        }
    }

    #[track_caller]
    pub fn press(&self, selector: &str, keys: &str) {
        self.act_on("css selector", selector, "value", &json!({"text": keys}));
    }

    /// Types a line into a field, and presses Enter.
    #[track_caller]
    pub fn enter(&self, selector: &str, line: &str) {
        self.press(selector, &format!("{line}{ENTER}"));
    }

    /// Makes the screen as narrow as a phone's, and has it prefer the dark theme.
    pub fn become_a_phone_at_night(&self) {
        let emulate = |what: &str, params| self.devtools(&format!("Emulation.{what}"), &params);
        emulate(
            "setDeviceMetricsOverride",
            json!({"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": false}),
        );
        emulate("setEmulatedMedia", json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}));
    }

    #[track_caller]
    pub fn downloaded(&self, name: &str) -> String {
        eventually("the file is saved", || std::fs::metadata(self.home.path(name)).is_ok_and(|file| file.len() > 0));
        self.home.read(name)
    }

    /// Fails on anything in the browser's console, be it an error or a breach of the security policy,
    /// but for refusals with the statuses that the test has provoked.
    #[track_caller]
    pub fn finish(self, provoked: &[u16]) {
        let log = self.command("/se/log", &json!({"type": "browser"}));
        let messages = log.as_array().unwrap().iter().map(|entry| entry["message"].as_str().unwrap());
        let is_provoked =
            |message: &str| provoked.iter().any(|status| message.contains(&format!("status of {status}")));
        assert_eq!(messages.filter(|message| !is_provoked(message)).collect::<Vec<_>>(), [""; 0]);
    }
}

fn control_labelled(label: &str) -> String {
    let control = "self::button or self::a or self::option or self::summary";
    format!("//*[{control}][contains(., '{label}')][ancestor::dialog or not(//dialog)]")
}

impl Drop for Browser {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let ask = |path, body: Value| self.session.try_send("POST", path, &body.to_string()).map(|it| it.text);
            let page = ask("/execute/sync", json!({"script": "return document.body.innerText", "args": []}));
            eprintln!("the page: {page:?}\nits console: {:?}", ask("/se/log", json!({"type": "browser"})));
        }
        // Ending the session is what closes Chromium.
        let _ = self.session.try_send("DELETE", "", "");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
