//! What keys pressed on a keypad mean, which depends on what was asked.

use super::cues::Cues;
use super::date::Calendar;
use super::time::Clock;
use crate::act::{Act, ActType, Text};
use crate::domain::{Attribute, Field, FieldType, Source};
use crate::understand::Context;
use crate::understand::mention::Setting;

/// The act that the keys mean, and its rival if they can be read in two ways.
pub fn read_keys(keys: &str, cues: &Cues, setting: &Setting<'_>, context: &Context<'_>) -> Option<(Act, Option<Act>)> {
    let (keys, said) = (keys.trim().trim_end_matches('#'), context.said);
    let slot = setting.domain.slots.iter().find(|slot| Some(slot.attribute) == setting.asked);
    let field = slot.and_then(|slot| slot.field()).filter(|field| {
        matches!(field.kind, FieldType::Number | FieldType::Digits | FieldType::Date | FieldType::Time)
            || field.is_keyable()
    });
    let inform = |value: Text| Some(Act::inform(slot?.name.clone(), value));
    let is_choosing = matches!(said.kind, ActType::Confirm | ActType::Select) && keys.len() == 1;
    if let Some(field) = field.filter(|_| !is_choosing && keys != "*") {
        let (value, rival) = entered(keys, field, &setting.domain.attributes[slot?.attribute], cues, context)?;
        return Some((inform(value)?, rival.and_then(inform)));
    }
    let act = match (keys, &said.kind) {
        ("*", _) => Act::bare(ActType::Repeat),
        ("0", _) => Act::bare(ActType::Handoff),
        (_, ActType::Select) => Act::new(ActType::Inform, [said.items.get(position(keys)?)?.clone()]),
        (_, ActType::Request | ActType::Confreq) => {
            let slot = slot.filter(|slot| !matches!(slot.source, Source::Key))?;
            let vocabulary = setting.domain.vocabulary(slot)?;
            inform(match (setting.lexicon.truths(slot.attribute), vocabulary.find(keys)) {
                (Some(truths), _) => truths.get(position(keys)?)?.clone(),
                // Where the values are numbers, 4 is four stars and not the fourth value.
                (None, Some(id)) => vocabulary.spelling(id).clone(),
                (None, None) if vocabulary.spellings().iter().any(|value| value.parse::<f64>().is_ok()) => return None,
                (None, None) => vocabulary.spellings().get(position(keys)?)?.clone(),
            })?
        }
        ("1", _) => Act::bare(ActType::Affirm),
        ("2", _) => Act::bare(ActType::Negate),
        _ => return None,
    };
    Some((act, None))
}

fn position(keys: &str) -> Option<usize> {
    keys.parse::<usize>().ok()?.checked_sub(1)
}

fn entered(
    keys: &str,
    field: &Field,
    attribute: &Attribute,
    cues: &Cues,
    context: &Context<'_>,
) -> Option<(Text, Option<Text>)> {
    if keys.is_empty() || !keys.bytes().all(|key| key.is_ascii_digit() || key == b'*') {
        return None;
    }
    match field.kind {
        // The star key is the decimal point.
        FieldType::Number => Some((field.canonical(&keys.replace('*', "."))?, None)),
        FieldType::Time => {
            let (time, rival) = Clock::in_figures(keys, cues)?.for_field(field);
            Some((time, rival.filter(|_| keys.len() < 4)))
        }
        FieldType::Date => {
            let (date, rival) =
                Calendar::new(cues, context.now.date(), true).for_field(field, attribute).keyed(keys)?;
            Some((date.to_string().into(), rival.map(|date| date.to_string().into())))
        }
        _ => Some((field.canonical(keys)?, None)),
    }
}
