//! Enough of a file's text to tell whether a later version of it was cut off while it was being written.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// As messages name it.
    pub file: String,
    /// Whether it is a list of rows, from whose end some are dropped in the ordinary way.
    is_catalog: bool,
    length: usize,
    /// A hash of each line that ends in a line break.
    lines: Vec<u32>,
    /// What follows the last line break.
    tail: String,
}

/// How a file seems to have been cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    InALine,
    /// Deleting the last lines on purpose looks the same.
    BetweenLines,
}

fn hash(line: &str) -> u32 {
    FixedState::default().hash_one(line.trim_end()) as u32
}

impl Outline {
    pub(super) fn of_settings(file: String, text: &str) -> Self {
        let (whole_lines, tail) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
        let lines = whole_lines.lines().map(hash).collect();
        Self { file, is_catalog: false, length: text.len(), lines, tail: tail.trim().to_owned() }
    }

    pub(super) fn of_catalog(file: String, text: &str) -> Self {
        Self { is_catalog: true, ..Self::of_settings(file, text) }
    }

    fn all_lines(&self) -> Vec<u32> {
        self.lines.iter().copied().chain((!self.tail.is_empty()).then(|| hash(&self.tail))).collect()
    }

    /// Whether this looks like the beginning of `earlier`, or of an edited `earlier`.
    pub fn cut_from(&self, earlier: &Self) -> Option<Cut> {
        let new = self.all_lines();
        let old = earlier.all_lines();
        if !self.tail.is_empty() && self.length < earlier.length && !old.contains(&hash(&self.tail)) {
            let stops_sooner =
                old.starts_with(&self.lines) && (new.len() < old.len() || earlier.tail.starts_with(&self.tail));
            // A program that ended the last version with a line break would end this one so too.
            if stops_sooner || earlier.tail.is_empty() {
                return Some(Cut::InALine);
            }
        }
        let has_end_of = |text: &[u32], other: &[u32]| {
            other.last_chunk::<2>().is_some_and(|end| text.windows(2).any(|pair| pair == end))
        };
        let ends_early = old.starts_with(&new) || has_end_of(&old, &new) && !has_end_of(&new, &old);
        let is_much_lost = match self.is_catalog {
            true => 2 * new.len() < old.len(),
            false => old.iter().rfind(|&&line| line != hash("")) != new.iter().rfind(|&&line| line != hash("")),
        };
        (ends_early && is_much_lost).then_some(Cut::BetweenLines)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: &str = "name = 'visits'\n\n[slots.guests]\nmax = 12\n\n[webhook]\nurl = 'http://localhost/b'\n";
    const ROWS: &str = "name,phone\nAlder,0111\nBirch,0222\nCedar,0333\nDamson,0444\nElm,0555\n";

    fn settings_cut(old: &str, new: &str) -> Option<Cut> {
        Outline::of_settings(String::new(), new).cut_from(&Outline::of_settings(String::new(), old))
    }

    fn catalog_cut(old: &str, new: &str) -> Option<Cut> {
        Outline::of_catalog(String::new(), new).cut_from(&Outline::of_catalog(String::new(), old))
    }

    #[test]
    fn settings_that_are_cut_anywhere_are_noticed_even_after_an_edit() {
        for old in [SETTINGS, SETTINGS.trim_end(), &SETTINGS.replace('\n', "\r\n")] {
            for length in 0..old.trim_end().len() {
                assert!(settings_cut(old, &old[..length]).is_some(), "{:?}", &old[..length]);
            }
        }
        let edited = SETTINGS.replace("\n\n[slots", "\nentity = 'visit'\n\n[slots");
        assert_eq!(settings_cut(SETTINGS, edited.split("[webhook]").next().unwrap()), Some(Cut::BetweenLines));
    }

    #[test]
    fn a_catalog_that_is_cut_in_any_row_or_loses_most_of_them_is_noticed() {
        for old in [ROWS, ROWS.trim_end()] {
            let is_in_a_row = |&length: &usize| !old[..length].ends_with('\n') && !old[length..].starts_with('\n');
            for length in (1..old.len()).filter(is_in_a_row) {
                assert_eq!(catalog_cut(old, &old[..length]), Some(Cut::InALine), "{:?}", &old[..length]);
            }
        }
        assert_eq!(catalog_cut(ROWS, "name,phone\nAlder,0111\n"), Some(Cut::BetweenLines));
    }

    #[test]
    fn ordinary_edits_are_not_taken_for_cuts() {
        for edited in [
            SETTINGS.replace("max = 12\n", ""),
            SETTINGS.replace("/b'", "'"),
            SETTINGS.replace('\n', "\r\n"),
            SETTINGS.trim_end().to_owned(),
            format!("{SETTINGS}timeout = '2s'"),
        ] {
            assert_eq!(settings_cut(SETTINGS, &edited), None, "{edited}");
        }
        for edited in [
            ROWS.replace("Elm,0555\n", ""),
            ROWS.replace("\nElm,0555\n", ""),
            format!("{ROWS}Fir,0666"),
            "name,phone\nFir,0666\n".to_owned(),
        ] {
            assert_eq!(catalog_cut(ROWS, &edited), None, "{edited}");
        }
    }
}
