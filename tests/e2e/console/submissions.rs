//! The Submissions view, with a real webhook.

use serde_json::json;

use super::browser::Browser;
use crate::harness::{BackEnd, Database, eventually, words};

#[test]
fn a_stuck_form_is_found_sent_again_and_downloaded_with_its_words_as_text() {
    let (database, back_end) = (Database::sqlite(), BackEnd::with_timeout("60s"));
    let server = back_end.serve(&database, &[]);
    let Some(browser) = Browser::new(&server) else { return };
    let slots = json!({"name": "Ana Ruiz", "address": "=<b>12</b> Mill Road"});
    let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
    server.turn(&id, &words("next Tuesday at half past nine")).ok();
    server.turn(&id, &words("yes")).ok();
    back_end.receive(500, &json!({}));
    database.integers("UPDATE submissions SET attempts = 35");
    back_end.receive(500, &json!({}));
    eventually("it is given up on", || database.count("submissions WHERE status = 'failed'") == 1);

    browser.open("submissions?domain=appointments&status=accepted");
    browser.await_text(".empty", "No form matches");
    browser.click("Any");
    browser.click("Search");
    browser.await_text(".badge", "Not delivered");
    browser.await_text(".values dd", "=<b>12</b> Mill Road");
    browser.click("Send again");
    back_end.receive(200, &json!({"accepted": true, "data": {"reference": "K7Q2"}}));
    browser.await_text("tr", "AcceptedReferenceK7Q2");

    browser.click("Download CSV");
    let file = browser.downloaded("appointments-submissions.csv");
    assert!(file.starts_with('\u{feff}') && file.contains("\"'=<b>12</b> Mill Road\""), "{file}");
    browser.finish(&[]);
}
