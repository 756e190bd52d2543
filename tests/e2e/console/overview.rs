//! The Overview.

use super::in_console;
use crate::harness::clinic::{fall_silent, ring_clinic};
use crate::harness::{act, words};

#[test]
fn the_overview_opens_first_and_leads_from_a_question_to_its_calls_and_its_fix() {
    in_console(&["--outcome-window", "0"], &[], |server, browser| {
        browser.open("overview?domain=clinic");
        browser.await_text(".empty", "No call has ended");
        server.turn(&ring_clinic(server, None), &words("no thanks")).ok();
        server.turn(&ring_clinic(server, Some("reason")), &act("handoff()")).ok();
        let misheard = ring_clinic(server, Some("date"));
        fall_silent(server, &misheard);

        browser.open("?domain=clinic");
        browser.await_count(".endings li", 3);
        assert_eq!(browser.texts(".facts dd"), ["3", "133%", "133%", "133%", "00%"]);
        browser.await_text("tr", "Book an appointment3Done: 1");
        browser.await_text("tr", "Which day suits you?Not understood: 1Teach what they said");
        browser.await_text("tr", "Reword prompts.request.reason in book/domain.toml");
        browser.await_count("a[href='#/teach?domain=clinic.book']", 1);

        browser.click("Asking for day");
        browser.await_text("h1", "Calls");
        browser.await_count("tbody tr", 1);
        browser.await_count(&format!("tbody a[href*='{misheard}']"), 1);
    });
}
