//! Quantities and strings of digits, in words or in figures.

use super::cues::{Cues, Cursor};
use crate::act::Text;

/// "twelve", "1,200", "minus three", "two point five"
pub fn number(cursor: &mut Cursor<'_>, cues: &Cues, sentence: &str) -> Option<Text> {
    let is_signed = |before: &str| before.strip_suffix('-').is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
    let is_negative = cursor.skip(&cues.minus) || is_signed(&sentence[..cursor.peek()?.span.start]);
    let whole = cursor.word(|word| word.is_numeric().then_some(&word.stem))?;
    let mut written = whole.replace(',', if cues.decimal_comma { "." } else { "" });
    if let Some(decimals) = cursor.attempt(|cursor| cursor.take(&cues.point).and_then(|_| digits(cursor, cues))) {
        written = format!("{written}.{decimals}");
    }
    let number = written.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some((if is_negative { -number } else { number }).to_string().into())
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
