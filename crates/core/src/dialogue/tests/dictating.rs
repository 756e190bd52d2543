//! Codes, names and addresses taken down from a recogniser's guesses.

use rand::seq::IndexedRandom;

use super::*;

fn form(slots: &str) -> Agent {
    let settings = format!("name = \"desk\"\nkind = \"form\"\nregion = \"GB\"\n{slots}");
    Agent::load(Folder::in_memory("desk", [("domain.toml", settings)])).unwrap()
}

const POSTCODE: &str = "[slots.postcode]\ntype = \"postcode\"\n";
const NAME: &str = "[slots.name]\ntype = \"name\"\n";
const PHONE: &str = "[slots.phone]\ntype = \"phone\"\n";
const EMAIL: &str = "[slots.email]\ntype = \"email\"\n";
const ORDER: &str = "[slots.order]\ntype = \"code\"\npattern = \"RT-A999\"\n";

/// A script's line for an N-best list that answers `said`.
fn answering(said: &str, sentences: &[&str]) -> String {
    let hypotheses: Vec<_> = sentences.iter().map(|text| serde_json::json!({ "text": text })).collect();
    format!("> {}\n", serde_json::json!({ "said": said, "hypotheses": hypotheses }))
}

#[test]
fn a_postcode_is_decoded_from_words_that_only_sound_like_it() {
    let agent = form(POSTCODE);
    for (words, postcode) in [
        ("sw1a2aa", "SW1A 2AA"),
        ("it's oh x for to be why thanks", "OX4 2BY"),
        ("charlie bravo twenty one, double foxtrot", "CB2 1FF"),
        ("m for mother 1 4 7 d for dog said", "M14 7DZ"),
        ("k t 1 v double u are", "KT1 5WR"),
        ("and for Mike, one, five, four, that for Zulu, you for uniform", "M15 4ZU"),
        ("M for Mike, one, seven, one, J for Juliet, I for Alpha", "M17 1JA"),
    ] {
        holds(&agent, &format!("{}= postcode={postcode}", answering("request(postcode)", &[words])));
    }
}

#[test]
fn attempts_that_are_each_cut_short_add_up() {
    let first = answering("request(postcode)", &["r g 1 4 7 q"]);
    let second = answering("request(postcode)", &["g 1 4 7 q x"]);
    holds(&form(POSTCODE), &format!("{first}{second}= postcode=RG14 7QX"));
}

#[test]
fn a_refused_value_gives_way_to_the_next_best_and_is_read_back_in_groups() {
    let heard = answering("request(postcode)", &["b s 8 1 t h", "b s 8 1 d h"]);
    holds(
        &form(POSTCODE),
        &format!("{heard}~ B S 8, 1 T H\n> no\n< confirm(postcode=BS8 1DH)\n> yes\n< submit(postcode=BS8 1DH)"),
    );
}

#[test]
fn one_character_can_be_mended() {
    let agent = form(POSTCODE);
    for (words, postcode) in [
        ("no, P for Papa", "LS2 9PA"),
        ("no the last digit is 4", "LS2 4BA"),
        ("the last one is an E", "LS2 9BE"),
        ("it's D, not B", "LS2 9DA"),
    ] {
        holds(
            &agent,
            &format!("> hello\n> LS2 9BA\n< confirm(postcode=LS2 9BA)\n> {words}\n< confirm(postcode={postcode})"),
        );
    }
}

#[test]
fn a_character_is_mended_in_a_value_said_in_passing_or_among_others() {
    let agent = form(&format!("{POSTCODE}{NAME}{PHONE}"));
    let in_passing = r#"confreq(postcode="LS2 9BA",name)"#;
    holds(&agent, &format!("> LS2 9BA\n{}= postcode=LS2 9PA\n= name=", answering(in_passing, &["no, Papa"])));
    holds(
        &agent,
        &format!("> LS2 9BA\n{}= postcode=LS2 9BA\n= name=Oscar Wilde", answering(in_passing, &["Oscar Wilde"])),
    );
    let review = r#"confirm(postcode="LS2 9BA",phone=01632960123)"#;
    let mend = answering(review, &["no the last digit of the phone number is 4"]);
    holds(&agent, &format!("> LS2 9BA\n> inform(phone=01632960123)\n{mend}= phone=01632960124\n= postcode=LS2 9BA"));
    holds(&form(NAME), "> hello\n> Nick Jones\n> no it's Mike Jones\n= name=Mike Jones");
}

#[test]
fn a_code_goes_to_the_slot_that_can_hold_it_and_two_are_asked_about() {
    let agent = form(&format!("{POSTCODE}{PHONE}"));
    holds(&agent, "> hello\n> 01632 960123\n= phone=01632960123\n= postcode=");
    holds(&agent, "> hello\n> N1 9GU and my phone is 01632 960123\n= phone=01632960123\n= postcode=N1 9GU");
    holds(&agent, "> hello\n> N1 9GU or N7 8AB\n< select(postcode)");
    holds(&agent, "> hello\n> N1 9GU no wait N7 8AB\n= postcode=N7 8AB");
}

#[test]
fn the_region_says_whether_the_day_or_the_month_comes_first() {
    for (region, date) in [("GB", "1962-04-03"), ("US", "1962-03-04")] {
        let settings = format!(
            "name = \"desk\"\nkind = \"form\"\nregion = \"{region}\"\n[slots.born]\ntype = \"date\"\npast = true"
        );
        let agent = Agent::load(Folder::in_memory("desk", [("domain.toml", settings)])).unwrap();
        for words in ["03/04/1962", "0304 1962", r#"{"dtmf": "03041962"}"#] {
            holds(&agent, &format!("> hello\n> {words}\n< confirm(born={date})"));
        }
        holds(&agent, "> hello\n> the 3rd of the 4th 1962\n< confirm(born=1962-04-03)");
    }
}

#[test]
fn a_last_character_may_follow_alone() {
    holds(&form(ORDER), "> hello\n> K 1 2\n> 3\n= order=RT-K123");
    holds(&form(PHONE), "> hello\n> 0770090012\n~ Go on\n> 3\n= phone=07700900123");
}

#[test]
fn a_number_may_come_in_pieces_or_be_begun_again() {
    for agent in [form(PHONE), form("[slots.phone]\ntype = \"digits\"\nmin = 11\nmax = 11")] {
        let start = "> hello\n> oh one six three two\n~ Go on\n= phone=";
        holds(&agent, &format!("{start}\n> nine six oh\n~ Go on\n> double oh four\n= phone=01632960004"));
        holds(&agent, &format!("{start}\n> oh one six three two nine six oh one two three\n= phone=01632960123"));
    }
}

#[test]
fn a_phone_number_has_one_written_form() {
    let agent = form(PHONE);
    for (words, number) in [
        ("+44 (0)1632 960123", "01632960123"),
        ("you can ring me on 01632 960123 thanks", "01632960123"),
        ("plus three three 1 99 00 12 34", "+33199001234"),
        (r#"{"dtmf": "01632960123#"}"#, "01632960123"),
    ] {
        holds(&agent, &format!("> hello\n> {words}\n= phone={number}"));
    }
}

#[test]
fn talk_is_no_code_and_a_part_of_a_longer_code_is_none_either() {
    let agent = form(&format!("{NAME}{ORDER}"));
    for words in ["hang on let me find it", "hang on one second", "I don't have a code", "what is an order number"] {
        holds(&agent, &format!("{}= order=", answering("request(order)", &[words])));
    }
    holds(&agent, &format!("{}< handoff()", answering("request(order)", &["I need a person"])));
    holds(&agent, "> my order is K 1 2 3 4 5\n= order=\n---\n> my order is k123\n= order=RT-K123");
    holds(&agent, &format!("{}= order=RT-K123", answering("request(order)", &["are tea kilo 1 2 3"])));
}

#[test]
fn an_email_address_is_taken_typed_or_spoken_and_spelt_back() {
    let agent = form(EMAIL);
    for words in [
        "it's Ada.B@example.org, thanks",
        "my email is ada dot b at example dot org please",
        "a d a dot b at example.org",
    ] {
        holds(&agent, &format!("> hello\n> {words}\n= email=ada.b@example.org\n~ a d a dot b at example dot org"));
    }
    holds(&agent, "> hello\n> ada at example\n= email=\n> I am at work\n= email=");
}

#[test]
fn a_misheard_spelling_mends_a_misheard_name() {
    let spoken = answering("request(name)", &["Graham Tailor", "Graham Taylor"]);
    let spelt = answering("request(name)", &["g are a e m e", "g r a e n e"]);
    holds(&form(NAME), &format!("{spoken}{spelt}= name=Graeme Taylor"));
}

#[test]
fn a_spelling_of_one_part_of_a_name_leaves_the_other_alone() {
    let agent = form(NAME);
    for (spoken, spelt, name) in [
        ("Jon Smith", "j o h n", "John Smith"),
        ("Ann Lee", "l e i g h", "Ann Leigh"),
        ("Kris Ng", "k r y s", "Krys Ng"),
        ("Shivon Murphy", "s i o b h a n", "Siobhan Murphy"),
        ("Neeve Doyle", "n i a m h", "Niamh Doyle"),
        ("Tomas Novak", "n o w a k", "Tomas Nowak"),
    ] {
        holds(&agent, &format!("> hello\n> {spoken}\n> no\n> {spelt}\n= name={name}"));
    }
}

#[test]
fn a_name_is_kept_as_typed_and_spelt_back_if_it_has_another_spelling() {
    let agent = form(NAME);
    holds(&agent, "> hello\n> Jon Smyth\n< confirm(name=Jon Smyth)\n~ J O N, S M Y T H");
    holds(&agent, "> hello\n> Oluwaseun Adeyemi\n~ Oluwaseun Adeyemi. Is that right");
}

#[test]
fn a_choice_of_two_is_answered_by_its_place() {
    let agent = form(NAME);
    let choice = r#"select(name="Ann Lee",name="Anne Leigh")"#;
    holds(&agent, &format!("{}= name=Anne Leigh", answering(choice, &["the second one please"])));
    holds(&agent, &format!("{}= name=Ann Lee", answering(choice, &["it's the first"])));
}

#[test]
fn a_caller_who_is_misheard_twice_is_asked_to_spell_or_to_key() {
    holds(&form(NAME), "> hello\n>\n>\n~ spell it");
    holds(&form(PHONE), "> hello\n>\n>\n~ keypad");
}

#[test]
fn a_type_without_what_it_needs_is_refused() {
    for (settings, complaint) in [
        (POSTCODE, "needs the domain's region"),
        ("region = \"UK\"\n[slots.a]", "there is no region \"UK\""),
        ("[slots.a]\ntype = \"code\"", "go together"),
        ("[slots.a]\ntype = \"code\"\npattern = \"aa\"", "is not a capital"),
    ] {
        let folder =
            Folder::in_memory("desk", [("domain.toml", format!("name = \"desk\"\nkind = \"form\"\n{settings}"))]);
        let error = Agent::load(folder).err().unwrap().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn whatever_is_dictated_the_belief_is_a_distribution_over_values_of_the_type() {
    let words: Vec<&str> =
        "a b 7 0 00 double oh for as in not last first digit no yes dot at + & é 日本 Émile Ann Lee space \
        papa x ray - 12345678901234567890123456789 twenty second one neither uh , @ a@b.cd"
            .split(' ')
            .collect();
    let mut dice = Dice::seed_from_u64(16);
    for slots in [POSTCODE, NAME, PHONE, EMAIL, ORDER] {
        let agent = form(slots);
        let (manager, policy) = (&agent.manager, Gaussian::diffuse(agent.layout().width(), 1.0));
        let field = manager.domain.slots[0].field().unwrap();
        for _ in 0..40 {
            let mut dialogue = manager.open(Opening::default(), clock()).unwrap();
            while dialogue.turn < 8 && !dialogue.is_closed() && !dialogue.awaits_result() {
                let sentence = |_| {
                    let length = dice.random_range(0..9);
                    let text = (0..length).map(|_| *words.choose(&mut dice).unwrap()).collect::<Vec<_>>().join(" ");
                    serde_json::json!({ "text": text })
                };
                let list =
                    serde_json::json!({ "hypotheses": (0..=dialogue.turn % 3).map(sentence).collect::<Vec<_>>() });
                manager.turn(Chooser::policy(&policy), &mut dialogue, &typed(&list.to_string()), clock()).unwrap();
                let belief = &dialogue.state.belief.slots[0];
                assert!((0.0..1.001).contains(&belief.values.iter().map(|(_, p)| p).sum::<f32>()), "{list}");
                assert!(
                    belief.constraints().all(|(value, _)| field.canonical(value).as_ref() == Some(value)),
                    "{list}"
                );
                assert!(!manager.text(&dialogue).is_empty());
            }
        }
    }
}

#[test]
fn zeros_that_ran_together_are_parted() {
    let attempts = ["0770090802", "0770900802"].map(|words| answering("request(phone)", &[words]));
    holds(&form(PHONE), &format!("{}= phone=07700900802", attempts.concat()));
}

#[test]
fn a_garbled_number_in_reply_to_a_read_back_corrects_the_phone_and_not_the_name() {
    let agent = form(&format!("{NAME}{PHONE}"));
    let read_back = "> inform(name=\"Ana Ruiz\",phone=08770090802)\n";
    let garbled = answering("confirm(name=\"Ana Ruiz\",phone=08770090802)", &["No. It's a 7700, 900, 802, I think"]);
    holds(&agent, &format!("{read_back}{garbled}= name=\"Ana Ruiz\"\n= phone=\n< request(phone)"));
    holds(
        &agent,
        &format!(
            "{read_back}{}= name=\"Ana Ruiz\"",
            answering("confirm(name=\"Ana Ruiz\",phone=08770090802)", &["No. It's a 770"])
        ),
    );
}

#[test]
fn a_phone_number_of_any_of_a_regions_lengths_is_taken() {
    let settings = format!("name = 'desk'\nkind = 'form'\nregion = 'DE'\n{PHONE}");
    let agent = Agent::load(Folder::in_memory("desk", [("domain.toml", settings)])).unwrap();
    for number in ["030 23125001", "0171 3920012", "0176 04069012", "089 99998123", "040 66969123"] {
        let expected = format!("= phone={}", number.replace(' ', ""));
        holds(&agent, &format!("> hello\n> {number}\n{expected}"));
        let heard = answering("request(phone)", &[number, &format!("it is {number}")]);
        holds(&agent, &format!("{heard}< confirm(phone={})", number.replace(' ', "")));
    }
}
