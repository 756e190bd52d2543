//! Whole sentences against small domains.

mod control;
mod examples;
mod forms;
mod languages;
mod limits;
mod search;
mod sentences;
mod speech;
mod values;

use jiff::civil::{DateTime, date};
use proptest::prelude::*;

use super::*;
use crate::act::{parse_acts, write_acts};
use crate::domain::Folder;
use crate::testing::seeded;

/// A Saturday, half an hour before midnight.
const NOW: DateTime = date(2027, 1, 2).at(23, 30, 0, 0);

const INNS: &str = r#"
name = "inns"
entity = "hotel"
catalog = { file = "catalog.csv", key = "name" }
[slots.area]
[slots.food]
[slots.stars]
[slots.parking]
[slots.type]
[form.arrival]
type = "date"
[form.departure]
type = "date"
[form.people]
type = "number"
[form.contact]
type = "digits"
[form.breakfast]
type = "yes_no"
[form.bed]
values = ["single", "double"]
[form.notes]
optional = true
"#;
const CATALOG: &str = "id,name,area,food,stars,parking,type,addr,phone
1,The Café Noir,north,Thai,4,1,hotel,1 Mill Road,100
2,Acorn Guest House,centre,Greek,3,0,guesthouse,2 Mill Road,200
4,Lotus,north,Asian fusion,3,0,hotel,4 Mill Road,400
3,Ask,south,Italian,3,0,hotel,3 Mill Road,300
";
const VISITES: &str = r#"
name = "visites"
kind = "form"
language = "fr"
[slots.nom]
type = "name"
[slots.adresse]
[slots.date]
type = "date"
[slots.heure]
type = "time"
min = "08:00"
max = "18:00"
[slots.telephone]
type = "digits"
"#;

struct Agent {
    domain: Domain,
    understander: Understander,
}

fn domain(settings: &str, examples: &str) -> Domain {
    let files = [("domain.toml", settings), ("catalog.csv", CATALOG), ("examples.jsonl", examples)];
    Domain::load(Folder::in_memory("test", files.map(|(name, text)| (name, text.to_owned())))).unwrap()
}

fn written(meanings: &[Meaning]) -> String {
    let one = |meaning: &Meaning| write_acts(&meaning.acts);
    meanings.iter().map(one).collect::<Vec<_>>().join(" or ")
}

impl Agent {
    fn of(domain: Domain) -> Self {
        Self { understander: Understander::new(&domain).unwrap(), domain }
    }

    fn inns() -> Self {
        Self::of(domain(INNS, ""))
    }

    fn appointments() -> Self {
        Self::of(Domain::load(Folder::locate("appointments").unwrap()).unwrap())
    }

    fn context<'a>(&self, said: &'a Act) -> Context<'a> {
        let mut attributes = said.items.iter().filter_map(|item| self.domain.attribute_index(item.slot.as_ref()?));
        Context {
            said,
            now: NOW,
            belief: None,
            in_form: attributes.any(|attribute| attribute >= self.domain.catalog.width()),
        }
    }

    fn hear(&self, said: &str, sentence: &str) -> Vec<Meaning> {
        self.understander.understand(&self.domain, sentence, &self.context(&said.parse().unwrap()))
    }

    #[track_caller]
    fn hears(&self, said: &str, cases: &[(&str, &str)]) {
        for (sentence, expected) in cases {
            assert_eq!(written(&self.hear(said, sentence)), *expected, "{sentence:?} after {said}");
        }
    }

    #[track_caller]
    fn reads_keys(&self, said: &str, cases: &[(&str, &str)]) {
        let said = said.parse().unwrap();
        for (keys, expected) in cases {
            let meanings = self.understander.understand_keys(&self.domain, keys, &self.context(&said));
            assert_eq!(written(&meanings), *expected, "{keys:?} after {said}");
        }
    }
}

#[test]
fn no_sentence_panics_and_weights_sum_to_at_most_one() {
    let words = "no not my name is I'm at to of the a 9 12 31st 0 oh double half past March Tuesday next in days Ana r u \
        as Mill Road rue le à heures et , . - 9:30 01/02 99999999999 twenty one Thai stars parking book any change time é";
    let word = prop_oneof![9 => prop::sample::select(words.split(' ').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,6}"];
    let agents = [Agent::inns(), Agent::appointments(), Agent::of(domain(VISITES, ""))];
    proptest!(seeded(), |(words in prop::collection::vec(word, 0..12), keys in "[0-9*#é]{0,9}")| {
        for agent in &agents {
            for slot in &agent.domain.slots {
                for said in [format!("request({})", slot.name), format!("confirm({}=Ana)", slot.name)] {
                    let total: f32 = agent.hear(&said, &words.join(" ")).iter().map(|meaning| meaning.weight).sum();
                    prop_assert!((0.0..1.001).contains(&total));
                    agent.understander.understand_keys(&agent.domain, &keys, &agent.context(&said.parse().unwrap()));
                }
            }
        }
    });
}
