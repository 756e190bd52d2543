//! What the channels say for themselves, and what synthesisers and recognisers are told.

use std::convert::Infallible;
use std::sync::Arc;

use foldhash::HashSet;

use super::ChannelSettings;
use super::call::Line;
use crate::domain::{Domain, Language};

/// Well within the 500 that Twilio takes.
const MOST_HINTS: usize = 200;
const LONGEST_HINT: usize = 100;

/// The words that are no act's, and so no prompt of a domain's.
pub struct Phrases {
    locale: &'static str,
    pub yes: &'static str,
    pub no: &'static str,
    pub any: &'static str,
    pub trouble: &'static str,
    pub try_later: &'static str,
}

impl Phrases {
    pub fn of(language: Language) -> Self {
        match language {
            Language::En => Self {
                locale: "en-US",
                yes: "Yes",
                no: "No",
                any: "Any",
                trouble: "Sorry, something has gone wrong.",
                try_later: "Please try again later.",
            },
            Language::Fr => Self {
                locale: "fr-FR",
                yes: "Oui",
                no: "Non",
                any: "Peu importe",
                trouble: "Désolé, un problème est survenu.",
                try_later: "Veuillez réessayer plus tard.",
            },
        }
    }
}

/// Whether a channel's answer tells the caller that something has gone wrong.
pub fn is_apology(answer: &str) -> bool {
    [Language::En, Language::Fr].into_iter().any(|language| answer.contains(Phrases::of(language).trouble))
}

pub fn locale(settings: &ChannelSettings, language: Language) -> &str {
    let usual = Phrases::of(language).locale;
    let is_of_language = |locale: &&String| locale.split('-').next() == usual.split('-').next();
    settings.speech_locales.iter().find(is_of_language).map_or(usual, String::as_str)
}

/// Text that can only be read out: with nothing that SSML or a media server would obey, or that XML forbids.
pub fn speakable(text: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || "<>{}\u{fffe}\u{ffff}".contains(c);
    let text = text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match text.split_once(':') {
        // jambonz plays, as a file, any text that parses as a URL; "Note: we are shut" does.
        Some((scheme, rest)) if scheme.starts_with(char::is_alphabetic) && !scheme.contains(' ') => {
            format!("{scheme}, {}", rest.trim_start())
        }
        _ => text,
    }
}

impl Line {
    /// The values that a recogniser should expect, beginning with those of the slot that was `asked` for.
    pub fn hints(&self, asked: Option<&str>) -> Arc<[String]> {
        let domain = self.domain();
        let asked = asked.and_then(|slot| domain.slot_index(slot));
        let find = || Ok::<_, Infallible>(hints(&domain, asked));
        let Ok(hints) = self.app.memory.hints.get_or_insert_with(&(domain.fingerprint, asked), find);
        hints
    }
}

fn hints(domain: &Domain, asked: Option<usize>) -> Arc<[String]> {
    let slots = asked.into_iter().chain(0..domain.slots.len()).map(|slot| &domain.slots[slot]);
    let slots = slots.filter(|slot| !domain.attributes[slot.attribute].sensitive);
    let values = slots.filter_map(|slot| domain.vocabulary(slot)).flat_map(|values| values.spellings());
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
