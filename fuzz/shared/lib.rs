//! What several targets need: a bot to call, the rules that every turn must keep, and words for a caller to try.

mod call;
mod warnings;
mod words;

pub use call::{Call, Served, now};
pub use words::mutate_words;

use turnwise_core::domain::shape::Region;
use turnwise_core::domain::{DomainError, Language};

/// Each bundled language, with a region where it is spoken.
pub const LOCALES: [(&str, &str); 4] = [("en", "GB"), ("fr", "FR"), ("de", "DE"), ("es", "MX")];

/// An input's first line, such as `fr`, as an index of [`LOCALES`], and then the rest.
pub fn locale_and_rest(text: &str) -> Option<(usize, &str)> {
    let (first, rest) = text.split_once('\n')?;
    Some((LOCALES.iter().position(|(language, _)| *language == first)?, rest))
}

pub fn language_and_region(locale: usize) -> (Language, &'static Region) {
    let (language, region) = LOCALES[locale];
    (Language::bundled(language).unwrap(), Region::named(region).unwrap())
}

/// A refusal must name the file, and a line that it has.
pub fn assert_points_into(error: &DomainError, file: &str, text: &str) {
    assert!(error.file == file && !error.message.is_empty(), "{error}");
    assert!(error.line.is_none_or(|line| line <= text.split('\n').count()), "{error}");
}
