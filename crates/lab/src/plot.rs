//! Line charts with intervals, as SVG.

use plotters::prelude::*;

/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Half the width of the interval around `y`.
    pub margin: f64,
}

#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug)]
pub struct Chart<'a> {
    pub title: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    pub curves: &'a [Curve],
}

/// The range of some numbers, widened by a share of itself.
fn span(numbers: impl Iterator<Item = f64>, padding: f64) -> std::ops::Range<f64> {
    let (low, high) = numbers
        .filter(|number| number.is_finite())
        .fold((f64::MAX, f64::MIN), |(low, high), n| (low.min(n), high.max(n)));
    match high - low {
        width if width > 0.0 => low - padding * width..high + padding * width,
        0.0 => low - 1.0..high + 1.0,
        _ => 0.0..1.0,
    }
}

impl Chart<'_> {
    pub fn to_svg(&self) -> std::io::Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let area = SVGBackend::with_string(svg, (760, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(self.title, ("sans-serif", 20))
            .margin(16)
            .margin_right(30)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(
                span(points().map(|point| point.x), 0.0),
                span(points().flat_map(|point| [point.y - point.margin, point.y + point.margin]), 0.08),
            )?;
        let label = |number: &f64| ((number * 1e4).round() / 1e4).to_string();
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x_label).y_desc(self.y_label).x_label_formatter(&label).y_label_formatter(&label);
        mesh.label_style(("sans-serif", 15)).max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
        for (curve, &colour) in self.curves.iter().zip(COLOURS.iter().cycle()) {
            let edge = |side: f64| curve.points.iter().map(move |point| (point.x, point.y + side * point.margin));
            chart
                .draw_series([Polygon::new(edge(1.0).chain(edge(-1.0).rev()).collect::<Vec<_>>(), colour.mix(0.15))])?;
            chart
                .draw_series(LineSeries::new(edge(0.0), colour.stroke_width(2)))?
                .label(&curve.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2)));
        }
        if self.curves.len() > 1 {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::LowerRight)
                .label_font(("sans-serif", 15))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(area.present()?)
    }
}
