//! The shapes of OpenAI's chat completions, and each platform's way to name, end and transfer a call.

use serde_json::{Value, json};

use super::platform::{COMPLETIONS, Platform, called, tool};
use super::{DESK, PERSON, desk_domain};
use crate::harness::*;

#[test]
fn a_stream_has_the_words_then_the_tool_call_then_the_usage() {
    let database = Database::sqlite();
    let server = town_server(&database.url, &[]);
    let mut call = Platform::new("town", "a", &[tool("endCall", &json!({}))]);
    call.say(&server, "thai food");
    call.add(json!({"role": "user", "content": [{"type": "text", "text": "thank you, goodbye"}]}));
    let whole = call.ask(&server);

    let mut streamed = call.clone();
    streamed.body["stream"] = true.into();
    streamed.body["stream_options"] = json!({"include_usage": true});
    let response = streamed.send(&server);
    assert_eq!(response.headers["content-type"], "text/event-stream");
    let events = response.text.strip_suffix("data: [DONE]\n\n").unwrap().split_terminator("\n\n");
    let chunks = Vec::from_iter(events.map(|it| serde_json::from_str::<Value>(&it["data: ".len()..]).unwrap()));
    let [words, tool_call, finish, usage] = &chunks[..] else { panic!("{chunks:?}") };
    assert!(chunks.iter().all(|chunk| chunk["object"] == "chat.completion.chunk" && chunk["id"] == words["id"]));
    assert_eq!(words["choices"][0]["delta"], json!({"role": "assistant", "content": whole["content"]}));
    assert_eq!(called(&tool_call["choices"][0]["delta"]), ("endCall", json!({})));
    assert_eq!(finish["choices"][0]["finish_reason"], "tool_calls");
    assert_eq!((&usage["choices"], &usage["usage"]["total_tokens"]), (&json!([]), &json!(0)));

    call.add(whole.clone());
    call.run_tool(&whole, "Say goodbye.");
    assert_eq!(call.ask(&server), json!({"role": "assistant", "content": ""}));
}

#[test]
fn each_call_needs_a_name_of_its_own_and_errors_are_in_openais_shape() {
    let database = Database::sqlite();
    let keyless = town_server(&database.url, &["--frontend-keys", "key", "--chat-keys", "public"]);
    let server = keyless.with_key("key");
    let hello = |more: Value| {
        let mut body = json!({"model": "town", "messages": [{"role": "user", "content": "thai food"}]});
        body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        body
    };
    server.post(COMPLETIONS, &hello(json!({"user": "livekit"}))).ok();
    server.post(COMPLETIONS, &hello(json!({"user": "ann", "call": {"id": "vapi", "type": "webCall"}}))).ok();
    server.with_header("turnwise-call", "eleven").post(COMPLETIONS, &hello(json!({"user": "ann"}))).ok();
    for name in ["livekit", "vapi", "eleven"] {
        assert_eq!(server.dialogue(&format!("openai:town:{name}"))["turn"], 1);
    }

    let refusals = [
        (&server, json!({}), 422, "Turnwise-Call"),
        (&server, json!({"user": "{{system__conversation_id}}"}), 422, "Turnwise-Call"),
        (&server, json!({"user": "x".repeat(101)}), 422, "100 bytes"),
        (&server, json!({"user": "a", "messages": "hello"}), 422, "messages"),
        (&server, json!({"user": "a", "model": "gpt-4o"}), 404, "town"),
        (&keyless, json!({"user": "a"}), 401, "key"),
        (&keyless.with_key("public"), json!({"user": "a"}), 403, "chat role"),
    ];
    for (client, more, status, advice) in refusals {
        let response = client.post(COMPLETIONS, &hello(more));
        assert_eq!(response.status, status, "{}", response.text);
        assert!(response.body["error"]["message"].as_str().unwrap().contains(advice), "{}", response.text);
    }
    assert_eq!(database.count("dialogues"), 3);
    assert_eq!(server.get("/channels/openai/v1/models").ok()["data"][0]["id"], "town");

    // A name that is used again shows nothing of the earlier call.
    let mut call = Platform::new("town", "twice", &[]);
    call.speak(&server);
    call.say(&server, "thai food");
    call.say(&server, "in the north");
    assert!(Platform::new("town", "twice", &[]).send(&server).problem(409, "refused").contains("its own name"));
}

#[test]
fn a_call_is_transferred_by_whichever_tool_the_request_lists() {
    let (database, domain) = (Database::sqlite(), desk_domain(&format!("number = '{DESK}'")));
    let server = Server::new(&database, &["--domains", domain.root()]);
    let handoff = |name: &str, tools: &[Value]| {
        let mut call = Platform::new("desk", name, tools);
        call.speak(&server);
        call.speculate(&server, "I want to talk to a person");
        call.say(&server, "red, small");
        let message = call.say(&server, "I want to talk to a person");
        (message, call.turns(&server).pop().unwrap())
    };
    let text = json!({"type": "string"});
    let destinations = |numbers: Value| json!({"destination": {"type": "string", "enum": numbers}});

    let (message, turn) = handoff("vapi", &[tool("transferCall", &destinations(json!([PERSON, DESK])))]);
    assert_eq!(called(&message), ("transferCall", json!({"destination": DESK})));
    assert_eq!(message["content"], turn["text"]);
    let (message, _) = handoff("other", &[tool("transferCall", &destinations(json!([PERSON])))]);
    assert_eq!(called(&message).1, json!({"destination": PERSON}));

    let fields = json!({"reason": text, "transfer_number": text, "client_message": text, "agent_message": text});
    let (message, turn) = handoff("eleven", &[tool("transfer_to_number", &fields)]);
    let expected = json!({
        "reason": "asked_for_person",
        "transfer_number": DESK,
        "client_message": turn["text"],
        "agent_message": turn["handoff"]["summary"],
    });
    assert_eq!((called(&message).1, &message["content"]), (expected, &Value::Null));

    let (message, turn) = handoff("weather", &[tool("get_weather", &json!({}))]);
    assert!(message["tool_calls"].is_null());
    assert_eq!(turn["handoff"]["status"], "nobody");
}

#[test]
fn a_caller_is_asked_again_while_the_database_is_down_and_then_transferred() {
    let Some(cluster) = Cluster::new() else { return };
    let server = town_server(&cluster.database().url, &[]);
    let tools = [tool("transfer_call", &json!({"reason": {"type": "string"}}))];
    let [mut patient, mut unlucky] = ["a", "b"].map(|name| Platform::new("town", name, &tools));
    patient.say(&server, "a restaurant");
    unlucky.speak(&server);
    cluster.crash();
    let again = "Sorry, something has gone wrong. Sorry, could you say that again?";
    assert_eq!(patient.say(&server, "thai food")["content"], again);
    let answers = [(); 3].map(|()| unlucky.say(&server, "a hotel"));
    assert_eq!(answers[1]["content"], again);
    assert_eq!(called(&answers[2]), ("transfer_call", json!({"reason": "server_failed"})));

    cluster.start();
    eventually("the server is ready", || server.get("/readyz").status == 200);
    patient.say(&server, "thai food, I said");
    assert_eq!(patient.stored_words(&server), ["a restaurant", "thai food, I said"]);
}
