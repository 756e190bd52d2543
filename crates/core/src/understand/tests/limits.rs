//! Bounds, prices and this or that, as callers say them to a letting agent.

use super::*;

/// The slots keep their English names in every language, so that one table of acts serves for all.
fn flats(language: &str, [rent, unit, furnished]: [&str; 3]) -> Agent {
    let settings = format!(
        "name = 'flats'\nentity = 'flat'\nlanguage = '{language}'\ncatalog = {{ file = 'c.csv', key = 'ref' }}
        [slots.rent]\ntype = 'number'\ncurrency = '{}'\nper = 'month'\nlabel = '{rent}'
        [slots.bedrooms]\ntype = 'number'\nunit = '{unit}'
        [slots.area]\n[slots.furnished]\ntype = 'yes_no'\nlabel = '{furnished}'\n[slots.parking]
        [slots.available_from]\ntype = 'date'\nbound = 'max'",
        if language == "en" { '£' } else { '€' }
    );
    let catalog = "ref,rent,bedrooms,area,furnished,parking,available_from
        A1,850,1,Riverside,yes,no,2027-02-01\nA2,1250,2,Old Town,no,yes,2027-03-01
        A3,1600,3,centre,Part,no,2027-03-15\nA4,2100,4,Docklands,no,yes,2027-04-01";
    let files = [("domain.toml", settings), ("c.csv", catalog.to_owned())];
    Agent::of(Domain::load(Folder::in_memory("flats", files)).unwrap())
}

fn english() -> Agent {
    flats("en", ["rent", "bedroom", "furnished"])
}

/// Each line is a sentence, `=>`, and its likeliest meaning. All the wrong ones are reported together.
#[track_caller]
fn means(agent: &Agent, said: &str, table: &str) {
    let wrong = Vec::from_iter(table.lines().filter_map(|line| {
        let (sentence, expected) = line.split_once("=>")?;
        let meanings = agent.hear(said, sentence.trim());
        let heard = meanings.first().filter(|best| best.weight > 0.6).map(|best| write_acts(&best.acts));
        let heard = heard.unwrap_or_else(|| format!("? {}", written(&meanings)));
        (heard.trim() != expected.trim()).then(|| format!("{}, but: {heard}", line.trim()))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_bound_is_for_the_slot_that_its_currency_period_unit_or_size_points_at() {
    means(
        &english(),
        "hello()",
        "two or more bedrooms under 1,400 a month, not in the centre => deny(area=centre,rent<1400,bedrooms>=2)
         under 1,400 => inform(rent<1400)
         a couple of bedrooms => inform(bedrooms=2)
         we are a couple, under 1,400 => inform(rent<1400)
         no more than £1.4k => inform(rent<=1400)
         fourteen hundred a month at the most => inform(rent<=1400)
         a two-bed for under twelve fifty => inform(rent<1250,bedrooms=2)
         I'm after a 2bed, 1400pcm max => inform(rent<=1400,bedrooms=2)
         I want to rent a flat with at least two bedrooms => inform(bedrooms>=2)
         two plus bedrooms => inform(bedrooms>=2)
         3+ beds => inform(bedrooms>=3)
         2 bedrooms minimum 1400 a month maximum => inform(rent<=1400,bedrooms>=2)
         two bedrooms at least, 1400 a month => inform(rent<=1400,bedrooms>=2)
         2 bedrooms, max 1400 a month => inform(rent<=1400,bedrooms=2)
         2 bedrooms, minimum rent of 900 => inform(rent>=900,bedrooms=2)
         1400 is my limit => inform(rent<=1400)
         under 1400 ideally => inform(rent<1400)
         by the end of January => inform(available_from<=2027-01-31)
         my budget is £1,200 => inform(rent<=1200)
         I can pay 1300 => inform(rent<=1300)
         the most I can pay is 1300 => inform(rent<=1300)
         I could stretch to 1500 => inform(rent<=1500)
         two bedrooms, 1400 => inform(rent<=1400,bedrooms=2)
         one bedroom => inform(bedrooms=1)
         £1200/month => inform(rent<=1200)
         1200 or 1300 a month => inform(rent<=1300)
         something available before March => inform(available_from<2027-03-01)
         I need to move in by the 15th of February => inform(available_from<=2027-02-15)
         moving in in March => inform(available_from<=2027-03-31)
         after 1 March => inform(available_from>2027-03-01)",
    );
    means(
        &english(),
        "request(bedrooms)",
        "under 1400 => inform(rent<1400)\n two => inform(bedrooms=2)\n two or three => inform(bedrooms=2,bedrooms|=3)",
    );
    means(&english(), "request(rent)", "1400 => inform(rent<=1400)\n how about 1200 => reqalts(rent<=1200)");
}

#[test]
fn a_bare_price_is_a_limit_on_the_side_that_its_slot_says() {
    for (bound, sign) in [("max", "<="), ("min", ">=")] {
        let settings = format!(
            "name = 'jobs'\nentity = 'job'\ncatalog = {{ file = 'c.csv', key = 'ref' }}
            [slots.wage]\ntype = 'number'\ncurrency = '£'\nper = 'month'\nbound = '{bound}'"
        );
        let files = [("domain.toml", settings), ("c.csv", "ref,wage\nA1,900\nA2,1500".to_owned())];
        let agent = Agent::of(Domain::load(Folder::in_memory("jobs", files)).unwrap());
        means(&agent, "hello()", &format!("£1,300 => inform(wage{sign}1300)\n300 a week => inform(wage{sign}1300)"));
    }
}

#[test]
fn a_range_has_two_ends_and_about_has_a_tenth_on_each_side() {
    means(
        &english(),
        "hello()",
        "between 1,000 and 1,400 => inform(rent>=1000,rent<=1400)
         between £1000 and £1400 a month => inform(rent>=1000,rent<=1400)
         between twelve and fourteen hundred => inform(rent>=1200,rent<=1400)
         between 1 and 1.4k => inform(rent>=1000,rent<=1400)
         £900 - £1,200 => inform(rent>=900,rent<=1200)
         1000-1400 a month => inform(rent>=1000,rent<=1400)
         2-3 bedrooms => inform(bedrooms>=2,bedrooms<=3)
         over 900 but under 1500 => inform(rent>900,rent<1500)
         around 1200 => inform(rent>=1080,rent<=1320)
         1200 a month or so => inform(rent>=1080,rent<=1320)
         1200ish => inform(rent>=1080,rent<=1320)
         about two bedrooms => inform(bedrooms=2)
         under about 1400 => inform(rent<1400)",
    );
}

#[test]
fn a_bound_is_never_believed_as_its_opposite() {
    means(
        &english(),
        "hello()",
        "over, um, 1400 a month => inform(rent>1400)
         I don't want to pay, um, more than 1400 => inform(rent<=1400)
         I can't go over 1400 => inform(rent<=1400)
         nothing above £1500 => inform(rent<=1500)
         I can't afford more than 1.2k => inform(rent<=1200)
         it mustn't exceed 1400 => inform(rent<=1400)
         anything over 1400 is too much => inform(rent<=1400)
         1600 is too expensive => inform(rent<1600)
         one bedroom is too small => inform(bedrooms>1)
         no fewer than three bedrooms => inform(bedrooms>=3)
         not furnished under 1400 => inform(rent<1400,furnished=no)",
    );
}

#[test]
fn a_price_in_other_terms_is_converted_or_named_as_unmet() {
    let agent = english();
    means(
        &agent,
        "hello()",
        "under 300 a week => inform(rent<1300)
         £300pw => inform(rent<=1300)
         300 or less per week => inform(rent<=1300)
         my weekly budget is 300 => inform(rent<=1300)
         between 240 and 300 a week => inform(rent>=1040,rent<=1300)
         up to 18k a year => inform(rent<=1500)",
    );
    let said = Act::bare(ActType::Hello);
    for price in ["under 900 a night", "850 a night", "under 1250 euros", "under 900 per person", "under 10 miles"] {
        let sentence = format!("in Riverside, {price}");
        assert_eq!(written(&agent.hear("hello()", &sentence)), "inform(area=Riverside)", "{price}");
        assert!(agent.understander.stray_wish(&agent.domain, &sentence, &agent.context(&said)).is_some(), "{price}");
    }
}

#[test]
fn a_yes_or_no_column_is_asked_for_by_its_name() {
    means(
        &english(),
        "hello()",
        "furnished => inform(furnished=yes)
         an unfurnished flat with parking => inform(furnished=no,parking=yes)
         not furnished => inform(furnished=no)
         I don't mind if it's furnished or not => inform(furnished=dontcare)
         non-furnished => inform(furnished=no)
         partly furnished => inform(furnished=Part)
         furnished or part furnished => inform(furnished=Part,furnished|=yes)",
    );
}

#[test]
fn this_or_that_is_one_wish_and_neither_denies_both() {
    means(
        &english(),
        "hello()",
        r#"Docklands or Riverside => inform(area=Docklands,area|=Riverside)
         either in the centre or maybe in Riverside => inform(area=Riverside,area|=centre)
         Old Town, Riverside or Docklands => inform(area=Docklands,area|="Old Town",area|=Riverside)
         two or three bedrooms => inform(bedrooms=2,bedrooms|=3)
         under 1400, one, two or three beds => inform(rent<1400,bedrooms=1,bedrooms|=2,bedrooms|=3)
         a one bed or a two bed => inform(bedrooms=1,bedrooms|=2)
         not in the centre or docklands => deny(area=Docklands,area|=centre)
         I don't want to live in the centre or docklands => deny(area=Docklands,area|=centre)
         neither the centre nor Docklands => deny(area=Docklands)|deny(area=centre)
         anywhere but the centre or Docklands => inform(area!=Docklands,area!=centre)"#,
    );
    let rivals = english().hear("hello()", "Docklands, or rather Riverside");
    assert_eq!(write_acts(&rivals[0].acts), "inform(area=Riverside)");
}

#[test]
fn the_same_is_understood_in_french_german_and_spanish() {
    means(
        &flats("fr", ["loyer", "chambre", "meublé"]),
        "hello()",
        "au moins deux chambres, moins de 1 400 € par mois => inform(rent<1400,bedrooms>=2)
         pas plus de 300 euros par semaine => inform(rent<=1300)
         environ 1200 euros => inform(rent>=1080,rent<=1320)
         entre 1000 et 1400 euros => inform(rent>=1000,rent<=1400)
         une chambre, non meublé => inform(bedrooms=1,furnished=no)
         deux ou trois chambres => inform(bedrooms=2,bedrooms|=3)
         je ne veux pas dépasser 1400 euros => inform(rent<=1400)
         avant mars => inform(available_from<2027-03-01)
         Docklands ou Riverside => inform(area=Docklands,area|=Riverside)
         ni Docklands ni Riverside => deny(area=Docklands)|deny(area=Riverside)",
    );
    means(
        &flats("de", ["Miete", "Zimmer", "möbliert"]),
        "hello()",
        "mindestens zwei Zimmer, unter 1.400 Euro im Monat => inform(rent<1400,bedrooms>=2)
         höchstens 300 Euro pro Woche => inform(rent<=1300)
         ungefähr 1200 Euro => inform(rent>=1080,rent<=1320)
         mehr als 1400 kann ich nicht zahlen => inform(rent<=1400)
         zwei oder drei Zimmer, unmöbliert => inform(bedrooms=2,bedrooms|=3,furnished=no)
         bis 1400 Euro => inform(rent<=1400)
         nicht in Docklands oder Riverside => deny(area=Docklands,area|=Riverside)
         weder Docklands noch Riverside => deny(area=Docklands)|deny(area=Riverside)",
    );
    means(
        &flats("es", ["alquiler", "habitación", "amueblado"]),
        "hello()",
        "dos habitaciones o más, menos de 1.400 euros al mes => inform(rent<1400,bedrooms>=2)
         como mucho 300 a la semana => inform(rent<=1300)
         alrededor de 1200 euros => inform(rent>=1080,rent<=1320)
         no quiero pagar más de 1400 => inform(rent<=1400)
         dos o tres habitaciones, sin amueblar => inform(bedrooms=2,bedrooms|=3,furnished=no)
         no amueblado => inform(furnished=no)
         Docklands o Riverside => inform(area=Docklands,area|=Riverside)
         que no esté en Docklands o Riverside => deny(area=Docklands,area|=Riverside)
         ni Docklands ni Riverside => deny(area=Docklands)|deny(area=Riverside)",
    );
}
