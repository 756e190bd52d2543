//! The unscented step.

fn main() {}
