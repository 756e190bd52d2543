//! Languages as folders of data, and what German and Spanish need. Today is Saturday 2 January 2027.

use super::values::reads;
use super::*;
use crate::domain::Language;

const ORDER: &str = "name = 'order'\nkind = 'form'\nlanguage = 'own'\n[slots.it]\ntype = 'number'";

/// A form whose language is the folder `own`, with these files.
fn load(own: &[(&str, &str)]) -> Result<Agent, String> {
    let own: Vec<_> = own.iter().map(|(file, text)| (format!("own/{file}"), *text)).collect();
    let files = own.iter().map(|(file, text)| (file.as_str(), *text)).chain([("domain.toml", ORDER)]);
    let domain = Domain::load(Folder::in_memory("shop", files.map(|(file, text)| (file, text.to_owned()))));
    let agent = domain.and_then(|domain| Ok(Agent { understander: Understander::new(&domain)?, domain }));
    agent.map_err(|error| error.to_string())
}

fn error_of(own: &[(&str, &str)]) -> String {
    load(own).err().expect("the language loaded")
}

fn english(file: &str) -> String {
    Language::default().read::<toml::Table>(file).unwrap().to_string()
}

#[test]
fn every_bundled_language_has_each_key_and_prompt_of_the_default_one() {
    for name in Language::bundled_names() {
        let language = Language::bundled(name).unwrap();
        assert_eq!(language.code(), name);
        assert!(!language.names().all().is_empty(), "{name}");
        // A folder is held to the default language's keys, whatever it takes from its base.
        let settings = format!("base = '{name}'");
        assert_eq!(load(&[("language.toml", &settings)]).err(), None, "{name}");
        let acts = |language: &Language| language.read::<toml::Table>("examples.toml").unwrap();
        let bare = acts(&Language::default()).into_iter().map(|(act, _)| act).filter(|act| act.ends_with("()"));
        let own = acts(&language);
        assert_eq!(Vec::from_iter(bare.filter(|act| !own.contains_key(act))), [""; 0], "{name}");
    }
}

#[test]
fn a_folder_changes_only_the_keys_that_it_sets() {
    let agent = load(&[
        ("language.toml", "base = 'de'\nlocale = 'de-CH'\n[numbers.words]\nzwoi = 2"),
        ("prompts.toml", "[prompts]\nbye = ['Adieu.']"),
    ])
    .unwrap();
    agent.hears("request(it)", &[("zwoiundzwanzig", "inform(it=22)"), ("drei", "inform(it=3)")]);
    assert_eq!(agent.domain.say_prompt("bye"), "Adieu.");
    assert_eq!(agent.domain.say_prompt("submit"), "Einen Moment, bitte.");
    assert_eq!(agent.domain.language.code(), "de");
}

#[test]
fn a_new_language_needs_only_its_own_number_words_and_no_stemmer() {
    let settings = "locale = 'cy-GB'\ntruths = []\nplurals = []\nsingulars = []
        grammar = { stemmer = '', elides = false, ampersand = 'a', copula = 'yw' }
        numbers.words = { un = 1, dau = 2, tri = 3, deg = 10, ddeg = 10, 'dau ddeg' = 20, cant = 100, mil = 1000 }";
    let copied = ["prompts.toml", "names.toml", "words.toml", "forms.toml", "dictation.toml", "browsing.toml"]
        .map(|it| (it, english(it)));
    let mut files =
        vec![("language.toml", settings), ("examples.toml", "'inform($1)' = ['{value}']\n'bye()' = ['hwyl']")];
    files.extend(copied.iter().map(|(file, text)| (*file, text.as_str())));
    let cases = [("dau ddeg tri", "inform(it=23)"), ("tri mil un", "inform(it=3001)"), ("hwyl", "bye()")];
    load(&files).unwrap().hears("request(it)", &cases);
}

#[test]
fn what_a_folder_lacks_is_named_by_file_and_key() {
    assert!(error_of(&[]).starts_with("shop/domain.toml:3: language: neither a folder"));
    assert!(error_of(&[("language.toml", "")]).starts_with("shop/own: the language lacks prompts.toml, names.toml"));
    assert!(error_of(&[("language.toml", "base = 'dee'")]).contains("did you mean \"de\""));
    let misspelt = error_of(&[("language.toml", "base = 'de'"), ("forms.toml", "[values]\nholidys = {}")]);
    assert!(misspelt.starts_with("shop/own/forms.toml") && misspelt.contains("holidys"), "{misspelt}");
}

#[test]
fn a_folder_never_speaks_the_language_that_it_builds_on_in_place_of_its_own() {
    let dutch = ("language.toml", "base = 'en'\nlocale = 'nl-NL'");
    assert!(error_of(&[dutch]).contains("lacks prompts.toml"));
    let mut prompts: toml::Table = english("prompts.toml").parse().unwrap();
    prompts["prompts"].as_table_mut().unwrap().remove("bye");
    prompts["words"].as_table_mut().unwrap().remove("months");
    let error = error_of(&[dutch, ("prompts.toml", &prompts.to_string())]);
    assert_eq!(error, "shop/own/prompts.toml: it lacks prompts.bye, words.months");
}

#[test]
fn german_dates_times_and_numbers_are_read() {
    let times = [
        ("halb drei", "14:30"),
        ("fünf vor halb drei", "14:25"),
        ("dreiviertel vier", "15:45"),
        ("Viertel nach zwei", "14:15"),
        ("um 15 Uhr 30", "15:30"),
        ("morgen um drei", "15:00"),
    ];
    reads("de", "type = 'time'", &times);
    let dates = [
        ("am 3. März", "2027-03-03"),
        ("am einundzwanzigsten Mai", "2027-05-21"),
        ("morgen früh", "2027-01-03"),
        ("Montagmorgen", "2027-01-04"),
        ("übermorgen", "2027-01-04"),
        ("guten Morgen", ""),
    ];
    reads("de", "type = 'date'", &dates);
    reads(
        "de",
        "type = 'number'",
        &[("einundzwanzig", "21"), ("zweitausenddreihundertfünf", "2305"), ("drei vier", "")],
    );
}

#[test]
fn spanish_dates_times_and_numbers_are_read() {
    let times = [
        ("las tres y media", "15:30"),
        ("a las cinco menos cuarto", "16:45"),
        ("a la una", "13:00"),
        ("las diez y cinco de la mañana", "10:05"),
        ("mañana a las tres", "15:00"),
    ];
    reads("es", "type = 'time'", &times);
    let dates = [
        ("el 3 de marzo", "2027-03-03"),
        ("el 1.º de mayo", "2027-05-01"),
        ("mañana por la mañana", "2027-01-03"),
        ("el miércoles por la mañana", "2027-01-06"),
        ("pasado mañana", "2027-01-04"),
    ];
    reads("es", "type = 'date'", &dates);
    reads("es", "type = 'number'", &[("veintiuno", "21"), ("dos mil cuatrocientos treinta y dos", "2432")]);
}

#[test]
fn german_values_are_found_inflected_in_compounds_and_denied() {
    let settings =
        "name = 'essen'\nlanguage = 'de'\nentity = 'Restaurant'\ncatalog = { file = 'rows.csv', key = 'name' }
        [slots.food]\n[slots.area]\n[slots.pricerange]";
    let rows = "name,food,area,pricerange\nRoma,italienisch,Norden,teuer\nKrone,Fisch,Süden,billig";
    let files = [("domain.toml", settings.to_owned()), ("rows.csv", rows.to_owned())];
    Agent::of(Domain::load(Folder::in_memory("essen", files)).unwrap()).hears(
        "hello()",
        &[
            ("ein italienisches Restaurant", "inform(food=italienisch)"),
            ("ein itallienisches Restaurant", "inform(food=italienisch)"),
            ("im Nordteil der Stadt", "inform(area=Norden)"),
            ("ein Fischrestaurant", "inform(food=Fisch)"),
            ("die Preisklasse ist mir egal", "inform(pricerange=dontcare)"),
            ("kein italienisches Essen", "deny(food=italienisch)"),
            ("nicht im Süden", "deny(area=Süden)"),
        ],
    );
}
