//! Changes a call word by word, since few changes of single bytes make a sentence that means anything.

use std::sync::LazyLock;

use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};

use crate::{LOCALES, locale_and_rest};

const LANGUAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../config/languages");
const FILES: [&str; 5] = ["words.toml", "forms.toml", "dictation.toml", "browsing.toml", "language.toml"];
/// At the edges of days, months, hours, years and the types that hold them.
const FIGURES: &str = "0 1 2 12 13 24 29 31 32 60 99 128 256 1900 2027 9999 10000 32768 2147483647 4294967296 \
                       99999999999999999999 -1 0.5 1,000 1e308 00:00 23:59 31/12/9999";

/// A whole call is slow, so each one tries several changes.
const MOST_CHANGES: usize = 8;

/// For each language, the phrases that its files quote.
static PHRASES: LazyLock<[Vec<String>; 4]> = LazyLock::new(|| {
    LOCALES.map(|(language, _)| {
        let files = FILES.map(|file| std::fs::read_to_string(format!("{LANGUAGES}/{language}/{file}")).unwrap());
        let quoted = files.iter().flat_map(|text| text.split('"').skip(1).step_by(2));
        // A long text is a list of words.
        let phrases = quoted.flat_map(|text| text.splitn(if text.len() > 30 { usize::MAX } else { 1 }, [' ', '\n']));
        phrases.map(String::from).collect()
    })
});

fn with_a_word_changed(text: &str, rng: &mut SmallRng) -> Option<String> {
    let (locale, lines) = locale_and_rest(text)?;
    let mut words = Vec::from_iter(lines.split_inclusive([' ', '\n']));
    let at = (0..words.len()).choose(rng)?;
    let new = match rng.random_range(0..4) {
        0 => FIGURES.split(' ').choose(rng)?,
        1 => words.choose(rng)?.trim_end(),
        _ => PHRASES[locale].choose(rng)?,
    };
    let old = words[at].trim_end();
    let changed = if rng.random() { format!("{new} {}", words[at]) } else { words[at].replacen(old, new, 1) };
    words[at] = &changed;
    Some(format!("{}\n{}", LOCALES[locale].0, words.concat()))
}

/// Leaves one change in four to libFuzzer.
pub fn mutate_words(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rng = SmallRng::seed_from_u64(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| rng.random_ratio(3, 4));
    let mut changes = 0..rng.random_range(1..=MOST_CHANGES);
    let changed =
        text.and_then(|text| changes.try_fold(text.to_owned(), |text, _| with_a_word_changed(&text, &mut rng)));
    match changed.filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
}
