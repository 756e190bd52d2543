//! Turns sentences into unit vectors that lie close when the sentences mean much the same.

mod bert;
#[cfg(feature = "download")]
mod download;
mod hub;
mod linear;
mod tokenizer;
mod weights;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;
use quick_cache::sync::Cache;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use bert::Bert;
use tokenizer::Tokenizer;

const CONFIG_FILE: &str = "config.json";
const POOLING_FILE: &str = "1_Pooling/config.json";
const TOKENIZER_FILE: &str = "tokenizer.json";
const WEIGHTS_FILE: &str = "model.safetensors";
/// The weights come last, so that an unsuitable model is seldom fetched whole.
const FILES: [&str; 4] = [CONFIG_FILE, POOLING_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/// The rest of a longer text is not read.
const MOST_BYTES: usize = 1024;
const MOST_TOKENS: usize = 64;
/// About 25 MB when it is full of vectors of 384.
const CACHED_SENTENCES: usize = 16_384;
/// Enough rows to pay for reading the weights, and few enough to stay in the processor's cache.
const BATCH: usize = 16;

static OPEN: Mutex<BTreeMap<PathBuf, Weak<Encoder>>> = Mutex::new(BTreeMap::new());

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

impl ModelError {
    fn in_file(path: &Path, problem: impl Display) -> Self {
        Self(format!("{}: {problem}", path.display()))
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, ModelError> {
    let bytes = std::fs::read(path).map_err(|error| ModelError::in_file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| ModelError::in_file(path, error))
}

/// A digest, so that no caller's words stay in memory.
type Key = [u8; 32];

pub struct Encoder {
    folder: PathBuf,
    tokenizer: Tokenizer,
    bert: Bert,
    cache: Cache<Key, Arc<[f32]>>,
    /// Its own, so that a turn never waits behind a learner.
    threads: rayon::ThreadPool,
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Encoder({})", self.folder.display())
    }
}

impl Encoder {
    /// The model in the folder `name` under `base`, or else the one of that name on the hub, which is fetched once.
    /// All who open one model share it. This blocks.
    pub fn open(name: &str, base: &Path) -> Result<Arc<Self>, ModelError> {
        let local = base.join(name);
        let folder = if local.is_dir() { local } else { hub::snapshot(name, &local)? };
        let folder = folder.canonicalize().map_err(|error| ModelError::in_file(&folder, error))?;
        let mut opened = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(encoder) = opened.get(&folder).and_then(Weak::upgrade) {
            return Ok(encoder);
        }
        let encoder = Arc::new(Self::load(&folder)?);
        opened.insert(folder, Arc::downgrade(&encoder));
        Ok(encoder)
    }

    fn load(folder: &Path) -> Result<Self, ModelError> {
        if let Some(missing) = FILES.iter().find(|file| !folder.join(file).is_file()) {
            let problem = format!("there is no {missing}; a sentence encoder has {}", FILES.join(", "));
            return Err(ModelError::in_file(folder, problem));
        }
        let bert = Bert::load(folder)?;
        let tokenizer = Tokenizer::load(&folder.join(TOKENIZER_FILE), bert.vocabulary_size())?;
        let threads = rayon::ThreadPoolBuilder::new().thread_name(|_| "encoder".to_owned()).build();
        let threads = threads.map_err(|error| ModelError::in_file(folder, error))?;
        let encoder = Self { folder: folder.to_owned(), tokenizer, bert, cache: Cache::new(CACHED_SENTENCES), threads };
        encoder.threads.install(|| encoder.encode_batch(&["hello"]))?;
        Ok(encoder)
    }

    /// The length of every vector.
    pub fn width(&self) -> usize {
        self.bert.width()
    }

    /// A unit vector, or all zeros if the model fails. This blocks for some milliseconds, unless it is remembered.
    pub fn encode(&self, sentence: &str) -> Arc<[f32]> {
        self.encode_all(&[sentence]).swap_remove(0)
    }

    /// As [`Self::encode`] for each, but faster.
    pub fn encode_all(&self, sentences: &[&str]) -> Vec<Arc<[f32]>> {
        let sentences: Vec<&str> = sentences.iter().map(|text| &text[..text.floor_char_boundary(MOST_BYTES)]).collect();
        let keys: Vec<Key> = sentences.iter().map(|text| Sha256::digest(text).into()).collect();
        let mut found: HashMap<Key, Option<Arc<[f32]>>> = HashMap::default();
        let mut new_keys = Vec::new();
        let mut new_sentences = Vec::new();
        for (key, sentence) in keys.iter().zip(sentences) {
            found.entry(*key).or_insert_with(|| {
                let remembered = self.cache.get(key);
                if remembered.is_none() {
                    new_keys.push(*key);
                    new_sentences.push(sentence);
                }
                remembered
            });
        }
        if !new_keys.is_empty() {
            let encode = || new_sentences.par_chunks(BATCH).map(|batch| self.encode_batch(batch)).collect();
            match self.threads.install::<_, Result<Vec<_>, _>>(encode) {
                Ok(batches) => {
                    for (key, vector) in new_keys.into_iter().zip(batches.into_iter().flatten()) {
                        self.cache.insert(key, vector.clone());
                        found.insert(key, Some(vector));
                    }
                }
                Err(error) => tracing::error!(%error, "the sentence encoder failed"),
            }
        }
        keys.iter().map(|key| found[key].clone().unwrap_or_else(|| vec![0.0; self.width()].into())).collect()
    }

    fn encode_batch(&self, sentences: &[&str]) -> Result<Vec<Arc<[f32]>>, ModelError> {
        let tokens: Vec<Vec<u32>> = sentences.iter().map(|text| self.tokenizer.tokens(text, MOST_TOKENS)).collect();
        let unit = |vector: Vec<f32>| {
            let length = dot(&vector, &vector).sqrt();
            match length.is_normal() {
                true => Ok(vector.iter().map(|value| value / length).collect()),
                false => Err(ModelError::in_file(&self.folder, "its weights give no usable vector")),
            }
        };
        self.bert.run(&tokens)?.into_iter().map(unit).collect()
    }
}

/// For two of the encoder's vectors, their cosine.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums, which the compiler can put in one register.
    const LANES: usize = 8;
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
