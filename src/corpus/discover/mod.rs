//! Discovers a corpus's dialogue states.

mod rehear;
#[cfg(test)]
pub(super) mod testing;
