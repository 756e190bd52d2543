//! Any script is refused at one of its lines, or runs against the clinic with the same verdicts each time.

#![no_main]

use turnwise_core::authoring::Script;
use turnwise_fuzz::{Served, assert_points_into, now};

thread_local!(static CLINIC: Served = Served::load("config/domains/clinic", 0));

libfuzzer_sys::fuzz_target!(|text: &str| match Script::parse("script", text) {
    Err(error) => assert_points_into(&error, "script", text),
    Ok(script) => CLINIC.with(|clinic| {
        let verdicts = script.run(&clinic.bot(), now());
        assert_eq!(script.run(&clinic.bot(), now()), verdicts);
        verdicts.into_iter().filter_map(Result::err).for_each(|error| assert_points_into(&error, "script", text));
    }),
});
