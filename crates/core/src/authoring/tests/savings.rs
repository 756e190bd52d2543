//! However a sheet's numbers and dates are saved, the search is the same, or a message names the cell in doubt.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use proptest::prelude::*;
use proptest::sample::select;

use super::{cells, drafted, found};
use crate::testing::seeded;

const AROUND_RENTS: [(&str, &str); 6] =
    [("", ""), ("€", ""), ("", " €"), ("EUR ", ""), ("€ ", " pcm"), ("", " euros per month")];
const DATES: [&str; 5] = ["%Y-%m-%d", "%-d %B %Y", "%b %-d, %Y", "%a %d-%b-%y", "%Y/%m/%d 00:00:00"];

/// A region, its marks for thousands and decimals, and its ways to write a date in digits.
type Custom = (&'static str, &'static str, char, [&'static str; 2]);
const CUSTOMS: [Custom; 5] = [
    ("GB", ",", '.', ["%d/%m/%Y", "%-d/%-m/%y"]),
    ("US", ",", '.', ["%m/%d/%Y", "%-m/%-d/%y"]),
    ("DE", ".", ',', ["%d.%m.%Y", "%-d.%-m.%y"]),
    ("FR", "\u{202f}", ',', ["%d/%m/%Y", "%d-%m-%Y"]),
    ("CH", "'", '.', ["%d.%m.%Y", "%d.%m.%y"]),
];

#[derive(Clone, Debug)]
struct Row {
    cents: u32,
    day: Date,
    is_grouped: bool,
    has_decimals: bool,
    around: (&'static str, &'static str),
    date_style: usize,
}

fn row() -> impl Strategy<Value = Row> {
    let styles = (any::<bool>(), any::<bool>(), select(&AROUND_RENTS[..]), 0..2 * DATES.len());
    (800..2000_u32, select(&[0, 0, 0, 50, 99][..]), 0..365_i32, styles).prop_map(
        |(whole, cents, days, (is_grouped, has_decimals, around, date_style))| {
            let day = date(2027, 1, 1) + days.days();
            Row { cents: whole * 100 + cents, day, is_grouped, has_decimals, around, date_style }
        },
    )
}

impl Row {
    fn saved(&self, (_, thousands, decimal, dates): Custom) -> [String; 2] {
        let mut number = (self.cents / 100).to_string();
        if self.is_grouped && number.len() > 3 {
            number.insert_str(1, thousands);
        }
        if self.has_decimals || !self.cents.is_multiple_of(100) {
            number += &format!("{decimal}{:02}", self.cents % 100);
        }
        let style = DATES.get(self.date_style).unwrap_or(&dates[self.date_style % 2]);
        [format!("{}{number}{}", self.around.0, self.around.1), self.day.strftime(style).to_string()]
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..seeded() })]

    #[test]
    fn every_way_of_saving_gives_the_same_search_or_names_the_cell_in_doubt(
        rows in prop::collection::vec(row(), 3..9),
        custom in select(&CUSTOMS[..]),
        has_region in any::<bool>(),
        is_from_windows in any::<bool>(),
        limit in 800..2000_u32,
    ) {
        let saved = Vec::from_iter(rows.iter().map(|row| row.saved(custom)));
        let lines = saved.iter().enumerate().map(|(row, [rent, day])| format!("n{row};{rent};{day}\r\n"));
        let text = format!("Name;Rent;Available from\r\n{}", String::from_iter(lines));
        let bytes = match is_from_windows {
            true => encoding_rs::WINDOWS_1252.encode(&text.replace('\u{202f}', "\u{a0}")).0.into_owned(),
            false => text.into_bytes(),
        };
        match drafted("c.csv", &bytes, "en", has_region.then_some(custom.0)) {
            Ok((_, domain)) => {
                let rents = Vec::from_iter(rows.iter().map(|row| (f64::from(row.cents) / 100.0).to_string()));
                prop_assert_eq!(cells(&domain, "rent"), rents);
                prop_assert_eq!(cells(&domain, "available"), Vec::from_iter(rows.iter().map(|row| row.day.to_string())));
                let scanned = (0..).zip(&rows).filter(|(_, row)| row.cents <= limit * 100).map(|(place, _)| place);
                prop_assert_eq!(found(&domain, "rent", &format!("<={limit}")), Vec::<u32>::from_iter(scanned));
            }
            Err(error) => {
                let cells = &saved[error.line.unwrap() - 2];
                let message = error.to_string();
                prop_assert!(!has_region && message.contains("set the region"), "{message}");
                prop_assert!(cells.iter().any(|cell| message.contains(cell)), "{message}");
            }
        }
    }
}
