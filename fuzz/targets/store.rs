//! Any bytes come back from compression, and any JSON from shorthand. Damaged bytes unpack to a bounded size.

#![no_main]

// By path, so that the server's dependencies need not be built.
#[path = "../../src/store/compress.rs"]
mod compress;
#[path = "../../src/store/shorthand.rs"]
mod shorthand;

use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let unpacked = compress::decompress(bytes).unwrap_or_default();
    assert!(unpacked.len() <= 255 * bytes.len());
    for plain in [bytes, &unpacked] {
        let mut packed = Vec::new();
        compress::compress(plain, &mut packed);
        assert_eq!(compress::decompress(&packed).as_deref(), Some(plain));
    }

    if let (Ok(json), Ok(value)) = (str::from_utf8(bytes), serde_json::from_slice::<Value>(bytes)) {
        let id = value["id"].as_str().unwrap_or_default();
        let reply = format!(r#"{{"id":{},"body":{json}}}"#, Value::from(id));
        let texts = shorthand::Texts::new(Some(json), Some(json), Some(&reply));
        assert!([texts.request, texts.input].iter().flatten().all(|short| shorthand::expand(short) == json));
        assert_eq!(shorthand::expand_reply(&texts.reply.unwrap(), id), reply);
    }
});
