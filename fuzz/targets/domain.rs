//! Any `domain.toml` and `catalog.csv`, with a line of `---` between them, are read or refused by name.

#![no_main]

use turnwise_core::domain::{Domain, Folder};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (settings, catalog) = text.split_once("\n---\n").unwrap_or((text, ""));
    let files = [("domain.toml", settings.to_owned()), ("catalog.csv", catalog.to_owned())];
    if let Err(error) = Domain::load(Folder::in_memory("fuzz", files)) {
        assert!(!error.file.is_empty() && !error.message.is_empty(), "{error}");
    }
});
