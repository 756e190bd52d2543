//! The sentences that callers hear.

use super::*;

const FLATS: &str = "name,rent,bedrooms,area,furnished,available,parking,notes\n\
                     Flat 2,1050,2,Riverside,no,2027-03-01,yes,\nFlat 3,1400.5,1,Centre,yes,2027-04-01,,Quiet\n";

/// The flats in some language, whose headings for rent, bedrooms, area, furnished and available are given.
fn flats_in(language: &str, currency: &str, names: [&str; 5]) -> Domain {
    let [rent, bedrooms, area, furnished, available] = names;
    let settings = format!(
        "language = '{language}'\nentity = 'flat'\n{START}[slots.rent]\nlabel = '{rent}'\ntype = 'number'\n\
         currency = '{currency}'\nper = 'month'\n[slots.bedrooms]\nlabel = '{bedrooms}'\ntype = 'number'\n\
         [slots.area]\nlabel = '{area}'\n[slots.furnished]\nlabel = '{furnished}'\ntype = 'yes_no'\n\
         [slots.available]\nlabel = '{available}'\ntype = 'date'\n[slots.parking]\n[form.guest]\nlabel = 'name'"
    );
    load(&settings, FLATS).unwrap()
}

fn flats() -> Domain {
    flats_in("en", "£", ["rent", "bedrooms", "area", "furnished", "available"])
}

#[track_caller]
fn assert_says(domain: &Domain, cases: &[(&str, &str)]) {
    let said = Vec::from_iter(cases.iter().map(|(act, _)| (*act, say(domain, act))));
    let wrong = Vec::from_iter(said.iter().zip(cases).filter(|(said, case)| said.1 != case.1).map(|(said, _)| said));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const OFFER: &str = "offer(name=\"Flat 2\",rent=1050,bedrooms=2,area=Riverside,furnished=no,available=2027-03-01)";
const WISHES: &str = "canthelp(rent<1400,bedrooms>=2,area!=Centre,area!=Riverside)";

#[test]
fn a_rows_facts_make_one_sentence() {
    assert_says(
        &flats(),
        &[
            (
                OFFER,
                "How about Flat 2? It is an unfurnished flat in Riverside with two bedrooms for £1,050 a month and is available from 1 March 2027.",
            ),
            ("inform(name=\"Flat 3\",rent=1400.5,bedrooms=1)", "Flat 3 costs £1,400.50 a month and has one bedroom."),
            ("inform(name=\"Flat 3\",area=Centre,parking=no)", "Flat 3 is in the centre and has no parking."),
        ],
    );
}

#[test]
fn a_cell_that_is_empty_or_does_not_fit_is_said_to_be_so() {
    assert_says(
        &flats(),
        &[
            ("inform(name=A,parking=\"not available\")", "For A, I do not know whether it has parking."),
            ("inform(name=A,bedrooms=\"not available\")", "For A, I do not know how many bedrooms it has."),
            ("inform(name=A,notes=\"not available\")", "For A, I have no notes."),
            (
                "inform(name=A,rent=POA,bedrooms=Studio,furnished=Part)",
                "A is a studio and is partly furnished, and the rent is on application.",
            ),
            (
                "inform(name=A,parking=\"not available\",bedrooms=2)",
                "A has two bedrooms, but I do not know whether it has parking.",
            ),
            ("inform(name=A,rent=Sealed)", "For A, the entry for rent says Sealed."),
        ],
    );
}

#[test]
fn wishes_describe_what_is_sought() {
    assert_says(
        &flats(),
        &[
            (
                WISHES,
                "Sorry, I know of no flat with two or more bedrooms for under £1,400 a month that is neither in the centre nor in Riverside. Would something else do?",
            ),
            ("confirm(rent>=900,rent<=1400)", "So you want a flat for between £900 and £1,400 a month. Is that right?"),
            (
                "confirm(available<2027-03-01)",
                "So you want a flat that is available before 1 March 2027. Is that right?",
            ),
            (
                "confirm(area=Centre,area|=Riverside)",
                "So you want a flat in the centre or in Riverside. Is that right?",
            ),
            ("confirm(bedrooms=1,bedrooms|=2)", "So you want a flat with one or two bedrooms. Is that right?"),
            ("confirm(furnished!=yes)", "So you want an unfurnished flat. Is that right?"),
            ("confirm(bedrooms=dontcare)", "So any number of bedrooms will do. Is that right?"),
            ("select(parking=yes,parking=no)", "Did you mean a flat with parking, or a flat without parking?"),
        ],
    );
}

#[test]
fn a_question_suits_its_slot() {
    assert_says(
        &flats(),
        &[
            ("request(rent)", "What is your budget?"),
            ("request(bedrooms)", "How many bedrooms?"),
            ("request(furnished)", "Should it be furnished?"),
            ("request(parking)", "Do you need parking?"),
            ("request(guest)", "What name is it under?"),
        ],
    );
}

#[test]
fn a_builders_label_counts_for_more_than_the_slots_name() {
    let slots = "[slots.people]\ntype = 'number'\nlabel = 'number of people'\n\
                 [slots.date]\ntype = 'date'\nlabel = 'date of birth'";
    let form = load(&format!("name = 'd'\nkind = 'form'\n{slots}"), "").unwrap();
    assert_says(&form, &[("request(people)", "How many people?"), ("request(date)", "What is your date of birth?")]);
}

#[test]
fn a_builders_phrases_are_kept_and_joined() {
    let slots = "[slots.kind]\nsay = 'it is a {}'\n[slots.food]\nsay = 'it serves {} food'\n\
                 [slots.area]\nsay = 'it is in the {}'\n[slots.band]\nsay = { low = 'it is cheap' }\n\
                 [slots.chef]\nsay = '{} is the chef'";
    let domain =
        load(&format!("{START}{slots}"), "name,kind,food,area,band,chef\nA,inn,seafood,dock,low,Al\n").unwrap();
    assert_says(
        &domain,
        &[
            (
                "offer(name=A,kind=inn,food=seafood,area=dock,band=low,chef=Al)",
                "How about A? It is an inn in the dock, serves seafood and is cheap, and Al is the chef.",
            ),
            (
                "canthelp(food=Thai,band=low,chef=Al)",
                "Sorry, I know of no place that serves Thai food and is cheap where Al is the chef. Would something else do?",
            ),
        ],
    );
}

#[test]
fn a_column_is_not_taken_for_what_its_values_show_that_it_is_not() {
    let domain =
        load(&format!("{START}[slots.area]\n[slots.type]"), "name,area,type,year\nA,45 m2,manual,2019\n").unwrap();
    assert_says(
        &domain,
        &[(
            "offer(name=A,area=\"45 m2\",type=manual,year=2019)",
            "How about A? The area is 45 m2, the type is manual and the year is 2019.",
        )],
    );
}

#[test]
fn each_language_has_its_own_sentences_numbers_and_dates() {
    assert_says(
        &flats_in("fr", "€", ["loyer", "chambres", "quartier", "meublé", "disponible"]),
        &[
            (
                OFFER,
                "Je vous propose Flat 2 : il y a deux chambres, cela coûte 1 050 € par mois, et c'est dans le secteur Riverside, non meublé et disponible à partir du 1er mars 2027.",
            ),
            (
                WISHES,
                "Désolé, je ne trouve rien avec au moins deux chambres pour moins de 1 400 € par mois qui ne soit ni dans le centre ni dans le secteur Riverside. Autre chose vous conviendrait ?",
            ),
        ],
    );
    assert_says(
        &flats_in("de", "€", ["Miete", "Zimmer", "Stadtteil", "möbliert", "frei ab"]),
        &[
            (
                OFFER,
                "Wie wäre es mit Flat 2? Es ist unmöbliert und ab dem 1. März 2027 frei, und es kostet 1.050 € im Monat, hat zwei Zimmer und liegt in Riverside.",
            ),
            ("confirm(bedrooms>=2)", "Also mit mindestens zwei Zimmern. Stimmt das?"),
            ("confirm(bedrooms=1)", "Also mit 1 Zimmer. Stimmt das?"),
        ],
    );
    assert_says(
        &flats_in("es", "€", ["alquiler", "dormitorios", "zona", "amueblado", "disponible"]),
        &[
            (
                OFFER,
                "Le propongo Flat 2. Tiene dos dormitorios, cuesta 1.050 € al mes, y está en Riverside, sin amueblar y disponible desde el 1 de marzo de 2027.",
            ),
            ("confirm(available<2027-03-01)", "Entonces, busca algo disponible antes del 1 de marzo de 2027. ¿Es así?"),
        ],
    );
}

#[test]
fn a_fact_within_a_description_is_heard_once_its_words_are_said() {
    let domain = flats();
    let whole = say(&domain, OFFER);
    let is_heard = |slot, value, before| {
        domain.is_spoken_in(&Item::new(slot, value), &fold(whole.split(before).next().unwrap()), &fold(&whole))
    };
    assert!(is_heard("furnished", "no", "flat in") && !is_heard("furnished", "no", "unfurnished"));
    assert!(is_heard("bedrooms", "2", "for £") && !is_heard("bedrooms", "2", "with two"));
    assert!(is_heard("rent", "1050", "and is") && !is_heard("rent", "1050", "for £"));
}
