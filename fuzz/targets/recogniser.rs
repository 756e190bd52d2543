//! Any JSON, as each vendor's output, is refused by its field or makes a sound turn. Lex's reads the same when packed.

#![no_main]

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::{Value, json};
use turnwise_core::dialogue::Input;
use turnwise_core::dialogue::recognisers::{Recognised, Source};
use turnwise_fuzz::{Call, Served};

thread_local!(static FLATS: Served = Served::load("fuzz/domains/flats", 0));

fn packed(field: &Value) -> String {
    let mut zipped = Vec::new();
    GzEncoder::new(field.to_string().as_bytes(), Compression::fast()).read_to_end(&mut zipped).unwrap();
    BASE64_STANDARD.encode(zipped)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(output) = serde_json::from_str::<Value>(text) else { return };
    for source in [Source::Rasa, Source::Lex, Source::Google, Source::Azure, Source::Deepgram] {
        match (Recognised { source, output: output.clone() }).hypotheses() {
            Err(error) => assert!(error.to_string().starts_with("recognised.output"), "{error}"),
            Ok(hypotheses) => {
                assert!(hypotheses.iter().all(|it| it.acts.is_some() || it.text.is_some()), "{hypotheses:?}");
                // A text may be too long, or a score out of range.
                let _ = FLATS.with(|flats| Call::open(flats).take(&Input::of(hypotheses)));
            }
        }
    }
    if let Some(listed) = output.get("interpretations").filter(|listed| listed.is_array()) {
        let read = |output| Recognised { source: Source::Lex, output }.hypotheses();
        assert_eq!(read(json!({"interpretations": packed(listed)})), read(json!({"interpretations": listed})));
    }
});
