//! Learns a simulated caller from a corpus.
