//! What only simulated calls can show.

mod evaluation;
mod learning;
mod limits;
