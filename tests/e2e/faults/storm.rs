//! Seeded faults against a fleet under load.
//!
//! `TURNWISE_STORM=long` runs 100,000 turns and 50 faults, and `longest` ten times that.
//! `TURNWISE_STORM_SEED` picks other calls and faults.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::seq::SliceRandom;
use turnwise::simulate::Simulation;

use super::fleet::Fleet;
use super::traffic::Traffic;

#[derive(Clone, Copy, Debug)]
enum Fault {
    KillReplica,
    PauseLeader,
    CutLink,
    LoseAnswers,
    CrashPostgres,
}

const FAULTS: [Fault; 5] =
    [Fault::KillReplica, Fault::PauseLeader, Fault::CutLink, Fault::LoseAnswers, Fault::CrashPostgres];

#[test]
fn under_faults_no_turn_is_lost_or_doubled_and_each_dialogue_is_learnt_once() {
    let Some(mut fleet) = Fleet::new() else { return };
    let (turns, rounds, lines) = match std::env::var("TURNWISE_STORM").as_deref() {
        Ok("longest") => (1_000_000, 100, 32),
        Ok("long") => (100_000, 10, 32),
        _ => (500, 1, 6),
    };
    let seed = std::env::var("TURNWISE_STORM_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (traffic, mut dice) = (Traffic::with_bookings(seed), Simulation::dice(seed, usize::MAX));
    let mut faults = FAULTS.repeat(rounds);
    faults.shuffle(&mut dice);

    let (began, mut slowest_failover) = (Instant::now(), Duration::ZERO);
    traffic.during(&fleet.client.clone(), lines, || {
        for (number, &fault) in (1..).zip(&faults) {
            traffic.reach(turns * number / (faults.len() + 1));
            let (victim, outage) = (dice.random_range(0..2), Duration::from_millis(dice.random_range(100..1000)));
            eprintln!("{:.0?}, turn {}: {fault:?}", began.elapsed(), traffic.turns());
            match fault {
                Fault::KillReplica => {
                    fleet.replicas[victim].kill();
                    sleep(outage);
                    fleet.replicas[victim].restart();
                }
                Fault::PauseLeader => slowest_failover = slowest_failover.max(fleet.pause_leader(&traffic)),
                Fault::CutLink => {
                    fleet.cables[victim].cut();
                    sleep(outage);
                    fleet.cables[victim].mend();
                }
                Fault::LoseAnswers => fleet.cables[victim].lose_answers(),
                Fault::CrashPostgres => {
                    fleet.cluster.crash();
                    sleep(outage);
                    fleet.cluster.start();
                }
            }
            fleet.await_both_serving();
        }
        traffic.reach(turns);
    });

    assert!(traffic.retries() > 0, "no caller noticed a fault");
    assert!(traffic.bookings() > 0);
    traffic.audit(&fleet.replicas[0], &fleet.database);
    let (turns, calls, retries, faults) = (traffic.turns(), traffic.calls(), traffic.retries(), faults.len());
    eprintln!(
        "{turns} turns, {calls} searches, {} bookings, {faults} faults, {retries} retries, failover in {slowest_failover:.1?}",
        traffic.bookings()
    );
    assert!(slowest_failover < Duration::from_secs(10));
}
