//! Duckling's entity `time`, which is a whole timestamp whether a day was said, a time of day, or both.

use jiff::civil::DateTime;
use serde_json::Value;

use crate::act::Item;

pub const ENTITY: &str = "time";

fn moment(reading: &Value) -> Option<DateTime> {
    reading["value"].as_str()?.parse().ok()
}

/// The `date` and `time` that were said, from the entity's `additional_info`. A span, such as a week or a morning,
/// has neither.
pub fn items(reading: &Value) -> Vec<Item> {
    let Some(first) = moment(reading) else { return Vec::new() };
    // What the words leave open varies among these: "5 pm" is also tomorrow's, and "at 5" is also the morning's.
    let candidates: Vec<DateTime> = reading["values"].as_array().into_iter().flatten().filter_map(moment).collect();
    let is_daily = candidates.iter().any(|other| first.date().tomorrow().is_ok_and(|next| other.date() == next));
    let (has_date, has_time) = match reading["grain"].as_str() {
        Some("day") => (true, false),
        Some("hour" | "minute" | "second") => {
            (!candidates.is_empty() && !is_daily, candidates.iter().all(|other| other.time() == first.time()))
        }
        _ => (false, false),
    };
    let date = has_date.then(|| Item::new("date", first.date().to_string()));
    let time = has_time.then(|| Item::new("time", first.strftime("%H:%M").to_string()));
    date.into_iter().chain(time).collect()
}
