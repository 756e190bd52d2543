//! A form's fields, with their conditions, defaults and groups, from their entries in `domain.toml`.

use compact_str::format_compact;
use jiff::civil::Date;
use serde::Deserialize;
use toml::Spanned;

use super::file::{DomainFile, Named, Scalar, SlotEntry, in_order};
use super::parts::Parts;

use super::*;

const USUAL_ENTRIES: usize = 10;
/// More than anybody can check by ear. It also bounds a dialogue's state.
const MOST_ENTRIES: usize = 20;
/// The member that counts an entry, unless the group names another.
const USUAL_COUNT: &str = "quantity";

/// For each slot, one value or a list of them.
pub type When = Named<toml::Value>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupEntry {
    label: Option<Text>,
    plural: Option<Text>,
    aliases: Vec<Text>,
    say: Option<Spanned<String>>,
    max: Option<Spanned<usize>>,
    optional: bool,
    count: Option<Spanned<String>>,
    when: When,
    slots: Named<SlotEntry>,
}

/// A written value as its field spells it.
fn spelt(language: &super::Language, field: &Field, written: &str) -> Result<Text, String> {
    let Some(choices) = &field.choices else {
        return field.canonical(written).ok_or_else(|| "expected one of its type".into());
    };
    let flag = language
        .truth(written)
        .filter(|_| field.kind == FieldType::YesNo)
        .map(|is_so| if is_so { "yes" } else { "no" });
    let id = choices.find(flag.unwrap_or(written));
    id.map(|id| choices.spelling(id).clone())
        .ok_or_else(|| suggest(written, choices.spellings().iter().take(50).map(Text::as_str)))
}

fn hint_among(name: &Spanned<String>, earlier: &[(&str, usize, &Field)]) -> String {
    match earlier.is_empty() {
        true => "move it above this one".into(),
        false => suggest(name.get_ref(), earlier.iter().map(|(name, ..)| *name)),
    }
}

impl Parts<'_> {
    /// Adds the fields and the groups in the order of the file.
    pub fn add_form(&mut self, file: &DomainFile) -> Result<Vec<Group>, DomainError> {
        let mut fields = in_order(if file.catalog.is_some() { &file.form } else { &file.slots }).into_iter().peekable();
        let mut groups = Vec::new();
        for (name, entry) in in_order(&file.groups) {
            if !matches!(file.kind, Kind::Form | Kind::Search) {
                return Err(self.listing.error(name, "only a form has groups"));
            }
            while let Some((name, entry)) = fields.next_if(|(field, _)| field.span().start < name.span().start) {
                self.add_lone_field(file, name, entry)?;
            }
            groups.push(self.add_group(groups.len(), name, entry)?);
        }
        fields.try_for_each(|(name, entry)| self.add_lone_field(file, name, entry))?;
        Ok(groups)
    }

    fn add_lone_field(
        &mut self,
        file: &DomainFile,
        name: &Spanned<String>,
        entry: &SlotEntry,
    ) -> Result<(), DomainError> {
        self.check_unused(name)?;
        let (on_slots, on_facts) = file.split_conditions(&entry.when, self.language);
        let mut field = self.placed_field(name, entry, Place::Alone, &on_slots, Vec::new())?;
        field.when_known.extend(on_facts);
        self.push_field(self.attribute(name.get_ref(), entry), field);
        Ok(())
    }

    fn push_field(&mut self, attribute: Attribute, field: Field) {
        self.attributes.push(attribute);
        self.add_slot(self.attributes.len() - 1, Source::Field(Box::new(field)));
    }

    fn placed_field(
        &self,
        name: &Spanned<String>,
        entry: &SlotEntry,
        place: Place,
        when: &When,
        inherited: Vec<Condition>,
    ) -> Result<Field, DomainError> {
        let mut field = Field { place, when: self.conditions(when, place, inherited)?, ..self.field(name, entry)? };
        let deciders = field.when.iter().filter_map(|condition| self.slots[condition.slot].field());
        field.when_known = deciders.flat_map(|decider| decider.when_known.clone()).collect();
        field.after = entry.after.as_ref().map(|earlier| self.followed(earlier, &field)).transpose()?;
        if let Some(default) = &entry.default {
            let written = &default.get_ref().0;
            let error = |hint: String| {
                self.listing.error(default, format!("default: \"{written}\" is not a value of \"{name}\" ({hint})"))
            };
            let value = spelt(self.language, &field, written).map_err(error)?;
            if !field.allows(&value, if field.past { Date::MAX } else { Date::MIN }) {
                return Err(error("it is out of the slot's bounds".into()));
            }
            field.default = Some(value);
        }
        Ok(field)
    }

    /// The slots so far that one in this place may refer to, by name and index.
    fn earlier_fields(&self, place: Place) -> Vec<(&str, usize, &Field)> {
        let is_in_reach = |other: Place| match (other, place) {
            (Place::Pattern { group, .. }, Place::Pattern { group: own, .. }) => group == own,
            (Place::Entry { group, number, .. }, Place::Entry { group: own, number: same, .. }) => {
                group == own && number == same
            }
            (other, _) => other == Place::Alone,
        };
        let fields = self.slots.iter().enumerate().filter_map(|(index, slot)| {
            let name = if slot.is_listened_for() { &slot.name } else { slot.name.rsplit_once('[')?.0 };
            Some((name, index, slot.field().filter(|field| is_in_reach(field.place))?))
        });
        fields.collect()
    }

    /// The slot that `after` names.
    fn followed(&self, name: &Spanned<String>, field: &Field) -> Result<usize, DomainError> {
        if !matches!(field.kind, FieldType::Date | FieldType::Time) {
            return Err(self.listing.error(name, "after needs type = \"date\" or \"time\""));
        }
        let mut earlier = self.earlier_fields(field.place);
        earlier.retain(|(.., other)| other.kind == field.kind);
        let found = position(&earlier, name.get_ref(), |(name, ..)| name).ok_or_else(|| {
            let hint = hint_among(name, &earlier);
            self.listing.error(name, format!("after: \"{name}\" is not an earlier slot of the same type ({hint})"))
        })?;
        Ok(earlier[found].1)
    }

    /// Each condition follows those of the slot that it names, so none need be looked up in a call.
    fn conditions(&self, when: &When, place: Place, mut all: Vec<Condition>) -> Result<Vec<Condition>, DomainError> {
        let earlier = self.earlier_fields(place);
        for (name, written) in in_order(when) {
            let error = |message: String| self.listing.error(name, format!("when: {message}"));
            let Some(found) = position(&earlier, name.get_ref(), |(name, ..)| name) else {
                let hint = hint_among(name, &earlier);
                return Err(error(format!("\"{name}\" is not an earlier slot of the form or of this group ({hint})")));
            };
            let (_, slot, field) = earlier[found];
            let value = |written: &toml::Value| {
                let Scalar(written) = written.clone().into();
                spelt(self.language, field, &written)
                    .map_err(|hint| error(format!("\"{written}\" is not a value of \"{name}\" ({hint})")))
            };
            let written = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
            let values = written.iter().map(value).collect::<Result<Vec<_>, _>>()?;
            if values.is_empty() {
                return Err(error(format!("expected at least one value of \"{name}\"")));
            }
            for condition in field.when.iter().cloned().chain([Condition { slot, values }]) {
                match all.iter_mut().find(|known| known.slot == condition.slot) {
                    Some(known) => known.values.retain(|value| condition.values.contains(value)),
                    None => all.push(condition),
                }
            }
            if let Some(never) = all.iter().find(|condition| condition.values.is_empty()) {
                let name = &self.slots[never.slot].name;
                return Err(error(format!("this can never hold, since it needs two values of \"{name}\" at once")));
            }
        }
        Ok(all)
    }

    fn add_group(&mut self, index: usize, name: &Spanned<String>, entry: &GroupEntry) -> Result<Group, DomainError> {
        let group = self.group(name, entry)?;
        let when = self.conditions(&entry.when, Place::Alone, Vec::new())?;
        for number in 0..=group.max {
            for (member, (name, settings)) in in_order(&entry.slots).into_iter().enumerate() {
                let mut attribute = self.attribute(name.get_ref(), settings);
                let place = if number == 0 {
                    self.check_unused(name)?;
                    Place::Pattern { group: index, member }
                } else {
                    attribute.name = format_compact!("{name}[{number}]");
                    Place::Entry { group: index, member, number }
                };
                let mut field = self.placed_field(name, settings, place, &settings.when, when.clone())?;
                if group.count == Some(member) {
                    field.min.get_or_insert(1.0);
                }
                self.push_field(attribute, field);
            }
        }
        self.check_unused(name)?;
        let mut choices = Vocabulary::default();
        for value in [MORE.to_owned(), DONE.to_owned()].into_iter().chain((1..=group.max).map(|n| n.to_string())) {
            choices.add(&value);
        }
        let aliases = entry.aliases.iter().chain([&group.plural]).cloned().collect();
        let list = SlotEntry { label: Some(group.label.clone()), aliases, ..SlotEntry::default() };
        let place = Place::List { group: index };
        let field = Field { kind: FieldType::Choice, choices: Some(choices), place, when, ..Field::default() };
        self.push_field(self.attribute(name.get_ref(), &list), field);
        Ok(group)
    }

    fn group(&self, name: &Spanned<String>, entry: &GroupEntry) -> Result<Group, DomainError> {
        let listing = self.listing;
        let members = in_order(&entry.slots);
        let names = || members.iter().map(|(name, _)| name.get_ref().as_str());
        if !members.iter().any(|(_, slot)| !slot.optional && slot.default.is_none() && slot.when.is_empty()) {
            let example = format!("[groups.{name}.slots.size]");
            return Err(
                listing.error(name, format!("group \"{name}\" needs a slot that is always asked, such as {example}"))
            );
        }
        if let Some(max) = entry.max.as_ref().filter(|max| !(1..=MOST_ENTRIES).contains(max.get_ref())) {
            return Err(listing.error(max, format!("group \"{name}\": expected a max from 1 to {MOST_ENTRIES}")));
        }
        let number_called = |wanted: &str| {
            members.iter().position(|(name, slot)| name.get_ref() == wanted && slot.kind == Some(FieldType::Number))
        };
        let count = match &entry.count {
            None => number_called(USUAL_COUNT),
            Some(count) => Some(number_called(count.get_ref()).ok_or_else(|| {
                listing.error(count, format!("count: \"{count}\" is not a slot of this group with type = \"number\""))
            })?),
        };
        if let Some(say) = &entry.say {
            let mut holes = say.get_ref().split('{').skip(1).map(|rest| rest.split_once('}').map_or("", |it| it.0));
            if let Some(hole) = holes.find(|&hole| hole != "label" && names().all(|name| name != hole)) {
                let hint = suggest(hole, names().chain(["label"]));
                return Err(listing.error(say, format!("say: {{{hole}}} is not a slot of this group ({hint})")));
            }
        }
        let label = entry.label.clone().unwrap_or_else(|| self.phrasebook.label(name.get_ref()));
        let plural = self.language.plural(&label);
        Ok(Group {
            name: name.get_ref().into(),
            plural: entry.plural.clone().unwrap_or(plural),
            label,
            say: entry.say.as_ref().map(|say| say.get_ref().into()),
            max: entry.max.as_ref().map_or(USUAL_ENTRIES, |max| *max.get_ref()),
            optional: entry.optional,
            count,
            width: members.len(),
            first_slot: self.slots.len(),
        })
    }
}
