//! Out-of-sample extension: positions new rows in an existing embedding.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::factors::{AXES_SEED, FactorProjection};
use super::{Embedding, EmbeddingKind};
use crate::distance::metric::Metric;
use crate::distance::neighbors;
use crate::linalg::matrix::Matrix;
use crate::preprocessing::{Encoding, IndicatorEncoder, Sample};
use crate::random::{Seed, draw_priority_sample};

/// Maximum number of fitted rows that are stored for interpolation.
const MAX_LANDMARK_COUNT: usize = 1_500;
const NEIGHBOR_COUNT: usize = 4;
/// Neighbors that are farther from the nearest neighbor than this proportion of the embedding's
/// width are ignored. They belong to another cluster, and averaging with them would position the
/// row between clusters.
const MAX_NEIGHBOR_SPREAD: f32 = 0.05;

/// Maps prepared rows to coordinates in a fitted embedding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EmbeddingTransform {
    /// An exact linear projection onto two axes.
    Projection(Encoding),
    /// Interpolation between the `points` of the nearest of the stored `rows`.
    Landmarks { metric: Metric, rows: Matrix, points: Matrix },
}

impl EmbeddingTransform {
    /// Creates the transform for `embedding`, which was computed from `sample` with the method
    /// `kind`.
    pub fn new(kind: EmbeddingKind, embedding: &Embedding, sample: &Sample) -> Self {
        match kind {
            EmbeddingKind::Famd => Self::from_famd(sample),
            EmbeddingKind::OneHot => {
                Self::from_indicators(IndicatorEncoder::fit_standardized(sample), sample)
            }
            _ => {
                let landmark_indices =
                    draw_priority_sample(&sample.weights, MAX_LANDMARK_COUNT, Seed(0)).indices;
                Self::Landmarks {
                    metric: sample.build_gower_metric(),
                    rows: sample.rows.select_rows(&landmark_indices),
                    points: embedding.points.select_rows(&landmark_indices),
                }
            }
        }
    }

    /// Creates the projection onto the first two FAMD axes, which stores no rows.
    pub fn from_famd(sample: &Sample) -> Self {
        Self::from_indicators(IndicatorEncoder::fit_famd(sample), sample)
    }

    fn from_indicators(indicators: IndicatorEncoder, sample: &Sample) -> Self {
        let FactorProjection { indicators, axes, .. } =
            FactorProjection::fit(indicators, sample, 2, AXES_SEED);
        Self::Projection(Encoding::Projected(indicators, axes))
    }

    /// Returns the embedding coordinates of each of `prepared_rows`.
    pub fn transform_rows(&self, prepared_rows: &Matrix) -> Vec<[f32; 2]> {
        match self {
            Self::Projection(encoding) => {
                let to_point =
                    |row: &[f32]| [0, 1].map(|axis| row.get(axis).copied().unwrap_or(0.0));
                prepared_rows
                    .iter_batches(1_024)
                    .flat_map(|batch| encoding.transform(&batch).iter().map(to_point).collect_vec())
                    .collect()
            }
            Self::Landmarks { metric, rows, points } => {
                let (kernel, (min_x, max_x)) = (
                    metric.build_kernel(rows),
                    points.iter_column(0).minmax().into_option().unwrap_or_default(),
                );
                let transform_row = |row| {
                    interpolate_position(
                        &neighbors::select_nearest(
                            &kernel.compute_distances(row),
                            NEIGHBOR_COUNT,
                            0,
                        ),
                        points,
                        MAX_NEIGHBOR_SPREAD * (max_x - min_x),
                    )
                };
                prepared_rows.iter().map(transform_row).collect()
            }
        }
    }
}

fn interpolate_position(
    neighbors: &[neighbors::Neighbor],
    points: &Matrix,
    max_offset: f32,
) -> [f32; 2] {
    let nearest_point = points.get_row(neighbors[0].index as usize);
    let (mut sum, mut total_weight) = ([0.0; 2], 0.0);
    for neighbor in neighbors {
        let point = points.get_row(neighbor.index as usize);
        if (0..2).all(|axis| (point[axis] - nearest_point[axis]).abs() <= max_offset) {
            let weight = (neighbor.distance + 1e-6).recip();
            sum = [0, 1].map(|axis| sum[axis] + weight * point[axis]);
            total_weight += weight;
        }
    }
    sum.map(|sum| sum / total_weight)
}
