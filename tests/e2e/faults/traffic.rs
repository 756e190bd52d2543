//! Callers who retry as the docs tell them to, and remember every reply so that the database can be held to it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use turnwise::simulate::Simulation;

use super::bookings::Bookings;
use crate::harness::{Client, Database, act, eventually, numbered};

const ACTS: [&str; 8] = [
    "inform(kind=restaurant)",
    "inform(kind=hotel)",
    "inform(area=centre)",
    "inform(area=north)",
    "inform(pricerange=cheap)",
    "request(phone)",
    "affirm()",
    "reqalts()",
];

#[derive(Default)]
pub struct Traffic {
    seed: u64,
    dialled: AtomicUsize,
    turns: AtomicUsize,
    retries: AtomicUsize,
    /// The acknowledged replies of each finished call, from its greeting on.
    calls: Mutex<Vec<Vec<Value>>>,
    /// Set if some of the lines ring the clinic.
    bookings: Option<Bookings>,
}

/// Ends the calls even if the test fails.
struct HangUp<'a>(&'a AtomicBool);

impl Drop for HangUp<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

impl Traffic {
    pub fn with_bookings(seed: u64) -> Self {
        Self { seed, bookings: Some(Bookings::default()), ..Self::default() }
    }

    pub fn bookings(&self) -> usize {
        self.bookings.as_ref().map_or(0, Bookings::count)
    }

    pub fn count_turn(&self) {
        self.turns.fetch_add(1, SeqCst);
    }

    pub fn turns(&self) -> usize {
        self.turns.load(SeqCst)
    }

    pub fn retries(&self) -> usize {
        self.retries.load(SeqCst)
    }

    pub fn calls(&self) -> usize {
        self.calls.lock().unwrap().len()
    }

    /// Only a broken connection or a gateway's status is retried: any other refusal fails the test.
    pub fn insist(&self, client: &Client, path: &str, body: &Value) -> Value {
        let mut answer = None;
        eventually("a request gets through", || {
            let response = client.try_send("POST", path, &body.to_string()).ok();
            answer = response.filter(|response| !matches!(response.status, 502..=504));
            self.retries.fetch_add(answer.is_none().into(), SeqCst);
            answer.is_some()
        });
        answer.unwrap().ok()
    }

    /// One whole call, with its outcome.
    pub fn call(&self, client: &Client) {
        let number = self.dialled.fetch_add(1, SeqCst);
        let (id, mut dice) = (format!("call-{number}"), Simulation::dice(self.seed, number));
        let mut replies = vec![self.insist(client, "/v1/dialogues", &json!({"domain": "town", "id": id}))];
        for turn in 1..=dice.random_range(2..=12) {
            if replies.last().is_some_and(|reply| reply["done"] == true) {
                break;
            }
            let body = numbered(turn, act(ACTS.choose(&mut dice).unwrap()));
            replies.push(self.insist(client, &format!("/v1/dialogues/{id}/turns"), &body));
            self.count_turn();
        }
        self.insist(client, &format!("/v1/dialogues/{id}/outcome"), &json!({"success": dice.random_bool(0.8)}));
        self.calls.lock().unwrap().push(replies);
    }

    /// Keeps some lines busy while `events` runs, then lets their calls finish.
    pub fn during(&self, client: &Client, lines: usize, events: impl FnOnce()) {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let _hang_up = HangUp(&is_over);
            for line in 0..lines {
                let is_over = &is_over;
                scope.spawn(move || {
                    for number in (0..).take_while(|_| !is_over.load(SeqCst)) {
                        match self.bookings.as_ref().filter(|_| line % 3 == 0) {
                            Some(bookings) => bookings.call(self, client, &format!("{line}-{number}")),
                            None => self.call(client),
                        }
                    }
                });
            }
            events();
        });
    }

    /// Waits until this many turns have been acknowledged in all, for as long as they keep coming.
    pub fn reach(&self, turns: usize) {
        while self.turns() < turns {
            let before = self.turns();
            eventually("another turn is acknowledged", || self.turns() > before);
        }
    }

    /// Checks that every acknowledged turn is stored once, as it was answered, and every call is learnt once.
    pub fn audit(&self, client: &Client, database: &Database) {
        self.bookings.iter().for_each(|bookings| bookings.audit(client));
        let calls = self.calls() as i64;
        let turns: i64 = self.calls.lock().unwrap().iter().map(|replies| replies.len() as i64 - 1).sum();
        for replies in self.calls.lock().unwrap().iter() {
            let stored = client.dialogue(replies[0]["id"].as_str().unwrap());
            let gist = |turns: &[Value]| -> Vec<Value> {
                turns.iter().map(|it| json!([it["turn"], it["act"], it["text"], it["policy"]])).collect()
            };
            assert_eq!(gist(stored["turns"].as_array().unwrap()), gist(replies), "{stored}");
            assert_eq!(stored["outcome"]["source"], "sent", "{stored}");
        }
        let count = |table: &str| database.count(&format!("{table} WHERE domain = 'town'"));
        assert_eq!((count("dialogues"), count("events JOIN dialogues ON key = dialogue")), (calls, turns + 2 * calls));

        let mut waiting = count("agenda");
        while waiting > 0 {
            eventually("the learner gets on", || count("agenda") < waiting);
            waiting = count("agenda");
        }
        assert_eq!(client.await_learnt("town", calls as u64)["transitions_learnt"], turns);
        let episodes = |column: &str| {
            database.integers(&format!("SELECT {column} FROM episodes WHERE domain = 'town' ORDER BY number"))
        };
        assert_eq!(episodes("number"), Vec::from_iter(1..=calls));
        assert_eq!(episodes("turns").iter().sum::<i64>(), turns);
    }
}
