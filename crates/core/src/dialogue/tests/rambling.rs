//! Callers who say things before they are asked, or in place of what is asked.

use super::*;

fn surgery(language: &str) -> Agent {
    let form = |name: &str, slots: &str| format!("name = '{name}'\nkind = 'form'\nregion = 'GB'\n{slots}");
    let tasks =
        "[tasks.patient]\n[tasks.book]\nask = ['I need an appointment', 'je veux un rendez-vous']\nneeds = ['patient']
        [tasks.cancel]\nask = ['cancel my visit']\nneeds = ['patient']\n[tasks.leaflet]\nask = ['send me a leaflet']
        [answers.opening]\nask = ['are you open on friday']\nsay = 'We are.'";
    let book = "[slots.reason]\nvalues = ['blood test', 'vaccination']\n[slots.day]\ntype = 'date'\nfuture = true
        [slots.time]\ntype = 'time'\n[slots.phone]\ntype = 'phone'";
    let files = [
        ("domain.toml", format!("name = 'surgery'\nkind = 'bot'\nlanguage = '{language}'\n{tasks}")),
        (
            "patient/domain.toml",
            form("patient", "[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true"),
        ),
        ("book/domain.toml", form("book", book)),
        ("cancel/domain.toml", form("cancel", "[slots.day]\ntype = 'date'")),
        ("leaflet/domain.toml", form("leaflet", "[slots.day]\ntype = 'date'")),
    ];
    Agent::load(Folder::in_memory("surgery", files)).unwrap()
}

/// Holds one dialogue for each sentence, which stands for `{}`.
#[track_caller]
fn holds_for_each(agent: &Agent, script: &str, sentences: &[&str]) {
    let dialogues = Vec::from_iter(sentences.iter().map(|sentence| script.replace("{}", sentence)));
    holds(agent, &dialogues.join("\n---\n"));
}

const WISH: &str = "> I need an appointment";

#[test]
fn details_given_before_a_task_is_chosen_reach_the_task_and_the_one_that_it_needs() {
    let known = "= patient.name=Sarah Jones\n= patient.born=1980-05-03";
    holds(
        &surgery("en"),
        &format!(
            "> hi it's Sarah Jones, born 3 May 1980, I need an appointment\n{known}
             ---\n> hi it's Sarah Jones\n> I was born on 3 May 1980\n> my number is 07700 900123\n> tomorrow if you can\n!! Sorry
             {WISH}\n{known}\n= book.phone=07700900123\n= book.day=2027-01-05
             ---\n> my name is Sarah Jones, born 3 May 1980\n> cancel my visit\n{known}\n= cancel.day=
             ---\n> cancel my visit, I'm Sarah Jones, born on the 3rd of May 1980\n{known}\n= cancel.day=
             ---\n> inform(name=\"Sarah Jones\",born=1980-05-03)\n> start(task=book)\n{known}"
        ),
    );
    holds(
        &surgery("fr"),
        "> bonjour, je m'appelle Marie Dupont\n> je veux un rendez-vous\n= patient.name=Marie Dupont",
    );
}

#[test]
fn a_common_name_is_kept_without_its_capitals() {
    let sentences = ["hi it's sarah jones", "sarah jones", "hello this is sarah jones calling"];
    holds_for_each(&surgery("en"), &format!("> {{}}\n{WISH}\n= patient.name=Sarah Jones"), &sentences);
}

#[test]
fn details_outlast_a_check_of_which_task_is_meant() {
    let unsure = |start: &str| {
        let heard = ["I need an appointment", "in the eden moment"]
            .map(|end| format!(r#"{{"text": "{start}{end}", "score": 0.45}}"#));
        format!("> {{\"hypotheses\": [{}]}}\n< confirm(task=book)", heard.join(","))
    };
    let named = unsure("my name is Sarah Jones, ");
    let known = "= patient.name=Sarah Jones";
    holds(&surgery("en"), &format!("{named}\n> no\n> cancel my visit\n{known}"));
    holds(&surgery("en"), &format!("{}\n> yes, my name is Sarah Jones\n{known}", unsure("")));
}

#[test]
fn an_early_day_is_for_the_next_task_alone_and_a_name_is_for_any() {
    holds(
        &surgery("en"),
        &format!(
            "> my name is Sarah Jones, tomorrow please\n> send me a leaflet\n= leaflet.day=2027-01-05
             > start(task=book)\n= book.day=\n= patient.name=Sarah Jones
             ---\n> are you open on friday\n~ We are\n{WISH}\n= book.day=
             ---\n> my name is Sarah Jones\n> I need an appointment, my name is Sara Brown\n= patient.name=Sara Brown"
        ),
    );
}

#[test]
fn talk_about_something_else_is_no_name() {
    let others = [
        "not monday, god no, make it the day after",
        "not friday, strewth no, the week after",
        "tuesday afternoon would be lovely",
        "oh gosh, half past ten maybe",
        "christ, no idea, friday I suppose",
        "tomorrow",
        "oh blimey",
        "next week sometime",
        "as soon as possible",
        "in March",
        "with doctor patel",
        "not the 5th, lord no, the 6th",
        "SW1A 1AA",
        "its for a blood test",
        "a vaccination",
    ];
    holds_for_each(&surgery("en"), &format!("{WISH}\n> {{}}\n= patient.name=\n< request(name)"), &others);
    let others = ["pas lundi, zut non, plutôt mardi", "demain matin"];
    holds_for_each(&surgery("fr"), "> je veux un rendez-vous\n> {}\n= patient.name=", &others);
}

#[test]
fn a_name_is_still_a_name_when_it_is_rare_or_is_a_day_or_comes_with_other_talk() {
    let agent = surgery("en");
    let names = ["Sunday Adebayo", "Doris Day", "April Okonkwo", "Ngozi", "Friday Jones", "In Soo Park"];
    holds_for_each(&agent, &format!("{WISH}\n> {{}}\n= patient.name={{}}"), &names);
    let sentences = ["good morning, ngozi okonkwo", "ngozi okonkwo, and tuesday would suit me"];
    holds_for_each(&agent, &format!("{WISH}\n> {{}}\n= patient.name=Ngozi Okonkwo"), &sentences);
}

#[test]
fn a_piece_of_another_number_is_no_date_of_birth() {
    let agent = surgery("en");
    let others = [
        "my mobile is 010280",
        "it ends 120 380",
        "my phone number is oh seven seven double oh nine, 12 03 80",
        "07700, 120380",
        "250380, 07700",
    ];
    holds_for_each(
        &agent,
        &format!("{WISH}\n> Sarah Jones\n> {{}}\n= patient.born=\n< request(born)\n= book.day="),
        &others,
    );
    let births =
        ["25 03 80", "250380", "sorry, I'm on my mobile, I was born 25 03 1980", "bad phone line, 25 March 1980"];
    holds_for_each(&agent, &format!("{WISH}\n> Sarah Jones\n> {{}}\n= patient.born=1980-03-25"), &births);
}

#[test]
fn an_answer_for_the_waiting_task_is_kept_for_it_and_is_no_miss() {
    holds(
        &surgery("en"),
        &format!(
            "{WISH}\n> its for a blood test\n> tomorrow\n> at half past ten in the morning\n> my number is 07700 900123\n< request(name)\n!! Sorry
             = book.reason=blood test\n= book.day=2027-01-05\n= book.time=10:30\n= book.phone=07700900123
             ---\n{WISH}\n> Sarah Jones\n> the third of May\n= book.day=\n< request(born)"
        ),
    );
}

#[test]
fn early_details_identify_the_caller() {
    let patient = "name = 'patient'\nkind = 'identity'\n[records]\nfile = 'r.csv'\nkey = 'id'
        [slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true";
    let tasks = "[tasks.patient]\n[tasks.book]\nask = ['I need an appointment']\nneeds = ['patient']";
    let files = [
        ("domain.toml", format!("name = 'surgery'\nkind = 'bot'\n{tasks}")),
        ("patient/domain.toml", patient.into()),
        ("patient/r.csv", "id,name,born\n1,Sarah Jones,1980-05-03\n2,Tom Patel,1975-11-21\n".into()),
        (
            "book/domain.toml",
            "name = 'book'\nkind = 'form'\n[slots.reason]\nvalues = ['blood test']\n[slots.day]\ntype = 'date'".into(),
        ),
    ];
    holds(
        &Agent::load(Folder::in_memory("surgery", files)).unwrap(),
        &format!(
            "> hi it's Sarah Jones\n> I was born on 3 May 1980\n{WISH}\n= task=book\n= book.day=
             ---\n> hi it's Sarah Jones, born 3 May 1980, I need an appointment\n= task=book
             ---\n> hi it's Sarah Jones\n{WISH}\n< request(born)\n> 3 May 1980\n= task=book
             ---\n{WISH}\n> a blood test\n> tomorrow\n< request(name)\n> Sarah Jones\n> 3 May 1980\n= task=book\n= day=2027-01-05
             ---\n> hi it's Sarah Jones\n> I was born on 4 June 1981\n{WISH}\n= task=patient"
        ),
    );
}
