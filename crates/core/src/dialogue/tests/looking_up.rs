//! Forms that ask their back end in mid-call.

use super::*;

const SURGERY: &str = r#"
name = "surgery"
kind = "form"
[slots.date]
type = "date"
label = "day"
[slots.time]
type = "time"
min = "08:00"
max = "17:30"
[lookups.free]
send = ["date"]
choices = "time"
"#;

const FREE: &str = r#"
[[free]]
when = { date = "2027-01-06" }
choices = []
[[free]]
when = { date = "2027-01-07" }
choices = ["16:00", "08:30", "09:00", "10:00", "13:00", "15:30"]
[[free]]
choices = ["09:00", "11:30", "14:00"]
"#;

const ORDERS: &str = r#"
name = "orders"
kind = "form"
submit = false
[slots.order]
type = "digits"
label = "order number"
[lookups.order]
send = ["order"]
tell = ["status", "due"]
[facts.status]
say = "your order is {}"
"#;

const VISITS: &str = r#"
name = "visits"
kind = "form"
[slots.visit]
[lookups.visits]
choices = "visit"
key = "id"
say = "{date} at {time} with {doctor}"
[prompts]
submit = "Cancelling your visit to {{ known.visit.doctor }}."
"#;

const ROWS: &str = r#"
[[visits]]
rows = [
  { id = "V2", date = "2027-01-15", time = "14:30", doctor = "Dr Birch" },
  { id = "V1", date = "2027-01-12", time = "09:00", doctor = "Dr Alder" },
]
"#;

fn load(settings: &str, played: &str) -> Result<Agent, crate::domain::DomainError> {
    Agent::load(Folder::in_memory("test", [("domain.toml", settings.into()), ("back_end.toml", played.into())]))
}

fn form(settings: &str, played: &str) -> Agent {
    load(settings, played).unwrap()
}

#[test]
fn a_caller_picks_a_free_time_by_its_place_its_order_or_itself() {
    let offered = "> tomorrow\n< request(time)\n~ Tuesday 5 January\n~ I have 9:00 am, 11:30 am or 2:00 pm";
    for (sentence, time) in [
        ("the later one", "14:00"),
        ("oh the first one would be great thanks", "09:00"),
        ("the middle one please", "11:30"),
        ("the earliest", "09:00"),
        ("second", "11:30"),
        ("two o'clock", "14:00"),
        ("half eleven", "11:30"),
        ("anything in the afternoon?", "14:00"),
        ("not the first one", ""),
        ("the first of March", ""),
    ] {
        holds(&form(SURGERY, FREE), &format!("{offered}\n> {sentence}\n= time={time}"));
    }
}

#[test]
fn a_caller_narrows_and_browses_a_long_list() {
    holds(
        &form(SURGERY, FREE),
        "> Thursday\n~ 8:30 am, 10:00 am or 4:00 pm, among others\n> anything in the morning?\n~ 8:30 am, 9:00 am or 10:00 am
         > anything later?\n~ 1:00 pm, 3:30 pm or 4:00 pm\n> anything later?\n~ That is all\n> the earlier one\n= time=13:00
         ---\n> Thursday after 3 pm\n~ 3:30 pm or 4:00 pm\n!! exactly\n> after five\n~ nothing where the time is after 5:00 pm
         ---\n> tomorrow afternoon\n< confirm(time=14:00)\n~ For Tuesday 5 January\n> no\n< request(time)\n~ 9:00 am or 11:30 am
         ---\n> tomorrow\n> no\n< request(date)\n~ That is all",
    );
}

#[test]
fn a_time_that_is_not_free_is_never_confirmed() {
    holds(
        &form(SURGERY, FREE),
        "> tomorrow at ten\n< request(time)\n~ 10:00 am is not available\n= time=
         ---\n> tomorrow at 11:30\n< confirm(time=11:30)\n> no, Thursday\n< request(time)\n~ 11:30 am is not available\n~ 10:00 am
         ---\n> Wednesday\n< request(date)\n~ found nothing where the day is Wednesday\n= date=",
    );
}

#[test]
fn a_time_that_is_taken_meanwhile_is_not_offered_again() {
    let refused = |rest: &str| {
        format!(
            "> tomorrow at nine\n> yes\n< submit()\n> {{\"result\": {{\"accepted\": false, \"slot\": \"time\"{rest}}}}}"
        )
    };
    holds(&form(SURGERY, FREE), &format!("{}\n~ I have 11:30 am or 2:00 pm", refused("")));
    holds(
        &form(SURGERY, FREE),
        &format!("{}\n> the later one\n= time=16:00", refused(r#", "choices": ["15:00", "16:00"]"#)),
    );
}

#[test]
fn facts_are_looked_up_only_for_a_confirmed_value_and_only_declared_ones_are_said() {
    holds(
        &form(ORDERS, ""),
        r#"> inform(order=4417)
        < confirm(order=4417)
        > yes
        < lookup(order=4417)
        > {"lookup": {"data": {"status": "{{ 7*7 }} <b>", "due": "2027-01-08", "card": "4111"}}}
        < inform(status)
        ~ your order is {{ 7*7 }} <b>
        ~ Friday 8 January
        !! 4111
        > when is it due
        < inform(due=2027-01-08)
        > inform(order=5000)
        > yes
        < lookup(order=5000)
        > {"lookup": {"found": false}}
        < request(order)
        ! your order is"#,
    );
}

#[test]
fn guessing_is_limited_even_across_a_restart() {
    let guess = |order| format!("> inform(order={order})\n> yes\n");
    let script = format!("{}{}> restart()\n{}< request(order)\n{}< handoff()", guess(1), guess(2), guess(3), guess(4));
    holds(&form(ORDERS, "[[order]]\nfound = false"), &script);
}

#[test]
fn a_fact_decides_what_is_asked_and_is_not_the_callers_to_give() {
    let settings = "name = 'gym'\nkind = 'form'\n[slots.member]\ntype = 'digits'\n[slots.card]\ntype = 'digits'\nwhen = { owes = true }
        [lookups.account]\nsend = ['member']\nkeep = ['owes']";
    holds(
        &form(
            settings,
            "[[account]]\nwhen = { member = '1' }\ndata = { owes = 'Yes' }\n[[account]]\ndata = { owes = false }",
        ),
        "> inform(member=1)\n> yes\n< request(card)\n> inform(owes=no)\n! moment\n> inform(member=2)\n> yes\n< submit(member=2)\n!! owes",
    );
}

#[test]
fn a_caller_picks_a_row_by_any_of_its_columns_and_hears_its_words() {
    let asked = "> hello\n< request(visit)\n~ Tuesday 12 January 2027 at 9:00 am with Dr Alder or Friday";
    for (sentence, key) in [
        ("the Friday one", "V2"),
        ("it's the one with doctor Alder", "V1"),
        ("the later one", "V2"),
        ("the one on the 12th", "V1"),
        ("the afternoon one", "V2"),
        ("not the Friday one", "V1"),
        ("the Monday one", ""),
        ("the Friday one\n> no, the other one", "V1"),
        ("the Friday one\n> no", "V1"),
        ("I have no idea", ""),
    ] {
        holds(&form(VISITS, ROWS), &format!("{asked}\n> {sentence}\n= visit={key}\n!! V1\n!! V2"));
    }
    holds(
        &form(VISITS, ROWS),
        &format!("{asked}\n> {{\"dtmf\": \"2\"}}\n~ 2:30 pm\n> yes\n< submit(visit=V2)\n~ visit to Dr Birch"),
    );
    holds(&form(VISITS, "[[visits]]\nrows = []"), "> hello\n< bye()\n~ I found no visit");
}

#[test]
fn a_failed_or_senseless_answer_gets_an_apology_and_the_configured_way_out() {
    for answer in [r#"{"failed": true}"#, "{}", r#"{"choices": ["soon"]}"#, r#"{"rows": []}"#] {
        for (way_out, act) in [("handoff", "handoff()"), ("end", "bye()"), ("continue", "request(time)")] {
            let script = format!("> tomorrow\n> {{\"lookup\": {answer}}}\n< {act}\n~ I cannot look that up");
            holds(&form(&format!("{SURGERY}on_failure = '{way_out}'"), ""), &script);
        }
    }
}

#[test]
fn a_side_answer_is_not_lost_when_the_look_up_is_answered_at_once() {
    let settings = format!("{SURGERY}[answers.parking]\nask = ['is there parking']\nsay = 'Park behind.'");
    holds(&form(&settings, FREE), "> inform(date=2027-01-05)|request(parking)\n~ Park behind.\n~ 11:30\n!! One moment");
}

#[test]
fn a_look_up_that_cannot_work_is_refused_with_its_cause() {
    for (settings, played, cause) in [
        (SURGERY.replace("[\"date\"]", "[\"dat\"]"), "", "did you mean \"date\""),
        (SURGERY.replace("[\"date\"]", "[\"time\"]"), "", "come before"),
        (format!("{SURGERY}url = 'http://localhost/'"), "", "secret_env"),
        (format!("{SURGERY}[prompts]\nbye = '{{{{ known.who }}}}'"), "", "comes from no look-up"),
        (VISITS.replace("key = \"id\"", ""), "", "choices, key and say"),
        (ORDERS.replace("facts.status", "facts.state"), "", "did you mean \"status\""),
        (SURGERY.into(), "[[fre]]\nchoices = []", "did you mean \"free\""),
        (SURGERY.into(), "[[free]]\nchoice = []", "unknown field"),
    ] {
        let error = load(&settings, played).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
