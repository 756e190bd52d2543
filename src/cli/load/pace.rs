//! When one connection's turns are due, and how long they took.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// At a fixed rate, a connection starts its first dialogue this long before that dialogue's first turn is due.
pub const LEAD: Duration = Duration::from_millis(100);

pub struct Pace {
    next: Instant,
    /// Between turns; `None` is as fast as replies come.
    gap: Option<Duration>,
    end: Instant,
    /// Of each turn, in microseconds.
    pub latencies: Vec<u32>,
}

impl Pace {
    pub fn new(first: Instant, gap: Option<Duration>, end: Instant) -> Self {
        Self { next: first, gap, end, latencies: Vec::new() }
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.end
    }

    /// Keeps the connections from all starting their first dialogue at once, and uses up no turn.
    pub async fn await_start(&self) {
        if self.gap.is_some() {
            sleep_until((self.next - LEAD).min(self.end)).await;
        }
    }

    /// Waits for the next turn, and returns when it was due, or `None` when time is up.
    pub async fn tick(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let Some(gap) = self.gap else { return (now < self.end).then_some(now) };
        let due = self.next;
        self.next += gap;
        sleep_until(due.min(self.end)).await;
        // A timer wakes up to a millisecond late, which is not the server's doing; being behind already is.
        (due.max(now) < self.end).then(|| if due > now { Instant::now() } else { due })
    }

    pub fn note_reply(&mut self, due: Instant) {
        self.note_reply_at(due, Instant::now());
    }

    pub fn note_reply_at(&mut self, due: Instant, arrival: Instant) {
        self.latencies.push((arrival - due).as_micros() as u32);
    }
}
