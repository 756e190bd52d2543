//! How large an `.ods` workbook is once its repeated rows and cells are written out, as the reader does with all its sheets.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};

const CELLS: [&str; 2] = ["table:table-cell", "table:covered-table-cell"];

#[derive(Default)]
pub struct Size {
    /// From each sheet's first cell to its last filled row and column.
    pub cells: usize,
    /// Of the filled cells' XML.
    pub bytes: usize,
}

/// A count of rows or of columns.
#[derive(Default)]
struct Extent {
    passed: usize,
    filled: usize,
    /// How many the present element stands for.
    repeats: usize,
}

impl Extent {
    fn pass(&mut self, element: &BytesStart<'_>, attribute: &str) {
        let repeats = element.try_get_attribute(attribute).ok().flatten();
        self.repeats = repeats.and_then(|repeats| repeats.value.parse().ok()).unwrap_or(1);
        self.passed = self.passed.saturating_add(self.repeats);
    }

    fn fill(&mut self) {
        self.filled = self.filled.max(self.passed);
    }
}

/// Programs pad a sheet with a million empty rows, which cost nothing.
fn is_filled(cell: &BytesStart<'_>) -> bool {
    let is_content = |name: &str| name.starts_with("office:") || name == "table:formula";
    cell.attributes().flatten().any(|attribute| is_content(attribute.key.0))
}

/// It counts as far as the XML can be read, and leaves it to the reader to say what is wrong.
pub fn written_out(xml: impl BufRead) -> Size {
    let mut reader = quick_xml::Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    let mut size = Size::default();
    let mut rows = Extent::default();
    let mut columns = Extent::default();
    let mut filled_from = None;
    loop {
        buffer.clear();
        let position = reader.buffer_position() as usize;
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(row)) if row.name().0 == "table:table-row" => {
                rows.pass(&row, "table:number-rows-repeated");
                columns.passed = 0;
            }
            Ok(Event::Start(cell)) if CELLS.contains(&cell.name().0) => {
                columns.pass(&cell, "table:number-columns-repeated");
                filled_from = is_filled(&cell).then_some(position);
            }
            Ok(Event::End(cell)) if CELLS.contains(&cell.name().0) => {
                let Some(start) = filled_from.take() else { continue };
                rows.fill();
                columns.fill();
                let copies = rows.repeats.saturating_mul(columns.repeats);
                size.bytes = size.bytes.saturating_add(copies.saturating_mul(position - start));
            }
            Ok(Event::End(sheet)) if sheet.name().0 == "table:table" => {
                let cells = std::mem::take(&mut rows).filled.saturating_mul(std::mem::take(&mut columns).filled);
                size.cells = size.cells.saturating_add(cells);
            }
            Ok(Event::Eof) | Err(_) => return size,
            Ok(_) => {}
        }
    }
}
