//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests that try the same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A bot of plain forms and a search.
pub fn plain_clinic() -> crate::assemble::Agent {
    bundled(concat!(env!("CARGO_MANIFEST_DIR"), "/config/fixtures/clinic"))
}

pub fn bundled(name: &str) -> crate::assemble::Agent {
    crate::assemble::Agent::load(crate::domain::Folder::locate(name).unwrap()).unwrap()
}
