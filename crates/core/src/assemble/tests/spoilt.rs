//! The domain reader, given the bundled domains with slips of every kind in them.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::act::Hypothesis;
use crate::assemble::Agent;
use crate::dialogue::{Chooser, Input, Opening};
use crate::domain::Folder;
use crate::simulate::clock;

const ODD_VALUES: &[&str] =
    &["\"\"", "\" \"", "[]", "{}", "[\"\"]", "0", "-1", "1e39", "nan", "true", "\"{{\"", "\"é\\u0000\"", "\"name\""];

#[derive(Clone, Debug)]
enum Slip {
    Drop,
    Repeat(Index),
    Truncate(Index),
    Value(&'static str),
}

impl Slip {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            2 => Just(Self::Drop),
            1 => any::<Index>().prop_map(Self::Repeat),
            1 => any::<Index>().prop_map(Self::Truncate),
            3 => select(ODD_VALUES).prop_map(Self::Value),
        ]
    }

    fn make(&self, text: &str, place: Index) -> String {
        let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
        let line = place.get(&lines);
        let spoilt = match self {
            Self::Drop => String::new(),
            Self::Repeat(other) => other.get(&lines).clone(),
            Self::Truncate(end) => line.chars().take(end.index(line.len() + 1)).collect(),
            Self::Value(value) => line.split_once('=').map_or(line.clone(), |(key, _)| format!("{key}= {value}")),
        };
        *place.get_mut(&mut lines) = spoilt;
        lines.join("\n")
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 96, ..Config::default() })]

    #[test]
    fn a_spoilt_domain_is_refused_at_a_real_place_or_can_hold_a_call(
        mut folder in select(Folder::bundled()),
        slips in prop::collection::vec((any::<Index>(), any::<Index>(), Slip::any()), 1..4),
    ) {
        let Folder::Memory { files, .. } = &mut folder else { unreachable!() };
        for (file, place, slip) in slips {
            let file = file.index(files.len());
            let bytes = files.values_mut().nth(file).unwrap();
            *bytes = slip.make(str::from_utf8(bytes).unwrap(), place).into_bytes().into();
        }
        match Agent::load(folder.clone()) {
            Ok(agent) => {
                let mut dialogue = agent.manager.open(Opening::default(), clock()).unwrap();
                let input = Input::of(vec![Hypothesis::of_text("yes a cheap bar tomorrow", None)]);
                agent.manager.turn(Chooser::policy(&*agent.start()), &mut dialogue, &input, clock()).unwrap();
                prop_assert_eq!(dialogue.turn, 1);
            }
            Err(error) => {
                let file = error.file.strip_prefix(&format!("{folder}/"));
                prop_assert!(file.is_some(), "{error}");
                let lines = folder.read(file.unwrap()).map_or(0, |text| text.split('\n').count());
                prop_assert!(error.line.is_none_or(|line| (1..=lines).contains(&line)), "{error}");
            }
        }
    }
}
