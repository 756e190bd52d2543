//! The field's usual notation for acts: `inform(food=thai,area!="city centre",rent<=1400)`.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::{Act, ActType, Item, Op, Text};

/// Characters that end an unquoted word.
const PUNCTUATION: [char; 7] = ['(', ')', ',', '=', '"', '|', '\\'];
/// These end a slot's name too, but may stand in a value.
const COMPARISONS: [char; 2] = ['<', '>'];

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("expected {expected} at character {position}, as in inform(food=thai)")]
pub struct NotationError {
    expected: &'static str,
    position: usize,
}

/// Reads one act, or several joined by `|`.
pub fn parse_acts(text: &str) -> Result<Vec<Act>, NotationError> {
    let mut reader = Reader { text, rest: text };
    let mut acts = vec![reader.act()?];
    while reader.take("|") {
        acts.push(reader.act()?);
    }
    reader.finish(acts)
}

pub fn write_acts(acts: &[Act]) -> String {
    acts.iter().map(Act::to_string).collect::<Vec<_>>().join("|")
}

impl FromStr for Act {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let mut reader = Reader { text, rest: text };
        let act = reader.act()?;
        reader.finish(act)
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn expected(&self, expected: &'static str) -> NotationError {
        let read = &self.text[..self.text.len() - self.rest.len()];
        NotationError { expected, position: read.chars().count() + 1 }
    }

    fn finish<T>(&self, read: T) -> Result<T, NotationError> {
        if self.rest.trim().is_empty() { Ok(read) } else { Err(self.expected("the end of the act")) }
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn act(&mut self) -> Result<Act, NotationError> {
        let name = self.word(&[])?.ok_or_else(|| self.expected("an act type"))?;
        if !self.take("(") {
            return Err(self.expected("\"(\""));
        }
        let mut act = Act::bare(ActType::named(&name));
        while !self.take(")") {
            if !act.items.is_empty() && !self.take(",") {
                return Err(self.expected("\",\" or \")\""));
            }
            act.items.push(self.item()?);
        }
        Ok(act)
    }

    fn item(&mut self) -> Result<Item, NotationError> {
        let slot = self.word(&COMPARISONS)?;
        let is_relation = |rest: &str| rest.starts_with('=') || rest.starts_with(COMPARISONS);
        let negated = self.rest.trim_start().strip_prefix('!').is_some_and(is_relation) && self.take("!");
        let op = Op::ALL.into_iter().find(|op| self.take(op.sign()));
        let or = !negated && op.is_none() && self.take("|=");
        let value = if op.is_some() || or || self.take("=") { self.word(&[])? } else { None };
        if slot.is_none() && value.is_none() {
            return Err(self.expected("a slot or \")\""));
        }
        Ok(Item { slot, value, negated, op, or })
    }

    fn word(&mut self, signs: &[char]) -> Result<Option<Text>, NotationError> {
        if self.take("\"") {
            return self.quoted().map(Some);
        }
        let mut end = self.rest.find(|c| PUNCTUATION.contains(&c) || signs.contains(&c)).unwrap_or(self.rest.len());
        if self.rest[..end].ends_with('!') && self.rest[end..].starts_with(|c| c == '=' || signs.contains(&c)) {
            end -= 1;
        }
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        Ok(Some(word.trim()).filter(|word| !word.is_empty()).map(Text::from))
    }

    fn quoted(&mut self) -> Result<Text, NotationError> {
        let mut word = Text::default();
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            match character {
                '"' => {
                    self.rest = characters.as_str();
                    return Ok(word);
                }
                '\\' => word.extend(characters.next()),
                _ => word.push(character),
            }
        }
        Err(self.expected("a closing quote for the text"))
    }
}

fn write_word(f: &mut fmt::Formatter<'_>, word: &str) -> fmt::Result {
    let plain = |c: char| !c.is_whitespace() && c != '!' && !PUNCTUATION.contains(&c) && !COMPARISONS.contains(&c);
    if !word.is_empty() && word.chars().all(plain) {
        return f.write_str(word);
    }
    write!(f, "\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(slot) = &self.slot {
            write_word(f, slot)?;
        }
        if self.negated {
            f.write_char('!')?;
        } else if self.or && self.op.is_none() {
            f.write_char('|')?;
        }
        if self.negated || self.or || self.op.is_some() || self.value.is_some() {
            f.write_str(self.op.map_or("=", Op::sign))?;
        }
        self.value.as_ref().map_or(Ok(()), |value| write_word(f, value))
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_word(f, self.kind.name())?;
        f.write_char('(')?;
        for (index, item) in self.items.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { "," })?;
        }
        f.write_char(')')
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn every_form_of_item_is_read() {
        let act: Act = r#" Inform( food=thai, area!="city, centre", phone, =dontcare )"#.parse().unwrap();
        let items = [
            Item::new("food", "thai"),
            Item::new("area", "city, centre").negate(),
            Item::bare("phone"),
            Item::unslotted("dontcare"),
        ];
        assert_eq!(act, Act::new(ActType::Inform, items));
        assert_eq!(parse_acts("thankyou()|bye()").unwrap().len(), 2);
        let bound = Item { op: Some(Op::AtMost), ..Item::new("rent", "1400") };
        let items = [bound.clone(), bound.negate(), Item::new("age", "<5")];
        assert_eq!("inform(rent <= 1400, rent!<=1400, age=<5)".parse(), Ok(Act::new(ActType::Inform, items)));
    }

    #[test]
    fn an_error_says_where_and_what() {
        let error = "inform(food=thai".parse::<Act>().unwrap_err().to_string();
        assert!(error.starts_with("expected \",\" or \")\" at character 17"), "{error}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_printed_act_reads_back_the_same(items in prop::collection::vec((".*", prop::option::of(".*"), any::<bool>(), 0..8_usize), 0..4)) {
            let item = |(slot, value, negated, op): (String, Option<String>, bool, usize)| {
                let or = op == Op::ALL.len() && !negated;
                Item { slot: Some(slot.into()), value: value.map(Text::from), negated, op: Op::ALL.get(op).copied(), or }
            };
            let act = Act::new(ActType::Inform, items.into_iter().map(item));
            prop_assert_eq!(act.to_string().parse(), Ok(act));
        }

        #[test]
        fn whatever_is_read_can_be_printed_and_read_again(text in r#"[a-c]{0,2}\(?[a-cé(),=<>!"\\| ]{0,10}\)?"#) {
            for act in parse_acts(&text).unwrap_or_default() {
                prop_assert_eq!(act.to_string().parse(), Ok(act));
            }
        }
    }
}
