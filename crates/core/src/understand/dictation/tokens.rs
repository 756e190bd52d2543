//! Cuts dictation into tokens, each with the runs of characters that it may stand for.

use smallvec::SmallVec;

use super::sounds::{Clarity, Sounds};
use crate::domain::shape::{Class, symbol, symbols};
use crate::understand::words::{Familiarity, Word};

/// A longer word is no run of dictated letters.
const LONGEST_RUN: usize = 24;

/// The chance of a word that is no part of the value, and of a hesitation.
const NOISE: f32 = 0.005;
const HESITATION: f32 = 0.1;
/// The weight of reading a word as the character that it sounds like.
const SOUNDS_LIKE: f32 = 0.5;

/// The least chance of a mistake that recognisers are known to make.
const OFTEN_CONFUSED: f32 = 0.012;

pub struct Run {
    pub symbols: SmallVec<u8, 8>,
    pub clarity: Clarity,
    pub weight: f32,
}

pub struct Token {
    /// Likeliest first.
    pub runs: SmallVec<Run, 2>,
    /// Whether it is plainly dictation, and no word of an ordinary sentence.
    pub is_plain: bool,
    /// The same, and no everyday word either, as "a" and "I" are.
    pub is_telling: bool,
    /// The chance that it is no part of the value.
    pub noise: f32,
}

impl Token {
    /// Whether it is dictation, or at least sounds like it.
    pub fn may_be_dictated(&self) -> bool {
        self.runs.first().is_some_and(|run| run.weight >= SOUNDS_LIKE)
    }
    pub fn is_one_character(&self) -> bool {
        self.is_plain && self.runs.first().is_some_and(|run| run.symbols.len() == 1)
    }
    fn of(symbols: &[u8], clarity: Clarity) -> Self {
        Self {
            runs: SmallVec::from([Run { symbols: symbols.into(), clarity, weight: 1.0 }]),
            is_plain: true,
            is_telling: true,
            noise: 0.0,
        }
    }
}

/// The characters of the likeliest reading.
pub fn literal(tokens: &[Token]) -> Vec<u8> {
    tokens.iter().filter_map(|token| token.runs.first()).flat_map(|run| run.symbols.iter().copied()).collect()
}

impl Sounds {
    /// Recognisers join dictated letters into words, and more readily so in a name than in a code.
    pub fn tokens(&self, mut words: &[Word], is_name: bool) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(words.len());
        while let [word, rest @ ..] = words {
            words = rest;
            if self.ignored.contains(&word.text) && word.text.len() > 2 {
                continue;
            }
            if let Some((times, next)) = self.repeats.get(&word.text).zip(rest.first()) {
                let mut token = self.token(next, is_name);
                token.runs.iter_mut().for_each(|run| run.symbols = run.symbols.repeat(*times).into());
                if *times == 2 && token.runs.first().is_some_and(|run| run.symbols[..] == symbols("uu")) {
                    token.runs.insert(0, Run { symbols: symbols("w").into(), clarity: Clarity::Plain, weight: 1.0 });
                }
                tokens.push(token);
                words = &rest[1..];
            } else if let Some((initial, after)) = self.by_example(word, rest) {
                tokens.push(Token::of(&[initial], Clarity::Sure));
                words = after;
            } else if let Some(&joined) = rest.first().and_then(|next| self.sure.get(&(word.text.clone() + &next.text)))
            {
                tokens.push(Token::of(&[joined], Clarity::Sure));
                words = &rest[1..];
            } else {
                tokens.push(self.token(word, is_name));
            }
        }
        tokens
    }

    /// "P for Peter": the letter, and the words that are left. The word is heard better than its letter.
    pub fn by_example<'a>(&self, letter: &Word, rest: &'a [Word]) -> Option<(u8, &'a [Word])> {
        let written = letter.text.parse().ok().filter(char::is_ascii_alphabetic).and_then(symbol);
        // "You for Uniform".
        let sounded = || {
            self.readings
                .get(&letter.text)?
                .iter()
                .find(|run| matches!(run[..], [one] if Class::LETTERS.has(one)))
                .map(|run| run[0])
        };
        let said = written.or_else(sounded)?;
        self.as_in.iter().find_map(|phrase| {
            let (link, [example, after @ ..]) = rest.split_at_checked(phrase.len())? else { return None };
            let initial = example.text.chars().next().and_then(symbol)?;
            let is_link = link.iter().map(|word| &word.text).eq(phrase);
            let is_example = example.text.len() > 2 && !example.is_numeric();
            // "W for Juliet" may be W, 4, J, but "I for Alpha" is a misheard A.
            let is_alike = self.chances(Clarity::Plain, said)[usize::from(initial)] >= OFTEN_CONFUSED;
            let is_agreed = match written {
                Some(_) => is_alike || !self.readings.contains_key(&link[0].text) || link.len() > 1,
                None => is_alike && self.sure.contains_key(&example.text),
            };
            (is_link && is_example && is_agreed).then_some((initial, after))
        })
    }

    fn token(&self, word: &Word, is_name: bool) -> Token {
        if let Some(&said) = self.sure.get(&word.text) {
            return Token::of(&[said], Clarity::Sure);
        }
        let is_number =
            !word.is_in_figures() && word.text.len() > 1 && word.stem.bytes().all(|byte| byte.is_ascii_digit());
        let written = symbols(if is_number { &word.stem } else { &word.text });
        let has_digit = written.iter().any(|&symbol| symbol < 10);
        let sounds_like = self.readings.get(&word.text).map_or(&[][..], Vec::as_slice);
        let is_word = word.familiarity != Familiarity::Unknown || !sounds_like.is_empty();
        let as_written = match written.len() {
            1 => 1.0,
            _ if has_digit => 1.0,
            2 if is_word => 0.3,
            2 => 1.0,
            3 if is_word && !is_name => 0.03,
            3 => 0.4,
            _ if is_name => 0.2,
            _ => 0.004,
        };
        let plain = |symbols: &[u8], weight| Run { symbols: symbols.into(), clarity: Clarity::Plain, weight };
        let mut runs: SmallVec<Run, 2> = sounds_like.iter().map(|symbols| plain(symbols, SOUNDS_LIKE)).collect();
        if (1..=LONGEST_RUN).contains(&written.len()) {
            runs.push(plain(&written, as_written));
        }
        // "Seventy-five, oh" is written 7500 or 75000.
        let zeros = written.iter().rev().take_while(|&&symbol| symbol == 0).count();
        if zeros > 1 && zeros < written.len() && written.len() <= LONGEST_RUN {
            runs.push(plain(&written[..=written.len() - zeros], 0.1));
        }
        let is_plain = has_digit || as_written == 1.0;
        if let Some(&initial) = written.first().filter(|_| !is_plain && written.len() > 2) {
            runs.push(Run { symbols: SmallVec::from([initial]), clarity: Clarity::Vague, weight: 0.05 });
        }
        runs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // "Uh" may be U H.
        let noise = if self.ignored.contains(&word.text) { HESITATION } else { NOISE * f32::from(!is_plain) };
        Token { runs, is_plain, is_telling: is_plain && (has_digit || word.familiarity > Familiarity::Grammar), noise }
    }
}
