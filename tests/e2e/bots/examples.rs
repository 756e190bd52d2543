//! What a server was taught, written back into the bot's folders.

use super::*;

const OWN_LINE: &str = r#"{"text": "bone setter", "act": "inform(role=physiotherapist)"}"#;

#[test]
fn taught_examples_are_added_once_to_the_folder_of_the_bot_or_task_that_learnt_them() {
    let database = Database::sqlite();
    let folder = Scratch::copy_of(PLAIN_CLINIC, "");
    folder.write("clinician/examples.jsonl", OWN_LINE);
    let server = Server::new(&database, &["--domains", folder.root()]);
    let teach = |name: &str, text: &str, act: &str| {
        server.post(&format!("/v1/admin/domains/{name}/examples"), &json!({"text": text, "act": act})).ok();
    };
    teach("clinic", "zorp \"blick\"", "start(task=clinician)");
    teach("clinic.clinician", "knee wizard", "inform(role=physiotherapist)");
    teach("clinic.clinician", "Bone setter!", "reqalts()");

    let export = || run(&["examples", "export", "--domain", folder.root(), "--database", &database.url]).ok();
    assert_eq!(export().trim(), "Added 2 examples.");
    let files = || [folder.read("examples.jsonl"), folder.read("clinician/examples.jsonl")];
    let written = files();
    assert_eq!(written[1], format!("{OWN_LINE}\n{}\n", OWN_LINE.replace("bone setter", "knee wizard")));
    assert_eq!(export().trim(), "Added 0 examples.");
    assert_eq!(files(), written);

    let heard = |domain: &str, sentence| run_with_input(&["understand", "--domain", domain], sentence).json();
    assert_eq!(heard(folder.root(), "zorp blick")[0]["act"], "start(task=clinician)");
    assert_eq!(heard(&folder.path("clinician"), "knee wizard")[0]["act"], "inform(role=physiotherapist)");
}

#[test]
fn an_example_whose_calls_keep_failing_is_not_written_back() {
    let database = Database::sqlite();
    let folder = Scratch::bundled("town", "");
    let server = Server::new(&database, &["--domains", folder.root()]);
    let path = "/v1/admin/domains/town/examples";
    for (text, act) in [("zorp blick", "inform(area=north)"), ("knee wizard", "inform(area=south)")] {
        server.post(path, &json!({"text": text, "act": act})).ok();
    }
    for _ in 0..3 {
        let id = server.start_with(&json!({"domain": "town"}));
        server.turn(&id, &words("zorp blick")).ok();
        server.post(&format!("/v1/dialogues/{id}/outcome"), &json!({"success": false})).ok();
    }
    eventually("the failures are counted", || server.get(path).ok()["examples"][1]["failures"] == 3);

    run_on(&database, &folder, &["examples", "export"]).ok();
    let written = folder.read("examples.jsonl");
    assert!(written.contains("knee wizard") && !written.contains("zorp"), "{written}");
}
