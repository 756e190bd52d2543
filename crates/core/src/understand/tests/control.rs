//! Control phrases in domains that use the same words.

use super::*;

fn form(settings: &str) -> Agent {
    Agent::of(domain(&format!("name = 'desk'\nkind = 'form'\n{settings}\n[slots.day]\ntype = 'date'"), ""))
}

#[test]
fn a_domains_own_value_beats_a_control_word() {
    let agent = form(
        "[slots.task]\nvalues = ['booking', 'cancellation', 'repeat', 'agent', 'help with a bill', 'password reset', 'goodbye']",
    );
    for said in ["request(day)", "request(task)"] {
        agent.hears(
            said,
            &[
                ("I'd like to cancel", "inform(task=cancellation)"),
                ("can I cancel my booking", "inform(task=cancellation)"),
                ("I need a repeat", "inform(task=repeat)"),
                ("an agent", "inform(task=agent)"),
                ("help with my bill", r#"inform(task="help with a bill")"#),
                ("I need a reset", r#"inform(task="password reset")"#),
                ("goodbye", "inform(task=goodbye)"),
            ],
        );
    }
}

#[test]
fn a_longer_control_phrase_still_steers() {
    let agent = form("[slots.task]\nvalues = ['cancellation', 'repeat', 'agent', 'start', 'help with a bill']");
    agent.hears(
        "request(task)",
        &[
            ("never mind", "cancel()"),
            ("can you repeat that", "repeat()"),
            ("I want to speak to an agent", "handoff()"),
            ("start over", "restart()"),
            ("I want to start", "inform(task=start)"),
            ("help", "help()"),
        ],
    );
}

#[test]
fn a_control_word_in_several_values_is_any_of_them() {
    form("[slots.task]\nvalues = ['cancel order', 'cancel plan']").hears(
        "request(day)",
        &[
            ("I want to cancel my plan", r#"inform(task="cancel plan")"#),
            ("I want to cancel", r#"inform(task="cancel order") or inform(task="cancel plan")"#),
        ],
    );
    form("language = 'fr'\n[slots.motif]\nvalues = ['annulation', 'visite']")
        .hears("request(day)", &[("je voudrais annuler", "inform(motif=annulation)")]);
}

#[test]
fn a_domains_own_task_beats_a_control_word() {
    form("entity = 'cancellation'").hears("request(day)", &[("I'd like to cancel", "hello()")]);
    form("[answers.cancelling]\nask = ['I want to cancel my visit']\nsay = 'Ring us.'")
        .hears("request(day)", &[("I'd like to cancel", "request(cancelling)"), ("never mind", "cancel()")]);
}
