//! Any column, with a cell a line, is read as numbers, times and dates whose written forms mean the same again.

#![no_main]

use std::sync::LazyLock;

use turnwise_core::domain::cells::{CellReader, Heading};
use turnwise_core::domain::shape::Region;
use turnwise_core::domain::{Language, Measure, Table};
use turnwise_fuzz::{language_and_region, locale_and_rest};

static LANGUAGES: LazyLock<[(Language, &Region); 4]> = LazyLock::new(|| std::array::from_fn(language_and_region));
static READERS: LazyLock<[CellReader<'_>; 4]> =
    LazyLock::new(|| LANGUAGES.each_ref().map(|(language, region)| CellReader::new(language, Some(*region)).unwrap()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((locale, text)) = locale_and_rest(text) else { return };
    let reader = &READERS[locale];
    let (heading, cells) = text.split_once('\n').unwrap_or(("", text));
    let notation = Heading::parse(heading, reader.language).notation;
    let cells = Vec::from_iter(cells.lines());
    for measure in [Measure::Number, Measure::Time, Measure::Date] {
        match reader.sizes(&Table::default(), &cells, measure, &notation) {
            Err(doubt) => assert!(doubt.cell < cells.len(), "{doubt:?}"),
            Ok(sizes) => {
                assert_eq!(sizes.len(), cells.len());
                for size in sizes.into_iter().flatten() {
                    assert_eq!(measure.read(&measure.write(size)), Some(size), "{measure:?}");
                }
            }
        }
    }
});
