//! Reads a safetensors file piece by piece, so that the table of words, which is most of it, can stay on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use serde::Deserialize;

use crate::ModelError;

const FLOAT_BYTES: usize = size_of::<f32>();

/// The header's `__metadata__` has none of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    entries: HashMap<String, Entry>,
    data_start: u64,
    data_length: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let open = || -> io::Result<Self> {
            let mut file = File::open(path)?;
            let mut length = [0; size_of::<u64>()];
            file.read_exact(&mut length)?;
            let header = io::BufReader::new((&file).take(u64::from_le_bytes(length)));
            let entries = serde_json::from_reader(header)?;
            let data_start = file.stream_position()?;
            let data_length = file.metadata()?.len().saturating_sub(data_start);
            Ok(Self { path: path.to_owned(), file: Mutex::new(file), entries, data_start, data_length })
        };
        open().map_err(|error| ModelError::in_file(path, format!("expected a safetensors file: {error}")))
    }

    /// Where a tensor's numbers start, if it has this shape and is all there.
    pub fn locate(&self, name: &str, shape: &[usize]) -> Result<u64, ModelError> {
        let problem = |what: String| ModelError::in_file(&self.path, format!("{name} {what}"));
        let entry = self.entries.get(name).ok_or_else(|| problem("is missing".to_owned()))?;
        if entry.dtype != "F32" || entry.shape != shape {
            return Err(problem(format!("is {} {:?}; expected F32 {shape:?}", entry.dtype, entry.shape)));
        }
        let start = entry.data_offsets.0;
        let bytes = shape.iter().fold(FLOAT_BYTES as u64, |bytes, &size| bytes.saturating_mul(size as u64));
        if start.saturating_add(bytes) > self.data_length {
            return Err(problem("is cut short; delete the file and fetch it again".to_owned()));
        }
        Ok(self.data_start + start)
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.row(self.locate(name, shape)?, 0, shape.iter().product())
    }

    /// One row of the matrix at `start`.
    pub fn row(&self, start: u64, row: usize, width: usize) -> Result<Vec<f32>, ModelError> {
        let mut bytes = vec![0; width * FLOAT_BYTES];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start + (row * bytes.len()) as u64))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(|error| ModelError::in_file(&self.path, error))?;
        Ok(bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect())
    }
}
