//! The API view.

use std::process::Command;

use super::in_console;
use crate::harness::{Ran, tool};

#[test]
fn it_lists_every_operation_with_the_fields_within_its_fields() {
    in_console(&[], &[], |server, browser| {
        let paths = server.get("/openapi.json").ok()["paths"].take();
        let methods = paths.as_object().unwrap().values().flat_map(|path| path.as_object().unwrap().keys());
        browser.open("api");
        browser.await_count("summary .badge", methods.count());
        browser.press("[type=search]", "{id}/turns");
        browser.await_count(".entry", 1);
        browser.click("turns");
        browser.await_text(".entry[open] pre", &format!("curl -X POST '{}/v1/dialogues/ID/turns'", server.url));
        browser.click("The fields of result");
        browser.await_text(".inner[open]", "The slot to ask for again");
        browser.await_text(".inner[open]", r#""unconfirmed""#);
    });
}

#[test]
fn its_first_call_runs_as_it_is_on_a_server_with_keys() {
    let Some(_) = tool("curl") else { return };
    in_console(&["--admin-keys", "for-operators"], &[], |server, browser| {
        browser.open("api?domain=clinic.book");
        browser.await_text(".card p", "Authorization: Bearer KEY");
        let commands = browser.texts(".copyable pre").remove(0);
        let variables = [("TURNWISE_KEY", "for-operators"), ("no_proxy", "127.0.0.1")];
        Ran::from(Command::new("sh").args(["-ec", &commands]).envs(variables).output().unwrap()).ok();
        let call =
            server.with_key("for-operators").get("/v1/admin/domains/clinic/dialogues").ok()["dialogues"][0].take();
        assert_eq!((call["turns"].as_u64(), call["outcome"].as_str()), (Some(1), Some("success")), "{call}");
    });
}
