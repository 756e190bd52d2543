//! Getting submitted forms out, by the admin API and the command line.

use serde_json::{Value, json};

use crate::harness::clinic::ring_clinic;
use crate::harness::*;

/// Each row by its headings.
fn table(text: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let headings = reader.headers().unwrap().clone();
    reader.records().map(|row| Value::from_iter(headings.iter().zip(&row.unwrap()))).collect()
}

fn submit(server: &Client, address: &str, result: &Value) -> String {
    let slots = json!({"name": "Ana Ruiz", "address": address});
    let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
    server.turn(&id, &words("next Tuesday at half past nine")).ok();
    server.turn(&id, &words("yes")).ok();
    server.turn(&id, &json!({"result": result})).ok();
    id
}

on_both_databases! {
    fn a_played_booking_is_accepted_and_comes_out_without_the_patients_details(database) {
        let server = Server::new(database, &[]);
        let id = ring_clinic(&server, None);
        let listed = server.get("/v1/admin/submissions?domain=clinic&task=book").ok()["submissions"][0].clone();
        assert_eq!((&listed["dialogue"], &listed["status"]), (&json!(id), &json!("accepted")));

        let command = ["submissions", "--domain", "clinic", "--database", &database.url];
        assert_eq!(run(&command).json(), listed);
        let written = run(&[&command[..], &["--csv"]].concat()).ok();
        assert_eq!(server.get("/v1/admin/submissions.csv?domain=clinic").text.trim_start_matches('\u{feff}'), written);
        let row = &table(&written)[0];
        assert_eq!([&row["status"], &row["time"], &row["phone"]], ["accepted", "11:30", "'01632960001"], "{row}");
        assert_eq!(row["result.reference"], listed["result"]["data"]["reference"]);
        assert_eq!(row["patient.name"], "[withheld]");
        assert!(["Ruiz", "1980", "CB1"].iter().all(|secret| !written.contains(secret)), "{written}");

        for filter in [["--task", "move"], ["--status", "failed"], ["--until", "2020-01-01"], ["--since", "2999-01-01T00:00Z"]] {
            assert_eq!(run(&[&command[..], &filter].concat()).ok(), "", "{filter:?}");
        }
        assert!(run(&[&command[..], &["--task", "buck"]].concat()).refusal().contains("book"));
        assert!(run(&[&command[..], &["--since", "monday"]].concat()).refusal().contains("--since"));
    }
}

#[test]
fn callers_words_stay_text_and_a_slot_that_was_ever_sensitive_hides_only_itself() {
    let database = Database::sqlite();
    let folder = Scratch::bundled("appointments", "");
    let plain = folder.read("domain.toml");
    folder.write("domain.toml", &plain.replace("type = \"name\"", "type = \"name\"\nsensitive = true"));
    let mut server = Server::new(&database, &["--domains", folder.root()]);
    let data = json!({"reference": "K7Q2", "booked_for": "Ms ANA RUIZ"});
    submit(&server, "=SUM(A1;\"b\",2)", &json!({"accepted": true, "data": data, "say": "Thank you, Ana."}));
    submit(&server, "12 Mill Road", &json!({"accepted": false, "slot": "time"}));
    folder.write("domain.toml", &plain);
    server.restart();

    let download = server.get("/v1/admin/submissions.csv?domain=appointments");
    assert_eq!(download.headers["content-type"], "text/csv; charset=utf-8");
    let [refused, booked] = &table(&download.text)[..] else { panic!("{}", download.text) };
    assert_eq!([&booked["address"], &booked["name"]], ["'=SUM(A1;\"b\",2)", "[withheld]"]);
    assert_eq!([&booked["result.reference"], &refused["result.reference"]], ["K7Q2", ""]);
    assert_eq!([&refused["status"], &refused["refused_slot"]], ["rejected", "time"]);
    let listed = server.get("/v1/admin/submissions?domain=appointments").text;
    assert!([download.text, listed].iter().all(|text| !text.to_lowercase().contains("ana")));
}

#[test]
fn only_an_admin_may_download_the_forms() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--admin-keys", "owner", "--frontend-keys", "phone"]);
    let status = |key| server.with_key(key).get("/v1/admin/submissions.csv?domain=appointments").status;
    assert_eq!(["owner", "phone", "guess"].map(status), [200, 403, 401]);
}
