//! Workbooks, put together here from their XML.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::{cells, drafted};
use crate::domain::Table;

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A sheet from lines of cells between bars. `2:0.15` is a stored number with the style 2.
fn sheet(text: &str) -> String {
    let cell = |cell: &str| match cell.split_once(':') {
        Some((style, number)) => format!("<c s=\"{style}\"><v>{number}</v></c>"),
        None => format!("<c t=\"inlineStr\"><is><t>{cell}</t></is></c>"),
    };
    let rows = text.lines().map(|line| format!("<row>{}</row>", String::from_iter(line.split('|').map(cell))));
    format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter(rows))
}

/// A cover sheet, a sheet called Stock, and one called Sold.
fn xlsx(stock: &str) -> Vec<u8> {
    let names = ["Cover", "Stock", "Sold"];
    let sheets = names.map(|name| format!("<sheet name=\"{name}\" r:id=\"{name}\"/>")).concat();
    let link = |name| format!("<Relationship Id=\"{name}\" Type=\"/worksheet\" Target=\"worksheets/{name}.xml\"/>");
    let formats = [0, 14, 9, 164, 20].map(|format| format!("<xf numFmtId=\"{format}\"/>")).concat();
    let money = "<numFmts><numFmt numFmtId=\"164\" formatCode=\"#,##0.00\\ [$€-407];[Red]-0\"/></numFmts>";
    let root = "<Relationship Id=\"r\" Target=\"xl/workbook.xml\" \
                Type=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument\"/>";
    zipped(&[
        ("_rels/.rels", &format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml", &format!("<workbook><sheets>{sheets}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", &format!("<Relationships>{}</Relationships>", names.map(link).concat())),
        ("xl/styles.xml", &format!("<styleSheet>{money}<cellXfs>{formats}</cellXfs></styleSheet>")),
        ("xl/worksheets/Cover.xml", &sheet("Our stock\nUpdated weekly")),
        ("xl/worksheets/Stock.xml", stock),
        ("xl/worksheets/Sold.xml", &sheet("name|area\nGone|north")),
    ])
}

#[test]
fn a_workbook_is_read_as_it_is_shown() {
    let bytes = xlsx(&sheet(
        "This week\n\nName|Price|Discount|From|Opens|Weight\n\
         Alder|3:1050|2:0.15|1:46419|4:0.354166666666667|0:1.234\n\
         Birch|3:980.5|2:0.07|1:46447|4:0.75|0:0.30000000000000004",
    ));
    let (drafted, domain) = drafted("c.xlsx", &bytes, "en", Some("DE")).unwrap();
    let read = ["price", "discount", "from", "opens", "weight"].map(|name| cells(&domain, name).join("|"));
    assert_eq!(read, ["1050|980.5", "15|7", "2027-02-01|2027-03-01", "08:30|18:00", "1.234|0.3"]);
    for setting in ["sheet = \"Stock\"", "currency = \"€\"", "unit = \"%\""] {
        assert!(drafted.settings.contains(setting), "{}", drafted.settings);
    }
    assert_eq!(Table::read("c.xlsx", &bytes, None).unwrap().0.places, [4, 5]);
    assert_eq!(Table::read("c.xlsx", &bytes, Some("Sold")).unwrap().0.headings, ["name", "area"]);
}

fn ods(rows: &str) -> Vec<u8> {
    zipped(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &format!("<table:table table:name=\"Stock\">{rows}</table:table>")),
    ])
}

#[test]
fn an_open_documents_repeats_count_toward_the_limits_unless_they_are_empty() {
    let read = |rows: usize, columns: usize, value: &str| {
        let cell = |text| format!("<table:table-cell office:string-value=\"{text}\"/>");
        let table = [["name", "area"], ["Alder", "north"]].map(|row| row.map(cell).concat());
        let table = table.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat();
        let repeated = format!(
            "<table:table-row table:number-rows-repeated=\"{rows}\">\
             <table:table-cell table:number-columns-repeated=\"{columns}\" {value}/></table:table-row>"
        );
        Table::read("c.ods", &ods(&(table + &repeated)), None).map(|(table, _)| table.places.len())
    };
    assert_eq!(read(1_000_000, 16_000, ""), Ok(1));
    assert_eq!(read(3, 2, "office:value=\"1\""), Ok(4));
    assert!(read(1_000_000, 16_000, "office:value=\"1\"").unwrap_err().message.contains("up to 5000000 cells"));
    let long = format!("office:string-value=\"{}\"", "x".repeat(1000));
    assert!(read(1_000_000, 2, &long).unwrap_err().message.contains("200 MB once unpacked"));
}

#[test]
fn an_open_document_sheet_has_dates_and_times_too() {
    let text =
        |text| format!("<table:table-cell office:value-type=\"string\"><text:p>{text}</text:p></table:table-cell>");
    let row = |name, day, time| {
        let day = format!("<table:table-cell office:value-type=\"date\" office:date-value=\"{day}\"/>");
        let time = format!("<table:table-cell office:value-type=\"time\" office:time-value=\"{time}\"/>");
        text(name) + &day + &time
    };
    let rows = [
        ["name", "from", "opens"].map(text).concat(),
        row("Alder", "2027-02-01", "PT08H30M00S"),
        row("Birch", "2027-03-01T00:00:00", "PT18H00M00S"),
    ];
    let rows = rows.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat();
    let (_, domain) = drafted("c.ods", &ods(&rows), "en", None).unwrap();
    assert_eq!([cells(&domain, "from"), cells(&domain, "opens")], [["2027-02-01", "2027-03-01"], ["08:30", "18:00"]]);
}

#[test]
fn a_workbook_that_is_cut_or_too_large_is_refused() {
    let error = |bytes: &[u8], sheet| Table::read("c.xlsx", bytes, sheet).unwrap_err().to_string();
    let whole = xlsx(&sheet("name|area\nAlder|north"));
    assert!(error(&whole[..whole.len() / 2], None).contains("not a whole"));
    assert!(error(&whole, Some("Stok")).contains("did you mean \"Stock\""));
    assert!(error(&vec![0; 20_000_001], None).contains("up to 20 MB"));
    let far = (1..400).map(|row| format!("<row r=\"{row}\"><c r=\"XFD{row}\"><v>1</v></c></row>"));
    let far = format!("<worksheet><sheetData>{}</sheetData></worksheet>", String::from_iter(far));
    assert!(error(&xlsx(&far), Some("Stock")).contains("up to 5000000 cells"));
}
