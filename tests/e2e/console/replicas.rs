//! The console as it is deployed: behind HAProxy, on two replicas and Postgres, with a back end, while calls arrive.

use std::sync::mpsc::{self, TryRecvError};
use std::thread::scope;

use serde_json::json;

use super::browser::Browser;
use super::talk::{APPOINTMENT, YOUR_TURN};
use crate::harness::callers::Phone;
use crate::harness::{BackEnd, Balancer, Client, Database, Scratch, eventually, words};

const MOST_CALLS: usize = 2000;

#[test]
fn an_owner_goes_through_every_view_while_calls_arrive() {
    let Some(database) = Database::postgres() else { return };
    let mut back_end = BackEnd::with_timeout("10s");
    let appointments = std::mem::replace(&mut back_end.domain, Scratch::with(&[]));
    for (name, folder) in [("appointments", appointments), ("town", Scratch::bundled("town", ""))] {
        std::fs::rename(folder.root(), back_end.domain.path(name)).unwrap();
    }
    let replicas = [(); 2].map(|()| back_end.serve(&database, &[]));
    let Some(balancer) = Balancer::before(&replicas) else { return };
    let site = &balancer.client;
    let Some(browser) = Browser::new(site) else { return };

    scope(|scope| {
        // The calls stop when the owner is done, or has failed.
        let (_owner, presence) = mpsc::channel::<()>();
        scope.spawn(move || {
            let phone = Phone::to("town");
            for number in (0..MOST_CALLS).take_while(|_| presence.try_recv() == Err(TryRecvError::Empty)) {
                phone.call(site, number..number + 1);
                std::thread::sleep(std::time::Duration::from_millis(200));
            }
        });
        book(&browser, &back_end);
        assert_eq!(database.count("submissions"), 1, "a yes that was sent twice books once");
        find_the_booking(&browser);
        teach(&browser, site, [&replicas[0], &replicas[1]]);
        watch_it_learn(&browser);
        change_the_policy(&browser, site);
    });
    browser.finish(&[409]);
}

fn book(browser: &Browser, back_end: &BackEnd) {
    browser.open("talk?domain=appointments");
    browser.await_text(".page > header", "Forms go to your real back end");
    browser.enter(YOUR_TURN, APPOINTMENT);
    browser.await_count(".turn", 2);
    browser.reload();
    browser.await_text(".turn[aria-current=true]", "confirm(");

    browser.lose_reply("/turns");
    browser.enter(YOUR_TURN, "yes");
    let delivered = back_end.receive(200, &json!({"accepted": true, "data": {"reference": "QX7"}}));
    assert_eq!(delivered.form["slots"]["name"], "Ada");
    browser.click("Send it again");
    browser.click("Hear the back end");
    browser.await_text(".bubble.system", "QX7");
    browser.await_text(".turn", "The back end accepts it");
    browser.click("Success");
    browser.await_text(".notice", "Noted");
}

fn find_the_booking(browser: &Browser) {
    browser.click("Submissions");
    browser.await_text("tbody", "1 Mill Lane");
    browser.await_text("tbody", "QX7");
    browser.click("Calls");
    browser.click("Ada");
    browser.await_text(".turn", "The back end accepts it");

    browser.open("?domain=town");
    browser.await_text("h1", "Overview");
    browser.await_text(".card", "How calls ended");
}

fn teach(browser: &Browser, site: &Client, replicas: [&Client; 2]) {
    let believed = |client: &Client| {
        let id = client.start_with(&json!({"domain": "town", "learn": false}));
        client.turn(&id, &words("zorblax")).ok();
        client.dialogue(&id)["belief"]["pricerange"]["expensive"].as_f64()
    };
    assert_eq!(believed(site), None);
    browser.click("Teach");
    browser.enter("td [aria-label=Meaning]", "inform(pricerange=expensive)");
    browser.await_text(".notice", "Taught");
    eventually("both replicas know it", || replicas.iter().all(|replica| believed(replica) > Some(0.3)));
}

fn watch_it_learn(browser: &Browser) {
    browser.click("Learning");
    browser.await_text(".legend", "Offer");
    let before = browser.texts(".region");
    eventually("the page follows the calls", || browser.texts(".region") != before);
}

fn change_the_policy(browser: &Browser, site: &Client) {
    let canary = "/v1/admin/domains/town/canary";
    browser.click("Policies");
    browser.click("Try");
    browser.click("Start");
    browser.await_text(".card", "10% of the new calls");

    // Somebody else replaces the canary while the owner is being asked.
    browser.click("Withdraw");
    browser.await_count("dialog", 1);
    site.send("DELETE", canary, "").ok();
    site.post(canary, &json!({"version": 1, "share": 0.2})).ok();
    browser.click("Withdraw");
    browser.await_text(".notice", "The page shows how things stand now");
    browser.await_text(".card", "20% of the new calls");

    browser.lose_reply("/freeze");
    browser.click("Freeze");
    browser.await_text(".notice", "did not answer");
    browser.await_text("button", "Resume learning");
}
