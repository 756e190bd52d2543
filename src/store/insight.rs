//! Queries for looking back over stored dialogues.
