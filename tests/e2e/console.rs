//! The console in a real browser, the routes behind it, and the demo.

pub mod browser;
mod calls;
mod demo;
mod everywhere;
mod learning;
mod overview;
mod policies;
mod reference;
mod replicas;
mod routes;
mod scripts;
mod submissions;
pub mod suggestions;
mod talk;
mod teach;
mod views;

use serde_json::Value;

use self::browser::Browser;
use crate::harness::{Database, Server};

/// Runs a test against a new server, and fails if the browser complains of anything but the `provoked` statuses.
fn in_console(args: &[&str], provoked: &[u16], test: impl FnOnce(&Server, &Browser)) {
    let database = Database::sqlite();
    let server = Server::new(&database, args);
    let Some(browser) = Browser::new(&server) else { return };
    test(&server, &browser);
    browser.finish(provoked);
}

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}
