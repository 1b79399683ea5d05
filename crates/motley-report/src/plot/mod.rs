//! Plots for any plotters backend. Sizes are in CSS pixels, which a [`Canvas`] scales to device
//! pixels.

mod alluvial;
mod canvas;
mod color_mapping;
mod dendrogram;
mod drawable;
mod embedding;
mod gesture;
mod k_scores;
mod label_layout;
mod legend;
mod point;
mod profile_lines;
mod projection_histogram;
mod raster;
mod survival;
mod svg;
mod table;
mod theme;
mod viewport;

pub use alluvial::AlluvialPlot;
pub use canvas::{Canvas, DrawResult};
pub use color_mapping::{ColorMapping, Legend, PointColor};
pub use drawable::Plot;
pub use embedding::{EmbeddingLabel, EmbeddingPlot};
pub use gesture::{CompletedGesture, GestureTracker};
pub(crate) use k_scores::KScorePlot;
pub use legend::WithLegend;
pub use point::Point;
pub use profile_lines::ProfilePlot;
pub use projection_histogram::ProjectionHistogram;
pub use raster::{Marker, rasterize_markers};
pub use survival::SurvivalPlot;
pub use svg::render_svg;
pub use theme::{Theme, format_css_color};
pub use viewport::{Viewport, Zoom};
