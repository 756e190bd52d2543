//! Learning the recogniser: a confirmed value labels the N-best lists before it, and later turns are heard through
//! what many such labels have shown.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Dialogue, Input, Manager};
use crate::act::{ActType, Hypothesis, Scale, Text};
use crate::belief::{Heard, MOST_ATTEMPTS, Weighted};
use crate::domain::{Domain, Field, FieldType, fingerprint, fold};
use crate::policy::{LabelledList, Labels, Recogniser, Sighting};

/// How many of a list's alternatives are kept until a value is confirmed, and the longest, in bytes.
const MOST_ALTERNATIVES: usize = 6;
const LONGEST_ALTERNATIVE: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct List {
    is_scored: bool,
    /// As the recogniser wrote and weighed them, likeliest first.
    sentences: Weighted,
}

/// The answers to the questions about one slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Answers {
    slot: Text,
    lists: Vec<List>,
    /// Set while the slot's value stands confirmed.
    labels: Option<Labels>,
}

/// Whether its values are made of characters and months alone, and so hold no name.
fn is_in_characters(field: &Field) -> bool {
    use FieldType::{Code, Date, Digits, Number, Phone, Postcode};
    matches!(field.kind, Code | Date | Digits | Number | Phone | Postcode)
}

/// A turn that is words alone, with their weights.
fn sentences(input: &Input) -> Option<(Vec<(&str, f32)>, bool)> {
    let list = input.hypotheses.as_deref().filter(|list| !list.is_empty() && input.transcripts.is_none())?;
    let weights = input.weights("hypotheses", list).ok()?;
    let texts = list.iter().map(|hypothesis| hypothesis.text.as_deref().filter(|_| hypothesis.acts.is_none()));
    let sentences = texts.zip(weights).map(|(text, weight)| Some((text?, weight))).collect::<Option<_>>()?;
    // Many recognisers score only their best guess, which leaves the others to their ranks.
    Some((sentences, list.iter().skip(1).any(|it| it.score.is_some_and(|score| score.0 != 0.0))))
}

impl Domain {
    /// The slot's field, if its answers are learnt from. A value that is chosen afresh says nothing of earlier answers.
    fn labelling_field(&self, slot: usize) -> Option<&Field> {
        let slot = &self.slots[slot];
        let field = slot.field().filter(|field| field.is_dictated() && is_in_characters(field))?;
        // A secret code may be so short that even one character and a few bits of its hash give too much away.
        let is_code = matches!(field.kind, FieldType::Code | FieldType::Digits);
        (!(is_code && self.attributes[slot.attribute].sensitive)).then_some(field)
    }

    /// Whether its own dialogues can show anything of the recogniser.
    pub fn learns_recogniser(&self) -> bool {
        (0..self.slots.len()).any(|slot| self.labelling_field(slot).is_some())
    }
}

impl Dialogue {
    /// What each part of the call shows of the recogniser. A task that was run twice counts once.
    pub fn labels(&self) -> Vec<(u16, Labels)> {
        let own = |dialogue: &Self| {
            let all = || dialogue.answers.iter().filter_map(|answers| answers.labels.as_ref());
            Labels {
                sightings: all().flat_map(|labels| labels.sightings.clone()).collect(),
                lists: all().flat_map(|labels| labels.lists.clone()).collect(),
            }
        };
        match &self.runs {
            Some(runs) => runs.parts().map(|(part, dialogue)| (part, own(dialogue))).collect(),
            None => vec![(0, own(self))],
        }
    }
}

impl Manager {
    /// An answer about a code, a date or a number, as a recogniser without this one's habits would have sent it.
    pub(super) fn as_meant(
        &self,
        recogniser: &Recogniser,
        dialogue: &Dialogue,
        input: &Input,
        now: Timestamp,
    ) -> Option<Input> {
        let domain = &*self.domain;
        let context = self.context(dialogue, &dialogue.state.said, now);
        let slot = domain.slot_index(context.said.asked_slot()?)?;
        domain.slots[slot].field().filter(|field| is_in_characters(field))?;
        let (sentences, is_scored) = sentences(input)?;
        let sentences = self.understander.affordable(sentences);
        let put_right = |text| self.understander.without_stand_ins(domain, slot, text, &context, recogniser);
        let texts = Vec::from_iter(sentences.iter().map(|(text, _)| put_right(text)));
        // The power was fitted on dictation, and says nothing of a yes or a no.
        let is_dictation = context.said.kind != ActType::Confirm
            && sentences.iter().any(|(text, _)| text.contains(|c: char| c.is_ascii_digit()));
        let power = recogniser.power(is_scored).filter(|_| is_dictation);
        if power.is_none() && texts.iter().all(Option::is_none) {
            return None;
        }
        let raised = |weight: f32| f64::from(weight).powf(power.map_or(1.0, f64::from));
        let total: f64 = sentences.iter().map(|(_, weight)| f64::from(*weight)).sum();
        let raised_total: f64 = sentences.iter().map(|(_, weight)| raised(*weight)).sum();
        let scale = total / raised_total.max(f64::MIN_POSITIVE);
        let hypothesis = |(&(text, weight), meant): (&(&str, f32), Option<String>)| {
            Hypothesis::of_text(meant.as_deref().unwrap_or(text), Some(scale * raised(weight)))
        };
        let hypotheses = sentences.iter().zip(texts).map(hypothesis).collect();
        Some(Input { scale: Some(Scale::Linear), ..Input::of(hypotheses) })
    }

    /// Keeps a turn that may be an attempt at a value, whether or not it was understood.
    pub(super) fn keep_answer(&self, dialogue: &mut Dialogue, input: &Input, heard: &Heard) -> Option<()> {
        let said = &dialogue.state.said;
        let is_attempt = matches!(said.kind, ActType::Request | ActType::Confreq) || heard.dictated.is_some();
        let slot = said.asked_slot().filter(|_| dialogue.learn && is_attempt)?;
        self.domain.labelling_field(self.domain.slot_index(slot)?)?;
        let (mut sentences, is_scored) = sentences(input)?;
        sentences.retain(|(text, _)| text.len() <= LONGEST_ALTERNATIVE);
        sentences.sort_by(|a, b| b.1.total_cmp(&a.1));
        let kept = sentences.into_iter().take(MOST_ALTERNATIVES).map(|(text, weight)| (text.into(), weight));
        let mut lists = dialogue.answers.extract_if(.., |it| it.slot == slot).last().map_or_default(|it| it.lists);
        lists.push(List { is_scored, sentences: kept.collect() });
        lists.drain(..lists.len().saturating_sub(MOST_ATTEMPTS));
        dialogue.answers.push(Answers { slot: slot.into(), lists, labels: None });
        Some(())
    }

    /// Labels the answers for each value that the caller has just confirmed, and unlabels those taken back.
    pub(super) fn label_confirmed(&self, dialogue: &mut Dialogue) {
        // An identity reads nothing back, and labels its answers when it lets the caller in.
        if dialogue.answers.is_empty() || self.domain.identity.is_some() {
            return;
        }
        let state = &dialogue.state;
        for answers in &mut dialogue.answers {
            let belief = state.belief.slots.iter().find(|belief| belief.slot == answers.slot);
            match belief.filter(|belief| state.memory.form().is_confirmed(belief)).and_then(|it| it.values.first()) {
                Some(_) if answers.labels.is_some() => {}
                Some((value, _)) => answers.labels = self.labels_of(answers, value, &self.names_in(state)),
                None => answers.labels = None,
            }
        }
    }

    /// Labels the answers with the record that a caller was let in as.
    pub(super) fn label_admitted<'a>(&self, dialogue: &mut Dialogue, detail: impl Fn(usize) -> &'a str) {
        let names = self.names_in(&dialogue.state);
        for answers in &mut dialogue.answers {
            let value = self.domain.slot_index(&answers.slot).map(&detail);
            answers.labels = value.and_then(|value| self.labels_of(answers, value, &names));
        }
    }

    /// The words of all that is believed of the form's names.
    fn names_in(&self, state: &crate::task::State) -> Vec<Text> {
        let slots = self.domain.fields().filter(|(_, field)| field.kind == FieldType::Name);
        let names = slots.flat_map(|(slot, _)| &state.belief.slots[slot].values);
        names.flat_map(|(name, _)| name.split(|c: char| !c.is_alphabetic())).map(fold).collect()
    }

    fn labels_of(&self, answers: &Answers, value: &str, names: &[Text]) -> Option<Labels> {
        let field = self.domain.labelling_field(self.domain.slot_index(&answers.slot)?)?;
        let mut lists = Vec::new();
        let mut alignments = Vec::new();
        for List { is_scored, sentences } in &answers.lists {
            let aligned = Vec::from_iter(sentences.iter().map(|(text, _)| self.understander.align(field, text, value)));
            let costs = || aligned.iter().map(|alignment| alignment.as_ref().map_or(usize::MAX, |it| it.cost));
            let least = costs().min();
            if least != costs().max() {
                let labelled = sentences.iter().zip(costs()).map(|((_, weight), cost)| (*weight, Some(cost) == least));
                lists.push(LabelledList { is_scored: *is_scored, alternatives: labelled.collect() });
            }
            alignments.extend(aligned.into_iter().flatten());
        }
        // A word's best evidence is the sentence that came nearest.
        alignments.sort_by_key(|alignment| alignment.cost);
        let value = (fingerprint(&[value]) % u64::from(u32::BITS)) as u8;
        let mut sightings = Vec::<Sighting>::new();
        for (text, word, meant) in alignments.into_iter().flat_map(|alignment| alignment.strays) {
            if !names.contains(&text) && sightings.iter().all(|earlier| earlier.word != word) {
                sightings.push(Sighting { word, meant, value });
            }
        }
        Some(Labels { sightings, lists })
    }
}
