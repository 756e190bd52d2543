//! Quantities and strings of digits, in words or in figures.

use super::cues::{Cues, Cursor, split_digits};
use crate::act::Text;
use crate::domain::fold;
use crate::understand::words::Word;

/// "twelve", "1,200", "minus three", "two point five", "2 million", "half a dozen", "one and three quarters"
pub fn number(cursor: &mut Cursor<'_>, cues: &Cues, sentence: &str) -> Option<Text> {
    let before = &sentence[..cursor.peek()?.span.start];
    let is_signed = before.strip_suffix(['-', '−']).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
    let is_negative = cursor.skip(&cues.minus) || is_signed || before.trim() == "-";
    let size = Quantity { cues, sentence }.read(cursor)?;
    written(if is_negative && size != 0.0 { -size } else { size })
}

/// Without the dust that arithmetic leaves: 2.33 thousand is 2330.
pub fn written(number: f64) -> Option<Text> {
    let rounded = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().ok()? };
    rounded.is_finite().then(|| rounded.to_string().into())
}

/// The number of an ordinal such as "3rd" or "troisième".
pub fn ordinal(word: &Word, cues: &Cues) -> Option<i32> {
    let (figures, ending) = split_digits(&word.stem);
    let in_figures = figures.parse().ok().filter(|_| cues.values.ordinal_endings.get(&fold(ending)).is_some());
    in_figures.or_else(|| cues.entries.ordinals.get(&word.text).filter(|number| *number > 0))
}

/// Whether nothing of weight comes before the next pause.
pub fn ends_phrase(cursor: Cursor<'_>) -> bool {
    !cursor.runs_on() || cursor.peek().is_some_and(Word::is_filler)
}

/// What the half of "three million and a half" is half of.
fn unit_of(whole: f64) -> f64 {
    [1e9, 1e6].into_iter().find(|unit| whole >= *unit && whole % unit == 0.0).unwrap_or(1.0)
}

struct Quantity<'a> {
    cues: &'a Cues,
    sentence: &'a str,
}

impl Quantity<'_> {
    fn read(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        let mut total = self.term(cursor)?;
        // "2 million 500 thousand": each term fits in the zeros of those before it.
        while total >= 100.0 && cursor.runs_on() && !cursor.behind().last()?.is_in_figures() {
            let rest = cursor.attempt(|cursor| {
                cursor.skip(&self.cues.values.and);
                let rest = self.term(cursor)?;
                (rest >= 1.0 && total % 10_f64.powf(rest.log10().floor() + 1.0) == 0.0).then_some(rest)
            });
            let Some(rest) = rest else { break };
            total += rest;
        }
        Some(total)
    }

    /// A count with its scales and its fraction.
    fn term(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        let mut size = match cursor.attempt(|cursor| self.fraction(cursor)) {
            Some(fraction) => fraction,
            None => {
                let whole = cursor.attempt(|cursor| self.decimal(cursor)).or_else(|| self.one_of_a_scale(cursor))?;
                whole + self.added_fraction(cursor).map_or(0.0, |fraction| fraction * unit_of(whole))
            }
        };
        while let Some(scale) = cursor.attempt(|cursor| self.scale(cursor, size < 1.0)) {
            // In "one million two hundred thousand", the last word multiplies only the two hundred.
            let scaled = if size > 1e3 * scale && scale >= 1e3 && size % scale > 0.0 { size % scale } else { size };
            size += scaled * (scale - 1.0) + self.added_fraction(cursor).unwrap_or(0.0) * scale;
        }
        Some(size)
    }

    /// The "a" of "a dozen".
    fn one_of_a_scale(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        let has_article =
            cursor.skip(&self.cues.one) || cursor.at == 0 && self.cues.values.bundles.holds(cursor.peek()?);
        self.scale(&mut cursor.clone(), false).filter(|_| has_article).map(|_| 1.0)
    }

    fn scale(&self, cursor: &mut Cursor<'_>, follows_fraction: bool) -> Option<f64> {
        if follows_fraction {
            cursor.skip(&self.cues.links);
            cursor.skip(&self.cues.one);
        }
        cursor.runs_on().then_some(())?;
        cursor.word(|word| self.scale_called(&word.text))
    }

    fn scale_called(&self, text: &str) -> Option<f64> {
        let words = &self.cues.values;
        words.powers.get(text).map(|power| 10_f64.powi(power)).or_else(|| words.bundles.get(text).map(f64::from))
    }

    /// The end of "one and a half" or of "2 1/4".
    fn added_fraction(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        cursor.attempt(|cursor| {
            let is_joined = cursor.skip(&self.cues.values.and) || cursor.runs_on() && cursor.peek()?.text.contains('/');
            self.fraction(cursor).filter(|fraction| is_joined && *fraction < 1.0)
        })
    }

    /// "3/4", "half", "a third", "five eighths"
    fn fraction(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        let cues = self.cues;
        let slashed = |word: &Word| {
            let (above, below) = word.text.split_once('/')?;
            Some(f64::from(above.parse::<u32>().ok()?) / f64::from(below.parse::<u32>().ok().filter(|n| *n > 0)?))
        };
        if let Some(fraction) = cursor.word(slashed) {
            return Some(fraction);
        }
        // "Twenty and one fifth" may have been joined into twenty-one.
        let is_joined =
            self.sentence[cursor.peek()?.span.clone()].split(' ').any(|it| cues.values.and.get(it).is_some());
        let count = cursor.number(1..=99_999).or_else(|| cursor.skip(&cues.one).then_some(1));
        (!is_joined && (count.is_none() || cursor.runs_on())).then_some(())?;
        let named = cursor.take(&cues.values.parts).filter(|parts| count.is_some() || *parts != 3);
        let parts = named.or_else(|| {
            cursor.word(|word| {
                let (figures, ending) = split_digits(&word.stem);
                let singular = ending.strip_suffix('s').or((count == Some(1)).then_some(ending))?;
                cues.values.ordinal_endings.get(&fold(singular))?;
                figures.parse().ok().filter(|parts| *parts > 2 && count.is_some() && !word.is_in_figures())
            })
        })?;
        // Not "half board", nor "a third person".
        let is_whole = ends_phrase(*cursor) || self.scale(&mut cursor.clone(), true).is_some();
        (is_whole || named.is_some() && self.follows_and(*cursor))
            .then(|| f64::from(count.unwrap_or(1)) / f64::from(parts))
    }

    /// Whether the fraction just read is that of "two and a half kilos".
    fn follows_and(&self, cursor: Cursor<'_>) -> bool {
        cursor.behind().iter().rev().take(3).any(|word| self.cues.values.and.holds(word))
    }

    /// "12", "1 234 567", "10k", "two point five", "point five"
    fn decimal(&self, cursor: &mut Cursor<'_>) -> Option<f64> {
        let cues = self.cues;
        let first = cursor.peek()?;
        let mut scale = 1.0;
        let mut figures = String::from("0");
        if !cues.point.holds(first) {
            let stem = cursor.word(|word| word.is_numeric().then_some(word.stem.as_str()))?;
            let bare = stem.trim_end_matches(char::is_alphabetic);
            if bare.len() < stem.len() {
                scale = self.scale_called(&stem[bare.len()..])?;
            }
            figures = self.without_groups(bare)?;
        }
        let before = &self.sentence[..first.span.start];
        if first.is_in_figures() && before.strip_suffix('.').is_some_and(|it| it.is_empty() || it.ends_with([' ', '-']))
        {
            figures.insert_str(0, "0.");
        }
        if first.is_in_figures() && first.text.len() <= 3 {
            let is_group = |word: &&Word| {
                let (group, rest) = split_digits(&word.text);
                group.len() == 3 && !word.after_pause && !word.is_attached && !rest.contains(char::is_alphabetic)
            };
            while let Some(group) = cursor.word(|word| Some(word).filter(is_group)) {
                figures.push_str(&group.text.replace(',', "."));
            }
        }
        match cursor.attempt(|cursor| cursor.take(&cues.point).and_then(|_| self.decimals(cursor))) {
            Some(decimals) => figures = format!("{figures}.{decimals}"),
            None if cues.point.holds(first) => return None,
            None => {}
        }
        Some(figures.parse::<f64>().ok()? * scale)
    }

    /// The digits after the point, short of the scale in "two point five million".
    fn decimals(&self, cursor: &mut Cursor<'_>) -> Option<Text> {
        let is_scaled = |word: &Word| word.stem.len() > 2 && word.stem.ends_with("00") && !word.is_in_figures();
        let end = cursor.words[cursor.at..].iter().position(is_scaled).map_or(cursor.words.len(), |at| cursor.at + at);
        let mut within = Cursor { words: &cursor.words[..end], at: cursor.at };
        digits(&mut within, self.cues).inspect(|_| cursor.at = within.at)
    }

    /// Figures without the marks between thousands, and with a point for the decimal mark.
    fn without_groups(&self, figures: &str) -> Option<String> {
        let (group_mark, decimal_mark) = if self.cues.decimal_comma { ('.', ',') } else { (',', '.') };
        let whole = figures.split(decimal_mark).next()?;
        let is_grouped = whole.split(group_mark).skip(1).all(|group| group.len() == 3) && !whole.starts_with("0.");
        (!figures[whole.len()..].contains(group_mark)).then_some(())?;
        let plain = if is_grouped { figures.replace(group_mark, "") } else { figures.to_owned() };
        Some(plain.replace(decimal_mark, "."))
    }
}

/// "oh one two double three", "01632 960-100"
pub fn digits(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<Text> {
    let mut digits = Text::default();
    let group = |cursor: &mut Cursor<'_>, is_first: bool| {
        let times = cursor.take(&cues.repeats).unwrap_or(1);
        if cursor.skip(&cues.zero) {
            // "Oh, it is..." begins no number.
            let is_followed = cursor.runs_on()
                && cursor
                    .peek()
                    .is_some_and(|next| next.is_numeric() || cues.zero.holds(next) || cues.repeats.holds(next));
            return (!is_first || times > 1 || is_followed).then(|| "0".repeat(times as usize));
        }
        let figures = cursor.word(|word| word.is_numeric().then(|| word.stem.replace(['-', '.', ','], "")))?;
        figures.bytes().all(|byte| byte.is_ascii_digit()).then(|| figures.repeat(times as usize))
    };
    while let Some(figures) = cursor.attempt(|cursor| group(cursor, digits.is_empty())) {
        digits.push_str(&figures);
    }
    (!digits.is_empty()).then_some(digits)
}
