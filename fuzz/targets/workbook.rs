//! Any styles and sheet of an `.xlsx`, with a line of `---` between them, are refused by name or give a whole table.

#![no_main]

use std::io::{Cursor, Write};

use turnwise_core::domain::Table;
use zip::CompressionMethod;
use zip::write::{SimpleFileOptions, ZipWriter};

const ROOT: &str = r#"<Relationships><Relationship Id="r" Target="xl/workbook.xml"
    Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#;
const SHEETS: &str = r#"<workbook><sheets><sheet name="Stock" r:id="s"/></sheets></workbook>"#;
const LINKS: &str =
    r#"<Relationships><Relationship Id="s" Type="/worksheet" Target="worksheets/s.xml"/></Relationships>"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((styles, sheet)) = text.split_once("\n---\n") else { return };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", ROOT),
        ("xl/workbook.xml", SHEETS),
        ("xl/_rels/workbook.xml.rels", LINKS),
        ("xl/styles.xml", styles),
        ("xl/worksheets/s.xml", sheet),
    ] {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    match Table::read("stock.xlsx", archive.finish().unwrap().get_ref(), None) {
        Err(error) => assert!(error.file == "stock.xlsx" && !error.message.is_empty(), "{error}"),
        Ok((table, _)) => {
            assert!(table.places.is_sorted_by(|above, below| above < below), "{:?}", table.places);
            assert!((0..table.headings.len()).all(|column| table.column(column).count() == table.places.len()));
        }
    }
});
