//! Takes down codes, names and dates of birth from whole N-best lists, over as many attempts as it takes.

mod codes;
mod lattice;
mod mending;
mod names;
mod sounds;
mod tokens;

pub(super) use sounds::Sounds;
pub(super) use tokens::literal;

use self::codes::Hearing;
use self::lattice::Lattice;
use self::names::NameEvidence;
use self::tokens::Token;
use super::meaning::scaled;
use super::words::Word;
use super::{Context, Meaning, Understander, ranked};
use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::belief::{Attempt, Dictated, Weighted, weight_of};
use crate::domain::names::Names;
use crate::domain::shape::Shape;
use crate::domain::{Domain, Field, FieldType};

/// How many of a turn's alternatives are kept as evidence, and how many characters of each.
const MOST_ALTERNATIVES: usize = 6;
const LONGEST_ALTERNATIVE: usize = 160;
/// The chance that a date was misheard as any one other.
const STRAY_DATE: f32 = 0.01;
/// How sure a value is that came whole, at the first attempt and with no alternative, as typed words do.
const UNRIVALLED: f32 = 0.97;

/// One hypothesis, with what it means as a sentence.
struct Alternative<'a> {
    text: &'a str,
    weight: f32,
    meanings: Vec<Meaning>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    None,
    Likely,
    /// It counts even where the words could mean something else.
    Clear,
}

/// One turn in answer to a question about a dictated field.
struct Taking<'a> {
    understander: &'a Understander,
    domain: &'a Domain,
    context: &'a Context<'a>,
    slot: &'a Text,
    field: &'a Field,
    /// Likeliest first.
    alternatives: Vec<Alternative<'a>>,
}

impl Understander {
    /// The meanings of a turn that may be an attempt at `dictated`, and whether it was. If so it has been added.
    pub fn understand_dictation<'a>(
        &self,
        domain: &Domain,
        sentences: impl IntoIterator<Item = (&'a str, f32)>,
        context: &Context<'_>,
        field: &Field,
        dictated: &mut Dictated,
    ) -> (Vec<Meaning>, bool) {
        let understood =
            |(text, weight)| Alternative { text, weight, meanings: self.understand(domain, text, context) };
        let mut alternatives: Vec<_> = sentences.into_iter().map(understood).collect();
        alternatives.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let plain = ranked(alternatives.iter().flat_map(|one| scaled(one.meanings.clone(), one.weight)));
        let slot = dictated.slot.clone();
        let taking = Taking { understander: self, domain, context, slot: &slot, field, alternatives };
        let best = plain.first().filter(|best| best.weight > 0.3).map_or(&[][..], |best| &best.acts);
        if !taking.mend(dictated) && !taking.attempt(dictated, best) {
            return (plain, false);
        }
        let is_about_another = |act: &&Act| act.kind == ActType::Inform && act.value_of(&slot).is_none();
        let has_value = best.iter().any(|act| act.value_of(&slot).is_some());
        let beside = best.iter().filter(is_about_another).filter(|_| has_value).cloned();
        let heard = match dictated.candidates.first() {
            Some((value, _)) => Act::new(ActType::Inform, [Item::new(slot.clone(), value.clone())]),
            None if dictated.is_unfinished => Act::bare(ActType::Ack),
            None => return (plain, true),
        };
        let weight = taking.alternatives.iter().map(|one| one.weight).sum();
        (vec![Meaning { acts: beside.chain([heard]).collect(), weight }], true)
    }
}

impl Taking<'_> {
    fn sounds(&self) -> &'static Sounds {
        &self.understander.pack.sounds
    }

    fn words(&self, text: &str) -> Vec<Word> {
        let mut text = text.chars().take(LONGEST_ALTERNATIVE).collect::<String>();
        for (&sign, word) in &self.sounds().written {
            text = text.replace(sign, &format!(" {word} "));
        }
        self.understander.pack.splitter.split(&text)
    }

    fn tokens(&self, text: &str) -> Vec<Token> {
        self.sounds().tokens(&self.words(text), self.field.kind == FieldType::Name)
    }

    fn allowed(&self, (value, score): (Text, f32)) -> Option<(Text, f32)> {
        Some((self.field.canonical(&value).filter(|value| self.field.allows(value, self.context.now.date()))?, score))
    }

    fn mend(&self, dictated: &mut Dictated) -> bool {
        let is_read_back = self.context.said.kind == ActType::Confirm && self.field.kind != FieldType::Date;
        let read_back = self.context.said.value_of(self.slot).filter(|_| is_read_back);
        let Some((value, best)) = read_back.zip(self.alternatives.first()) else { return false };
        let mended = self.sounds().mended(value, &self.words(best.text));
        let mended: Vec<_> = mended.into_iter().filter_map(|one| self.allowed(one)).collect();
        if mended.is_empty() {
            return false;
        }
        dictated.refuse(&[value.into()]);
        dictated.conclude(mended);
        true
    }

    /// The values that the alternatives give as sentences.
    fn values(&self) -> Weighted {
        let mut values = Weighted::new();
        for alternative in &self.alternatives {
            for meaning in &alternative.meanings {
                let informs = meaning.acts.iter().filter(|act| act.kind == ActType::Inform);
                let Some(value) = informs.filter_map(|act| act.value_of(self.slot)).next_back() else { continue };
                match values.iter_mut().find(|(known, _)| known == value) {
                    Some((_, weight)) => *weight += alternative.weight * meaning.weight,
                    None => values.push((value.into(), alternative.weight * meaning.weight)),
                }
            }
        }
        values.sort_by(|a, b| b.1.total_cmp(&a.1));
        values.truncate(2 * MOST_ALTERNATIVES);
        values
    }

    /// How surely the likeliest alternative is characters given one by one.
    fn spelling(&self, is_expected: bool) -> Spelling {
        let tokens = self.alternatives.first().map_or(Vec::new(), |best| self.tokens(best.text));
        let share =
            |holds: fn(&Token) -> bool| tokens.iter().filter(|it| holds(it)).count() as f32 / tokens.len() as f32;
        let plain = share(|token| token.is_plain);
        let alike = share(Token::may_be_dictated);
        let length = literal(&tokens).len();
        let is_likely = match self.field.kind {
            _ if length < 2 || !tokens.iter().any(|token| token.is_telling) => false,
            FieldType::Date => false,
            FieldType::Name if is_expected => tokens.len() > 1,
            FieldType::Name => plain >= 0.4 && tokens.len() > 2,
            _ => plain >= 0.33 || alike >= 0.6,
        };
        match is_likely {
            true if alike >= 0.75 && length > 2 => Spelling::Clear,
            true => Spelling::Likely,
            false => Spelling::None,
        }
    }

    /// Adds the turn as an attempt, unless its best meaning is something else.
    fn attempt(&self, dictated: &mut Dictated, best: &[Act]) -> bool {
        let said = self.context.said;
        let values = self.values();
        let given = best.iter().filter(|act| act.kind == ActType::Inform).find_map(|act| act.value_of(self.slot));
        let is_asked = matches!(said.kind, ActType::Request | ActType::Confreq);
        let spelt = self.spelling(is_asked && dictated.is_hard() && !dictated.attempts.is_empty());
        let is_short = |given: &str| self.field.min.is_some_and(|least| (given.len() as f64) < least);
        let given = given
            .filter(|given| self.field.kind != FieldType::Digits || self.field.shapes.is_empty() || !is_short(given));
        // A value that the field does not allow is refused aloud, and not bent into one that it does.
        let is_refused = given.is_some_and(|given| self.allowed((given.into(), 1.0)).is_none());
        let is_choice = !is_asked && given.is_some_and(|given| said.stated().any(|(_, value)| value == given));
        let is_idle =
            |act: &Act| matches!(act.kind, ActType::Ack | ActType::Affirm | ActType::Hello | ActType::Thankyou);
        let is_answer = is_asked && (best.is_empty() || spelt == Spelling::Likely && best.iter().all(is_idle));
        let is_beyond_shapes = given.is_some_and(|given| given == DONTCARE || given.starts_with('+'));
        if is_choice || is_refused || is_beyond_shapes || !(is_answer || given.is_some() || spelt == Spelling::Clear) {
            return false;
        }
        if let Some(refused) = said.value_of(self.slot).filter(|_| said.kind == ActType::Confirm) {
            dictated.refuse(&[refused.into()]);
        }
        dictated.tries = dictated.tries.saturating_add(1);
        let is_coded = !self.field.shapes.is_empty();
        let is_first = dictated.attempts.is_empty();
        let was_unfinished = std::mem::take(&mut dictated.is_unfinished);
        // In a longer sentence, only the value is dictation.
        let is_in_sentence = given.is_some() && (best.len() > 1 || spelt == Spelling::None);
        let attempt = match spelt != Spelling::None {
            _ if is_coded && is_in_sentence => Attempt::Spelt(values.clone()),
            true if is_coded => Attempt::Spelt(self.with_piece_before(dictated, was_unfinished, given.is_some())),
            true if !is_first => Attempt::Spelt(self.texts()),
            _ if values.is_empty() => return true,
            _ => Attempt::Said(values.clone()),
        };
        dictated.add(attempt);
        if dictated.is_unfinished {
            dictated.candidates.clear();
            return true;
        }
        let mut scores = self.decode(dictated);
        if let ([(only, _)], [alternative]) = (&values[..], &self.alternatives[..])
            && self.is_exact(only, alternative.text, is_first)
        {
            let total: f32 = scores.iter().map(|(_, score)| score).sum();
            scores.retain(|(value, _)| value != only);
            scores.push((only.clone(), (total * UNRIVALLED / (1.0 - UNRIVALLED)).max(1.0)));
        }

        dictated.conclude(scores.into_iter().filter_map(|one| self.allowed(one)));
        true
    }

    /// Whether a value came as it would be typed, or else cleanly spelt, so that there is nothing to guess.
    fn is_exact(&self, value: &str, text: &str, is_first: bool) -> bool {
        match self.field.kind {
            FieldType::Date => is_first,
            FieldType::Name if is_first => true,
            // A spelling may be of one part of the name.
            FieldType::Name => value.contains(' ') && self.tokens(text).iter().all(Token::is_one_character),
            _ => {
                let text = text.to_uppercase();
                text.contains(value) || text.contains(&value.replace(|c: char| !c.is_alphanumeric(), ""))
            }
        }
    }

    fn texts(&self) -> Weighted {
        let text = |one: &Alternative<'_>| (one.text.chars().take(LONGEST_ALTERNATIVE).collect(), one.weight);
        self.alternatives.iter().take(MOST_ALTERNATIVES).map(text).collect()
    }

    /// The turn's words, after the last attempt's if both are pieces of one value. Notes whether more is to come.
    fn with_piece_before(&self, dictated: &mut Dictated, was_unfinished: bool, is_whole: bool) -> Weighted {
        let characters = |texts: &Weighted| texts.first().map_or(Vec::new(), |(text, _)| literal(&self.tokens(text)));
        let length = |texts: &Weighted| characters(texts).len();
        let least = self.field.shapes.iter().map(Shape::least_said).min().unwrap_or(0);
        let most = self.field.shapes.iter().map(|shape| shape.positions.len()).max().unwrap_or(0);
        let mut texts = self.texts();
        if let Some(Attempt::Spelt(piece)) = dictated.attempts.last().filter(|_| was_unfinished && !is_whole)
            && length(&texts) < least
            // The caller may have begun again.
            && !(length(&texts) > length(piece) && characters(&texts).starts_with(&characters(piece)))
            && length(piece) + length(&texts) <= most
        {
            let start = &piece[0].0;
            texts.iter_mut().for_each(|(text, _)| *text = format!("{start} {text}").into());
            dictated.attempts.pop();
            dictated.tries -= 1;
        }
        // One character short is more likely a mishearing than a pause, unless every character is a digit.
        let slack = usize::from(!matches!(self.field.kind, FieldType::Phone | FieldType::Digits));
        let is_short = !is_whole && length(&texts) + slack < least;
        dictated.is_unfinished = is_short && dictated.candidates.is_empty() && (slack == 0 || !dictated.is_hard());
        texts
    }

    fn decode(&self, dictated: &Dictated) -> Vec<(Text, f32)> {
        let mut said = Vec::new();
        let mut hearings = Vec::new();
        let mut letters = Vec::new();
        for attempt in &dictated.attempts {
            match attempt {
                Attempt::Said(values) => said.push(values),
                Attempt::Spelt(texts) => {
                    for (rank, (text, weight)) in texts.iter().enumerate() {
                        let tokens = self.tokens(text);
                        letters.extend((rank == 0).then(|| literal(&tokens)));
                        let lattice = Lattice::new(&tokens, self.sounds());
                        hearings.push(Hearing { attempt: letters.len() - 1, weight: *weight, lattice });
                    }
                }
            }
        }
        match self.field.kind {
            FieldType::Name => {
                NameEvidence { names: Names::of(self.domain.language), said, spelt: &hearings, letters }.decode()
            }
            FieldType::Date => pooled(&said),
            _ => codes::decode(self.field, &hearings, letters.len()),
        }
    }
}

/// Each value that was heard, by how well it explains every attempt.
fn pooled(attempts: &[&Weighted]) -> Vec<(Text, f32)> {
    let mut values: Vec<&Text> = attempts.iter().flat_map(|values| values.iter().map(|(value, _)| value)).collect();
    values.sort();
    values.dedup();
    let score = |value: &Text| attempts.iter().map(|values| STRAY_DATE + weight_of(values, value)).product();
    values.into_iter().map(|value| (value.clone(), score(value))).collect()
}
