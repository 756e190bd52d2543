//! What the channels say for themselves, and what synthesisers and recognisers are told.

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;

use super::ChannelSettings;
use super::call::Line;
use crate::act::{Act, Text};
use crate::domain::{Domain, Language, on_one_line};

/// Well within the 500 that Twilio takes.
const MOST_HINTS: usize = 200;
const LONGEST_HINT: usize = 100;

/// Whether a channel's answer tells the caller, in any bundled language, that something has gone wrong.
pub fn is_apology(answer: &str) -> bool {
    static APOLOGIES: LazyLock<Vec<Text>> = LazyLock::new(|| {
        let apology = |name| Some(Language::bundled(name).ok()?.channel_words().ok()?.trouble);
        Language::bundled_names().filter_map(apology).collect()
    });
    APOLOGIES.iter().any(|apology| answer.contains(apology.as_str()))
}

pub fn locale<'a>(settings: &'a ChannelSettings, language: &'a Language) -> &'a str {
    let is_of_language = |locale: &&String| locale.split('-').next() == Some(language.code());
    settings.speech_locales.iter().find(is_of_language).unwrap_or(&language.locale)
}

/// Text that can only be read out: with nothing that SSML or a media server would obey, or that XML forbids.
pub fn speakable(text: &str) -> String {
    let text = on_one_line(&text.replace(['<', '>', '{', '}', '\u{fffe}', '\u{ffff}'], " "));
    match text.split_once(':') {
        // jambonz plays, as a file, any text that parses as a URL; "Note: we are shut" does.
        Some((scheme, rest)) if scheme.starts_with(char::is_alphabetic) && !scheme.contains(' ') => {
            format!("{scheme}, {}", rest.trim_start())
        }
        _ => text,
    }
}

impl Line {
    /// The values that a recogniser should expect, beginning with those of the slot that a question asks for.
    /// Outside any task, a bot's caller may speak of them all.
    pub fn hints(&self, task: Option<&str>, question: Option<&Act>) -> Arc<[String]> {
        let snapshot = self.served.snapshot();
        let domain = snapshot.domain_of(task);
        let asked = question.and_then(|question| domain.slot_index(question.asked_slot()?));
        let tasks = if domain.tasks.is_empty() { &[][..] } else { &snapshot.agent.tasks };
        let values = values(domain, asked).chain(tasks.iter().flat_map(|task| values(task.domain(), None)));
        let find = || Ok::<_, Infallible>(hints(values));
        let Ok(hints) = self.app.memory.hints.get_or_insert_with(&(domain.fingerprint, asked), find);
        hints
    }
}

fn values(domain: &Domain, asked: Option<usize>) -> impl Iterator<Item = &Text> {
    let slots = asked.into_iter().chain(0..domain.slots.len()).map(|slot| &domain.slots[slot]);
    let slots = slots.filter(|slot| !domain.attributes[slot.attribute].sensitive);
    slots.filter_map(|slot| domain.vocabulary(slot)).flat_map(|values| values.spellings())
}

fn hints<'a>(values: impl Iterator<Item = &'a Text>) -> Arc<[String]> {
    let mut seen = HashSet::default();
    // Commas part one hint from the next.
    let hints = values.map(|value| speakable(value).replace(',', ""));
    hints
        .filter(|hint| (1..=LONGEST_HINT).contains(&hint.len()) && seen.insert(hint.clone()))
        .take(MOST_HINTS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::speakable;

    #[test]
    fn markup_and_urls_are_only_words() {
        assert_eq!(speakable("<speak>Hi\u{0}\u{ffff} {a=b}</speak>"), "speak Hi a=b /speak");
        assert_eq!(speakable("\nfile:///song.wav"), "file, ///song.wav");
        assert_eq!(speakable("Note: we are shut"), "Note, we are shut");
        assert_eq!(speakable("9:30 at Ben & Jo's: right?"), "9:30 at Ben & Jo's: right?");
    }
}
