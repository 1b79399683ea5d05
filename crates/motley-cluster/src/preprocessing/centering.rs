//! Within-respondent centering (ipsatization): subtracts each row's mean rating to remove response
//! style.

use std::borrow::Borrow;

use itertools::Itertools;
use motley_table::data::{Column, RatingScale, Values, normalize_level};
use serde::{Deserialize, Serialize};

/// A rating column that is centered on its row's mean rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CenteredRating {
    pub column: String,
    /// Each level with its position on the rating scale. Empty for a numeric column.
    pub steps: Vec<(String, f64)>,
}

impl CenteredRating {
    /// Records the position on the rating scale of each level of `column`.
    pub(crate) fn new(column: &Column) -> Self {
        let pair_with_step = |(code, level): (usize, &String)| {
            (level.clone(), RatingScale::to_scale_point(column, code as f64))
        };
        Self {
            column: column.name.clone(),
            steps: column.levels().iter().enumerate().map(pair_with_step).collect(),
        }
    }

    fn decode_steps(&self, values: &Values) -> Vec<f64> {
        let Values::Levels { levels, codes } = values else {
            return (0..values.row_count())
                .map(|row| values.get(row).unwrap_or(f64::NAN))
                .collect();
        };
        let find_step = |level: &String| {
            let matching_entry = self
                .steps
                .iter()
                .find(|(known_level, _)| normalize_level(known_level) == normalize_level(level));
            matching_entry.map_or(f64::NAN, |&(_, step)| step)
        };
        let steps = levels.iter().map(find_step).collect_vec();
        codes.iter().map(|&code| *steps.get(code as usize).unwrap_or(&f64::NAN)).collect()
    }
}

/// Returns one centered numeric column for each of `ratings` that is present in `columns`.
pub(crate) fn center_ratings(
    ratings: &[CenteredRating],
    columns: &[impl Borrow<Column>],
) -> Vec<Column> {
    let decode_rating = |rating: &CenteredRating| {
        let column =
            columns.iter().map(Borrow::borrow).find(|column| column.name == rating.column)?;
        Some((rating.column.clone(), rating.decode_steps(&column.values)))
    };
    let rating_columns = ratings.iter().filter_map(decode_rating).collect_vec();
    let compute_row_mean = |row: usize| {
        let observed_steps = rating_columns
            .iter()
            .filter_map(|(_, steps)| steps.get(row))
            .filter(|step| !step.is_nan());
        observed_steps.clone().sum::<f64>() / observed_steps.count() as f64
    };
    let row_means = (0..rating_columns.first().map_or(0, |(_, steps)| steps.len()))
        .map(compute_row_mean)
        .collect_vec();
    let center_column = |(name, steps): (String, Vec<f64>)| {
        Column::numbers(name, steps.iter().zip(&row_means).map(|(step, mean)| step - mean))
    };
    rating_columns.into_iter().map(center_column).collect()
}
