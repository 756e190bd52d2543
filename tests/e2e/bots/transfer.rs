//! A bot's calls in and out.

use super::*;

on_both_databases! {
    fn an_open_call_goes_on_after_export_and_import_and_every_task_keeps_its_episodes(database) {
        let first = Database::sqlite();
        let folder = Scratch::copy_of(PLAIN_CLINIC, "");
        let files = Scratch::with(&[]);
        let server = serve(&first, &[]);
        let ended = [booked(&server), booked(&server)];
        ended.iter().for_each(|id| drop(server.outcome(id, true).ok()));
        server.await_learnt("clinic.book", 2);
        assert_eq!(server.send("DELETE", &format!("/v1/dialogues/{}", ended[0]), "").status, 204);
        let open = server.start("clinic");
        let question = finish(&server, server.turn(&open, &act("start(task=book)")).ok());

        let exported = run_on_clinic(&first, &folder, &["export"]).ok();
        files.write("calls.jsonl", &exported);
        let import = || run_on_clinic(database, &folder, &["import", "--json", &files.path("calls.jsonl")]).json();
        assert_eq!((&import()["imported"], &import()["already_there"]), (&json!(3), &json!(3)));
        assert!(run_on_clinic(database, &folder, &["export"]).ok() == exported);

        let copy = serve(database, &[]);
        assert_eq!(copy.dialogue(&open), server.dialogue(&open));
        assert_eq!(said(&finish(&copy, question)), "reqmore()");
        copy.outcome(&open, true).ok();
        copy.await_learnt("clinic.patient", 3);
        copy.await_learnt("clinic.book", 3);
    }
}

on_both_databases! {
    fn a_log_of_a_bots_call_is_replayed_into_an_episode_for_each_task(database) {
        let first = Database::sqlite();
        let folder = Scratch::copy_of(PLAIN_CLINIC, "");
        let server = serve(&first, &[]);
        server.outcome(&booked(&server), true).ok();
        let transitions = server.await_learnt("clinic.book", 1)["transitions_learnt"].clone();
        let mut call = run_on_clinic(&first, &folder, &["export"]).json();
        call.as_object_mut().unwrap().remove("record").unwrap();

        let files = Scratch::with(&[("log.jsonl", &call.to_string())]);
        run_on_clinic(database, &folder, &["import", &files.path("log.jsonl")]).ok();
        let copy = serve(database, &[]);
        assert_eq!(copy.await_learnt("clinic.book", 1)["transitions_learnt"], transitions);
        copy.await_learnt("clinic.patient", 1);
        assert_eq!(database.count("episodes WHERE outcome = 'success'"), 2);
    }
}

#[test]
fn a_slot_that_was_ever_sensitive_in_a_task_keeps_values_and_results_out_of_exports() {
    let database = Database::sqlite();
    let folder = Scratch::copy_of(PLAIN_CLINIC, "");
    let plain = folder.read("patient/domain.toml");
    folder.write("patient/domain.toml", &plain.replace("[slots.born]", "[slots.born]\nsensitive = true"));
    let server = Server::new(&database, &["--domains", folder.root()]);
    let id = server.start("clinic");
    fill_in(&server, server.turn(&id, &act("start(task=book)")).ok());
    server
        .turn(&id, &json!({"result": {"accepted": true, "data": {"number": "P-17"}, "say": "Hello, Ana Ruiz."}}))
        .ok();

    for files in [&folder, &Scratch::copy_of(PLAIN_CLINIC, "")] {
        let exported = run_on_clinic(&database, files, &["export"]).ok();
        assert!(exported.contains("[withheld]"));
        assert!(["1980-03-03", "March", "Ruiz", "P-17"].iter().all(|secret| !exported.contains(secret)), "{exported}");
    }
}
