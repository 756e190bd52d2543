//! Any bytes, as JSON or as stored, are refused or are a policy that survives storage and gives finite weights.

#![no_main]

use turnwise_learn::policy::{Gaussian, PolicyFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for file in [PolicyFile::from_bytes(bytes), PolicyFile::from_json(&String::from_utf8_lossy(bytes))].iter().flatten()
    {
        // As bytes, since a NaN does not equal itself.
        let stored = file.to_bytes().unwrap();
        assert_eq!(PolicyFile::from_bytes(&stored).unwrap().to_bytes().unwrap(), stored);
        if let Ok(gaussian) = Gaussian::from_parameters(&file.parameters, file.parameters.mean.len()) {
            assert!(gaussian.mean.iter().chain(&gaussian.covariance).all(|number| number.is_finite()));
        }
    }
});
