//! The entries of groups in words: "2 small Hawaiian pizzas".

use super::Spoken;
use crate::act::Item;
use crate::domain::{Domain, FieldType, Group, Place};

impl Domain {
    /// The group and the number of the entry that an item is about.
    pub(super) fn entry_of(&self, item: &Item) -> Option<(usize, usize)> {
        match self.place_of(item.slot.as_deref()?) {
            Place::Entry { group, number, .. } => Some((group, number)),
            _ => None,
        }
    }

    /// "for pizza 2"
    pub(super) fn about_entry(&self, (group, number): (usize, usize)) -> String {
        self.prompts.words.about_entry.replace("{label}", &self.groups[group].label).replace("{}", &number.to_string())
    }

    /// The facts as clauses. The entries among them become one phrase, where the first stood.
    pub(in crate::domain) fn phrases(&self, facts: Vec<Spoken<'_>>) -> Vec<String> {
        let mut phrases = Vec::new();
        let mut entries = Vec::new();
        let mut entries_at = None;
        let is_same_entry =
            |a: &Spoken, b: &Spoken| self.entry_of(a.item).is_some_and(|it| Some(it) == self.entry_of(b.item));
        for run in facts.chunk_by(is_same_entry) {
            match (self.entry_of(run[0].item), run) {
                (None, _) => phrases.push(run[0].phrase.clone()),
                (Some(entry), [only]) if self.groups[entry.0].width > 1 && facts.len() == 1 => {
                    phrases.push(format!("{}, {}", self.about_entry(entry), only.phrase));
                }
                (Some((group, _)), _) => {
                    entries_at.get_or_insert(phrases.len());
                    entries.push(self.spoken_entry(&self.groups[group], run));
                }
            }
        }
        if let Some(at) = entries_at {
            phrases.insert(at, self.prompts.words.entries.replace("{}", &self.prompts.list(&entries)));
        }
        phrases
    }

    /// Every value is said: those that the wording has no place for follow it.
    fn spoken_entry(&self, group: &Group, values: &[Spoken<'_>]) -> String {
        let words = &self.prompts.words;
        let mut unsaid: Vec<&Spoken> = values.iter().collect();
        let name_of = |spoken: &Spoken| self.unnumbered(spoken.item.slot.as_deref().unwrap_or_default()).to_owned();
        let kind_of = |spoken: &Spoken| Some(self.field_named(&name_of(spoken))?.kind);
        let count_name = group.count.map(|count| self.slots[group.pattern(count)].name.as_str());
        let count = values.iter().find(|spoken| Some(name_of(spoken).as_str()) == count_name);
        let is_plural = count.is_some_and(|count| count.value != "1");
        let is_built_in = group.say.is_none();
        let mut fill = |hole: &str| {
            let mut take = |fits: &dyn Fn(&Spoken) -> bool| {
                let taken = unsaid.extract_if(.., |spoken| fits(spoken));
                let said = |spoken: &Spoken| match kind_of(spoken) {
                    Some(FieldType::YesNo) => spoken.phrase.clone(),
                    _ => spoken.value.clone(),
                };
                taken.map(said).collect::<Vec<_>>().join(" ")
            };
            match hole {
                "label" => (if is_plural { &group.plural } else { &group.label }).to_string(),
                "count" if is_built_in && count.is_none() => "1".into(),
                "count" if is_built_in => take(&|spoken| Some(name_of(spoken).as_str()) == count_name),
                "choices" if is_built_in => take(&|spoken| kind_of(spoken) == Some(FieldType::Choice)),
                _ => take(&|spoken| name_of(spoken) == hole),
            }
        };
        let mut pieces = group.say.as_ref().unwrap_or(&words.entry).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (hole, after) in pieces.filter_map(|piece| piece.split_once('}')) {
            text.extend([&fill(hole), after]);
        }
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let rest: Vec<String> = unsaid.iter().map(|spoken| spoken.phrase.clone()).collect();
        if rest.is_empty() { text } else { format!("{text} ({})", self.prompts.list(&rest)) }
    }
}
