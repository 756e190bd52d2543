//! A call, with what must hold after each of its turns.

use std::path::Path;

use jiff::Timestamp;
use turnwise_core::act::{ActType, Hypothesis, parse_acts};
use turnwise_core::assemble::Agent;
use turnwise_core::authoring::typed;
use turnwise_core::dialogue::{BackEnd, Bot, Dialogue, Input, InputError, Opening, PlayedBackEnd, SubmitResult};
use turnwise_core::domain::{DOMAIN_FILE, Folder, FormStatus};
use turnwise_learn::learn::Learner;

use crate::warnings::PanicOnWarning;
use crate::{LOCALES, locale_and_rest};

pub fn now() -> Timestamp {
    "2027-01-04T12:00:00Z".parse().unwrap()
}

fn files_under(folder: &Path) -> Vec<(String, String)> {
    let files = folder.read_dir().unwrap().flatten().flat_map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        match std::fs::read_to_string(entry.path()) {
            Ok(text) => vec![(name, text)],
            Err(_) => {
                Vec::from_iter(files_under(&entry.path()).into_iter().map(|it| (format!("{name}/{}", it.0), it.1)))
            }
        }
    });
    files.collect()
}

/// A domain under its starting policies.
pub struct Served {
    agent: Agent,
    policies: Vec<Box<dyn Learner>>,
}

impl Served {
    /// The domain at this path from the repository's root, in one of [`LOCALES`].
    pub fn load(path: &str, locale: usize) -> Self {
        let _ = tracing::subscriber::set_global_default(PanicOnWarning);
        let (language, region) = LOCALES[locale];
        let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path));
        let files = files.iter().map(|(file, text)| match file.as_str() {
            DOMAIN_FILE => (DOMAIN_FILE, format!("language = {language:?}\nregion = {region:?}\n{text}")),
            file => (file, text.clone()),
        });
        let agent = Agent::load(Folder::in_memory(path, files)).unwrap();
        Self { policies: agent.start_all(), agent }
    }

    pub fn in_each_language(path: &str) -> [Self; 4] {
        std::array::from_fn(|locale| Self::load(path, locale))
    }

    pub fn bot(&self) -> Bot<'_> {
        self.agent.bot(&self.policies)
    }
}

pub struct Call<'a> {
    pub bot: Bot<'a>,
    pub dialogue: Dialogue,
}

/// A line is keys after `#`, a recogniser's guesses between tabs, or else as `turnwise chat` reads it.
fn input_of(line: &str) -> Input {
    match line.strip_prefix('#') {
        Some(keys) => Input { dtmf: Some(keys.into()), ..Input::default() },
        None if line.contains('\t') => Input::of(line.split('\t').map(|it| Hypothesis::of_text(it, None)).collect()),
        None => typed(line),
    }
}

impl<'a> Call<'a> {
    pub fn open(served: &'a Served) -> Self {
        let bot = served.bot();
        Self { dialogue: bot.open(Opening::default(), now()).unwrap(), bot }
    }

    /// Holds a whole call, from a line that names its language and then a line a turn.
    pub fn hold(served: &'a [Served; 4], text: &str) {
        let Some((locale, lines)) = locale_and_rest(text) else { return };
        let mut call = Self::open(&served[locale]);
        for input in lines.lines().map(input_of).filter(|input| input.check().is_ok()) {
            call.take(&input).expect("a turn within the limits was refused");
            call.play_back_end();
            if call.dialogue.is_closed() {
                return;
            }
        }
    }

    pub fn take(&mut self, input: &Input) -> Result<(), InputError> {
        self.bot.turn(&mut self.dialogue, input, now())?;
        self.check_state();
        self.check_reply();
        Ok(())
    }

    fn play_back_end(&mut self) {
        while self.dialogue.effect().is_some() {
            let input = match self.dialogue.awaits_result() {
                true => Input { result: Some(SubmitResult::of(FormStatus::Accepted)), ..Input::default() },
                false => Input { lookup: PlayedBackEnd.look_up(&self.bot, &self.dialogue, now()), ..Input::default() },
            };
            self.take(&input).unwrap();
        }
    }

    /// Beliefs are probabilities, and the state comes back from storage as it was.
    fn check_state(&self) {
        for (slot, values) in self.dialogue.marginals() {
            let total: f32 = values.iter().map(|(_, p)| *p).sum();
            assert!(total < 1.001 && values.iter().all(|(_, p)| *p >= 0.0), "{slot}: {values:?}");
        }
        let mut stored = Vec::new();
        postcard::to_extend(&self.dialogue, &mut stored).unwrap();
        assert_eq!(postcard::from_bytes::<Dialogue>(&stored).unwrap(), self.dialogue);
    }

    /// A reply has words and a notation. It offers only what is in the catalog, and submits only what is allowed.
    fn check_reply(&self) {
        let Self { bot, dialogue } = self;
        let act = dialogue.act();
        let domain = bot.speaking_domain(dialogue);
        assert!(dialogue.effect().is_some() || bot.text(dialogue).contains(char::is_alphanumeric), "{act} is unsaid");
        assert_eq!(parse_acts(&act.to_string()).unwrap(), [act.clone()]);
        if act.kind == ActType::Offer && domain.key_slot().is_some() {
            let (_, name) = act.stated().next().unwrap();
            assert!(!domain.catalog.rows_named(name).is_empty(), "{act}");
        }
        if dialogue.awaits_result() {
            let today = domain.time_zone.to_datetime(now()).date();
            for (slot, value) in act.stated() {
                let slot = &domain.slots[domain.slot_index(slot).unwrap()];
                assert_eq!(domain.canonical(slot, value).as_deref(), Some(value), "{act}");
                assert!(slot.field().is_none_or(|field| field.allows(value, today)), "{act}");
            }
            let has_identity = bot.tasks.iter().any(|task| task.manager.domain.identity.is_some());
            assert!(!has_identity || bot.admitted_record(dialogue).is_some(), "{act} is for nobody");
        }
    }
}
