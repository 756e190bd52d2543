//! Acts with their parameters abstracted, and how a sentence's mentions fill them back in.

use compact_str::format_compact;

use super::mention::{Mention, Referent, Role, Setting};
use crate::act::{Act, DONTCARE, Item};

/// Acts in which the slot `$1` stands for the first mention: its slot, and its value unless one is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    acts: Vec<Act>,
    /// The role of each mention that the acts take.
    parameters: Vec<Role>,
    /// What the example mentions that its acts do not, and which is therefore only part of its wording.
    wording: Vec<Referent>,
}

fn parameter(item: &Item) -> Option<usize> {
    item.slot.as_deref()?.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1)
}

impl Template {
    /// From acts that are written with their `$1`.
    pub fn free(acts: Vec<Act>, parameters: Vec<Role>) -> Self {
        Self { acts, parameters, wording: Vec::new() }
    }

    /// From an example's acts and what its sentence mentions.
    pub fn abstracted(mut acts: Vec<Act>, mentions: &[Mention], setting: &Setting<'_>) -> Self {
        let (mut parameters, mut wording) = (Vec::new(), Vec::new());
        for Mention { referent, role, .. } in mentions {
            let name = &setting.domain.attributes[referent.attribute].name;
            let is_mentioned = |item: &&mut Item| {
                let is_any = item.value.as_deref() == Some(DONTCARE);
                item.slot.as_ref() == Some(name) && (item.value == referent.value || (*role != Role::Value && is_any))
            };
            match acts.iter_mut().flat_map(|act| &mut act.items).find(is_mentioned) {
                Some(item) => {
                    parameters.push(*role);
                    item.slot = Some(format_compact!("${}", parameters.len()));
                    item.value.take_if(|_| *role == Role::Value);
                }
                None => wording.push(referent.clone()),
            }
        }
        Self { acts, parameters, wording }
    }

    pub fn acts(&self) -> &[Act] {
        &self.acts
    }

    pub fn implies_value(&self) -> bool {
        self.acts.iter().flat_map(|act| &act.items).any(|item| item.value.is_some() && parameter(item).is_none())
    }

    /// The acts about these mentions, unless one would be lost or one is missing.
    pub fn fill(&self, mentions: &[Mention], setting: &Setting<'_>) -> Option<Vec<Act>> {
        let free = || mentions.iter().filter(|mention| !self.wording.contains(&mention.referent));
        if !free().map(|mention| &mention.role).eq(&self.parameters) {
            return None;
        }
        let mut acts = self.acts.clone();
        for item in acts.iter_mut().flat_map(|act| &mut act.items) {
            let Some(index) = parameter(item) else { continue };
            let Referent { attribute, value } = &free().nth(index)?.referent;
            item.slot = Some(setting.domain.attributes[*attribute].name.clone());
            item.value = match (item.value.as_deref(), setting.lexicon.truths(*attribute)) {
                (None, _) => value.clone(),
                (Some("yes"), Some([yes, _])) => Some(yes.clone()),
                (Some("no"), Some([_, no])) => Some(no.clone()),
                // A form records that there is no need; a search only stops insisting.
                (Some("unneeded"), Some([_, no])) if setting.is_field(*attribute) => Some(no.clone()),
                (Some("unneeded"), _) => Some(DONTCARE.into()),
                _ => item.value.take(),
            };
        }
        Some(acts)
    }
}
