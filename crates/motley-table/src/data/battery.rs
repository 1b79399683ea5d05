//! Detects a question battery: a set of rating columns on one scale, from which a respondent's
//! response style can be estimated.

use itertools::Itertools;

use super::{Column, RatingScale};

/// Minimum number of ratings in a battery. With fewer, a respondent's mean reflects opinion more
/// than response style.
const MIN_RATING_COUNT: usize = 6;

/// The column indices of a question battery. Empty if too few rating columns share a scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QuestionBattery(pub Vec<usize>);

impl QuestionBattery {
    /// Selects, among `active_columns`, the largest set of columns whose `scales` have the same
    /// maximum.
    pub fn new(
        scales: &[Option<RatingScale>],
        active_columns: impl Iterator<Item = usize>,
    ) -> Self {
        let columns_by_scale_max = active_columns
            .filter_map(|column_index| Some((scales[column_index]?.max as u8, column_index)))
            .into_group_map();
        let largest_set = columns_by_scale_max
            .into_iter()
            .max_by_key(|(scale_max, columns)| (columns.len(), *scale_max));
        Self(
            largest_set
                .map(|(_, columns)| columns)
                .filter(|columns| columns.len() >= MIN_RATING_COUNT)
                .unwrap_or_default(),
        )
    }

    /// Returns whether the battery has no columns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether `row` gives the same rating to every item for which it has a response. Rows
    /// with responses to fewer than half of the items, or to fewer than `MIN_RATING_COUNT`, never
    /// qualify.
    pub fn is_straight_lined<'a>(
        &self,
        get_column: impl Fn(usize) -> &'a Column,
        row: usize,
    ) -> bool {
        let get_rating = |&column_index: &usize| {
            Some(RatingScale::to_scale_point(
                get_column(column_index),
                get_column(column_index).values.get(row)?,
            ))
        };
        let iter_ratings = || self.0.iter().filter_map(get_rating);
        iter_ratings().all_equal()
            && iter_ratings().count() >= MIN_RATING_COUNT.max(self.0.len() / 2)
    }
}
