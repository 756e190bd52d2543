//! Any call to a search with typed slots, in any bundled language, keeps the rules of `Call` at every turn.

#![no_main]

use turnwise_fuzz::{Call, Served, mutate_words};

thread_local!(static SERVED: [Served; 4] = Served::in_each_language("fuzz/domains/flats"));

libfuzzer_sys::fuzz_target!(|text: &str| SERVED.with(|served| Call::hold(served, text)));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_words(data, size, most, seed)
});
