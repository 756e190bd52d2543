//! Codes, addresses and names, said so that a listener can check every character.

use crate::domain::Domain;

/// A listener keeps about this many characters in mind.
const GROUP: usize = 4;

fn one_by_one(characters: impl IntoIterator<Item = char>) -> String {
    characters.into_iter().map(String::from).collect::<Vec<_>>().join(" ")
}

impl Domain {
    /// "S W 1 A, 2 A A"
    pub(super) fn in_groups(&self, code: &str) -> String {
        let mut groups = Vec::new();
        for part in code.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
            let characters: Vec<char> = part.chars().collect();
            let size = characters.len().div_ceil(characters.len().div_ceil(GROUP));
            groups.extend(characters.chunks(size).map(|group| one_by_one(group.iter().copied())));
        }
        let plus = self.prompts.words.signs.get(&'+').filter(|_| code.starts_with('+'));
        plus.map_or_default(|plus| format!("{plus} ")) + &groups.join(", ")
    }

    /// "j o dot b at example dot com"
    pub(super) fn address_aloud(&self, address: &str) -> String {
        let middle = address.find('@').unwrap_or(0);
        let said = |(at, character): (usize, char)| match self.prompts.words.signs.get(&character) {
            Some(word) => format!(" {word} "),
            None if at < middle => format!("{character} "),
            None => character.to_string(),
        };
        address.char_indices().map(said).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A name and the letters of each part that has another common spelling, if any has.
    pub(super) fn with_spelling(&self, name: &str) -> Option<String> {
        let names = self.language.names();
        let count = name.split(' ').count();
        let is_doubtful = |&(at, part): &(usize, &str)| {
            (at == 0 && names.has_other_spelling(part, true))
                || (at + 1 == count && names.has_other_spelling(part, false))
        };
        let doubtful = name.split(' ').enumerate().filter(is_doubtful);
        let spellings: Vec<String> = doubtful.map(|(_, part)| one_by_one(part.to_uppercase().chars())).collect();
        let spelt = self.prompts.words.spelt.replace("{}", &spellings.join(", "));
        (!spellings.is_empty()).then(|| format!("{name} {spelt}"))
    }
}
