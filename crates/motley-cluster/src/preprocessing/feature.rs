//! Fitted per-column transforms from table values to the cells of a prepared row.

use std::collections::HashMap;

use itertools::Itertools;
use motley_table::data::{Values, normalize_level};
use serde::{Deserialize, Serialize};

use super::tail_compression::TailCompression;
use crate::stats::distribution::EmpiricalDistribution;

/// A numeric, date or ordinal column, min-max scaled so that the training values span [0, 1].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumericFeature {
    pub column: String,
    pub weight: f32,
    /// For an ordinal column, each level with its mid-rank, or with its numeric value if the column
    /// preserves distances. Empty for a numeric column.
    pub ranks: Vec<(String, f64)>,
    pub tail_compression: Option<TailCompression>,
    /// Bin edges on the [0, 1] scale that override those a method would fit.
    pub fixed_edges: Option<Vec<f32>>,
    /// The values that map to 0 and to 1, after any tail compression.
    pub low: f64,
    pub high: f64,
}

/// A categorical column, encoded as the index into `levels`. An unseen level gets the code
/// `levels.len()`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CategoricalFeature {
    pub column: String,
    pub weight: f32,
    pub levels: Vec<String>,
    /// The levels that are treated as missing because they duplicate a level of another column.
    pub masked_levels: Vec<String>,
}

/// The metadata that methods need about a numeric column, expressed on its [0, 1] scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnScale {
    /// Bin edges that override those a method would fit.
    pub(crate) fixed_edges: Option<Vec<f32>>,
    pub(crate) tail_compression: Option<TailCompression>,
    /// The scaled position of the value zero, before tail compression. `None` for mid-ranks.
    pub(crate) zero: Option<f64>,
    /// The length of the scale in the column's original unit.
    pub(crate) unit_length: f64,
}

impl NumericFeature {
    /// Fits the scaling to `values`, with tail compression if `is_robust` is set. `user_edges` are
    /// in the column's original unit.
    pub(super) fn from_numeric(
        column: String,
        weight: f32,
        values: &EmpiricalDistribution,
        user_edges: &[f64],
        is_robust: bool,
    ) -> Self {
        let (sorted_values, tail_compression) =
            (values.values(), is_robust.then(|| TailCompression::fit(values)).flatten());
        let [low, high] = [sorted_values.first(), sorted_values.last()]
            .map(|extreme| compress_tails(&tail_compression, *extreme.unwrap_or(&0.0)));
        let feature = Self {
            column,
            weight,
            ranks: Vec::new(),
            tail_compression,
            fixed_edges: None,
            low,
            high,
        };
        let edges =
            user_edges.iter().map(|&edge| feature.scale_value(edge)).sorted_by(f32::total_cmp);
        Self { fixed_edges: (!user_edges.is_empty()).then(|| edges.dedup().collect()), ..feature }
    }

    /// Fits an ordinal column, mapping each of `levels` to its mid-rank in the distribution of
    /// `codes`.
    pub(super) fn from_ordinal(
        column: String,
        weight: f32,
        levels: &[String],
        codes: &EmpiricalDistribution,
    ) -> Self {
        let (mut ranks, mut cumulative_weight) = (Vec::new(), 0.0);
        for (code, weight) in codes.iter_distinct_values() {
            cumulative_weight += weight;
            ranks.push((levels[code as usize].clone(), cumulative_weight - weight / 2.0));
        }
        let [low, high] =
            [ranks.first(), ranks.last()].map(|extreme| extreme.map_or(0.0, |extreme| extreme.1));
        let feature =
            Self { column, weight, ranks, tail_compression: None, fixed_edges: None, low, high };
        // Each level gets a separate bin.
        let edges =
            feature.ranks.iter().skip(1).map(|&(_, rank)| feature.scale_value(rank)).collect();
        Self { fixed_edges: Some(edges), ..feature }
    }

    /// Maps `value` to the [0, 1] scale.
    ///
    /// The offset is subtracted in `f64`, because timestamps would lose their seconds in `f32`.
    /// Operands are halved first so that the range cannot overflow.
    pub fn scale_value(&self, value: f64) -> f32 {
        self.normalize_min_max(compress_tails(&self.tail_compression, value)) as f32
    }

    fn normalize_min_max(&self, compressed_value: f64) -> f64 {
        let half_range = (self.high / 2.0 - self.low / 2.0).max(f64::MIN_POSITIVE);
        ((compressed_value / 2.0 - self.low / 2.0) / half_range).clamp(-1e6, 1e6)
    }

    /// Returns the metadata of this column on the [0, 1] scale.
    pub(super) fn to_column_scale(&self) -> ColumnScale {
        let rescale_compression =
            |&TailCompression { low_fence, high_fence, spread }: &TailCompression| {
                TailCompression {
                    low_fence: self.normalize_min_max(low_fence),
                    high_fence: self.normalize_min_max(high_fence),
                    spread: self.normalize_min_max(low_fence + spread)
                        - self.normalize_min_max(low_fence),
                }
            };
        ColumnScale {
            unit_length: if self.high > self.low { self.high - self.low } else { 1.0 },
            fixed_edges: self.fixed_edges.clone(),
            tail_compression: self
                .tail_compression
                .as_ref()
                .map(rescale_compression)
                .filter(|tail_compression| tail_compression.spread > 0.0),
            zero: (self.ranks.is_empty() || self.fixed_edges.is_none())
                .then(|| self.normalize_min_max(0.0)),
        }
    }

    /// Returns the value in the column's original unit that [`Self::scale_value`] maps to
    /// `scaled_value`.
    pub fn unscale_value(&self, scaled_value: f32) -> f64 {
        let compressed_value =
            self.low * (1.0 - f64::from(scaled_value)) + self.high * f64::from(scaled_value);
        self.tail_compression.as_ref().map_or(compressed_value, |tail_compression| {
            tail_compression.inverse_transform(compressed_value)
        })
    }

    /// Returns the scaled `values`, or `None` if their type differs from that of the training
    /// column.
    pub(super) fn encode_column(&self, values: &Values) -> Option<Vec<f32>> {
        match values {
            Values::Numbers(values) if self.ranks.is_empty() => {
                Some(values.iter().map(|&value| self.scale_value(value)).collect())
            }
            Values::Levels { levels, codes } if !self.ranks.is_empty() => {
                let known_levels =
                    self.ranks.iter().map(|(level, rank)| (level, self.scale_value(*rank)));
                Some(recode_levels(levels, codes, known_levels, f32::NAN))
            }
            _ => None,
        }
    }
}

impl CategoricalFeature {
    /// Iterates over the levels with their codes. A masked level has the code NaN.
    pub fn iter_level_codes(&self) -> impl Iterator<Item = (&String, f32)> {
        let encode_level = |code: usize, level| {
            if self.masked_levels.contains(level) { f32::NAN } else { code as f32 }
        };
        self.levels.iter().enumerate().map(move |(code, level)| (level, encode_level(code, level)))
    }

    /// Returns the code of each row, or `None` if `values` is not categorical.
    pub(super) fn encode_column(&self, values: &Values) -> Option<Vec<f32>> {
        let Values::Levels { levels, codes } = values else { return None };
        Some(recode_levels(levels, codes, self.iter_level_codes(), self.levels.len() as f32))
    }
}

fn compress_tails(tail_compression: &Option<TailCompression>, value: f64) -> f64 {
    tail_compression.as_ref().map_or(value, |tail_compression| tail_compression.transform(value))
}

/// Returns for each row the cell value that `known_levels` assigns to its level, matched by name,
/// or `unseen_code` if the level is unknown.
fn recode_levels<'a>(
    levels: &[String],
    codes: &[u32],
    known_levels: impl Iterator<Item = (&'a String, f32)>,
    unseen_code: f32,
) -> Vec<f32> {
    let known_levels: HashMap<_, _> =
        known_levels.map(|(level, cell)| (normalize_level(level), cell)).collect();
    let cells_by_code = levels
        .iter()
        .map(|level| *known_levels.get(&normalize_level(level)).unwrap_or(&unseen_code))
        .collect_vec();
    codes.iter().map(|&code| *cells_by_code.get(code as usize).unwrap_or(&f32::NAN)).collect()
}
