//! Off-policy evaluation.
