//! A language's words for working out dates, times and numbers.

use serde::Deserialize;

use super::phrases::Phrases;

/// The `[values]` table of `forms.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValueWords {
    pub birth_fields: Vec<String>,
    pub ordinal_endings: Phrases,
    pub short_weekdays: Phrases,
    pub month_spans: Phrases,
    pub a_span: Phrases,
    pub ago: Phrases,
    pub later: Phrases,
    pub directions: Phrases,
    pub beside_days: Phrases,
    pub last: Phrases,
    pub final_one: Phrases,
    pub weeks: Phrases,
    pub near_months: Phrases,
    pub near_years: Phrases,
    pub holidays: Phrases,
    pub easter: Phrases,
    pub year_links: Phrases,
    pub digit_sounds: Phrases,

    pub attached_meridiems: Phrases,
    /// Minutes short of the hour that is named next: "halb drei" is half past two.
    #[serde(default)]
    pub short_of_hour: Phrases,
    pub meals: Phrases,
    pub military: Phrases,
    pub minute_spans: Phrases,
    pub lasting: Phrases,

    pub and: Phrases,
    pub powers: Phrases,
    pub bundles: Phrases,
    pub parts: Phrases,
    pub out_of: Phrases,

    pub ranges: Phrases,
    pub or: Phrases,
    pub between: Phrases,
    pub moves: Phrases,
    pub vague: Phrases,
    #[serde(default)]
    pub pointers: Phrases,
    pub before_number: Phrases,
    pub after_number: Phrases,
    pub before_moment: Phrases,
    pub after_moment: Phrases,
}
