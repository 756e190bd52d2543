//! Decides whether a turn is an attempt at a dictated value, and adds it to the attempts before it.

use super::codes::{self, Hearing};
use super::lattice::Lattice;
use super::names::NameEvidence;
use super::tokens::Token;
use super::{allowed, literal};
use crate::act::{Act, ActType, DONTCARE, Text};
use crate::belief::{Attempt, Dictated, Weighted, weight_of};
use crate::domain::shape::{Class, Shape};
use crate::domain::{Domain, Field, FieldType};

use crate::understand::{Context, Meaning, Understander};

/// How many of a turn's alternatives are kept as evidence, and how many characters of each.
const MOST_ALTERNATIVES: usize = 6;
const LONGEST_ALTERNATIVE: usize = 160;
/// The chance that a date was misheard as any one other.
const STRAY_DATE: f32 = 0.01;
/// How sure a value is that came whole, at the first attempt and with no alternative, as typed words do.
const UNRIVALLED: f32 = 0.97;

/// How many characters a recogniser may drop from a value that was said whole.
const MOST_LOST: usize = 2;
/// A reply to a read-back with this many digits, and no other meaning, is the number again.
const DIGITS_OF_A_CORRECTION: usize = 6;

/// One hypothesis, with what it means as a sentence.
pub(super) struct Alternative<'a> {
    pub text: &'a str,
    pub weight: f32,
    pub meanings: Vec<Meaning>,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    None,
    Likely,
    /// It counts even where the words could mean something else.
    Clear,
}

/// One turn in answer to a question about a dictated field.
pub(super) struct Taking<'a> {
    pub understander: &'a Understander,
    pub domain: &'a Domain,
    pub context: &'a Context<'a>,
    pub slot: &'a Text,
    pub field: &'a Field,
    /// Likeliest first.
    pub alternatives: Vec<Alternative<'a>>,
}

/// The attempts that gave characters one by one.
#[derive(Default)]
pub(super) struct Spellings<'a> {
    pub hearings: Vec<Hearing<'a>>,
    /// The characters of each, as they were most likely heard.
    pub letters: Vec<Vec<u8>>,
    /// Whether each came as single characters and nothing else.
    pub are_clean: Vec<bool>,
}

impl Understander {
    fn tokens(&self, field: &Field, text: &str) -> Vec<Token> {
        let sounds = &self.pack.sounds;
        let mut text = text.chars().take(LONGEST_ALTERNATIVE).collect::<String>();
        for (&sign, word) in &sounds.written {
            if text.contains(sign) {
                text = text.replace(sign, &format!(" {word} "));
            }
        }
        sounds.tokens(&self.pack.splitter.split(&text), field.kind == FieldType::Name)
    }

    pub(super) fn spellings(&self, field: &Field, dictated: &Dictated) -> Spellings<'_> {
        let mut all = Spellings::default();
        for attempt in &dictated.attempts {
            let Attempt::Spelt(texts) = attempt else { continue };
            for (rank, (text, weight)) in texts.iter().enumerate() {
                let tokens = self.tokens(field, text);
                all.letters.extend((rank == 0).then(|| literal(&tokens)));
                all.are_clean.extend((rank == 0).then(|| tokens.iter().all(Token::is_one_character)));
                let lattice = Lattice::new(&tokens, &self.pack.sounds);
                all.hearings.push(Hearing { attempt: all.letters.len() - 1, weight: *weight, lattice });
            }
        }
        all
    }
}

impl Taking<'_> {
    fn tokens(&self, text: &str) -> Vec<Token> {
        self.understander.tokens(self.field, text)
    }

    fn allowed(&self, scored: (Text, f32)) -> Option<(Text, f32)> {
        allowed(self.field, self.context, scored)
    }

    /// Whether an act gives a whole value to another slot that is dictated in characters.
    fn is_for_another_code(&self, act: &Act) -> bool {
        let others = act.stated().filter(|(slot, _)| slot != self.slot);
        let mut fields = others.filter_map(|(slot, _)| self.domain.field_named(slot));
        fields.any(|field| {
            matches!(field.kind, FieldType::Postcode | FieldType::Code | FieldType::Phone | FieldType::Email)
        })
    }

    fn characters(&self, texts: &Weighted) -> Vec<u8> {
        texts.first().map_or_default(|(text, _)| literal(&self.tokens(text)))
    }

    /// Whether this turn gives just the characters that the last attempt lacked.
    fn completes(&self, dictated: &Dictated) -> bool {
        let Some(Attempt::Spelt(last)) = dictated.attempts.last() else { return false };
        let fits = |characters: &[u8]| self.field.shapes.iter().any(|shape| shape.fit(characters).is_some());
        let is_dictated = self.alternatives.first().is_some_and(|it| self.tokens(it.text).iter().all(|it| it.is_plain));
        let last = self.characters(last);
        is_dictated && !fits(&last) && fits(&[last, self.characters(&self.texts())].concat())
    }

    /// The values that the alternatives give as sentences.
    fn values(&self) -> Weighted {
        let mut values = Weighted::new();
        for alternative in &self.alternatives {
            for meaning in &alternative.meanings {
                let stated = meaning.acts.iter().filter(|act| act.kind != ActType::Deny).flat_map(Act::stated);
                let given: Vec<&str> = stated.filter(|(slot, _)| slot == self.slot).map(|(_, value)| value).collect();
                let share = alternative.weight * meaning.weight / given.len() as f32;
                for value in given {
                    match values.iter_mut().find(|(known, _)| known == value) {
                        Some((_, weight)) => *weight += share,
                        None => values.push((value.into(), share)),
                    }
                }
            }
        }
        values.sort_by(|a, b| b.1.total_cmp(&a.1));
        values.truncate(2 * MOST_ALTERNATIVES);
        values
    }

    /// How surely the likeliest alternative is characters given one by one.
    fn spelling(&self, is_expected: bool) -> Spelling {
        let tokens = self.alternatives.first().map_or_default(|best| self.tokens(best.text));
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

    /// Whether a read-back is answered with a number that was heard too badly to be a value.
    pub fn is_garbled_number(&self, best: &[Act]) -> bool {
        let digits = self.characters(&self.texts()).into_iter().filter(|&symbol| Class::DIGITS.has(symbol));
        let is_bare = |act: &Act| act.kind == ActType::Negate && act.items.is_empty();
        self.context.said.kind == ActType::Confirm
            && self.field.kind == FieldType::Phone
            && best.iter().all(is_bare)
            && digits.count() >= DIGITS_OF_A_CORRECTION
    }

    /// Adds the turn as an attempt, unless its best meaning is something else.
    pub fn attempt(&self, dictated: &mut Dictated, best: &[Act]) -> bool {
        let said = self.context.said;
        let values = self.values();
        let given = best.iter().filter(|act| act.kind != ActType::Deny).find_map(|act| act.value_of(self.slot));
        let is_asked = matches!(said.kind, ActType::Request | ActType::Confreq);
        let completes = is_asked && self.completes(dictated);
        let is_spelling_due = is_asked && dictated.is_hard() && !dictated.attempts.is_empty();
        let spelt = if completes { Spelling::Clear } else { self.spelling(is_spelling_due) };
        let is_short = |given: &str| self.field.min.is_some_and(|least| (given.len() as f64) < least);
        let given = given
            .filter(|given| self.field.kind != FieldType::Digits || self.field.shapes.is_empty() || !is_short(given));
        // A value that the field does not allow is refused aloud, and not bent into one that it does.
        let is_refused = given.is_some_and(|given| self.allowed((given.into(), 1.0)).is_none());
        let is_choice = !is_asked && given.is_some_and(|given| said.stated().any(|(_, value)| value == given));
        let is_idle =
            |act: &Act| matches!(act.kind, ActType::Ack | ActType::Affirm | ActType::Hello | ActType::Thankyou);
        let is_answer = is_asked && (best.is_empty() || spelt == Spelling::Likely && best.iter().all(is_idle));
        let is_answer = is_answer || self.is_garbled_number(best);
        let is_beyond_shapes = given.is_some_and(|given| given == DONTCARE || given.starts_with('+'));
        let is_for_another = given.is_none() && best.iter().any(|act| self.is_for_another_code(act));
        if is_choice
            || is_refused
            || is_for_another
            || is_beyond_shapes
            || !(is_answer || given.is_some() || spelt == Spelling::Clear)
        {
            return false;
        }
        if let Some(refused) = said.value_of(self.slot).filter(|_| said.kind == ActType::Confirm) {
            dictated.refuse(&[refused.into()]);
        }
        dictated.tries = dictated.tries.saturating_add(1);
        let is_coded = !self.field.shapes.is_empty();
        let is_first = dictated.attempts.is_empty();
        let was_unfinished = std::mem::take(&mut dictated.is_unfinished) || completes;
        let is_small_part = |given: &str| self.characters(&self.texts()).len() > given.len() + 2;
        // In a longer sentence, only the value is dictation.
        let is_in_sentence = given.is_some()
            && (best.iter().flat_map(Act::stated).count() > 1
                || spelt != Spelling::Clear
                || given.is_some_and(is_small_part));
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
            // People write them in groups.
            FieldType::Phone => text.replace([' ', '-', '/', '(', ')'], "").contains(value),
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
        let characters = |texts: &Weighted| self.characters(texts);
        let length = |texts: &Weighted| characters(texts).len();
        let least = self.field.shapes.iter().map(Shape::least_said).min().unwrap_or(0);
        let most = self.field.shapes.iter().map(|shape| shape.positions.len()).max().unwrap_or(0);
        let mut texts = self.texts();
        let own_length = length(&texts);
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
        let usual =
            self.field.region.filter(|_| self.field.kind == FieldType::Phone).map(|it| it.phones[0].least_said());
        // A caller who is told to go on, and says nearly all of it again, has finished.
        let is_said_again =
            was_unfinished && own_length + MOST_LOST >= usual.unwrap_or(least) && own_length > MOST_LOST;
        let is_short = !is_whole && !is_said_again && length(&texts) + slack < usual.unwrap_or(least);
        dictated.is_unfinished = is_short && dictated.candidates.is_empty() && (slack == 0 || !dictated.is_hard());
        texts
    }

    fn decode(&self, dictated: &Dictated) -> Vec<(Text, f32)> {
        let said = Vec::from_iter(dictated.said());
        let spelt = self.understander.spellings(self.field, dictated);
        match self.field.kind {
            FieldType::Name => NameEvidence { names: self.domain.language.names(), said, spelt }.decode(),
            FieldType::Date => pooled(&said),
            _ => codes::decode(self.field, &spelt.hearings, spelt.letters.len()),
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
