//! What may be submitted, and what the caller is told of it.

use jiff::Timestamp;

use super::*;

struct Call {
    dialogue: Dialogue,
    now: Timestamp,
}

impl Call {
    fn to(agent: &Agent, opening: Opening) -> Self {
        Self { dialogue: agent.manager.open(opening, clock()).unwrap(), now: clock() }
    }

    /// The reply's act, and then its words.
    fn say(&mut self, agent: &Agent, line: &str) -> String {
        agent.manager.turn(Chooser::policy(&*agent.start()), &mut self.dialogue, &typed(line), self.now).unwrap();
        format!("{} {}", self.dialogue.reply.act, agent.manager.text(&self.dialogue))
    }
}

fn form(more: &str) -> Agent {
    let settings = format!(
        "name = 'visit'\nkind = 'form'\ntime_zone = 'Europe/London'\n[slots.time]\ntype = 'time'\n\
         [slots.date]\ntype = 'date'\nfuture = true\n{more}"
    );
    Agent::load(Folder::in_memory("visit", [("domain.toml", settings)])).unwrap()
}

fn at_the_read_back(agent: &Agent) -> Call {
    let mut call = Call::to(agent, Opening::default());
    assert!(
        call.say(agent, "inform(date=2027-01-05,time=10:00,note=dontcare)").starts_with("confirm(time=10:00,date=")
    );
    call
}

#[test]
fn a_value_that_is_no_longer_allowed_is_refused_aloud_and_not_submitted() {
    let agent = form("");
    assert!(at_the_read_back(&agent).say(&agent, "yes").starts_with("submit("));
    let after_a_reload = at_the_read_back(&agent).say(&form("closed_on = ['tuesday']"), "yes");
    let after_midnight =
        Call { now: "2027-01-05T00:00:01Z".parse().unwrap(), ..at_the_read_back(&agent) }.say(&agent, "yes");
    for reply in [after_a_reload, after_midnight] {
        assert!(reply.starts_with("request(date) Sorry, Tuesday 5 January"), "{reply}");
    }
}

#[test]
fn a_time_that_the_clocks_skip_is_refused() {
    holds(
        &form(""),
        "> inform(date=2027-03-28,time=01:30)\n< request(time)\n~ 1:30 am is not possible\n> inform(time=02:30)\n< confirm()",
    );
}

#[test]
fn a_slot_that_has_become_required_is_asked_for() {
    let required = form("[slots.note]");
    for earlier in [form(""), form("[slots.note]\noptional = true")] {
        let reply = at_the_read_back(&earlier).say(&required, "yes");
        assert!(reply.starts_with("request(note)"), "{reply}");
    }
}

#[test]
fn an_offer_that_has_left_the_catalog_is_not_booked() {
    let with_rows = |rows: &str| {
        let settings =
            "name = 'diner'\n[catalog]\nfile = 'c.csv'\nkey = 'name'\n[slots.food]\n[form.people]\ntype = 'number'";
        Agent::load(Folder::in_memory(
            "diner",
            [("domain.toml", settings.into()), ("c.csv", format!("name,food\n{rows}"))],
        ))
    };
    let agent = with_rows("Alder,thai\nBirch,thai\nCedar,greek\n").unwrap();
    let mut call = Call::to(&agent, Opening::default());
    call.say(&agent, "inform(food=thai)");
    assert!(call.say(&agent, "submit()|inform(people=2)").starts_with("confirm(name=Alder,people=2)"));
    let reply = call.say(&with_rows("Birch,thai\nCedar,greek\n").unwrap(), "yes");
    assert!(reply.starts_with("offer(name=Birch") && reply.contains("Alder is no longer available"), "{reply}");
}

#[test]
fn starting_over_keeps_what_the_front_end_knew() {
    let agent = form("");
    let mut call =
        Call::to(&agent, Opening { prefill: [("time".into(), "09:00".into())].into(), ..Opening::default() });
    call.say(&agent, "inform(date=2027-01-05,time=11:00)");
    call.say(&agent, "start over");
    let believed = Vec::from_iter(call.dialogue.state.belief.slots.iter().map(|slot| slot.firm().map(Text::as_str)));
    assert_eq!(believed, [Some("09:00"), None]);
}

#[test]
fn only_an_acceptance_is_called_done() {
    for (result, act, words) in [
        (r#""accepted": true"#, "bye()", "all done"),
        (r#""status": "unconfirmed""#, "bye()", "not been confirmed"),
        (r#""status": "taken""#, "bye()", "I have taken your details. Thank you"),
        (r#""status": "pending""#, "handoff()", "cannot tell yet"),
        (r#""accepted": false"#, "handoff()", "did not go through"),
    ] {
        let submit = "> inform(date=2027-01-05,time=10:00)\n> yes\n< submit()";
        holds(&form(""), &format!("{submit}\n> {{\"result\": {{{result}}}}}\n< {act}\n~ {words}"));
    }
}

#[test]
fn a_value_that_does_not_follow_its_slot_is_refused() {
    let agent = form("[slots.leaving]\ntype = 'date'\nafter = 'date'\n[slots.until]\ntype = 'time'\nafter = 'time'");
    holds(&agent, "> inform(date=2027-03-10,time=10:00,leaving=2027-03-10)\n< request(leaving)\n~ not possible");
    holds(&agent, "> inform(date=2027-03-10,time=10:00,leaving=2027-03-11,until=09:00)\n< confirm()");
    let same_day = form("[slots.until]\ntype = 'time'\nafter = 'time'");
    holds(&same_day, "> inform(date=2027-03-10,time=10:00,until=09:00)\n< request(until)\n~ not possible");
}

#[test]
fn a_past_slot_refuses_a_day_to_come() {
    holds(
        &form("[slots.born]\ntype = 'date'\npast = true"),
        "> inform(born=2031-03-10)\n< request(born)\n~ not possible",
    );
}

#[test]
fn a_caller_who_asks_for_time_is_given_it_and_the_question_stands() {
    let agent = form("");
    let mut call = at_the_read_back(&agent);
    for _ in 0..=agent.manager.domain.limits.misses {
        assert!(call.say(&agent, "ok hang on, let me check my diary").ends_with(") Of course. Take your time."));
    }
    assert!(call.say(&agent, "say that again").contains("10:00 am"));
    assert!(call.say(&agent, "yes").starts_with("submit("));
}

#[test]
fn a_limit_or_two_values_are_asked_about_and_not_believed() {
    let agent = form("");
    let mut call = Call::to(&agent, Opening::default());
    let reply = call.say(&agent, "some time after 3 pm");
    assert!(reply.starts_with("request(time) So the time is after 3:00 pm, but"), "{reply}");
    let reply = call.say(&agent, "4 pm or 5 pm");
    assert!(reply.starts_with("select(time="), "{reply}");
    let reply = call.say(&agent, "neither");
    assert!(!reply.contains("16:00") && !reply.contains("17:00"), "{reply}");
}

#[test]
fn a_question_that_shares_only_its_frame_with_an_example_gets_no_answer() {
    let agent = diner("[answers.corkage]\nask = [\"how much is corkage\"]\nsay = \"It is five pounds.\"");
    holds(&agent, "> how much is corkage there\n~ five pounds\n---\n> how much is babysitting\n~ Sorry");
}
