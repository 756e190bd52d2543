//! Dates, times and numbers are worked out whole, or not taken. Today is Saturday 2 January 2027.

use super::*;

fn form(language: &str, slots: &str) -> Agent {
    Agent::of(domain(&format!("name = 'one'\nkind = 'form'\nlanguage = '{language}'\n{slots}"), ""))
}

/// Each answer to a lone slot, with its readings joined by " or ".
#[track_caller]
pub(super) fn reads(language: &str, settings: &str, cases: &[(&str, &str)]) {
    let agent = form(language, &format!("[slots.it]\n{settings}"));
    let now = NOW.date().at(9, 0, 0, 0);
    let said = "request(it)".parse().unwrap();
    let differs = |(sentence, expected): &(&str, &str)| {
        let meanings = agent.understander.understand(&agent.domain, sentence, &Context { now, ..agent.context(&said) });
        let values: Vec<&str> = meanings.iter().flat_map(|it| &it.acts).filter_map(|act| act.value_of("it")).collect();
        (values.join(" or ") != *expected).then(|| format!("{sentence}: {values:?}"))
    };
    assert_eq!(cases.iter().filter_map(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_one_that_points_at_something_is_no_day_or_hour() {
    let pointing =
        ["yeah that one", "the morning one", "can I cancel my other one", "which one", "the one", "a later one"];
    for kind in ["type = 'date'", "type = 'time'"] {
        reads("en", kind, &pointing.map(|sentence| (sentence, "")));
    }
    let hours = ["one", "make that one", "that at one", "this afternoon at one", "the time is one"];
    reads("en", "type = 'time'\nmin = '09:00'\nmax = '17:00'", &hours.map(|sentence| (sentence, "13:00")));
    reads("en", "type = 'time'\nmin = '09:00'\nmax = '17:00'", &[("a quarter to one", "12:45")]);
    reads("en", "type = 'date'", &[("March one", "2027-03-01"), ("the twenty one", "2027-01-21")]);
}

#[test]
fn a_date_is_counted_from_another() {
    let english = [
        ("four days after Wednesday", "2027-01-10"),
        ("a week on Monday", "2027-01-11"),
        ("ten days before Easter", "2027-03-18"),
        ("in two months", "2027-03-02"),
        ("a year and three days ago", "2025-12-30"),
        ("Friday in three weeks", "2027-01-22"),
        ("the second Thursday in April", "2027-04-08"),
        ("the last day of next month", "2027-02-28"),
        ("the 9th of next month", "2027-02-09"),
        ("Tuesday of last week", "2026-12-22"),
        ("6-Oct-2031", "2031-10-06"),
        ("June 4th next year", "2028-06-04"),
    ];
    reads("en", "type = 'date'", &english);
    let french = [
        ("trois jours avant Noël", "2027-12-22"),
        ("le dernier lundi de mai", "2027-05-31"),
        ("il y a six mois", "2026-07-02"),
        ("jeudi en huit", "2027-01-07"),
        ("le 3 sept 2030", "2030-09-03"),
    ];
    reads("fr", "type = 'date'", &french);
}

#[test]
fn a_weekday_that_contradicts_its_date_leaves_both_readings() {
    let cases = [
        ("Wednesday the 3rd of March", "2027-03-03"),
        ("Thursday the 3rd of March", "2027-03-03 or 2027-03-04"),
        ("the 3rd of March, Thursday", "2027-03-03 or 2027-03-04"),
        ("Thursday the 20th", "2027-01-20 or 2027-01-21"),
        ("Thursday 3/4", "2027-03-04"),
    ];
    reads("en", "type = 'date'\nfuture = true", &cases);
}

#[test]
fn a_fragment_is_not_believed() {
    let none = |sentences: &[&'static str]| sentences.iter().map(|sentence| (*sentence, "")).collect::<Vec<_>>();
    let dates = [
        "every Monday",
        "the Friday before Easter",
        "some days from Monday",
        "the sixth Monday of May",
        "half a year ago",
        "Friday 13",
        "three days of Tuesday",
        "the day after Diwali",
        "second week of March, on the Friday",
        "week one of Feb. on a Wednesday",
        "a Thursday, in October",
        "sometime in October on Thursday",
        "Monday the week of my holiday",
    ];
    reads("en", "type = 'date'", &none(&dates));
    reads("en", "type = 'time'", &none(&["for two hours", "three days", "an hour past noon", "seven and a half"]));
    reads(
        "en",
        "type = 'number'",
        &none(&[
            "3 squared",
            "one in four",
            "hundreds",
            "March 3",
            "half board",
            "4 m",
            "one hundred fortieth",
            "six and two hundredths",
        ]),
    );
    reads("fr", "type = 'time'", &none(&["pendant deux heures"]));
}

#[test]
fn a_number_has_its_scale_sign_and_fraction() {
    let english = [
        ("4 million", "4000000"),
        ("two and a half thousand", "2500"),
        ("half a dozen", "6"),
        ("three quarters", "0.75"),
        ("1.1k", "1100"),
        ("12 500", "12500"),
        ("negative two point oh five", "-2.05"),
        ("3 million 200 thousand", "3200000"),
        ("the fourth", "4"),
    ];
    reads("en", "type = 'number'", &english);
    reads("en", "type = 'number'\nmin = 1\nmax = 5", &[("4 out of 5", "4")]);
    reads(
        "fr",
        "type = 'number'",
        &[("deux millions et demi", "2500000"), ("trois huitiemes", "0.375"), ("1.250,5", "1250.5")],
    );
}

#[test]
fn a_time_heeds_the_part_of_the_day_and_the_clock() {
    let english = [
        ("two at night", "02:00"),
        ("quarter to twelve in the morning", "11:45"),
        ("dinner at 8", "20:00"),
        ("1400 hours", "14:00"),
        ("in an hour and a half", "10:30"),
        ("twenty minutes from now", "09:20"),
    ];
    reads("en", "type = 'time'", &english);
    reads("fr", "type = 'time'", &[("quinze heures trois quarts", "15:45"), ("dans un quart d'heure", "09:15")]);
}

#[test]
fn a_past_date_is_filled_in_backwards_and_a_birth_is_never_guessed() {
    let past =
        [("Monday", "2026-12-28"), ("5 June", "2026-06-05"), ("the 9th", "2026-12-09"), ("5 June 27", "1927-06-05")];
    reads("en", "type = 'date'\npast = true", &past);
    reads("en", "type = 'date'\npast = true\nlabel = 'date of birth'", &[("5 June", ""), ("Monday", ""), ("1980", "")]);
}

#[test]
fn a_date_of_birth_is_read_however_its_digits_are_grouped() {
    let cases = [
        ("2311 1957", "1957-11-23"),
        ("23111 957", "1957-11-23"),
        ("23 11 19 57", "1957-11-23"),
        ("20311 1957", "1957-11-23"),
        ("23rd November 1950 7", "1957-11-23"),
        ("23 November 19 oh 4", "1904-11-23"),
        ("23rd of November 2000 and 4", "2004-11-23"),
        ("the 3rd of the 4th 62", "1962-04-03"),
        ("17 to 81", "1981-02-17"),
        ("112 1957", "1957-02-11 or 1957-12-01"),
    ];
    reads("en", "type = 'date'\npast = true\nlabel = 'date of birth'", &cases);
}

#[test]
fn the_region_settles_the_order_of_day_and_month() {
    for (region, expected) in [("GB", "inform(day=2027-04-03)"), ("US", "inform(day=2027-03-04)")] {
        form("en", &format!("region = '{region}'\n[slots.day]\ntype = 'date'"))
            .hears("request(day)", &[("3/4", expected)]);
    }
}

#[test]
fn an_incomplete_date_follows_the_slot_that_it_is_after() {
    form("en", "[slots.start]\ntype = 'date'\n[slots.end]\ntype = 'date'\nafter = 'start'").hears(
        "request(start)",
        &[
            ("from 10 March to Friday", "inform(start=2027-03-10,end=2027-03-12)"),
            ("the 8th to the 11th of May", "inform(start=2027-05-08,end=2027-05-11)"),
            ("December 30 until January 4", "inform(start=2027-12-30,end=2028-01-04)"),
        ],
    );
}
