//! The real binary against real databases, in one test binary so that it links once.

#[macro_use]
mod harness;

mod access;
mod authoring;
mod bots;
mod channels;
mod command_line;
mod commands;
mod console;
mod corpora;
mod deploy;
mod dialogues;
mod durability;
mod earnings;
mod encoder;
mod endings;
mod faults;
mod forms;
mod identity;
mod language_model;
mod learners;
mod learning;
mod limits;
mod lookups;
mod monitoring;
mod openapi;
mod outcomes;
mod postgres;
mod privacy;
mod recogniser;
mod registry;
mod released;
mod retraining;
mod sockets;
mod submissions;
mod transfer;
mod widget;
