//! One sheet of a workbook as text, with a line a row and tabs between its cells.

mod repeats;

use std::io::{BufReader, Cursor};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use compact_str::{ToCompactString, format_compact};
use foldhash::HashSet;

use super::cells::is_currency_sign;
use super::suggest;
use super::table::tidy;
use crate::act::Text;

const MEGABYTE: usize = 1_000_000;
pub const MOST_BYTES: usize = 20 * MEGABYTE;
const MOST_UNPACKED_BYTES: usize = 200 * MEGABYTE;
const MOST_CELLS: usize = 5_000_000;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

#[derive(Default)]
pub struct Sheet {
    pub text: String,
    /// The cells that are stored as fractions, whose point is a decimal point whatever the region.
    pub fractions: HashSet<Text>,
    /// Its own name, then those of the other visible sheets.
    pub names: Vec<String>,
}

fn too_large(limit: impl std::fmt::Display) -> String {
    format!("a workbook may have up to {limit}; save the sheet as CSV, which has no limit")
}

fn check_unpacked(bytes: u128) -> Result<(), String> {
    let refusal = || too_large(format_args!("{} MB once unpacked", MOST_UNPACKED_BYTES / MEGABYTE));
    if bytes > MOST_UNPACKED_BYTES as u128 { Err(refusal()) } else { Ok(()) }
}

/// Refuses what can be known to be too large before any cell is held in memory.
fn check_size(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MOST_BYTES {
        return Err(too_large(format_args!("{} MB", MOST_BYTES / MEGABYTE)));
    }
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    check_unpacked(archive.decompressed_size().unwrap_or_default())?;
    let Ok(sheets) = archive.by_name("content.xml") else { return Ok(()) };
    let size = repeats::written_out(BufReader::new(sheets));
    within_limit(size.cells)?;
    check_unpacked(size.bytes as u128)
}

/// The sheet called `wanted`, or else the first visible one that holds a table.
pub fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet, String> {
    check_size(bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| "this is not a whole .xlsx, .xls or .ods workbook, or it has a password")?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let shown = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible || wanted == Some(&sheet.name));
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    for name in names.iter().filter(|name| wanted.is_none_or(|wanted| wanted == *name)) {
        let mut cells = Cells::default();
        cells.read(&mut workbook, name)?;
        if wanted.is_some() || cells.has_table() {
            let others = names.iter().filter(|other| *other != name);
            let names = [name].into_iter().chain(others).cloned().collect();
            return Ok(Sheet { text: cells.text()?, fractions: cells.fractions, names });
        }
    }
    Err(match wanted {
        Some(name) => format!("there is no sheet \"{name}\" ({})", suggest(name, names.iter().map(String::as_str))),
        None => "no sheet has a row of headings with rows below it".into(),
    })
}

#[derive(Default)]
struct Cells {
    /// Those that are not empty, by row and column.
    filled: Vec<((u32, u32), Text)>,
    fractions: HashSet<Text>,
    /// The length of their texts. The file may hold one text for many cells.
    bytes: u128,
}

impl Cells {
    fn read(&mut self, workbook: &mut Workbook<'_>, name: &str) -> Result<(), String> {
        let unreadable = |error: &dyn std::fmt::Display| format!("the sheet \"{name}\" cannot be read: {error}");
        // Only of this kind does the library tell the formats, which make 0.15 into 15%.
        if let Sheets::Xlsx(workbook) = workbook {
            let mut reader = workbook.worksheet_cells_reader(name).map_err(|error| unreadable(&error))?;
            while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(|error| unreadable(&error))? {
                let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
                let format = format.map_or("", |format| format.format_code.as_str());
                self.add(cell.get_position(), &cell.get_value().clone().into(), format)?;
            }
            self.filled.sort_by_key(|(place, _)| *place);
            return Ok(());
        }
        let range = workbook.worksheet_range(name).map_err(|error| unreadable(&error))?;
        let (top, left) = range.start().unwrap_or_default();
        range
            .used_cells()
            .try_for_each(|(row, column, data)| self.add((top + row as u32, left + column as u32), data, ""))
    }

    fn add(&mut self, place: (u32, u32), data: &Data, format: &str) -> Result<(), String> {
        let text = written(data, format);
        self.bytes += text.len() as u128;
        check_unpacked(self.bytes)?;
        if matches!(data, Data::Float(_)) && text.contains('.') {
            self.fractions.insert(text.clone());
        }
        self.filled.extend((!text.is_empty()).then_some((place, text)));
        within_limit(self.filled.len())
    }

    fn rows(&self) -> impl Iterator<Item = &[((u32, u32), Text)]> {
        self.filled.chunk_by(|((row, _), _), ((next, _), _)| row == next)
    }

    /// A cover sheet has a few lines of text, and no columns.
    fn has_table(&self) -> bool {
        self.rows().filter(|row| row.len() > 1).nth(1).is_some()
    }

    fn text(&self) -> Result<String, String> {
        let mut text = String::new();
        let mut line = 0;
        let mut spanned = 0;
        for cells in self.rows() {
            let ((row, _), _) = cells[0];
            let ((_, last), _) = cells[cells.len() - 1];
            spanned += (row - line) as usize + last as usize;
            within_limit(spanned)?;
            text.extend((line..row).map(|_| '\n'));
            line = row;
            let mut at = 0;
            for ((_, column), cell) in cells {
                text.extend((at..*column).map(|_| '\t'));
                text.extend(["\"", &cell.replace('"', "\"\""), "\""]);
                at = *column;
            }
        }
        Ok(text + "\n")
    }
}

fn within_limit(cells: usize) -> Result<(), String> {
    if cells > MOST_CELLS { Err(too_large(format_args!("{MOST_CELLS} cells in a sheet"))) } else { Ok(()) }
}

fn written(data: &Data, format: &str) -> Text {
    match data {
        Data::Empty | Data::Error(_) => Text::default(),
        Data::String(text) => tidy(text),
        Data::Bool(true) => "yes".into(),
        Data::Bool(false) => "no".into(),
        Data::Int(whole) => number(*whole as f64, format),
        Data::Float(size) => number(*size, format),
        Data::DateTime(days) if days.is_duration() || days.as_f64() < 1.0 => clock(days.as_f64() * 24.0 * 60.0),
        Data::DateTime(moment) => {
            let (year, month, day, hour, minute, ..) = moment.to_ymd_hms_milli();
            day_and_time(&format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}"))
        }
        Data::DateTimeIso(moment) => day_and_time(moment),
        Data::DurationIso(text) => {
            text.parse().map_or_else(|_| tidy(text), |span: jiff::SignedDuration| clock(span.as_secs_f64() / 60.0))
        }
    }
}

fn clock(minutes: f64) -> Text {
    super::Measure::Time.write(minutes.round())
}

/// An ISO moment to the minute. A spreadsheet stores a day as its midnight.
fn day_and_time(moment: &str) -> Text {
    match moment.split_once('T').and_then(|(day, time)| Some((day, time.get(..5)?))) {
        Some((day, "00:00")) => day.into(),
        Some((day, time)) => format_compact!("{day} {time}"),
        None => moment.into(),
    }
}

/// A number with what its format adds to its meaning: a currency, a percent sign, a unit or leading zeros.
fn number(size: f64, format: &str) -> Text {
    // A spreadsheet shows 15 digits, and so hides that 0.1 + 0.2 is not quite 0.3.
    let rounded = |size: f64| format_compact!("{size:.14e}").parse().unwrap_or(size);
    let format = format.split(';').next().unwrap_or_default();
    if format.len() > 1 && format.bytes().all(|byte| byte == b'0') && size.fract() == 0.0 {
        return format_compact!("{size:0width$}", width = format.len());
    }
    let mut added = String::new();
    let mut scale = 1.0;
    let mut signs = format.chars();
    while let Some(sign) = signs.next() {
        match sign {
            '"' => added.extend(signs.by_ref().take_while(|&sign| sign != '"')),
            '\\' => added.extend(signs.next()),
            // These pad with the width of the next sign.
            '_' | '*' => drop(signs.next()),
            // `[$€-407]` is a currency and its locale, and `[Red]` a colour.
            '[' => {
                let inside: String = signs.by_ref().take_while(|&sign| sign != ']').collect();
                added.extend(inside.strip_prefix('$').and_then(|rest| rest.split('-').next()));
            }
            '%' => {
                scale = 100.0;
                added.push(sign);
            }
            _ => added.extend(is_currency_sign(sign).then_some(sign)),
        }
    }
    let size: f64 = rounded(size * scale);
    match added.trim() {
        "" => size.to_compact_string(),
        "%" => format_compact!("{size}%"),
        added => {
            let rest = added.trim_start_matches(is_currency_sign);
            tidy(&format!("{}{size} {rest}", &added[..added.len() - rest.len()]))
        }
    }
}
