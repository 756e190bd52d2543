//! Discovers a corpus's dialogue states.
