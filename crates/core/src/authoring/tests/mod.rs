//! From a sheet as somebody saved it to a search that works.

mod savings;
mod workbooks;

use super::*;
use crate::domain::{Domain, DomainError, Folder, Table};

const FLATS: &str = "\
Our flats,,,,,,,
Ref,Address,Rent (pcm),Bedrooms,Area,Furnished?,Available from,Features
A1,\"Flat 1, 2 Mill Road\",POA,Studio,Centre,Y,ASAP,\"garden, parking\"
A2,3 Elm Row,£1050 pcm,2 bed,centre,no,1 March 2027,parking
A3,9 Kiln Lane,\"£1,195\",2.0,City Centre,Part,01/02/2027,\"lift; garden\"
A4,9 Kiln Lane,995,3,Riverside,Yes,15/01/2027,
A5,7 Quay Street,£250 pw,1,Riversde,N,2027-02-14,lift
";

/// The draft for a file with no edits, and the domain that it makes.
fn drafted(file: &str, bytes: &[u8], language: &str, region: Option<&str>) -> Result<(Drafted, Domain), DomainError> {
    let (table, _) = Table::read(file, bytes, None)?;
    let drafted = draft(&table, &Draft { name: "d", entity: "flat", language, region, file, key: None })?;
    let domain = load(&drafted.settings, file, bytes)?;
    Ok((drafted, domain))
}

fn load(settings: &str, file: &str, bytes: &[u8]) -> Result<Domain, DomainError> {
    Domain::load(Folder::of_bytes("", [("domain.toml", settings.into()), (file, bytes.to_vec())]))
}

fn flats() -> (Drafted, Domain) {
    drafted("c.csv", FLATS.as_bytes(), "en", None).unwrap()
}

fn cells<'a>(domain: &'a Domain, name: &str) -> Vec<&'a str> {
    let column = domain.attribute_index(name).unwrap();
    domain.catalog.all().iter().map(|row| domain.catalog.value(row, column).map_or("", |cell| cell)).collect()
}

fn found(domain: &Domain, slot: &str, value: &str) -> Vec<u32> {
    let slot = &domain.slots[domain.slot_index(slot).unwrap()];
    let value = domain.canonical(slot, value).unwrap();
    let rows: Vec<u32> = domain.rows_meeting(slot, &value).unwrap().iter().collect();
    assert!(domain.catalog.all().iter().all(|row| domain.row_meets(row, slot, &value) == rows.contains(&row)));
    rows
}

/// How one column is read, with its cells parted by bars, or what is said against it.
fn column(heading: &str, saved: &str, language: &str, region: Option<&str>) -> String {
    let rows = saved.split('|').enumerate().map(|(row, cell)| format!("n{row}\t{}\t{cell}\n", ["up", "down"][row % 2]));
    let text = format!("name\tside\t{heading}\n{}", String::from_iter(rows));
    match drafted("c.csv", text.as_bytes(), language, region) {
        Ok((_, domain)) => cells(&domain, &domain.attributes[2].name).join("|"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_draft_names_and_types_each_column_and_can_take_a_booking() {
    let (drafted, domain) = flats();
    let names = Vec::from_iter(domain.slots.iter().map(|slot| slot.name.as_str()));
    assert_eq!(names.join(" "), "rent bedrooms area furnished available features address day name phone");
    assert_eq!(cells(&domain, "rent"), ["POA", "1050", "1195", "995", "£250 pw"]);
    assert_eq!(cells(&domain, "bedrooms"), ["Studio", "2", "2", "3", "1"]);
    assert_eq!(cells(&domain, "area"), ["Centre", "Centre", "Centre", "Riverside", "Riversde"]);
    assert_eq!(cells(&domain, "furnished"), ["yes", "no", "Part", "yes", "no"]);
    assert_eq!(cells(&domain, "available"), ["ASAP", "2027-03-01", "2027-02-01", "2027-01-15", "2027-02-14"]);
    assert_eq!(cells(&domain, "address")[1..4], ["3 Elm Row", "9 Kiln Lane (A3)", "9 Kiln Lane (A4)"]);
    assert_eq!(domain.wanted(&domain.slots[0], None, "1100").unwrap(), "<=1100");

    let told = [guesses(&domain), drafted.notes].concat().join("\n");
    for line in [
        "rent: money in £ per month from 995 to 1195; searched by",
        "rent: said as written, and never compared: \"POA\" (1), \"£250 pw\" (1).",
        "means = { \"POA\" = ",
        "if \"Riversde\" is \"Riverside\"",
    ] {
        assert!(told.contains(line), "{told}");
    }
}

#[test]
fn a_cell_that_does_not_fit_meets_no_bound_but_can_be_asked_for() {
    let (drafted, domain) = flats();
    assert_eq!([found(&domain, "rent", ">=0"), found(&domain, "rent", "<=9999")], [[1, 2, 3]; 2]);
    assert!(found(&domain, "rent", ">9999").is_empty());
    assert_eq!([found(&domain, "rent", "POA"), found(&domain, "bedrooms", "studio")], [[0]; 2]);

    let settings = drafted.settings.replace("unit = \"bedroom\"", "means = { studio = 0 }");
    let settings = settings.replace("per = \"month\"", "means = { POA = \"\" }");
    let domain = load(&settings, "c.csv", FLATS.as_bytes()).unwrap();
    assert_eq!([found(&domain, "bedrooms", "Studio"), found(&domain, "bedrooms", "<2")], [vec![0], vec![0, 4]]);
    assert_eq!(cells(&domain, "rent")[0], "");
}

#[test]
fn a_studio_has_fewer_bedrooms_than_any_other_flat() {
    let (_, domain) = flats();
    for (wanted, rows) in [("<2", &[0, 4][..]), ("<=1", &[0, 4]), ("0", &[0]), ("1", &[4]), (">=1", &[1, 2, 3, 4])] {
        assert_eq!(found(&domain, "bedrooms", wanted), rows, "{wanted}");
    }
    assert!(!guesses(&domain).concat().contains("Studio"));
}

#[test]
fn a_row_is_found_by_each_value_of_a_list() {
    let (_, domain) = flats();
    assert_eq!(["garden", "parking", "lift"].map(|value| found(&domain, "features", value)), [[0, 2], [0, 1], [2, 4]]);
    assert_eq!(cells(&domain, "features")[0], "garden, parking");
}

#[test]
fn cells_are_read_as_people_write_them() {
    for (heading, saved, language, read) in [
        ("Loyer", "1 050,50 €|980 € par mois|1.200 €", "fr", "1050.5|980|1200"),
        ("Miete", "950,- €|1.050 EUR|1.200", "de", "950|1050|1200"),
        ("Price", "£250k|£1,05,000|-£5|from £9|£3-£4", "en", "250000|105000|-5|from £9|£3-£4"),
        ("Size", "50 m²|61 sqm|700 sq ft|48m2", "en", "50|61|700 sq ft|48"),
        ("Opens", "8am|2:30 PM|12.15am|09:00:00|late", "en", "08:00|14:30|00:15|09:00|late"),
        ("Ouverture", "8h30|9 h|14h", "fr", "08:30|09:00|14:00"),
        ("Day", "Mon 1st Mar 2027|March 2, 2027|3-Mar-27", "en", "2027-03-01|2027-03-02|2027-03-03"),
        ("Fecha", "1 de marzo de 2027|13/3/2027 0:00|30/2/2027", "es", "2027-03-01|2027-03-13|30/2/2027"),
        ("Start date", "46419|46447", "en", "2027-02-01|2027-03-01"),
        ("Salary", "46419|#DIV/0!|46447", "en", "46419||46447"),
        ("Pets", "TRUE|n|1|Ask", "en", "yes|no|yes|Ask"),
        ("Branch", "007|012|007", "en", "007|012|007"),
    ] {
        assert_eq!(column(heading, saved, language, None), read);
    }
}

#[test]
fn what_could_be_read_in_two_ways_is_settled_by_the_region_or_named() {
    let dates = |region| column("Day", "03/03/2027|01/02/2027", "en", region);
    assert_eq!(["GB", "US"].map(Some).map(dates), ["2027-03-03|2027-02-01", "2027-03-03|2027-01-02"]);
    assert!(dates(None).starts_with("c.csv:3: this row has \"01/02/2027\" for \"day\", which may be 2027-02-01 or"));
    let numbers = |region| column("Weight", "2|1.234", "en", region);
    assert_eq!(["GB", "DE"].map(Some).map(numbers), ["2|1.234", "2|1234"]);
    assert!(numbers(None).contains("may be 1.234 or 1234, and no other cell says which; set the region"));
    assert!(column("Day", "13/01/2027|01/13/2027|01/02/2027", "en", Some("GB")).contains("has both kinds"));
}

#[test]
fn prices_for_different_periods_are_never_compared() {
    assert!(column("Rent", "1000|1100|£250 pw", "en", None).contains("\"£250 pw\" for \"rent\", which cannot be"));
    assert_eq!(column("Rent", "1000|1100|£950 pcm", "en", None), "1000|1100|950");
    assert_eq!(column("Rent", "£900 pcm|£950 pcm|£250 pw", "en", None), "900|950|£250 pw");
    let settings = "name = 'd'\ncatalog = { file = 'c.csv', key = 'name' }\nslots.rent.type = 'number'";
    let error = load(settings, "c.csv", "name,rent\nA,£900 pcm\nB,£250 pw\n".as_bytes()).unwrap_err();
    assert!(error.to_string().contains("per = \"month\""), "{error}");
}

#[test]
fn a_csv_file_from_excel_on_windows_keeps_its_letters() {
    for text in [
        FLATS,
        "name,price\nA,£5\nB,£6\n",
        "name;price\nA;5 €\nB;6 €\n",
        "name;area\nCafé Noir;Forêt\nL’Œuf;Gare\n",
        "name;area\nMühle;Süd\nPeña;Straße\n",
    ] {
        let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(text);
        assert_eq!(Table::read("c.csv", &bytes, None).unwrap().1, text);
    }
}

#[track_caller]
fn holds_on_the_flats_draft(script: &str) {
    let files = [("domain.toml", flats().0.settings), ("c.csv", FLATS.to_owned())];
    let agent = crate::assemble::Agent::load(Folder::in_memory("", files)).unwrap();
    let now = "2027-01-04T12:00:00Z".parse().unwrap();
    for outcome in Script::parse("script", script).unwrap().run(&agent.bot(&agent.start_all()), now) {
        assert_eq!(outcome.err().map(|failure| failure.to_string()), None);
    }
}

#[test]
fn a_yes_no_column_is_heard_by_its_name_though_some_cells_are_neither() {
    holds_on_the_flats_draft(
        "> a furnished studio\n= furnished=yes\n= bedrooms=Studio\n---\n> not furnished\n= furnished=no\n\
         ---\n> any part of town\n= furnished=",
    );
}

#[test]
fn a_studio_is_offered_for_fewer_than_two_bedrooms_and_that_wish_stands() {
    holds_on_the_flats_draft(
        "> fewer than two bedrooms in the centre, furnished\n~ Mill Road\n!! I know of no\n\
         > yes, fewer than two bedrooms\n= bedrooms=<2",
    );
}

#[test]
fn a_studio_is_the_smallest_and_what_is_free_at_once_the_earliest() {
    holds_on_the_flats_draft(
        "> the flat with the fewest bedrooms\n< offer(bedrooms=Studio)\n! cannot compare\n\
         ---\n> the earliest available\n< offer(available=ASAP)\n---\n> the most bedrooms\n< offer(bedrooms=3)\n\
         ---\n> what bedrooms do you have\n~ from Studio to three bedrooms",
    );
}

#[test]
fn a_cell_may_list_100_values_and_no_more() {
    let (drafted, _) = flats();
    let with_features = |count: usize| {
        let list = Vec::from_iter((0..count).map(|at| format!("f{at}"))).join(";");
        load(&drafted.settings, "c.csv", FLATS.replace("lift; garden", &list).as_bytes())
    };
    assert_eq!(found(&with_features(100).unwrap(), "features", "f99"), [2]);
    let refusal = with_features(101).unwrap_err().to_string();
    assert!(refusal.starts_with("c.csv:5: this row lists more than 100 values for \"features\""), "{refusal}");
}
