//! The fitted preprocessing that converts table columns to prepared rows.

use std::borrow::Borrow;

use itertools::Itertools;
use motley_table::data::{Column, Kind, RowWeights, Values};
use serde::{Deserialize, Serialize};

use super::centering::{CenteredRating, center_ratings};
use super::feature::{CategoricalFeature, NumericFeature};
use crate::linalg::matrix::Matrix;
use crate::stats::distribution::EmpiricalDistribution;

/// An input column of the clustering, with its preprocessing options.
pub struct FeatureSpec<'a> {
    pub column: &'a Column,
    pub weight: f32,
    /// Bin edges in the column's original unit. Empty if the method fits them.
    pub edges: &'a [f64],
    /// The categorical levels to treat as missing.
    pub masked_levels: &'a [String],
    pub is_centered: bool,
}

/// The fitted transforms of all input columns. A prepared row holds the numeric features, then the
/// categorical ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessor {
    pub numeric_features: Vec<NumericFeature>,
    pub categorical_features: Vec<CategoricalFeature>,
    /// Whether long tails are compressed and the scaling of rare levels is capped.
    pub is_robust: bool,
    /// The rating columns from which the row mean is subtracted before scaling.
    pub centered_ratings: Vec<CenteredRating>,
}

/// The named input column is absent, or its type differs from that of the training column.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingColumnError(pub String);

impl Preprocessor {
    /// Fits a transform to each of `feature_specs`. Columns that were not parsed are skipped.
    pub fn fit(feature_specs: &[FeatureSpec], row_weights: &RowWeights, is_robust: bool) -> Self {
        let (mut numeric_features, mut categorical_features) = (Vec::new(), Vec::new());
        let ratings = feature_specs
            .iter()
            .filter(|spec| spec.is_centered)
            .map(|spec| spec.column)
            .collect_vec();
        let centered_ratings =
            ratings.iter().map(|column| CenteredRating::new(column)).collect_vec();
        let ratings = center_ratings(&centered_ratings, &ratings);
        for &FeatureSpec { column, weight, edges, masked_levels, .. } in feature_specs {
            let column = ratings.iter().find(|rating| rating.name == column.name).unwrap_or(column);
            let name = column.name.clone();
            let compute_distribution = || build_distribution(&column.values, row_weights);
            match &column.values {
                Values::Numbers(_) => {
                    numeric_features.push(NumericFeature::from_numeric(
                        name,
                        weight,
                        &compute_distribution(),
                        edges,
                        is_robust,
                    ));
                }
                // A rating must give the same clusters whether it is typed as numeric or as
                // ordinal.
                Values::Levels { levels, codes } if column.is_interval_scaled => {
                    let steps =
                        levels.iter().map(|level| level.parse().unwrap_or(0.0)).collect_vec();
                    let get_step = |&code: &u32| *steps.get(code as usize).unwrap_or(&f64::NAN);
                    let values = build_distribution(
                        &Values::Numbers(codes.iter().map(get_step).collect()),
                        row_weights,
                    );
                    numeric_features.push(NumericFeature {
                        ranks: levels.iter().cloned().zip(steps).collect(),
                        ..NumericFeature::from_numeric(name, weight, &values, &[], is_robust)
                    });
                }
                Values::Levels { levels, .. } if column.kind == Kind::Ordered => {
                    numeric_features.push(NumericFeature::from_ordinal(
                        name,
                        weight,
                        levels,
                        &compute_distribution(),
                    ));
                }
                Values::Levels { levels, .. } => {
                    categorical_features.push(CategoricalFeature {
                        column: name,
                        weight,
                        levels: levels.clone(),
                        masked_levels: masked_levels.to_vec(),
                    });
                }
                Values::Unread => {}
            }
        }
        Self { numeric_features, categorical_features, is_robust, centered_ratings }
    }

    /// Returns whether `column` is row-centered, so that its prepared cells are not on its original
    /// scale.
    pub fn is_centered(&self, column: &str) -> bool {
        self.centered_ratings.iter().any(|rating| rating.column == column)
    }

    /// Returns the number of cells in a prepared row.
    pub fn column_count(&self) -> usize {
        self.numeric_features.len() + self.categorical_features.len()
    }

    /// Iterates over the column names in the order of a prepared row's cells.
    pub fn iter_column_names(&self) -> impl Iterator<Item = &str> {
        let numeric_names = self.numeric_features.iter().map(|feature| feature.column.as_str());
        numeric_names.chain(self.categorical_features.iter().map(|feature| feature.column.as_str()))
    }

    /// Converts `columns`, matched by name, to prepared rows.
    ///
    /// # Errors
    /// Returns an error that names the first input column that is absent or has a different type.
    pub fn transform(&self, columns: &[impl Borrow<Column>]) -> Result<Matrix, MissingColumnError> {
        let (column_count, ratings) =
            (self.column_count(), center_ratings(&self.centered_ratings, columns));
        let mut rows = None;
        for (column_index, name) in self.iter_column_names().enumerate() {
            let encode_column = |column: &Column| match self.numeric_features.get(column_index) {
                Some(feature) => feature.encode_column(&column.values),
                None => self.categorical_features[column_index - self.numeric_features.len()]
                    .encode_column(&column.values),
            };
            let cells = ratings
                .iter()
                .chain(columns.iter().map(Borrow::borrow))
                .find(|column| column.name == name)
                .and_then(encode_column);
            let cells = cells.ok_or_else(|| MissingColumnError(name.to_owned()))?;
            rows.get_or_insert_with(|| Matrix::zeros(column_count, cells.len()))
                .set_column(column_index, cells);
        }
        Ok(rows.unwrap_or_default())
    }
}

/// Returns the weighted distribution of the non-missing `values`.
fn build_distribution(values: &Values, weights: &RowWeights) -> EmpiricalDistribution {
    let iter_observed = || (0..values.row_count()).filter_map(|row| Some((row, values.get(row)?)));
    let weights = weights
        .as_slice()
        .map(|row_weights| iter_observed().map(|(row, _)| row_weights[row]).collect());
    EmpiricalDistribution::new(iter_observed().map(|(_, value)| value).collect(), weights)
}
