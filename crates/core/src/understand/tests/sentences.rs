//! Comparisons, journeys and turns of several sentences.

use super::*;

fn agent(settings: &str, catalog: &str) -> Agent {
    let files = [("domain.toml", format!("name = 'test'\n{settings}")), ("c.csv", catalog.to_owned())];
    Agent::of(Domain::load(Folder::in_memory("test", files)).unwrap())
}

fn flats(language: &str) -> Agent {
    let settings = "entity = 'flat'\ncatalog = { file = 'c.csv', key = 'name' }\n[slots.area]
        [slots.rent]\ntype = 'number'\naliases = ['loyer']\n[slots.rooms]\ntype = 'number'\naliases = ['pièces']";
    let catalog = "name,area,rent,rooms\nAlder,Leith,900,1\nBirch,Leith,1300,3\nCedar,Dean,2000,4\n";
    agent(&format!("language = '{language}'\n{settings}"), catalog)
}

fn ferries() -> Agent {
    let settings =
        "entity = 'ferry'\ncatalog = { file = 'c.csv', key = 'name' }\n[slots.origin]\n[slots.destination]\n[slots.day]
        [slots.leaves]\ntype = 'time'\nbound = 'min'\n[slots.arrives]\ntype = 'time'\nbound = 'max'";
    agent(
        settings,
        "name,origin,destination,day,leaves,arrives\nTern,Oban,Mull,monday,09:15,10:15\nGull,Mull,Oban,friday,12:30,13:30\n",
    )
}

#[test]
fn a_comparison_in_words_is_a_bound_on_the_slot_that_it_names_or_fits() {
    flats("en").hears(
        "hello()",
        &[
            ("at least three rooms", "inform(rooms>=3)"),
            ("3 rooms or more in Leith", "inform(area=Leith,rooms>=3)"),
            ("2+ rooms", "inform(rooms>=2)"),
            ("a flat under 1,400", "inform(rent<1400)"),
            ("no more than £950", "inform(rent<=950)"),
            ("a maximum rent of 1000", "inform(rent<=1000)"),
            ("the rent should be no higher than 1000", "inform(rent<=1000)"),
            ("between 2 and 4 rooms", "inform(rooms>=2,rooms<=4)"),
            ("3 rooms under 1500", "inform(rent<1500,rooms=3)"),
            ("over 900 but under 1400", "inform(rent>900,rent<1400)"),
            ("I can't pay more than 1200", "inform(rent<=1200)"),
            ("nothing over 1200", "inform(rent<=1200)"),
        ],
    );
    flats("fr").hears(
        "hello()",
        &[("au moins trois pièces", "inform(rooms>=3)"), ("moins de 1400 euros", "inform(rent<1400)")],
    );
}

#[test]
fn a_comparison_of_something_else_or_with_an_unclear_not_is_no_bound() {
    let cases = ["under 2 miles", "within 3 days", "we wouldn't dream of more than 1200", "between 4 and 2 rooms"];
    flats("en").hears("hello()", &cases.map(|sentence| (sentence, "")));
}

#[test]
fn a_journey_is_searched_by_its_ends_and_its_times() {
    ferries().hears(
        "hello()",
        &[
            ("from Oban to Mull", "inform(origin=Oban,destination=Mull)"),
            ("I am leaving for Oban", "inform(destination=Oban)"),
            ("I want to leave Mull after 11:15", "inform(origin=Mull,leaves>11:15)"),
            ("it must arrive by 11", "inform(arrives<=11:00)"),
            ("a ferry after 11", "inform(leaves>11:00)"),
            ("I can't leave until after 14:00", "inform(leaves>14:00)"),
            ("I can't leave before 14:00", "inform(leaves>=14:00)"),
            ("leaving between 2 and 4", "inform(leaves>=14:00,leaves<=16:00)"),
            ("one that leaves on Friday", "inform(day=friday)"),
        ],
    );
}

#[test]
fn the_places_of_a_journey_are_cut_out_of_their_sentence() {
    let taxi = agent(
        "kind = 'form'\nentity = 'taxi'\n[slots.pickup]\n[slots.destination]\n[slots.leaves]\ntype = 'time'\n[slots.arrives]\ntype = 'time'",
        "",
    );
    taxi.hears(
        "request(pickup)",
        &[
            (
                "I need to get from Kelvin Hall to the Rose and Crown by 11:30",
                "inform(pickup=\"Kelvin Hall\",destination=\"the Rose and Crown\",arrives=11:30)",
            ),
            (
                "pick me up at 12 Mill Road, Leith and take me to Waverley please",
                "inform(pickup=\"12 Mill Road, Leith\",destination=Waverley)",
            ),
            ("Kelvin Hall, please", "inform(pickup=\"Kelvin Hall\")"),
            ("I'm at Waverley", "inform(pickup=Waverley)"),
            ("I have to arrive by 11:30", "inform(arrives=11:30)"),
            ("I want to travel tomorrow", ""),
        ],
    );
}

#[test]
fn a_second_choice_does_not_displace_the_first() {
    Agent::inns().hears(
        "hello()",
        &[
            ("Thai food in the north. If there isn't one, how about Greek?", "inform(area=north,food=Thai)"),
            ("Greek anywhere in town", "inform(area=dontcare,food=Greek)"),
            ("I need a hotel. A guest house would be best.", "inform(type=guesthouse)"),
        ],
    );
}

#[test]
fn the_details_of_a_booking_book_the_offer_and_ask_for_no_person() {
    let inns = Agent::inns();
    inns.hears("offer(name=Lotus)", &[("it's for 3 people tomorrow", "inform(arrival=2027-01-03,people=3)|submit()")]);
    assert!(!written(&flats("en").hear("hello()", "a 2 person flat")).contains("handoff"));
}

#[test]
fn a_no_is_taken_as_the_rest_of_its_turn_shows() {
    let inns = Agent::inns();
    inns.hears("offer(name=Lotus)", &[("No thanks. What is the phone number?", "request(phone)")]);
    inns.hears("request(area)", &[("no", "inform(area=dontcare)")]);
    inns.hears("request(people)", &[("I do not need to book", "cancel()")]);
    inns.hears("offer(name=\"Acorn Guest House\",type=guesthouse)", &[("I would like a hotel", "inform(type=hotel)")]);
}
