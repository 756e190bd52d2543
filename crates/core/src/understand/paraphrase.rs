//! With a sentence encoder, a turn that is otherwise not understood is taken for the nearest known way to say something.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use turnwise_encoder::{Encoder, dot};

use super::budget::keep_likeliest;
use super::language::Pack;
use super::meaning::{Meaning, ranked};
use super::term::Term;
use super::words::Splitter;
use super::{Context, Understander, settle};
use crate::act::{Act, ActType, Item, parse_acts};
use crate::domain::{Domain, DomainError, Kind, Slot, fold, read_toml, squeeze};

const FILE: &str = "paraphrases.toml";
const TEXT: &str = include_str!("../../config/paraphrases.toml");

/// A turn with more weight than this on its meanings is understood.
const FAINT: f32 = 0.25;
/// The least cosine with the nearest sentence, and its least lead over any that means something else.
const NEAR: f32 = 0.5;
const LEAD: f32 = 0.06;
/// A handoff or a goodbye is hard to take back.
const VERY_NEAR: f32 = 0.62;
/// Less than half, so that a value is checked.
const VALUE_WEIGHT: f32 = 0.45;
/// Enough to be acted on, and too little for a goodbye to go unchecked.
const ACT_WEIGHT: f32 = 0.65;
/// The most sentences of one N-best list that are read when each may be encoded.
const MOST_ENCODED: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    negators: String,
    questions: Vec<String>,
    wishes: Vec<String>,
    acts: BTreeMap<String, Vec<String>>,
    values: BTreeMap<String, Vec<String>>,
}

/// A known way to say something.
struct Anchor {
    act: Act,
    vector: Arc<[f32]>,
    is_negative: bool,
    /// Made from a value's name. It is as near to that value's kin, which the domain may lack, as to a paraphrase.
    is_bare_value: bool,
}

pub struct Paraphrases {
    anchors: Vec<Anchor>,
    negators: Vec<Term>,
}

fn inform(slot: &Slot, value: &str) -> Act {
    Act::inform(slot.name.clone(), value)
}

fn is_negative(negators: &[Term], splitter: &Splitter, sentence: &str) -> bool {
    splitter.pieces(sentence).any(|(_, word)| negators.contains(&Term::of(&word)))
}

impl Paraphrases {
    /// None without an encoder, or where only an exact answer will do.
    pub fn of(domain: &Domain, pack: &Pack) -> Result<Option<Arc<Self>>, DomainError> {
        match &domain.encoder {
            Some(encoder) if !matches!(domain.kind, Kind::Tutor | Kind::Identity) => {
                Ok(Some(Arc::new(Self::new(domain, pack, encoder)?)))
            }
            _ => Ok(None),
        }
    }

    fn new(domain: &Domain, pack: &Pack, encoder: &Encoder) -> Result<Self, DomainError> {
        let file: File = read_toml(FILE, TEXT)?;
        let mut known: Vec<(Act, String, bool)> = Vec::new();
        for (notation, sentences) in &file.acts {
            for act in parse_acts(notation).map_err(|error| DomainError::in_file(FILE, error))? {
                known.extend(sentences.iter().map(|sentence| (act.clone(), sentence.clone(), false)));
            }
        }
        for attribute in domain.told_columns() {
            let act = Act::request(attribute.name.clone());
            let name = squeeze(&attribute.name);
            let columns = pack.columns.iter().filter(|column| column.names.iter().any(|known| *known == name));
            let called = columns.flat_map(|column| column.called.iter().filter(|it| it.contains(' ')).cloned());
            let questions = file.questions.iter().map(|question| question.replace("{}", &attribute.label));
            known.extend(questions.chain(called).map(|sentence| (act.clone(), sentence, false)));
        }
        for (slot, values) in domain.few_values() {
            let label = &domain.attributes[slot.attribute].label;
            // Numbers, yes and no are all alike to an encoder.
            let is_word =
                |value: &str| value.chars().any(char::is_alphabetic) && !matches!(&*fold(value), "yes" | "no");
            for value in values.iter().filter(|value| is_word(value)) {
                let wishes = file.wishes.iter().map(|wish| wish.replace("{value}", value).replace("{label}", label));
                known.extend(wishes.map(|sentence| (inform(slot, value), sentence, true)));
            }
            for (value, sentences) in &file.values {
                let Some(value) = domain.canonical(slot, value) else { continue };
                known.extend(sentences.iter().map(|sentence| (inform(slot, &value), sentence.clone(), false)));
            }
        }
        let negators = Vec::from_iter(file.negators.split_whitespace().map(Term::of).chain(pack.negators.clone()));
        let vectors = encoder.encode_all(&Vec::from_iter(known.iter().map(|(_, sentence, _)| sentence.as_str())));
        let anchor = |((act, sentence, is_bare_value), vector): ((Act, String, bool), _)| Anchor {
            act,
            vector,
            is_negative: is_negative(&negators, &pack.splitter, &sentence),
            is_bare_value,
        };
        Ok(Self { anchors: known.into_iter().zip(vectors).map(anchor).collect(), negators })
    }

    /// The anchor that is clearly the nearest. An encoder hardly tells a sentence from its denial, so their words must.
    fn nearest(&self, vector: &[f32], is_negative: bool) -> Option<&Anchor> {
        let cosines = Vec::from_iter(self.anchors.iter().map(|anchor| (anchor, dot(&anchor.vector, vector))));
        let alike = cosines.iter().filter(|(anchor, _)| anchor.is_negative == is_negative);
        let &(best, cosine) = alike.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let least = if matches!(best.act.kind, ActType::Handoff | ActType::Bye) { VERY_NEAR } else { NEAR };
        let is_clear = cosines.iter().all(|(other, rival)| other.act == best.act || cosine - rival >= LEAD);
        (cosine >= least && is_clear).then_some(best)
    }
}

/// Whether a mere likeness may be taken for this act now.
fn is_in_place(act: &Act, domain: &Domain, context: &Context<'_>) -> bool {
    use ActType::{Affirm, Confirm, Handoff, Help, Inform, Negate, Null, Repeat, Reqalts, Request};
    let said = context.said;
    let is_read_back =
        domain.kind != Kind::Bot && said.kind == Confirm && said.stated().any(|(slot, _)| domain.is_field(slot));
    let asked = said.asked_slot().and_then(|slot| domain.slot_named(slot));
    let is_polar = said.kind == Confirm || asked.is_some_and(|slot| domain.canonical(slot, "yes").is_some());
    match act.kind {
        Null => false,
        Repeat | Handoff | Help => true,
        Negate => is_polar,
        _ if is_read_back => false,
        Affirm => is_polar,
        Reqalts | Request => !context.in_form,
        Inform => match act.stated().next() {
            Some((slot, _)) => domain.is_field(slot) == context.in_form,
            None => asked.is_some(),
        },
        _ => true,
    }
}

impl Understander {
    fn paraphrased(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Option<&Anchor> {
        let paraphrases = self.paraphrases.as_deref()?;
        let words = self.pack.splitter.split(sentence);
        // A domain's example may say that these words mean nothing.
        if words.iter().all(|word| word.is_filler()) || self.is_example(&words) {
            return None;
        }
        let vector = domain.encoder.as_ref()?.encode(sentence);
        let anchor = paraphrases.nearest(&vector, is_negative(&paraphrases.negators, &self.pack.splitter, sentence))?;
        let is_kin = anchor.is_bare_value && self.stray_wish(domain, sentence, context).is_some();
        (!is_kin && is_in_place(&anchor.act, domain, context)).then_some(anchor)
    }

    /// Adds what the sentence is a paraphrase of, if its `meanings` come to little.
    pub(super) fn with_paraphrase(
        &self,
        domain: &Domain,
        sentence: &str,
        context: &Context<'_>,
        meanings: Vec<Meaning>,
    ) -> Vec<Meaning> {
        let is_faint = self.paraphrases.is_some() && meanings.iter().map(|it| it.weight).sum::<f32>() <= FAINT;
        let Some(anchor) = is_faint.then(|| self.paraphrased(domain, sentence, context)).flatten() else {
            return meanings;
        };
        let acts = settle::settle(vec![anchor.act.clone()], context, &self.setting(domain, context));
        let is_checked = acts.iter().any(|act| matches!(act.kind, ActType::Inform | ActType::Affirm));
        ranked(
            meanings.into_iter().chain([Meaning { acts, weight: if is_checked { VALUE_WEIGHT } else { ACT_WEIGHT } }]),
        )
    }

    /// What a sentence asks of a search that its meanings leave out: a key that no row has, or else the caller's own
    /// words without a slot.
    pub fn unmet_wish(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Option<Item> {
        let wish = self.stray_wish(domain, sentence, context)?;
        let wish = match self.browsing(domain, sentence, context) {
            Some((_, rest)) => self.stray_wish(domain, &rest, context)?,
            None => wish,
        };
        let is_paraphrase = self.paraphrases.is_some()
            && self.understand_words(domain, sentence, context) != self.understand(domain, sentence, context);
        (!is_paraphrase).then_some(wish)
    }

    /// The likeliest sentences, as many as can be encoded in one turn. The weight of the rest is shared among them.
    pub(super) fn encodable<'a>(&self, domain: &Domain, mut sentences: Vec<(&'a str, f32)>) -> Vec<(&'a str, f32)> {
        if domain.encoder.is_some() && sentences.len() > MOST_ENCODED {
            let mut places = 0..MOST_ENCODED;
            keep_likeliest(&mut sentences, |_| places.next().is_some());
        }
        sentences
    }
}
