//! The console in a real browser, the routes behind it, and the demo.

pub mod browser;
mod demo;
mod routes;
pub mod suggestions;
mod views;

use serde_json::Value;

/// One field of each object in a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}
