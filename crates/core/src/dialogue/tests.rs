//! Whole dialogues through the turn function, one scenario each.

mod bots;
mod browsing;
mod comparisons;
mod dictating;
mod either;
mod handing_off;
mod identifying;
mod labelling;
mod looking_up;
mod ordering;
mod rambling;
mod scripts;
mod submitting;

mod topics;
mod wishes;

use rand::{RngExt, SeedableRng};

use super::*;
use crate::assemble::Agent;
use crate::authoring::{Script, typed};
use crate::domain::Folder;
use crate::policy::Gaussian;
use crate::simulate::{Dice, clock};
use crate::testing::bundled;

/// Holds a script's dialogues on a Monday noon, 4 January 2027.
#[track_caller]
fn holds(agent: &Agent, script: &str) {
    let script = Script::parse("script", script).unwrap();
    let failures: Vec<String> = script
        .run(&agent.bot(&agent.start_all()), clock())
        .into_iter()
        .filter_map(|result| Some(result.err()?.to_string()))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn diner(more: &str) -> Agent {
    let settings = format!(
        "name = \"diner\"\nentity = \"restaurant\"\n[catalog]\nfile = \"c.csv\"\nkey = \"name\"\n[slots.food]\nvalues = [\"korean\"]\n[slots.area]\n{more}"
    );
    let catalog = "name,food,area,phone\nAlder,thai,north,1\nBirch,thai,north,2\nCedar,greek,south,3\nChain,pizza,north,4\nChain,pizza,south,5\nDamson,thai,south,\n";
    Agent::load(Folder::in_memory("diner", [("domain.toml", settings), ("c.csv", catalog.into())])).unwrap()
}

const ALL_BUT_THE_DAY: &str = "> inform(name=\"Ana Ruiz\",address=\"12 Mill Road\",time=10:00)";

#[test]
fn a_search_follows_denials_changes_and_indifference() {
    holds(
        &diner(""),
        "> inform(food=thai,area=north)\n< offer(food=thai,area=north)\n> deny(food=thai,food=pizza)\n< offer(name=Chain,area=north)
         > negate(area=south)\n< offer(name=Chain,area=south)\n> request(phone)\n< inform(name=Chain,phone=5)
         ---\n> inform(food=thai,area!=north)\n< offer(name=Damson)\n> request(phone)\n~ I do not have the phone number
         ---\n> {\"said\": \"request(area)\", \"hypotheses\": [{\"act\": \"inform(=dontcare)\"}]}\n= area=dontcare",
    );
}

#[test]
fn yes_and_no_are_about_what_was_just_checked() {
    let checked = "> {\"hypotheses\": [{\"act\": \"inform(food=greek)\", \"score\": 0.6}]}\n> {\"said\": \"confirm(food=greek)\", \"hypotheses\": [{\"act\":";
    holds(&diner(""), &format!("{checked} \"affirm()\"}}]}}\n= food=greek\n---\n{checked} \"deny()\"}}]}}\n= food="));
}

#[test]
fn alternatives_run_out_and_are_named() {
    holds(
        &diner(""),
        "> inform(food=thai,area=north)\n< offer(name=Alder)\n> reqalts()\n< offer(name=Birch)\n> reqalts()
         < canthelp(food=thai,area=north,name!=Alder,name!=Birch)\n~ no other thai restaurant in the north\n> inform(name=Alder)\n< offer(name=Alder)
         ---\n> inform(food=korean,area=north)\n< canthelp(food=korean)\n> inform(food=dontcare)\n< offer(area=north)",
    );
}

#[test]
fn a_caller_may_ask_by_name_before_or_after_an_offer() {
    holds(
        &diner(""),
        "> request(name=cedar,phone)\n< inform(name=Cedar,phone=3)\n> confirm(area=south)\n< inform(name=Cedar,area=south)
         ---\n> inform(food=thai,area=north)\n> what is the phone number of Cedar\n< inform(name=Cedar,phone=3)",
    );
}

#[test]
fn a_caller_can_steer_the_call() {
    holds(
        &bundled("town"),
        "> a museum in the north\n< offer()\n> say that again\n< offer(kind=museum)\n> where is the tourist office\n~ market square\n= kind=museum
         > help\n~ start over\n> start over\n< hello()\n= kind=\n> I want to speak to a person\n< handoff()
         ---\n> {\"hypotheses\": [{\"act\": \"bye()\", \"score\": 0.6}]}\n< reqmore()\n> no\n< bye()
         ---\n> goodbye\n< bye()\n---\n> {\"hypotheses\": [{\"text\": \"thanks, bye\"}]}\n< bye()",
    );
}

#[test]
fn silence_and_noise_get_rephrased_prompts_then_a_person_whatever_the_weights() {
    let mut dice = Dice::seed_from_u64(1);
    for agent in [bundled("town"), bundled("appointments")] {
        for _ in 0..30 {
            let mut policy = Gaussian::diffuse(agent.layout().width(), 1.0);
            policy.mean.mapv_inplace(|_| dice.random_range(-50.0..50.0));
            let mut dialogue = agent
                .manager
                .open(Opening { learn: true, seed: dice.random(), ..Opening::default() }, clock())
                .unwrap();
            let mut texts = vec![agent.manager.text(&dialogue)];
            for line in ["", "inform(colour=red)", "null()", ""] {
                assert!(!dialogue.is_closed());
                agent.manager.turn(Chooser::policy(&policy), &mut dialogue, &typed(line), clock()).unwrap();
                let text = agent.manager.text(&dialogue);
                assert!(!texts.contains(&text), "{texts:?}");
                texts.push(text);
            }
            assert_eq!(dialogue.reply.act.kind, ActType::Handoff);
            assert_eq!(agent.manager.infer_outcome(&dialogue), Outcome::Failure);
        }
    }
}

#[test]
fn five_thousand_turns_with_a_new_name_each_leave_a_small_state() {
    let rows: String = (0..5000).map(|n| format!("Name {n},a{}\n", n % 7)).collect();
    let settings = "name = \"many\"\n[catalog]\nfile = \"c.csv\"\nkey = \"name\"\n[slots.area]".to_owned();
    let many =
        Agent::load(Folder::in_memory("many", [("domain.toml", settings), ("c.csv", format!("name,area\n{rows}"))]))
            .unwrap();
    for agent in [many, bundled("appointments")] {
        let (policy, mut dialogue) = (agent.start(), agent.manager.open(Opening::default(), clock()).unwrap());
        for n in 0..5000 {
            let input = typed(&format!("deny(name=\"Name {}\",name=\"Name {n}\")", (n + 4999) % 5000));
            agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &input, clock()).unwrap();
            assert!(!dialogue.is_closed() && postcard::to_vec(&dialogue).unwrap().len() < 2000, "turn {n}");
        }
    }
}

#[test]
fn goodbye_after_an_offer_is_not_taken_for_success() {
    let (agent, outcome) = (diner(""), |agent: &Agent, lines: &[&str]| {
        let (policy, mut dialogue) = (agent.start(), agent.manager.open(Opening::default(), clock()).unwrap());
        lines.iter().for_each(|line| {
            drop(agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &typed(line), clock()).unwrap())
        });
        agent.manager.infer_outcome(&dialogue)
    });
    assert_eq!(outcome(&agent, &["inform(food=greek,area=south)", "thankyou()|bye()"]), Outcome::Unknown);
    assert_eq!(outcome(&agent, &["inform(food=greek,area=south)"]), Outcome::Unknown);
    assert_eq!(outcome(&agent, &["hello()", "bye()"]), Outcome::Failure);
    assert_eq!(outcome(&agent, &["inform(food=greek,area=south)", "handoff()"]), Outcome::Failure);
}

#[test]
fn a_form_is_submitted_only_once_confirmed_and_goes_on_after_a_rejection() {
    holds(
        &bundled("appointments"),
        &format!(
            "{ALL_BUT_THE_DAY}\n< request(date)|confreq(date)\n> tomorrow\n< confirm(name,address,date=2027-01-05,time=10:00)\n~ Tuesday 5 January
             > yes but make it 2 pm\n< confirm(time=14:00)\n> yes\n< submit(name=\"Ana Ruiz\",address,date=2027-01-05,time=14:00)
             > {{\"result\": {{\"accepted\": false, \"slot\": \"time\"}}}}\n< request(time)\n~ not available\n> {{\"dtmf\": \"1500#\"}}
             < confirm(time=15:00)\n> {{\"dtmf\": \"1\"}}\n< submit(date=2027-01-05,time=15:00)\n> {{\"result\": {{\"accepted\": true}}}}\n< bye()"
        ),
    );
}

#[test]
fn a_bare_no_to_a_read_back_leads_to_the_wrong_value() {
    holds(
        &bundled("appointments"),
        &format!(
            "{ALL_BUT_THE_DAY}\n> tomorrow\n> no\n< confirm()|request()\n> the time is wrong\n< request(time)\n> 11\n= time=11:00\n= date=2027-01-05"
        ),
    );
}

#[test]
fn a_form_resumes_after_a_side_question_and_ends_cleanly_on_cancel() {
    holds(
        &bundled("appointments"),
        "> my name is Ana Ruiz\n< request(address)|confreq(address)\n> how much does it cost?\n~ The visit is free\n~ address\n= name=Ana Ruiz\n= address=
         > cancel\n< bye()\n~ Nothing has been booked or changed",
    );
}

#[test]
fn a_correction_beats_a_confirmed_day_and_a_bad_day_leaves_it_standing() {
    holds(
        &bundled("appointments"),
        "> Tuesday\n> {\"said\": \"confirm(date=2027-01-05)\", \"hypotheses\": [{\"text\": \"yes\"}]}\n> no, Thursday\n= date=2027-01-07
         > no, Sunday\n~ Monday to Saturday\n= date=2027-01-07
         > inform(name=Ana,address=\"12 Mill Road\",time=10:00)\n< confirm(date=2027-01-07)\n> no, Sunday\n= date=2027-01-07\n< confirm(date=2027-01-07)
         > yes\n< submit(date=2027-01-07)",
    );
}

#[test]
fn an_address_does_not_disturb_the_hour_or_the_name() {
    let so_far = "> inform(name=\"Ana Ruiz\",time=14:00)\n< request(address)|confreq(address)";
    let intact = "= time=14:00\n= name=Ana Ruiz";
    holds(
        &bundled("appointments"),
        &format!(
            "{so_far}\n> 9\n{intact}\n---\n{so_far}\n> Victoria\n{intact}\n---\n{so_far}\n> 9 Victoria Street\n= address=9 Victoria Street\n{intact}"
        ),
    );
}

#[test]
fn tomorrow_is_by_the_callers_clock_also_across_a_clock_change() {
    holds(
        &bundled("appointments"),
        "@ America/Los_Angeles\n@ 2027-01-05T07:30:00Z\n> tomorrow at 9\n= date=2027-01-05\n= time=09:00
         ---\n@ Asia/Tokyo\n@ 2027-01-04T15:30:00Z\n> tomorrow at 9\n= date=2027-01-06
         ---\n# 23:30 on the evening before Egypt's clocks go forward.\n@ Africa/Cairo\n@ 2027-04-29T21:30:00Z\n> tomorrow at 9\n= date=2027-04-30\n= time=09:00",
    );
}

#[test]
fn yes_to_a_confirmation_that_was_cut_off_confirms_nothing() {
    holds(
        &bundled("appointments"),
        &format!(
            "{ALL_BUT_THE_DAY}\n> tomorrow\n> {{\"interrupted_after\": \"So the\", \"hypotheses\": [{{\"text\": \"yes\"}}]}}\n< confirm(name,address,date,time)"
        ),
    );
}

#[test]
fn a_search_leads_into_its_form() {
    holds(
        &diner("[form.guests]\ntype = \"number\"\nmin = 1\nmax = 8\n[form.note]\noptional = true"),
        "> greek food in the south\n< offer(name=Cedar)\n> book it\n< request(guests)\n> what is the phone number\n< inform(phone=3)\n> ok\n< request(guests)\n> twelve\n~ not possible\n> four\n< request(note)|confreq(note)\n> no
         < confirm(name=Cedar,guests=4)\n> yes\n< submit(name=Cedar,guests=4)",
    );
}

#[test]
fn a_french_domain_needs_no_examples_or_prompts_of_its_own() {
    let settings = "name = \"resto\"\nlanguage = \"fr\"\nentity = \"restaurant\"\n[catalog]\nfile = \"c.csv\"\nkey = \"nom\"\n[slots.cuisine]\n[slots.quartier]";
    let catalog = "Nom;Cuisine;Quartier;Téléphone\nChez Zoé;crêperie;centre;01\nLe Môle;italienne;port;02\n";
    let agent =
        Agent::load(Folder::in_memory("resto", [("domain.toml", settings.into()), ("c.csv", catalog.into())])).unwrap();
    holds(
        &agent,
        "> je cherche une creperie dans le centre\n~ Je vous propose Chez Zoé\n> quel est le numéro de téléphone\n< inform(telephone=01)\n> merci au revoir\n< bye()",
    );
}

#[test]
fn braces_in_a_callers_words_stay_text() {
    holds(
        &bundled("appointments"),
        "> inform(name=\"{{ entity }} {}\",address=\"{label}\",time=10:00,date=2027-01-05)\n~ the name is {{ entity }} {}, the address is {label}",
    );
}

#[test]
fn the_shipped_policies_are_for_todays_features() {
    for name in ["town", "appointments"] {
        assert!(
            bundled(name).start().parameters().mean.iter().any(|&weight| weight != 0.0),
            "{name}: run `turnwise fit`"
        );
    }
}

#[test]
fn only_a_plain_yes_submits_and_a_goodbye_beside_it_does_not_lose_the_form() {
    let after = |answer: &str, expected: &str| {
        format!("{ALL_BUT_THE_DAY}\n> friday\n< confirm(date)\n> {answer}\n< {expected}\n= time=10:00")
    };
    let faint = r#"{"hypotheses": [{"text": "yes", "score": 0.2}]}"#;
    let hedged = [
        "yes, except the address",
        "yes but the Friday after",
        "ok wait",
        "ok let me check with my wife",
        "no it's number 14",
        faint,
    ];
    let scripts = hedged.map(|answer| after(answer, "confirm()|request()|repeat()"));
    holds(
        &bundled("appointments"),
        &format!("{}\n---\n{}", scripts.join("\n---\n"), after("yes, thanks bye", "submit()")),
    );
}

#[test]
fn cancel_inside_a_question_or_a_correction_does_not_hang_up() {
    holds(
        &bundled("appointments"),
        "> I'm Ana Ruiz\n> 4 Elm Road\n> sorry, cancel that, it's 14 Elm Road\n= address=14 Elm Road\n> can I cancel for free?
         > a week on Tuesday\n= date=2027-01-12",
    );
}

#[test]
fn a_plain_change_of_mind_after_an_offer_is_followed() {
    let unscored = |text: &str| format!("> {{\"hypotheses\": [{{\"text\": \"{text}\"}}]}}\n");
    let turns = ["greek food in the south", "what is the phone number", "thai"].map(unscored).concat();
    holds(
        &diner(""),
        &format!("{turns}= food=thai\n< offer(food=thai)|confirm(food=thai)|select(food=thai)|confreq(food=thai)"),
    );
}
