//! Simulated callers who ring a server over HTTP.

use serde_json::{Value, json};
use turnwise::act::{Act, ActType};
use turnwise::domain::{Domain, Folder};
use turnwise::simulate::{Callers, Channel, MOST_TURNS, Population, Simulation};

use super::Client;

pub struct Phone {
    domain: Domain,
    pub learn: bool,
    /// What is reported of a call that succeeded or failed, if anything.
    pub report: fn(bool) -> Option<bool>,
}

impl Phone {
    /// Honest callers of a bundled domain, or of the one in a folder.
    pub fn to(domain: &str) -> Self {
        Self { domain: Domain::load(Folder::locate(domain).unwrap()).unwrap(), learn: true, report: Some }
    }

    /// Makes the calls with these numbers, each the same whenever it is made, and returns their mean reward.
    pub fn call(&self, client: &Client, numbers: std::ops::Range<usize>) -> f64 {
        numbers.clone().map(|number| self.call_once(client, number)).sum::<f64>() / numbers.len() as f64
    }

    /// Like `call`, but a few at once.
    pub fn call_together(&self, client: &Client, numbers: std::ops::Range<usize>) -> f64 {
        let line = |line: usize| {
            numbers.clone().skip(line).step_by(8).map(|number| self.call_once(client, number)).sum::<f64>()
        };
        let total: f64 = std::thread::scope(|scope| {
            let lines: Vec<_> = (0..8).map(|number| scope.spawn(move || line(number))).collect();
            lines.into_iter().map(|line| line.join().unwrap()).sum()
        });
        total / numbers.len() as f64
    }

    fn call_once(&self, client: &Client, number: usize) -> f64 {
        let mut dice = Simulation::dice(1, number);
        let mut caller = Population::Mixed.dial(&self.domain, &mut dice);
        let id = format!("call-{number}");
        let mut reply: Value =
            client.post("/v1/dialogues", &json!({"domain": self.domain.name, "id": id, "learn": self.learn})).ok();
        let (mut turns, mut has_left) = (0, false);
        while !has_left && reply["done"] == false && turns < MOST_TURNS {
            let said: Act = serde_json::from_value(reply["act"].clone()).unwrap();
            let turn = if said.kind == ActType::Submit {
                json!({"result": caller.receive(&said)})
            } else {
                let meant = caller.respond(&said, &mut dice);
                has_left = meant.kind == ActType::Bye;
                json!({"hypotheses": Channel::with_error_rate(0.15).transmit(&self.domain, &meant, &mut dice)})
            };
            reply = client.turn(&id, &turn).ok();
            turns += 1;
        }
        (self.report)(caller.satisfaction() > 0.5).map(|success| client.outcome(&id, success).ok());
        20.0 * f64::from(caller.satisfaction()) - turns as f64
    }
}
