//! Color mappings for the points of an embedding, and their legends.

use motley_analysis::session::query::ColumnColors;
use motley_analysis::session::{ClassLabels, ClusteringSummary};
use motley_cluster::model::Prediction;

/// The color of one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointColor {
    /// An index into the categorical palette.
    Palette(usize),
    /// A position on the color ramp, from 0 to 1.
    Ramp(f32),
    Missing,
}

/// The color of each point, with the legend.
#[derive(Clone, Default, PartialEq)]
pub struct ColorMapping {
    pub point_colors: Vec<PointColor>,
    pub legend: Legend,
}

/// The legend of a [`ColorMapping`].
#[derive(Clone, Default, PartialEq)]
pub enum Legend {
    /// No legend: the cluster cards or labels identify the colors.
    #[default]
    None,
    /// The category names, in palette order.
    Categories(Vec<String>),
    /// The labels of the low and the high end of the color ramp.
    Ramp([String; 2]),
}

impl ColorMapping {
    /// Colors each point by its cluster.
    pub fn from_clusters(clusters: &ClusteringSummary) -> Self {
        let get_color = |prediction: &Prediction| {
            PointColor::Palette(clusters.colors[usize::from(prediction.cluster)])
        };
        Self {
            point_colors: clusters.predictions.iter().map(get_color).collect(),
            legend: Legend::None,
        }
    }

    /// Colors each point by its prediction confidence, from 50% to 100%.
    pub fn from_confidence(clusters: &ClusteringSummary) -> Self {
        let point_colors = clusters
            .predictions
            .iter()
            .map(|prediction| PointColor::Ramp(2.0 * prediction.confidence - 1.0));
        Self {
            point_colors: point_colors.collect(),
            legend: Legend::Ramp(["50% or less", "100% sure"].map(str::to_owned)),
        }
    }

    /// Colors each point by its ground-truth class.
    pub fn from_classes(classes: &ClassLabels) -> Self {
        let get_color = |class: &Option<u32>| {
            class.map_or(PointColor::Missing, |class| PointColor::Palette(class as usize))
        };
        Self {
            point_colors: classes.point_classes.iter().map(get_color).collect(),
            legend: Legend::Categories(classes.names.clone()),
        }
    }

    /// Colors each point by its value in one column.
    pub fn from_column(column_colors: ColumnColors) -> Self {
        match column_colors {
            ColumnColors::Levels { names, point_levels } => Self {
                point_colors: point_levels
                    .into_iter()
                    .map(|level| level.map_or(PointColor::Missing, PointColor::Palette))
                    .collect(),
                legend: Legend::Categories(names),
            },
            ColumnColors::Gradient { range_labels, point_positions } => Self {
                point_colors: point_positions
                    .into_iter()
                    .map(|fraction| fraction.map_or(PointColor::Missing, PointColor::Ramp))
                    .collect(),
                legend: Legend::Ramp(range_labels),
            },
        }
    }
}
