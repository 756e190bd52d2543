//! Any text is refused, or is acts that read back the same once written.

#![no_main]

use turnwise_core::act::{Act, parse_acts};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(acts) = parse_acts(text) {
        let written = acts.iter().map(Act::to_string).collect::<Vec<_>>().join("|");
        assert_eq!(parse_acts(&written).ok(), Some(acts), "{written}");
    }
});
