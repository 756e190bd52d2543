//! Histograms of acts with intervals, as SVG and CSV.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Estimate, Run};
use crate::plot::COLOURS;

/// The share of a kind's room that its bars fill.
const FILLED: f64 = 0.8;

pub struct Histogram<'a> {
    pub title: &'a str,
    pub kinds: &'a [&'a str],
    /// Each contender's name, and for each seed its count of each kind.
    pub groups: Vec<(String, Vec<Vec<f64>>)>,
}

impl Histogram<'_> {
    fn bars(&self, runs: &[Vec<f64>]) -> Vec<Estimate> {
        (0..self.kinds.len()).map(|kind| Estimate::of(runs.iter().map(|counts| counts[kind]))).collect()
    }

    /// Writes `NAME.svg` and `NAME.csv`.
    pub fn write(&self, run: &Run, name: &str) -> anyhow::Result<()> {
        let rows = self.groups.iter().flat_map(|(group, runs)| {
            self.kinds.iter().zip(self.bars(runs)).map(move |(kind, bar)| (group, kind, bar.mean, bar.margin))
        });
        run.table(name, &["policy", "act", "times in a dialogue", "margin"], rows)?;
        let mut svg = String::new();
        self.draw(&mut svg)?;
        run.write(&format!("{name}.svg"), svg)
    }

    fn draw(&self, svg: &mut String) -> anyhow::Result<()> {
        let tops = self.groups.iter().flat_map(|(_, runs)| self.bars(runs)).map(|bar| bar.mean + bar.margin);
        let area = SVGBackend::with_string(svg, (1100, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title, ("sans-serif", 20))
            .margin(16)
            .margin_bottom(40)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..self.kinds.len() as f64, 0.0..1.1 * tops.fold(0.1, f64::max))?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().y_desc("times in a dialogue").label_style(("sans-serif", 15));
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
        let centred = TextStyle::from(("sans-serif", 15)).pos(Pos::new(HPos::Center, VPos::Top));
        for (index, kind) in self.kinds.iter().enumerate() {
            let (x, y) = chart.backend_coord(&(index as f64 + 0.5, 0.0));
            area.draw_text(kind, &centred, (x, y + 10))?;
        }

        let width = FILLED / self.groups.len() as f64;
        for (place, (name, runs)) in self.groups.iter().enumerate() {
            let colour = COLOURS[place % COLOURS.len()];
            let middles = (0..).map(|kind| f64::from(kind) + (1.0 - FILLED) / 2.0 + (place as f64 + 0.5) * width);
            let bars: Vec<(f64, Estimate)> = middles.zip(self.bars(runs)).collect();
            let bar = |&(x, bar): &(f64, Estimate)| {
                Rectangle::new([(x - width / 2.0, 0.0), (x + width / 2.0, bar.mean)], colour.filled())
            };
            let whisker = |&(x, bar): &(f64, Estimate)| {
                PathElement::new([(x, (bar.mean - bar.margin).max(0.0)), (x, bar.mean + bar.margin)], BLACK)
            };
            let swatch = move |(x, y)| Rectangle::new([(x, y - 5), (x + 14, y + 5)], colour.filled());
            chart.draw_series(bars.iter().map(bar))?.label(name).legend(swatch);
            chart.draw_series(bars.iter().map(whisker))?;
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 15));
        legend.background_style(WHITE.mix(0.85)).draw()?;
        Ok(area.present()?)
    }
}
