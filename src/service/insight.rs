//! Looking back over stored dialogues, and into the policy.
