//! Calls with several tasks.

use super::*;

const PATIENT: &str = "> Ana Ruiz\n> 3 March 1980\n> yes\n< submit(name=\"Ana Ruiz\",born=1980-03-03)\n> {\"result\": {\"accepted\": true}}";
const BOOKED: &str = "> inform(reason=check-up,date=2027-01-05,time=10:00,phone=01632960001)\n> yes\n< submit(date=2027-01-05)
    > {\"result\": {\"accepted\": true, \"data\": {\"reference\": \"K7Q2\"}}}\n< inform(reference=K7Q2)\n~ anything else";

fn files(settings: &str) -> Folder {
    let search = |name: &str, slot: &str, more: &str| {
        format!(
            "name = '{name}'\nentity = '{name}'\n[catalog]\nfile = 'c.csv'\nkey = 'name'\n[slots.area]\n[slots.{slot}]\n{more}"
        )
    };
    let day = "[form.day]\nvalues = ['monday', 'tuesday']";
    Folder::in_memory(
        "visit",
        [
            ("domain.toml", format!("name = 'visit'\nkind = 'bot'\n{settings}")),
            ("hotel/domain.toml", search("hotel", "stars", day)),
            ("hotel/c.csv", "name,area,stars,phone\nAlder Inn,north,3,11\nBirch Inn,south,4,22\n".into()),
            ("diner/domain.toml", search("diner", "food", day)),
            (
                "diner/c.csv",
                "name,area,food,phone\nCedar,north,thai,33\nDamson,south,thai,44\nElm,south,greek,55\n".into(),
            ),
            ("taxi/domain.toml", "name = 'taxi'\nkind = 'form'\n[slots.pickup]\n[slots.time]\ntype = 'time'".into()),
        ],
    )
}

const TASKS: &str = "[tasks.hotel]\nask = ['I need a place to stay']\n[tasks.diner]\nask = ['somewhere to eat']\n[tasks.taxi]\nask = ['I need a cab']";

fn visit() -> Agent {
    Agent::load(files(TASKS)).unwrap()
}

#[test]
fn lesser_hypotheses_lead_away_from_a_task_only_if_together_they_weigh_enough() {
    let heard = |first: f32, other: f32| {
        let list = [("mumble", first), ("I need a cab", other), ("a cab please", other)];
        let list = list.map(|(text, score)| serde_json::json!({"text": text, "score": score}));
        format!("> I need a place to stay\n> {}", serde_json::json!({"hypotheses": list}))
    };
    holds(&visit(), &format!("{}\n= task=hotel\n~ Sorry", heard(0.8, 0.1)));
    holds(&visit(), &format!("{}\n< confirm(task=taxi)", heard(0.5, 0.25)));
}

#[test]
fn a_needed_task_is_done_first_and_once_and_shared_slots_are_asked_once() {
    holds(
        &crate::testing::plain_clinic(),
        &format!(
            "> I need an appointment for a blood test tomorrow\n< request(name)\n~ I need a few details first\n= task=patient\n= born=\n{PATIENT}
             < request(time)|confreq(time)\n= task=book\n= reason=blood test\n{BOOKED}
             > and I have to move my other appointment\n< request(current)|confreq(current)\n= move.phone=01632960001
             > inform(current=2027-01-08,date=2027-01-11,time=09:00)\n< confirm(phone=01632960001)\n> yes
             > {{\"result\": {{\"accepted\": true}}}}\n< reqmore()\n~ That is all done\n> no thanks\n< bye()"
        ),
    );
}

#[test]
fn a_finished_task_can_be_asked_about_but_is_never_changed_or_sent_again() {
    holds(
        &crate::testing::plain_clinic(),
        &format!(
            "> start(task=book)\n{PATIENT}\n{BOOKED}\n> sorry, what was the reference?\n< inform(reference=K7Q2)\n> say that again\n~ K7Q2
             > request(book.time)\n< inform(time=10:00)\n> inform(time=11:00)\n< reqmore()\n~ already been sent\n= book.time=10:00
             > never mind\n< reqmore()\n> I need another appointment\n< request(reason)|confreq(reason)\n= date="
        ),
    );
}

#[test]
fn a_task_named_like_a_control_word_is_that_task_and_is_checked_in_mid_form() {
    let in_a_form = format!("> book me in\n{PATIENT}\n> a check-up");
    holds(
        &crate::testing::plain_clinic(),
        &format!(
            "> I'd like to cancel\n{PATIENT}\n= task=cancel\n< request(date)
             ---\n{in_a_form}\n> cancel\n< confirm(task=cancel)\n> yes\n< request(date)\n= task=cancel
             ---\n{in_a_form}\n> cancel\n< confirm(task=cancel)\n> no\n< reqmore()\n~ we will leave that"
        ),
    );
}

#[test]
fn a_form_that_was_left_is_offered_again_with_what_it_had() {
    holds(
        &crate::testing::plain_clinic(),
        &format!(
            "> book me in\n{PATIENT}\n> a check-up tomorrow\n> when are you open?\n~ Monday to Friday\n= task=book
             > actually I also need to cancel my appointment on Friday\n< confirm(date=2027-01-08)\n= task=cancel\n> yes
             > {{\"result\": {{\"accepted\": true}}}}\n< confirm(task=book)\n~ Would you still like to book an appointment?
             > yes\n< request(time)|confreq(time)\n= date=2027-01-05"
        ),
    );
}

#[test]
fn a_yes_after_other_talk_confirms_no_old_read_back() {
    holds(
        &visit(),
        "> inform(taxi.pickup=home,time=10:00)\n< confirm(pickup=home)\n> inform(diner.food=greek)\n< offer(name=Elm)
         > start(task=taxi)|affirm()\n< confirm(pickup=home)",
    );
}

#[test]
fn a_yes_with_a_new_wish_submits_first() {
    holds(
        &visit(),
        "> inform(taxi.pickup=home,time=10:00)\n> yes, and I need a place to stay\n< submit(pickup=home)
         > {\"result\": {\"accepted\": true}}\n< confirm(task=hotel)\n> no\n< reqmore()",
    );
}

#[test]
fn a_doubtful_task_is_checked_and_the_words_that_asked_for_it_are_kept() {
    let doubtful = r#"> {"hypotheses": [{"act": "inform(diner.food=greek)", "score": 0.4}, {"act": "start(task=hotel)", "score": 0.4}]}"#;
    holds(&visit(), &format!("{doubtful}\n< confirm(task=diner)\n> yes\n< offer(name=Elm)"));
    holds(
        &visit(),
        "> something greek\n< offer(name=Elm)\n---\n> blah blah\n< request(task)\n~ find a hotel, find a diner or",
    );
}

#[test]
fn slots_of_one_name_are_separate_until_the_caller_says_the_same() {
    let hotel = "> inform(hotel.area=north)\n< offer(name=\"Alder Inn\")\n> submit()|inform(day=tuesday)\n> yes\n> {\"result\": {\"accepted\": true}}";
    holds(
        &visit(),
        &format!(
            "{hotel}\n> somewhere to eat\n= diner.area=\n> thai, in the same area as the hotel\n< offer(name=Cedar)\n> book it for the same day
             < confirm(name=Cedar,day=tuesday)\n> request(hotel.phone)\n< inform(name=\"Alder Inn\",phone=11)
             ---\n{hotel}\n> inform(diner.area=same,food=thai)\n< offer(name=Cedar)\n> inform(taxi.pickup=\"the hotel\")\n= pickup=Alder Inn"
        ),
    );
}

#[test]
fn each_run_is_an_episode_with_its_own_outcome() {
    let agent = visit();
    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let mut dialogue = bot.open(Opening::default(), clock()).unwrap();
    let accepted = Input { result: Some(SubmitResult::of(crate::domain::FormStatus::Accepted)), ..Input::default() };
    let taxi = [typed("inform(taxi.pickup=home,time=10:00)"), typed("yes"), accepted];
    let inputs = taxi.into_iter().chain(["inform(diner.food=greek)", "start(task=taxi)", "handoff()"].map(typed));
    let turns = inputs.flat_map(|input| bot.turn(&mut dialogue, &input, clock()).unwrap().turns);
    let parts = Vec::from_iter(turns.map(|turn| (turn.task.unwrap(), turn.part)));
    assert_eq!(parts, [(2, 0), (2, 0), (2, 0), (1, 1), (2, 2), (2, 2)]);
    let outcomes = |sent| Vec::from_iter(bot.task_outcomes(&dialogue, sent).into_iter().map(|task| task.outcome));
    assert_eq!(outcomes(None), [Outcome::Success, Outcome::Unknown, Outcome::Failure]);
    assert_eq!(outcomes(Some(Outcome::Success)), [Outcome::Success, Outcome::Success, Outcome::Failure]);
    assert!(dialogue.is_closed() && dialogue.task().is_none());
}

#[test]
fn a_bot_that_cannot_work_is_refused_by_line() {
    for (settings, message) in [
        (
            "[tasks.hotel]\nneeds = ['taxy']\n[tasks.taxi]",
            "domain.toml:4: there is no task \"taxy\" (did you mean \"taxi\"?)",
        ),
        (
            "[tasks.hotel]\nneeds = ['taxi']\n[tasks.taxi]\nneeds = ['hotel']",
            "domain.toml:3: task \"hotel\" can never start",
        ),
        ("shared = ['aera']\n[tasks.hotel]", "domain.toml:3: shared: no task has a slot \"aera\""),
        ("[tasks.train]", "train/domain.toml: no such file"),
    ] {
        let error = Agent::load(files(settings)).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_lone_form_says_its_result_and_can_be_asked_for_it_again() {
    let submitted = format!("{ALL_BUT_THE_DAY}\n> tomorrow\n> yes\n< submit()");
    holds(
        &bundled("appointments"),
        &format!(
            r#"{submitted}
            > {{"result": {{"accepted": false, "slot": "time", "choices": ["09:00", "11:30"], "say": "{{{{ Ten }}}} is taken."}}}}
            < request(time)
            ~ {{{{ Ten }}}} is taken. I have 9:00 am or 11:30 am.
            > half past eleven
            > yes
            > {{"result": {{"accepted": true, "data": {{"reference": 72}}}}}}
            < inform(reference=72)
            ~ That is all done. The reference is 72.
            > cancel
            ~ already been sent
            > request(reference)
            < inform(reference=72)
            > no
            < bye()"#
        ),
    );
}

#[test]
fn a_question_about_an_offer_is_answered_whatever_task_comes_after_it() {
    let offered = "> inform(hotel.area=north,hotel.stars=3)\n< offer(name=\"Alder Inn\")";
    holds(
        &visit(),
        &format!(
            "{offered}\n> What is the phone number? I also need a cab.\n< inform(phone=11)
             ---\n{offered}\n> start(task=diner)\n> inform(food=greek)\n> how many stars does it have\n< inform(stars=3)"
        ),
    );
}

#[test]
fn calling_off_a_booking_keeps_the_offer() {
    for words in ["I don't need to book", "cancel the booking", "never mind"] {
        let called_off = format!(
            "> I need a place to stay in the north\n< offer(name=\"Alder Inn\")\n> book it\n< request(day)|confreq(day)
             > {words}\n< reqmore()\n~ we will leave that"
        );
        holds(
            &visit(),
            &format!(
                "{called_off}\n> what is the phone number?\n< inform(name=\"Alder Inn\",phone=11)
                 ---\n{called_off}\n> actually, book it\n< request(day)|confreq(day)\n= task=hotel\n= area=north
                 ---\n{called_off}\n> no\n< bye()"
            ),
        );
    }
}

#[test]
fn a_bound_or_an_order_starts_the_search_that_can_compare() {
    let hotel =
        "name = 'hotel'\ncatalog = { file = 'c.csv', key = 'name' }\n[slots.price]\ntype = 'number'\ncurrency = '£'";
    let files = [
        ("domain.toml", "name = 'visit'\nkind = 'bot'\n[tasks.hotel]\n[tasks.taxi]"),
        ("hotel/domain.toml", hotel),
        ("hotel/c.csv", "name,price\nAlder Inn,90\nBirch Inn,140\n"),
        ("taxi/domain.toml", "name = 'taxi'\nkind = 'form'\n[slots.pickup]"),
    ];
    let agent = Agent::load(Folder::in_memory("visit", files.map(|(name, text)| (name, text.to_owned())))).unwrap();
    for words in ["something under £100", "the cheapest"] {
        holds(&agent, &format!("> {words}\n< offer(name=\"Alder Inn\")"));
    }
}
