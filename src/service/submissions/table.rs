//! Forms as CSV: a row each, and a column for each slot.

use std::borrow::Cow;
use std::io::Write;

use csv::StringRecord;
use serde_json::Value;

use super::SubmittedForm;

const OWN_COLUMNS: [&str; 8] = ["id", "submitted_at", "dialogue", "task", "status", "late", "note", "time_zone"];
/// Without it, Excel takes a file for the local code page.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet rounds a number that has more.
const EXACT_DIGITS: usize = 15;

/// Held in memory, since the last form may bring a new column.
pub struct FormTable {
    columns: Vec<String>,
    /// Each as wide as the table was when it was added.
    rows: Vec<StringRecord>,
}

impl Default for FormTable {
    fn default() -> Self {
        Self { columns: OWN_COLUMNS.map(String::from).into(), rows: Vec::new() }
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula, or spoil as a number.
fn as_text(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start_matches(|character: char| character.is_whitespace() || character.is_control());
    let is_negative = cell.starts_with('-') && cell.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_negative;
    let is_digits = cell.len() > 1 && cell.bytes().all(|byte| byte.is_ascii_digit());
    let loses_digits = is_digits && (cell.starts_with('0') || cell.len() > EXACT_DIGITS);
    if is_formula || loses_digits { format!("'{cell}").into() } else { cell.into() }
}

/// A group's entries stay JSON.
fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

impl FormTable {
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn add(&mut self, form: &SubmittedForm) -> serde_json::Result<()> {
        let form = serde_json::to_value(form)?;
        let mut row = Vec::from(OWN_COLUMNS.map(|column| written(&form[column])));
        let slots = fields(&form["slots"]).map(|(slot, value)| match OWN_COLUMNS.contains(&slot.as_str()) {
            true => (format!("slots.{slot}"), value),
            false => (slot.clone(), value),
        });
        let needs = fields(&form["needs"])
            .flat_map(|(task, values)| fields(values).map(move |(slot, value)| (format!("{task}.{slot}"), value)));
        let result = &form["result"];
        let data = fields(&result["data"]).map(|(name, value)| (format!("result.{name}"), value));
        let remarks = [("refused_slot", "slot"), ("back_end_said", "say")].into_iter();
        let remarks = remarks.filter_map(|(column, field)| Some((column.to_owned(), result.get(field)?)));
        for (name, value) in slots.chain(needs).chain(data).chain(remarks) {
            let column = self.columns.iter().position(|known| *known == name).unwrap_or(self.columns.len());
            if column == self.columns.len() {
                self.columns.push(name);
            }
            row.resize(row.len().max(column + 1), String::new());
            row[column] = written(value);
        }
        self.rows.push(row.into());
        Ok(())
    }

    pub fn write(&self, out: impl Write) -> std::io::Result<()> {
        // Quotes keep a cell whole where a spreadsheet also splits at semicolons or tabs.
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(out);
        let headings = StringRecord::from(&self.columns[..]);
        for row in [&headings].into_iter().chain(&self.rows) {
            let cells = Vec::from_iter((0..self.columns.len()).map(|at| as_text(row.get(at).unwrap_or_default())));
            writer.write_record(cells.iter().map(|cell| cell.as_bytes())).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => std::io::Error::other(format!("{other:?}")),
            })?;
        }
        writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_what_a_spreadsheet_would_run_or_spoil_is_marked_as_text() {
        for cell in ["=1+1", " \t@SUM(A1)", "+441632960001", "-2+3", "-inf", "＝1", "01632960001", "4111111111111111"]
        {
            assert_eq!(as_text(cell), format!("'{cell}"));
        }
        for cell in ["", "0", "-2.5", "0.5", "09:30", "2030-03-14", "Ana Ruiz", "a=b"] {
            assert_eq!(as_text(cell), cell);
        }
    }
}
