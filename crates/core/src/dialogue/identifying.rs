//! An identity's turn: weigh all that was heard against the records, and let the caller in, ask again or give up.

use std::collections::BTreeSet;

use super::{Dialogue, HandoffReason, LookupAnswer, Manager, rules};
use crate::act::{Act, ActType, Item, Text};
use crate::belief::Heard;
use crate::domain::{Field, FieldType, Identity, Lockout, Manner, Records, Row, Slot, fingerprint, squeeze};
use crate::task::{Questioning, State, Utterance};
use crate::understand::Likeness;

/// How many times better than any other that fits a record must be.
const MARGIN: f32 = 10.0;
/// A record must be found through this many details. Whoever guesses at one of them has then led us to it by another.
const LEADS_NEEDED: usize = 2;
/// The key of a simulated caller, for whom nothing is looked up.
const MADE_UP_KEY: &str = "made-up";

/// What a turn means for the count of failed calls, which the server keeps.
///
/// A mark stands for all of a record's details but one. It is a hash, and is shared by records with those details.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub lockout: Lockout,
    pub is_admitted: bool,
    /// Every mark of the record that the caller was let in as. Otherwise, for each record that fits in all details
    /// but one, the mark of those that fit.
    pub marks: Vec<i64>,
}

#[derive(Default)]
struct Finding {
    /// The records that fit in every detail, and how well.
    fitting: Vec<(Row, f32)>,
    /// The records that fit in all but one, and that one.
    missed: Vec<(Row, usize)>,
}

impl Finding {
    /// `details` has one entry for each slot.
    fn among(records: &Records, details: &[Likeness<'_>]) -> Self {
        let mut leads: Vec<(Row, usize)> = Vec::new();
        for (slot, detail) in details.iter().enumerate() {
            leads.extend(
                detail.tags().into_iter().flat_map(|tag| records.filed_under(slot, tag)).map(|row| (row, slot)),
            );
        }
        leads.sort_unstable();
        let mut order = Vec::from_iter(0..details.len());
        order.sort_by_key(|&slot| details[slot].cost());
        let mut finding = Self::default();
        'rows: for leads in leads.chunk_by(|a, b| a.0 == b.0) {
            let row = leads[0].0;
            let mut score = 1.0;
            let mut unfit = None;
            for &slot in &order {
                match details[slot].fit(records.detail(row, slot)) {
                    Some(fit) => score *= fit,
                    None if unfit.is_none() => unfit = Some(slot),
                    None => continue 'rows,
                }
            }
            match unfit {
                Some(slot) => finding.missed.push((row, slot)),
                None if leads.len() >= LEADS_NEEDED => finding.fitting.push((row, score)),
                None => finding.missed.push((row, usize::from(leads[0].1 == 0))),
            }
        }
        finding.fitting.sort_by(|a, b| b.1.total_cmp(&a.1));
        finding
    }

    fn sure_row(&self) -> Option<Row> {
        let (row, best) = *self.fitting.first()?;
        self.fitting.get(1).is_none_or(|(_, second)| best >= MARGIN * second).then_some(row)
    }
}

impl Dialogue {
    /// Sets whether turns go on as if no record fitted. The server takes a turn again so when the record is locked.
    pub fn bar(&mut self, is_barred: bool) {
        self.is_barred = is_barred;
        self.runs.iter_mut().flat_map(|runs| runs.dialogues_mut()).for_each(|run| run.is_barred = is_barred);
    }
}

impl Manager {
    /// The reply of an identity, which also makes the turn's `claim`.
    pub(super) fn identify(
        &self,
        dialogue: &mut Dialogue,
        heard: &mut Heard,
        claim: &mut Option<Claim>,
    ) -> Option<Utterance> {
        let domain = &*self.domain;
        let identity = domain.identity.as_ref()?;
        let before = dialogue.state.memory.clone();
        self.note_heard(dialogue, heard);
        let has_tried = before.form() != dialogue.state.memory.form();
        let manner = match rules::manner(domain, dialogue, heard) {
            Manner::Disallowed(_) | Manner::Unmet(_) | Manner::CannotBook => Manner::Plain,

            manner => manner,
        };
        Some(match (rules::steer(domain, dialogue, heard), domain.lookups.first()) {
            (Some(Utterance { manner: Manner::Restarted, .. }), _) => self.ask(dialogue, Manner::Restarted),
            (Some(utterance), _) => utterance,
            // A made-up call escapes the limit on failed calls, so on a server it must not touch the records.
            (None, lookup) if dialogue.state.findings.is_made_up && (dialogue.is_barred || lookup.is_some()) => {
                let Some(values) = self.likeliest(&dialogue.state) else { return Some(self.ask(dialogue, manner)) };
                let names = domain.slots.iter().map(|slot| slot.name.clone());
                let fields = names.zip(values).chain([(identity.key.clone(), MADE_UP_KEY.into())]);
                self.admit(identity, dialogue, MADE_UP_KEY, fields.collect())
            }
            (None, None) => {
                self.weigh(identity, &identity.records, dialogue, claim).unwrap_or_else(|| self.ask(dialogue, manner))
            }
            (None, Some(lookup)) => match self.likeliest(&dialogue.state).filter(|_| has_tried) {
                None => self.ask(dialogue, manner),
                Some(values) => {
                    let sent = Vec::from_iter(lookup.sends.iter().map(|&slot| Some(values[slot].clone())));
                    Utterance { act: lookup.act(domain, &sent), manner: Manner::Plain }
                }
            },
        })
    }

    /// The reply to a look-up's answer. Its rows are not kept, and none of its words are said.
    pub(super) fn take_candidates(
        &self,
        identity: &Identity,
        dialogue: &mut Dialogue,
        answer: &LookupAnswer,
        claim: &mut Option<Claim>,
    ) -> Utterance {
        let domain = &*self.domain;
        let Some(rows) = answer.candidates() else {
            let apology = Manner::Told(domain.say_prompt("lookup_failed"));
            return Utterance::new(dialogue.hand_off(HandoffReason::BackEndFailed), apology);
        };
        if !rows.is_empty() {
            // To the caller, rows that cannot be read must look like no rows.
            let records = Records::of_rows(domain, &identity.key, &serde_json::json!(rows).to_string())
                .inspect_err(|error| tracing::warn!(domain = domain.name, %error, "looked-up records cannot be used"));
            if let Some(reply) = records.ok().and_then(|records| self.weigh(identity, &records, dialogue, claim)) {
                return reply;
            }
        }
        // A wrong guess at a slot that is sent does not bring the record up, so it counts against what was heard.
        if let Some(values) = self.likeliest(&dialogue.state) {
            let missed =
                claim.get_or_insert(Claim { lockout: identity.lockout, is_admitted: false, marks: Vec::new() });
            missed.marks.extend((0..values.len()).map(|left_out| self.mark(|slot| &values[slot], left_out)));
        }
        self.ask(dialogue, Manner::Plain)
    }

    /// Lets the caller in, if one record is sure to be theirs.
    fn weigh(
        &self,
        identity: &Identity,
        records: &Records,
        dialogue: &mut Dialogue,
        claim: &mut Option<Claim>,
    ) -> Option<Utterance> {
        let finding = Finding::among(records, &self.details(&dialogue.state)?);
        let mark = |row: Row, left_out: usize| self.mark(|slot| records.detail(row, slot), left_out);
        let lockout = identity.lockout;
        let Some(row) = finding.sure_row().filter(|_| !dialogue.is_barred) else {
            let missed = BTreeSet::from_iter(finding.missed.iter().map(|&(row, slot)| mark(row, slot)));
            *claim = (!missed.is_empty()).then(|| Claim { lockout, is_admitted: false, marks: Vec::from_iter(missed) });
            return None;
        };
        let marks = (0..self.domain.slots.len()).map(|slot| mark(row, slot)).collect();
        *claim = Some(Claim { lockout, is_admitted: true, marks });
        self.label_admitted(dialogue, |slot| records.detail(row, slot));
        Some(self.admit(identity, dialogue, records.key(row), records.fields(row)))
    }

    /// The record that the caller was let in as, as far as the dialogue keeps it.
    pub(super) fn admitted_record(&self, dialogue: &Dialogue) -> Option<Vec<(Text, Text)>> {
        let identity = self.domain.identity.as_ref()?;
        if identity.is_task {
            return dialogue.is_finished().then(|| self.known_values(dialogue));
        }
        let key = dialogue.reply.act.value_of(&identity.key).filter(|_| dialogue.awaits_result())?;
        let names = self.domain.slots.iter().map(|slot| slot.name.clone());
        Some(names.zip(self.likeliest(&dialogue.state)?).chain([(identity.key.clone(), key.into())]).collect())
    }

    fn mark<'a>(&self, detail: impl Fn(usize) -> &'a str, left_out: usize) -> i64 {
        let plain = |(slot, field): (usize, &Field)| match field.kind {
            _ if slot == left_out => Text::default(),
            FieldType::Name => squeeze(&self.domain.language.names().ends(detail(slot)).concat()),
            _ => squeeze(detail(slot)),
        };
        fingerprint(&[&self.domain.name, "\n", &Vec::from_iter(self.domain.fields().map(plain)).join("\n")])
            .cast_signed()
    }

    /// The likeliest value of each slot, once all have one.
    fn likeliest(&self, state: &State) -> Option<Vec<Text>> {
        let value = |slot: &Slot| Some(state.memory.form().dictated(&slot.name)?.candidates.first()?.0.clone());
        self.domain.slots.iter().map(value).collect()
    }

    /// What has been heard of each slot, once something has been heard of all.
    fn details<'a>(&'a self, state: &'a State) -> Option<Vec<Likeness<'a>>> {
        let heard = |(slot, field)| {
            let slot: &Slot = &self.domain.slots[slot];
            Some((field, state.memory.form().dictated(&slot.name).filter(|it| !it.attempts.is_empty())?))
        };
        let all: Vec<_> = self.domain.fields().map(heard).collect::<Option<_>>()?;
        Some(
            all.into_iter()
                .map(|(field, dictated)| self.understander.likeness(&self.domain, field, dictated))
                .collect(),
        )
    }

    fn ask(&self, dialogue: &mut Dialogue, manner: Manner) -> Utterance {
        match Questioning::next_question(&self.domain, &dialogue.state) {
            Some(act) => Utterance { act, manner },
            None => Utterance::new(
                dialogue.hand_off(HandoffReason::NotIdentified),
                Manner::Told(self.domain.say_prompt("not_identified")),
            ),
        }
    }

    fn admit(&self, identity: &Identity, dialogue: &mut Dialogue, key: &str, fields: Vec<(Text, Text)>) -> Utterance {
        if !identity.is_task {
            let act = Act::new(ActType::Submit, [Item::new(identity.key.clone(), key)]);
            return Utterance { act, manner: Manner::Plain };
        }
        // What was heard may be misspelt, so other tasks get the record's own values.
        for (name, value) in fields {
            match dialogue.state.belief.slots.iter_mut().find(|belief| belief.slot == name) {
                Some(belief) => belief.set(Some(value)),
                None => dialogue.data.push((name, value)),
            }
        }
        dialogue.state.memory.form_mut().is_accepted = true;
        Utterance::new(ActType::Bye, Manner::Told(self.domain.say_prompt("identified")))
    }
}
