//! The one corpus reader: DSTC2 as published (a folder a call), or JSON Lines of DSTC2's calls or our own.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Call, dstc2};

/// Lines that are shared among the cores.
const PARSED_AT_ONCE: usize = 64;

#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct CorpusError {
    /// A file, with the line if it has one call a line.
    pub place: String,
    pub message: String,
}

fn error_at(place: impl ToString, message: impl ToString) -> CorpusError {
    CorpusError { place: place.to_string(), message: message.to_string() }
}

/// A call, and where it was found.
pub struct Record {
    pub place: String,
    pub call: Call,
}

impl Record {
    pub fn error(&self, message: impl ToString) -> CorpusError {
        error_at(&self.place, message)
    }
}

type Records = Box<dyn Iterator<Item = Result<Record, CorpusError>> + Send>;

/// The calls of a corpus, one at a time. A bad call is an error, and the calls after it still come.
pub fn read(path: &Path) -> Result<Records, CorpusError> {
    if path.is_dir() { read_folders(path) } else { read_lines(path) }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    let json = json.trim_prefix("\u{feff}".as_bytes());
    crate::json::read(json)
        .map_err(|(path, error)| path.map_or_else(|| error.to_string(), |path| format!("{path}: {error}")))
}

fn read_folders(root: &Path) -> Result<Records, CorpusError> {
    let mut logs: Vec<PathBuf> = Vec::new();
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let entry = entry.map_err(|error| error_at(root.display(), error))?;
        logs.extend((entry.file_name() == "log.json").then(|| entry.into_path()));
    }
    if logs.is_empty() {
        return Err(error_at(root.display(), "expected a folder for each call, with a log.json in it"));
    }
    fn load<T: DeserializeOwned>(file: &Path) -> Result<T, CorpusError> {
        let json = std::fs::read(file).map_err(|error| error_at(file.display(), error))?;
        parse(&json).map_err(|message| error_at(file.display(), message))
    }
    Ok(Box::new(logs.into_iter().map(|log| {
        let labels = Some(log.with_file_name("label.json")).filter(|file| file.exists());
        let call = dstc2::call(load(&log)?, labels.as_deref().map(load).transpose()?)
            .map_err(|message| error_at(log.display(), message))?;
        Ok(Record { place: log.display().to_string(), call })
    })))
}

fn parse_line(line: &[u8]) -> Result<Call, String> {
    #[derive(Deserialize)]
    #[serde(expecting = "one call a line, as a JSON object")]
    struct Shape {
        log: Option<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Dstc2Line {
        log: dstc2::Log,
        label: Option<dstc2::Labels>,
    }
    match parse::<Shape>(line)?.log {
        Some(_) => parse::<Dstc2Line>(line).and_then(|line| dstc2::call(line.log, line.label)),
        None => parse(line),
    }
}

fn read_lines(path: &Path) -> Result<Records, CorpusError> {
    let file = File::open(path).map_err(|error| error_at(path.display(), error))?;
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let reader: Box<dyn BufRead + Send> =
        if is_gzipped { Box::new(BufReader::new(MultiGzDecoder::new(file))) } else { Box::new(BufReader::new(file)) };
    let path = path.display().to_string();
    let mut is_broken = false;
    let lines = reader.split(b'\n').take_while(move |line| !std::mem::replace(&mut is_broken, line.is_err()));
    let mut filled = (1..).zip(lines).filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()));
    let record = move |(number, line): (usize, std::io::Result<Vec<u8>>)| {
        let place = format!("{path}:{number}");
        let call = line.map_err(|error| error.to_string()).and_then(|line| parse_line(&line));
        Ok(Record { call: call.map_err(|message| error_at(&place, message))?, place })
    };
    let batches = std::iter::from_fn(move || {
        let batch = Some(Vec::from_iter(filled.by_ref().take(PARSED_AT_ONCE))).filter(|batch| !batch.is_empty())?;
        Some(batch.into_par_iter().map(&record).collect::<Vec<_>>())
    });
    Ok(Box::new(batches.flatten()))
}
