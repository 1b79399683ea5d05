//! Detects rating columns: short integer scales, which are reported by their mean and top-two-box
//! proportion.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Column, Kind, find_min_max, is_digits};
use crate::name_words::split_name_words;

const SCALE_MAX_RANGE: std::ops::RangeInclusive<f64> = 4.0..=11.0;
const RATING_KEYWORDS: &[&str] = &["rating", "satisfaction", "nps", "likert", "stars"];

/// The endpoints of a rating scale, as presented to respondents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RatingScale {
    pub min: f64,
    pub max: f64,
}

impl RatingScale {
    /// Returns the rating scale of each of `columns`, if any. A column with a plausible range is a
    /// rating if it is ordinal, has a rating keyword in its title, has value labels, or shares its
    /// maximum with two other columns.
    pub fn detect_scales(columns: &[&Column]) -> Vec<Option<Self>> {
        let candidates = columns.iter().map(|column| Self::from_value_range(column)).collect_vec();
        let counts_by_max = candidates.iter().flatten().counts_by(|scale| scale.max as usize);
        let confirm_scale = |(column, candidate): (&&Column, &Option<Self>)| {
            let scale = (*candidate)?;
            let has_keyword = split_name_words(column.title())
                .iter()
                .any(|word| RATING_KEYWORDS.contains(&&**word));
            let is_declared =
                column.kind == Kind::Ordered || has_keyword || !column.value_labels.is_empty();
            (is_declared || counts_by_max[&(scale.max as usize)] > 2).then_some(scale)
        };
        columns.iter().zip(&candidates).map(confirm_scale).collect()
    }

    fn from_value_range(column: &Column) -> Option<Self> {
        let has_bins = || {
            column
                .levels()
                .iter()
                .any(|level| !is_digits(level) && level.contains(|c: char| c.is_ascii_digit()))
        };
        let (min, max) = match column.kind {
            Kind::Ordered if !has_bins() => (
                Self::to_scale_point(column, 0.0),
                Self::to_scale_point(column, column.levels().len().checked_sub(1)? as f64),
            ),
            Kind::Number if !column.is_possibly_nominal && column.value_format.is_unitless() => {
                let observed_values =
                    column.as_numbers().iter().copied().filter(|value| !value.is_nan());
                let is_scale_point =
                    |value: f64| value.fract() == 0.0 && (0.0..=11.0).contains(&value);
                observed_values
                    .clone()
                    .all(is_scale_point)
                    .then(|| find_min_max(observed_values))??
            }
            _ => return None,
        };
        // A range that starts at 0 is a rating only if it ends at 10. Otherwise it is assumed to be
        // a count.
        let is_scale = (min == 0.0 && max == 10.0 || min == 1.0 || min == 2.0)
            && SCALE_MAX_RANGE.contains(&max);
        is_scale.then_some(Self { min: min.min(1.0), max })
    }

    /// Converts a `value` of `column` to a scale point. Non-numeric levels are numbered from 1.
    pub fn to_scale_point(column: &Column, value: f64) -> f64 {
        match column.levels().get(value as usize) {
            Some(level) => level.parse().unwrap_or(value + 1.0),
            None => value,
        }
    }

    /// Returns whether `scale_point` is one of the two highest points of the scale.
    pub fn is_top_two_box(self, scale_point: f64) -> bool {
        scale_point >= self.max - 1.0
    }
}
