//! A domain's episodes, copied once from the database to temporary files that every pass streams.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::ops::RangeInclusive;

use futures_util::StreamExt;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::learn::lspi::Log;
use crate::learn::{Ending, Episode};
use crate::service::learner::fit_to_learn;
use crate::service::{Registry, Result};
use crate::store::EpisodeFilter;

/// Half of them are one fold, and half the other. Each is read by one core at a time.
const FILES: usize = 32;
pub const PAGE: i64 = 500;
/// The learning curve of the report has no more points than this.
const PERIODS: i64 = 24;

/// What the log holds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Census {
    pub dialogues: usize,
    pub transitions: usize,
    /// Dialogues made under another feature set, which are left out.
    pub left_out: usize,
    /// Dialogues that are damaged or of a later release, which are left out too.
    pub unreadable: usize,
    /// Another system's acts that had no counterpart among ours, and their share of all acts.
    pub acts_without_counterpart: usize,
    pub share_without_counterpart: f64,
    pub unknown_outcomes: usize,
    /// For each stretch of the log, the count, sum and sum of squares of the known rewards.
    #[serde(skip)]
    pub periods: Vec<[f64; 3]>,
    #[serde(skip)]
    acts: usize,
}

impl Census {
    fn count(&mut self, episode: &Episode, period: usize) {
        self.dialogues += 1;
        self.transitions += episode.backwards(1.0).filter(|(step, ..)| step.chosen.is_some()).count();
        self.acts += episode.steps.len();
        self.acts_without_counterpart += episode.steps.iter().filter(|step| step.chosen.is_none()).count();
        self.share_without_counterpart = self.acts_without_counterpart as f64 / self.acts.max(1) as f64;
        self.periods.resize(self.periods.len().max(period + 1), [0.0; 3]);
        match episode.ending {
            Ending::Estimate(_) => self.unknown_outcomes += 1,
            Ending::Bonus(_) => {
                self.periods[period].iter_mut().zip(0..).for_each(|(sum, power)| *sum += episode.total().powi(power))
            }
        }
    }
}

pub struct Spool {
    files: Vec<NamedTempFile>,
    pub census: Census,
}

impl Spool {
    pub async fn fill(
        registry: &Registry<'_>,
        numbers: RangeInclusive<i64>,
        filter: &EpisodeFilter,
        progress: &(dyn Fn(&'static str, u64, u64) + Sync),
    ) -> Result<Self> {
        let (store, name) = (registry.store, registry.name());
        let (first, last) = (store.read().await?.first_episode(name).await?.max(*numbers.start()), *numbers.end());
        let files = (0..FILES).map(|_| NamedTempFile::new()).collect::<io::Result<Vec<_>>>()?;
        let mut writers: Vec<_> = files.iter().map(|file| BufWriter::new(file.as_file())).collect();
        let mut census = Census::default();
        let page = move |from: i64| async move {
            store.read().await?.episodes(name, from..=last.min(from + PAGE - 1), filter).await
        };
        let mut pages = futures_util::stream::iter((first..=last).step_by(PAGE as usize)).map(page).buffered(2);
        while let Some(page) = pages.next().await {
            for stored in page? {
                if stored.features != registry.agent.layout().id {
                    census.left_out += 1;
                    continue;
                }
                let Some(episode) = stored.episode().ok().and_then(|episode| fit_to_learn(episode, registry.agent))
                else {
                    census.unreadable += 1;
                    continue;
                };
                census.count(&episode, ((stored.number - first) * PERIODS / (last - first + 1)) as usize);
                write(&mut writers[census.dialogues % FILES], &episode)?;
                progress("reading", (last - first + 1) as u64, (stored.number - first + 1) as u64);
            }
        }
        writers.into_iter().try_for_each(|mut writer| writer.flush())?;
        Ok(Self { files, census })
    }

    pub fn all(&self) -> impl Log {
        Files(self.files.iter().collect())
    }

    /// Every other dialogue.
    pub fn half(&self, which: usize) -> impl Log {
        Files(self.files.iter().skip(which).step_by(2).collect())
    }
}

/// A record is the body's length, and the body. It is not compressed, since every pass reads it.
fn write(file: &mut impl Write, episode: &Episode) -> io::Result<()> {
    let body = postcard::to_vec(episode).map_err(io::Error::other)?;
    file.write_all(&(body.len() as u64).to_le_bytes())?;
    file.write_all(&body)
}

struct Files<'a>(Vec<&'a NamedTempFile>);

impl Log for Files<'_> {
    fn parts(&self) -> usize {
        self.0.len()
    }

    fn read(&self, part: usize, visit: &mut dyn FnMut(&Episode)) -> io::Result<()> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(self.0[part].path())?);
        let (mut length, mut body) = ([0; 8], Vec::new());
        while !file.fill_buf()?.is_empty() {
            file.read_exact(&mut length)?;
            body.resize(u64::from_le_bytes(length) as usize, 0);
            file.read_exact(&mut body)?;
            visit(&postcard::from_bytes(&body).map_err(io::Error::other)?);
        }
        Ok(())
    }
}
