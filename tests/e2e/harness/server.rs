//! A running `turnwise serve`, and a client for it.

use std::fs::File;
use std::ops::Deref;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use super::{Database, Scratch, eventually, project_file, signal, turnwise};

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null when the body is not JSON.
    pub body: Value,
}

impl Response {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{} {}", self.status, self.text);
        self.body
    }

    /// Checks that this is a problem document, and returns its detail.
    #[track_caller]
    pub fn problem(self, status: u16, code: &str) -> String {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{}", self.text);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        self.body["detail"].as_str().unwrap().to_owned()
    }
}

#[derive(Clone)]
pub struct Client {
    pub url: String,
    headers: Vec<(String, String)>,
    agent: ureq::Agent,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(Duration::from_secs(60)));
        Self { url: url.into(), headers: Vec::new(), agent: config.build().into() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    pub fn with_key(&self, key: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {key}"))
    }

    pub fn try_send(&self, method: &str, path: &str, body: &str) -> Result<Response, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let mut response =
            if method == "POST" { self.agent.run(request.body(body)?) } else { self.agent.run(request.body(())?) }?;
        let text = response.body_mut().with_config().limit(1 << 28).read_to_string()?;
        Ok(Response {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &str) -> Response {
        self.try_send(method, path, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        self.send("POST", path, &body.to_string())
    }

    /// Starts a dialogue, and returns its id.
    #[track_caller]
    pub fn start(&self, domain: &str) -> String {
        self.start_with(&json!({"domain": domain}))
    }

    #[track_caller]
    pub fn start_with(&self, body: &Value) -> String {
        self.post("/v1/dialogues", body).ok()["id"].as_str().unwrap().to_owned()
    }

    pub fn turn(&self, id: &str, body: &Value) -> Response {
        self.post(&format!("/v1/dialogues/{id}/turns"), body)
    }

    pub fn outcome(&self, id: &str, success: bool) -> Response {
        self.post(&format!("/v1/dialogues/{id}/outcome"), &json!({"success": success}))
    }

    #[track_caller]
    pub fn dialogue(&self, id: &str) -> Value {
        self.get(&format!("/v1/dialogues/{id}")).ok()
    }

    #[track_caller]
    pub fn policy(&self, domain: &str) -> Value {
        self.get(&format!("/v1/domains/{domain}/policy")).ok()
    }

    /// The live policy's file.
    pub fn weights(&self, domain: &str) -> Value {
        self.get(&format!("/v1/admin/domains/{domain}/policies/{}/file", self.policy(domain)["version"])).ok()
    }

    /// Waits until exactly this many dialogues have been learnt from, and returns the policy.
    #[track_caller]
    pub fn await_learnt(&self, domain: &str, dialogues: u64) -> Value {
        // Asking once more could reach another replica, which may not have the newest policy yet.
        let mut policy = Value::Null;
        eventually("the dialogues are learnt", || {
            policy = self.policy(domain);
            policy["dialogues_learnt"].as_u64() >= Some(dialogues)
        });
        assert_eq!(policy["dialogues_learnt"], dialogues);
        policy
    }

    /// The sum of a metric's series that have all of `labels`, such as `source="late"`.
    pub fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let text = self.get("/metrics").text;
        let series = text.lines().filter(|line| {
            line.split(['{', ' ']).next() == Some(name) && labels.iter().all(|label| line.contains(label))
        });
        series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }
}

pub struct Server {
    client: Client,
    process: Child,
    args: Vec<String>,
    variables: Vec<(String, String)>,
    home: Scratch,
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Server {
    pub fn new(database: &Database, args: &[&str]) -> Self {
        Self::with_variables(&database.url, args, &[])
    }

    /// On a free port, unless `args` has a `--listen`.
    pub fn with_variables(database_url: &str, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let defaults = [("TURNWISE_DATABASE", database_url), ("TURNWISE_LISTEN", "127.0.0.1:0")];
        let variables: Vec<_> =
            defaults.iter().chain(variables).map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (args, home): (Vec<String>, _) = (args.iter().map(|&arg| arg.to_owned()).collect(), Scratch::with(&[]));
        let (process, client) = launch(&args, &variables, &home);
        Self { client, process, args, variables, home }
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// The log since the last start.
    pub fn log(&self) -> String {
        self.home.read("log")
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        let _ = self.process.kill();
        self.process.wait().unwrap();
    }

    /// A graceful stop.
    pub fn terminate(&mut self) -> ExitStatus {
        signal(self.process.id(), "TERM");
        self.process.wait().unwrap()
    }

    /// Kills it if it still runs, and starts it again.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.client) = launch(&self.args, &self.variables, &self.home);
    }
}

fn launch(args: &[String], variables: &[(String, String)], home: &Scratch) -> (Child, Client) {
    let mut command = turnwise();
    command.arg("serve").args(args).envs(variables.iter().cloned()).current_dir(home.root());
    let mut process = command.stderr(File::create(home.path("log")).unwrap()).spawn().unwrap();
    let mut url = None;
    eventually("the server listens", || {
        assert!(process.try_wait().unwrap().is_none(), "the server stopped: {}", home.read("log"));
        let lines: Vec<Value> = home.read("log").lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        url = lines
            .iter()
            .find(|line| line["message"] == "listening")
            .and_then(|line| line["url"].as_str().map(str::to_owned));
        url.is_some()
    });
    (process, Client::new(&url.unwrap()))
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

pub fn town_server(database_url: &str, args: &[&str]) -> Server {
    Server::with_variables(database_url, args, &[("TURNWISE_DOMAINS", &project_file("config/domains/town"))])
}
