//! Encodes questions as the features of a linear discriminant, and converts a discriminant back to
//! points per response.

use std::ops::Range;

use itertools::Itertools;
use motley_table::data::{Column, RowWeights};

use crate::algorithms::discriminant::{ClusterMoments, LinearDiscriminant};
use crate::linalg::matrix::Matrix;
use crate::model::{Scorecard, ScorecardItem};
use crate::preprocessing::{FeatureSpec, Preprocessor};

/// The responses to a set of questions, encoded as mean-centered numeric and indicator features. A
/// missing value is encoded as 0.
pub(crate) struct QuestionFeatures {
    pub preprocessor: Preprocessor,
    pub preprocessed_rows: Matrix,
    /// The range of feature indices of each preprocessed column.
    blocks: Vec<Range<usize>>,
    means: Vec<f64>,
}

impl QuestionFeatures {
    /// Encodes `columns`, centered on their means under the row `weights`. Returns `None` if they
    /// cannot be preprocessed.
    pub(crate) fn new(columns: &[Column], weights: &[f32]) -> Option<Self> {
        let create_feature_spec = |column| FeatureSpec {
            column,
            weight: 1.0,
            edges: &[],
            masked_levels: &[],
            is_centered: false,
        };
        let preprocessor = Preprocessor::fit(
            &columns.iter().map(create_feature_spec).collect_vec(),
            &RowWeights::new(weights.to_vec()),
            false,
        );
        let widths =
            preprocessor.numeric_features.iter().map(|_| 1).chain(
                preprocessor.categorical_features.iter().map(|feature| feature.levels.len()),
            );
        let blocks = widths
            .scan(0, |start, width| Some(std::mem::replace(start, *start + width)..*start))
            .collect_vec();
        let mut features = Self {
            preprocessed_rows: preprocessor.transform(columns).ok()?,
            means: Vec::new(),
            preprocessor,
            blocks,
        };
        let compute_mean = |(column, feature_index): (usize, usize)| {
            let observed_cells = features
                .preprocessed_rows
                .iter_column(column)
                .zip(weights)
                .filter(|(cell, _)| !cell.is_nan());
            let weighted_values = observed_cells.clone().map(|(cell, &weight)| {
                f64::from(weight) * features.encode_cell(column, feature_index, cell)
            });
            weighted_values.sum::<f64>()
                / observed_cells.map(|(_, &weight)| f64::from(weight)).sum::<f64>()
        };
        features.means = features.iter_feature_indices().map(compute_mean).collect();
        Some(features)
    }

    /// Iterates over the column index and feature index of each feature.
    fn iter_feature_indices(&self) -> impl Iterator<Item = (usize, usize)> {
        self.blocks.iter().enumerate().flat_map(|(column, block)| {
            block.clone().map(move |feature_index| (column, feature_index))
        })
    }

    fn encode_cell(&self, column: usize, feature_index: usize, cell: f32) -> f64 {
        match column < self.preprocessor.numeric_features.len() {
            true => cell.into(),
            false => (cell as usize == feature_index - self.blocks[column].start).into(),
        }
    }

    fn encode_centered_cell(&self, column: usize, feature_index: usize, cell: f32) -> f64 {
        if cell.is_nan() {
            0.0
        } else {
            self.encode_cell(column, feature_index, cell) - self.means[feature_index]
        }
    }

    /// Returns the number of features.
    pub(crate) fn feature_count(&self) -> usize {
        self.means.len()
    }

    /// Iterates over the feature values of each row.
    pub(crate) fn iter_rows(&self) -> impl Iterator<Item = Vec<f64>> {
        self.preprocessed_rows.iter().map(|row| {
            self.iter_feature_indices()
                .map(|(column, feature_index)| {
                    self.encode_centered_cell(column, feature_index, row[column])
                })
                .collect()
        })
    }

    /// Returns up to `max_question_count` column indices in order of selection, and the
    /// discriminant for each prefix of that order.
    pub(crate) fn fit_discriminants(
        &self,
        moments: &ClusterMoments,
        max_question_count: usize,
    ) -> (Vec<usize>, Vec<LinearDiscriminant>) {
        let selection_order = moments.select_blocks(&self.blocks, max_question_count);
        let fit_discriminant = |count: usize| {
            moments.fit_discriminant(
                selection_order[..count]
                    .iter()
                    .flat_map(|&column_index| self.blocks[column_index].clone())
                    .collect(),
            )
        };
        let discriminants = (1..=selection_order.len()).map(fit_discriminant).collect();
        (selection_order, discriminants)
    }

    /// Converts `discriminant` to a scorecard for rows preprocessed by `question_preprocessor`,
    /// which has exactly the discriminant's columns.
    pub(crate) fn build_scorecard(
        &self,
        discriminant: &LinearDiscriminant,
        question_preprocessor: &Preprocessor,
    ) -> Scorecard {
        let get_slope = |cluster: usize, feature_index: usize| {
            discriminant
                .columns
                .iter()
                .position(|&candidate| candidate == feature_index)
                .map_or(0.0, |position| discriminant.coefficients[(cluster, position)])
        };
        let clusters = 0..discriminant.intercepts.len();
        let build_item = |column: usize| {
            let block = self.blocks[column].clone();
            let compute_level_points = |code: usize| {
                let compute_points = |cluster| {
                    block
                        .clone()
                        .map(|feature_index| {
                            get_slope(cluster, feature_index)
                                * self.encode_centered_cell(column, feature_index, code as f32)
                        })
                        .sum()
                };
                clusters.clone().map(compute_points).collect()
            };
            match column < self.preprocessor.numeric_features.len() {
                true => ScorecardItem::Numeric {
                    baseline: self.means[block.start],
                    points: clusters
                        .clone()
                        .map(|cluster| get_slope(cluster, block.start))
                        .collect(),
                },
                false => {
                    ScorecardItem::Categorical((0..block.len()).map(compute_level_points).collect())
                }
            }
        };
        let columns = question_preprocessor.iter_column_names().filter_map(|name| {
            self.preprocessor.iter_column_names().position(|column| column == name)
        });
        Scorecard {
            intercepts: discriminant.intercepts.clone(),
            items: columns.map(build_item).collect(),
        }
    }
}
