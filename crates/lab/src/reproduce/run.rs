//! What an experiment is given: its size, its seeds, its inputs, and a folder for its tables and charts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;
use serde::Serialize;

use crate::domain::Folder;
use crate::plot::Chart;

#[derive(Clone, Debug)]
pub struct Run {
    /// Small enough to show that the experiment works, and too small to show much else.
    pub quick: bool,
    pub seeds: u64,
    /// Where files are written. It exists.
    pub out: PathBuf,
    pub corpus: Option<PathBuf>,
    /// A domain folder or a bundled domain's name, in place of the experiment's own.
    pub domain: Option<String>,
}

impl Run {
    /// One of two sizes.
    pub fn size<T>(&self, quick: T, full: T) -> T {
        if self.quick { quick } else { full }
    }

    pub fn corpus(&self) -> anyhow::Result<&Path> {
        self.corpus.as_deref().context("this experiment needs --corpus")
    }

    /// The folder that `--domain` names, or else the bundled domain called `default`.
    pub fn domain_or(&self, default: &str) -> anyhow::Result<Folder> {
        Ok(Folder::locate(self.domain.as_deref().unwrap_or(default))?)
    }

    /// One trial for each of the seeds 1, 2, …, on all cores, with the results in that order.
    pub fn each_seed<T: Send>(&self, trial: impl Fn(u64) -> anyhow::Result<T> + Sync) -> anyhow::Result<Vec<T>> {
        (1..=self.seeds).into_par_iter().map(&trial).collect()
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
        let path = self.out.join(file);
        std::fs::write(&path, contents).with_context(|| path.display().to_string())
    }

    /// Writes `NAME.csv`. A row is a tuple with one entry for each heading.
    pub fn table<R: Serialize>(
        &self,
        name: &str,
        headings: &[&str],
        rows: impl IntoIterator<Item = R>,
    ) -> anyhow::Result<()> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        table.write_record(headings)?;
        rows.into_iter().try_for_each(|row| table.serialize(row))?;
        self.write(&format!("{name}.csv"), table.into_inner()?)
    }

    /// Writes `NAME.svg`, and its points as `NAME.csv`.
    pub fn chart(&self, name: &str, chart: Chart<'_>) -> anyhow::Result<()> {
        let rows = chart
            .curves
            .iter()
            .flat_map(|curve| curve.points.iter().map(|point| (&curve.name, point.x, point.y, point.margin)));
        self.table(name, &["curve", chart.x_label, chart.y_label, "margin"], rows)?;
        self.write(&format!("{name}.svg"), chart.to_svg()?)
    }
}
