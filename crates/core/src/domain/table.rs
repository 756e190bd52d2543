//! A catalog file, CSV, JSON or a workbook, as named columns of text.

use compact_str::format_compact;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;

use super::cells::WrittenNumber;
use super::folder::decode_saved;
use super::spelling::{fold, identifier, squeeze};
use super::{DomainError, Outline, workbook};
use crate::act::Text;

/// How many rows are looked at to find the delimiter and the header.
const SAMPLE_ROWS: usize = 30;
/// Each column's name is compared with every other's, and a row of JSON gets a cell for each.
const MOST_COLUMNS: usize = 500;
const DELIMITERS: [u8; 4] = *b"|\t;,";
pub const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const TOTALS: [&str; 6] = ["total", "totals", "grandtotal", "sum", "totalgeneral", "somme"];

#[derive(Debug, Default, PartialEq)]
pub struct Table {
    /// As messages name it.
    pub file: String,
    pub headings: Vec<Text>,
    /// The headings as they are written.
    pub titles: Vec<Text>,
    /// Row after row, one cell a heading; an empty cell is unknown.
    cells: Vec<Text>,
    /// Where each row starts: its line in CSV, its row in a workbook, its position in JSON.
    pub places: Vec<usize>,
    /// Set if the file seems to stop in the middle of its last row.
    pub cut_row: Option<DomainError>,
    /// Of a workbook: the sheet that was read, then the others.
    pub sheets: Vec<String>,
    /// The cells that the file stores as fractions, and not as text.
    fractions: HashSet<Text>,
}

impl Table {
    /// Reads a file by its ending, and gives its text too. Only a workbook has a `sheet`.
    pub fn read(file: &str, bytes: &[u8], sheet: Option<&str>) -> Result<(Self, String), DomainError> {
        if !Self::is_workbook(file) {
            if sheet.is_some() || ending(file) == "numbers" {
                return Err(DomainError::in_file(file, "expected a workbook that is saved as .xlsx, .xls or .ods"));
            }
            let text = decode_saved(file, bytes)?;
            return Ok((Self::parse(file, &text)?, text));
        }
        let sheet = workbook::read(bytes, sheet).map_err(|why| DomainError::in_file(file, why))?;
        let table = from_csv(file, &sheet.text, b"\t")?.named(file)?;
        Ok((Self { sheets: sheet.names, fractions: sheet.fractions, ..table }, sheet.text))
    }

    /// Reads `text` as JSON or CSV, by the ending of `file`.
    pub fn parse(file: &str, text: &str) -> Result<Self, DomainError> {
        if Self::is_json(file) { from_json(file, text)? } else { from_csv(file, text, &DELIMITERS)? }.named(file)
    }

    fn named(self, file: &str) -> Result<Self, DomainError> {
        if self.places.is_empty() {
            return Err(DomainError::in_file(file, "the catalog has no rows"));
        }
        Ok(Self { file: file.into(), ..self })
    }

    fn is_json(file: &str) -> bool {
        ending(file) == "json"
    }

    fn is_workbook(file: &str) -> bool {
        WORKBOOKS.contains(&ending(file).as_str())
    }

    /// The ending that a copy of this file needs, to be read in the same way.
    pub fn ending_for(file: &str) -> String {
        if Self::is_json(file) || Self::is_workbook(file) { ending(file) } else { "csv".into() }
    }

    /// How much of a file to read: of a workbook, enough to know that it is too large.
    pub fn most_bytes(file: &str) -> u64 {
        if Self::is_workbook(file) { workbook::MOST_BYTES as u64 + 1 } else { u64::MAX }
    }

    /// What a reload compares, if the table came from CSV. JSON or a workbook that is cut does not parse.
    pub(super) fn outline(&self, text: &str) -> Option<Outline> {
        (Self::ending_for(&self.file) == "csv").then(|| Outline::of_catalog(self.file.clone(), text))
    }

    pub(super) fn row_error(&self, row: usize, message: &str) -> DomainError {
        match Self::is_json(&self.file) {
            true => DomainError::in_file(&self.file, format!("object {} {message}", self.places[row])),
            false => DomainError::at_line(&self.file, self.places[row], format!("this row {message}")),
        }
    }

    pub(super) fn is_stored_fraction(&self, cell: &str) -> bool {
        self.fractions.contains(cell)
    }

    /// Adds its reference to each key that several rows have. Gives each such key as it was, and as it now is.
    pub(super) fn tell_apart(&mut self, key: usize, reference: usize) -> Vec<(Text, Text)> {
        let mut counts: HashMap<Text, usize> = HashMap::default();
        self.column(key).for_each(|name| *counts.entry(fold(name)).or_default() += 1);
        let rows = self.cells.chunks_mut(self.headings.len());
        let repeated = rows.filter(|row| counts[&fold(&row[key])] > 1 && !row[reference].is_empty());
        let rename = |row: &mut [Text]| {
            let own = format_compact!("{} ({})", row[key], row[reference]);
            (std::mem::replace(&mut row[key], own.clone()), own)
        };
        repeated.map(rename).collect()
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = &Text> {
        self.cells.iter().skip(column).step_by(self.headings.len())
    }

    /// Whether the last row is a spreadsheet's totals. The word alone does not show it: a place may be called Total.
    fn ends_in_totals(&self) -> bool {
        let Some(above) = self.places.len().checked_sub(1).filter(|&above| above > 1) else { return false };
        let last = &self.cells[above * self.headings.len()..];
        let number = |cell: &Text| WrittenNumber::parse(cell)?.readings.any();
        let is_sum = |(column, cell): (usize, &Text)| {
            let sum: f64 = self.column(column).take(above).filter_map(number).sum();
            number(cell).is_some_and(|total| (total - sum).abs() < 0.005)
        };
        last.iter().any(|cell| TOTALS.contains(&squeeze(cell).as_str())) && last.iter().enumerate().any(is_sum)
    }
}

fn check_width(file: &str, columns: usize) -> Result<(), DomainError> {
    let refusal = || format!("a table may have up to {MOST_COLUMNS} columns; leave out those that callers do not need");
    if columns > MOST_COLUMNS { Err(DomainError::in_file(file, refusal())) } else { Ok(()) }
}

fn ending(file: &str) -> String {
    file.rsplit_once('.').map_or_default(|(_, ending)| ending.to_ascii_lowercase())
}

/// A cell without stray spaces or line breaks. The usual marks for "not known" leave it empty.
pub(super) fn tidy(cell: &str) -> Text {
    let mut tidy = Text::default();
    for word in cell.split_whitespace() {
        tidy.extend([if tidy.is_empty() { "" } else { " " }, word]);
    }
    if ["?", "-", "n/a", "#n/a"].iter().any(|mark| mark.eq_ignore_ascii_case(&tidy)) { Text::default() } else { tidy }
}

fn csv_reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn filled(record: &csv::StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Whether a record would be a header for rows of this width, if it did not lack a heading. Pandas leaves out the first.
fn lacks_a_heading(record: &csv::StringRecord, width: usize) -> bool {
    let is_empty = |column| record.get(column).is_none_or(|cell| cell.trim().is_empty());
    filled(record) + 1 == width && !is_empty(width - 1) && width > if is_empty(0) { 2 } else { 3 }
}

/// The delimiter under which the most rows are as wide as a header, and that header's record number.
fn find_header(text: &str, delimiters: &[u8]) -> (u8, usize) {
    let layout = |delimiter: u8| {
        let sample: Vec<_> = csv_reader(text, delimiter).into_records().take(SAMPLE_ROWS).flatten().collect();
        let mut widths: Vec<usize> = sample.iter().map(filled).filter(|&width| width > 0).collect();
        widths.sort_unstable();
        let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
        // A title or a note above the table fills fewer cells than the rows do.
        let header = sample.iter().position(|record| filled(record) >= usual.max(1)).unwrap_or(0);
        let is_header = |&above: &usize| lacks_a_heading(&sample[above], usual) && sample[header].get(0) != Some("");
        let header = header.checked_sub(1).filter(is_header).unwrap_or(header);
        let width = sample.get(header).map_or(0, csv::StringRecord::len);
        let even_rows = sample.iter().skip(header).filter(|record| width > 1 && record.len() == width).count();
        ((even_rows, usual), delimiter, header)
    };
    let best = delimiters.iter().copied().map(layout).max_by_key(|(evenness, ..)| *evenness);
    best.map_or((b',', 0), |(_, delimiter, header)| (delimiter, header))
}

fn from_csv(file: &str, text: &str, delimiters: &[u8]) -> Result<Table, DomainError> {
    let (delimiter, header_number) = find_header(text, delimiters);
    let mut reader = csv_reader(text, delimiter);
    let mut record = csv::StringRecord::new();
    // Counted here because the reader's own line numbers lag behind blank lines and CRLF.
    let (mut line, mut counted) = (1, 0);
    let mut next = |record: &mut csv::StringRecord| -> Result<Option<usize>, DomainError> {
        if !reader.read_record(record).map_err(|error| DomainError::in_file(file, error))? {
            return Ok(None);
        }
        let from = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[from..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let source = &text[start..reader.position().byte() as usize];
        if source.trim_end().contains('\n') && source.matches('"').count() % 2 == 1 {
            return Err(DomainError::at_line(file, line, "a quote opens in this row and does not close"));
        }
        Ok(Some(line))
    };

    let mut header_line = 1;
    for _ in 0..=header_number {
        header_line = next(&mut record)?.unwrap_or(header_line);
    }
    let header: Vec<Text> = record.iter().map(|heading| identifier(heading.trim())).collect();
    check_width(file, header.iter().filter(|heading| !heading.is_empty()).count())?;
    let mut table = Table::default();
    for (heading, title) in header.iter().zip(&record).filter(|(heading, _)| !heading.is_empty()) {
        if table.headings.iter().any(|earlier| squeeze(earlier) == squeeze(heading)) {
            return Err(DomainError::at_line(file, header_line, format!("two columns are called \"{heading}\"")));
        }
        table.headings.push(heading.clone());
        table.titles.push(tidy(title));
    }

    let mut short_rows = Vec::new();
    while let Some(line) = next(&mut record)? {
        let repeats_header = || record.iter().zip(&header).all(|(cell, heading)| identifier(cell) == *heading);
        let is_code_fence = record.len() == 1 && record[0].starts_with("```");
        if filled(&record) == 0 || is_code_fence || repeats_header() {
            continue;
        }
        for column in 0..header.len().max(record.len()) {
            let cell = tidy(record.get(column).unwrap_or_default());
            let is_row_number = || column == 0 && cell.parse::<u64>().is_ok();
            if header.get(column).is_some_and(|heading| !heading.is_empty()) {
                table.cells.push(cell);
            } else if !cell.is_empty() && !is_row_number() {
                let place = column + 1;
                let mut message =
                    format!("\"{cell}\" is in column {place}, which has no heading on line {header_line}; add one");
                if !Table::is_workbook(file) {
                    message += &format!(", or put quotes round a value that holds a {:?}", char::from(delimiter));
                }
                return Err(DomainError::at_line(file, line, message));
            }
        }
        if record.len() < header.len() {
            short_rows.push(line);
        }
        table.places.push(line);
    }
    if table.ends_in_totals() {
        table.places.pop();
        table.cells.truncate(table.places.len() * table.headings.len());
    }
    // Some people leave out the empty cells at the end of a row, but then not in the last row alone.
    let unended = text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let is_in_quotes =
        unended.matches('"').count() % 2 == 1 && unended.contains(&format!("{}\"", char::from(delimiter)));
    let is_cut = |line: &&usize| !unended.is_empty() && (is_in_quotes || short_rows == [**line]);
    table.cut_row = table.places.last().filter(is_cut).map(|&line| {
        let message = "the file stops in the middle of this row, as if half written; if it is whole, end it with a \
                       line break";
        DomainError::at_line(file, line, message)
    });
    Ok(table)
}

/// One JSON object, with its keys in the file's order.
struct Record {
    cells: Vec<(Text, Text)>,
    fractions: Vec<Text>,
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Record;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object for each row")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record, A::Error> {
                let mut cells = Vec::new();
                let mut fractions = Vec::new();
                while let Some((key, value)) = map.next_entry::<Text, Value>()? {
                    fractions.extend(value.is_f64().then(|| json_cell(&value)));
                    // A key with no name, such as that of exported row numbers, cannot be asked about.
                    cells
                        .extend(Some((identifier(&key), json_cell(&value))).filter(|(heading, _)| !heading.is_empty()));
                }
                Ok(Record { cells, fractions })
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

/// A JSON value as it would be read aloud.
fn json_cell(value: &Value) -> Text {
    let list = |parts: Vec<String>| Text::from(parts.join(", "));
    match value {
        Value::Null => Text::default(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Number(number) => number.to_string().into(),
        Value::String(text) => tidy(text),
        Value::Array(values) => list(values.iter().map(|value| json_cell(value).into()).collect()),
        Value::Object(entries) => {
            list(entries.iter().map(|(key, value)| format!("{key} {}", json_cell(value))).collect())
        }
    }
}

fn from_json(file: &str, text: &str) -> Result<Table, DomainError> {
    let records: Vec<Record> = serde_json::from_str(text)
        .map_err(|error| DomainError::at_line(file, error.line(), format!("expected a list of objects: {error}")))?;
    let mut table = Table::default();
    let mut columns: HashMap<&Text, usize> = HashMap::default();
    for (heading, _) in records.iter().flat_map(|record| &record.cells) {
        if !columns.contains_key(heading) {
            columns.insert(heading, table.headings.len());
            table.headings.push(heading.clone());
            check_width(file, table.headings.len())?;
        }
    }
    table.titles = table.headings.clone();
    table.fractions = records.iter().flat_map(|record| &record.fractions).cloned().collect();
    for (index, Record { cells, .. }) in records.iter().enumerate().filter(|(_, record)| !record.cells.is_empty()) {
        let start = table.cells.len();
        table.cells.resize(start + columns.len(), Text::default());
        // Of two keys that are spelt alike, the first stands.
        cells.iter().rev().for_each(|(key, cell)| table.cells[start + columns[key]].clone_from(cell));
        table.places.push(index + 1);
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(file: &str, text: &str) -> (Vec<Text>, Vec<Text>) {
        let table = Table::parse(file, text).unwrap();
        (table.headings, table.cells)
    }

    #[test]
    fn a_catalog_reads_the_same_however_it_was_saved() {
        let clean = contents("c.csv", "name,price_range,area\nAlder,\"low, mostly\",north\nBirch,high,\n");
        for saved in [
            "Name;Price Range;AREA\r\nAlder;low, mostly;north\r\nBirch;high;\r\n",
            "Our venues,,\n,,\nname,price_range,area\n\n Alder ,\"low,  mostly\",north\n,,\nBirch,high\n",
            "```csv\nname,price_range,area\nAlder,\"low, mostly\",north\nBirch,high,\n```\n",
            ",name,price_range,area\n0,Alder,\"low, mostly\",north\n1,Birch,high,\n",
            "sep=;\n;name;price_range;area;\n;Alder;low, mostly;north;\n;Birch;high;;\n",
            "name\tprice_range\tarea\nAlder\tlow, mostly\tnorth\nname\tprice_range\tarea\nBirch\thigh\t\n",
        ] {
            assert_eq!(contents("c.csv", saved), clean, "{saved}");
        }
        let json = r#"[{"name": "Alder", "Price Range": ["low", "mostly"], "area": "north"},
                       {"price_range": "high", "name": "Birch", "area": null}]"#;
        assert_eq!(contents("c.json", json), clean);
    }

    #[test]
    fn a_row_of_totals_is_no_place_but_a_place_called_total_is() {
        let rows =
            |last| Table::parse("c.csv", &format!("name,pumps\nAlder,4\nBirch,6\n{last}")).unwrap().column(0).count();
        assert_eq!(["Total:,10", "Total,8", "Cedar,10"].map(rows), [2, 3, 3]);
    }

    #[test]
    fn a_last_row_is_cut_only_if_it_alone_is_short_and_has_no_line_break() {
        let cut_line = |rows| Table::parse("c.csv", &format!("name,area,street\n{rows}")).unwrap().cut_row?.line;
        assert_eq!(["A,north,Mill\nB,sou", "A,north,Mill\nB,south,\"1, Hi"].map(cut_line), [Some(3); 2]);
        assert_eq!(["A,north,Mill\nB,south\n", "A,north\nB,south", "A,north,Mill\nB,south,"].map(cut_line), [None; 3]);
    }

    #[test]
    fn a_key_with_no_name_is_no_column() {
        assert_eq!(Table::parse("c.json", r#"[{"": 1, "name": "A", " ": 2}]"#).unwrap().headings, ["name"]);
    }

    #[test]
    fn a_table_may_have_500_columns_and_no_more() {
        let csv = |width: usize| String::from_iter((0..width).map(|at| format!("c{at},"))) + "\n" + &"x,".repeat(width);
        let json =
            |width: usize| Value::from_iter((0..width).map(|at| Value::from_iter([(format!("c{at}"), 1)]))).to_string();
        for (file, widest, wider) in [("c.csv", csv(500), csv(501)), ("c.json", json(500), json(501))] {
            assert_eq!(Table::parse(file, &widest).unwrap().headings.len(), 500);
            assert!(Table::parse(file, &wider).unwrap_err().message.contains("up to 500 columns"));
        }
    }

    #[test]
    fn a_row_that_cannot_be_trusted_is_named_by_its_line() {
        let error = |text| Table::parse("c.csv", text).unwrap_err().to_string();
        assert!(error("name,area\r\nA,north\r\n\r\nB,south\r\nC,1, High St\r\n").starts_with("c.csv:5: \"High St\""));
        assert!(error("name,area\nA,\"north\nB,south\n").starts_with("c.csv:2: a quote opens"));
        assert!(error("name,,area,food\nA,1,north,thai\nB,2,south,thai\n").contains("no heading on line 1"));
        assert!(error("name,Name\nA,B\n").starts_with("c.csv:1: two columns"));
        assert_eq!(error("name,area\n"), "c.csv: the catalog has no rows");
    }
}
