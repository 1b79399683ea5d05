//! A query for a column's value at each embedding point, for coloring a plot.

use itertools::Itertools;
use motley_table::data::{Kind, Values};
use serde::{Deserialize, Serialize};

use super::Query;
use crate::session::Session;

/// The number of most frequent levels that get a color.
const MAX_COLORED_LEVEL_COUNT: usize = 12;
/// The gradient's range excludes one in this many of the values at each end.
const TAIL_DIVISOR: usize = 50;

/// A query for the colors of the embedding points by the column with this name.
#[derive(Serialize, Deserialize)]
pub struct ColorByColumnQuery(pub String);

/// The data for coloring the embedding points by a categorical or numeric column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnColors {
    Levels {
        names: Vec<String>,
        point_levels: Vec<Option<usize>>,
    },
    /// Each point's position in [0, 1] between the two ends of the range.
    Gradient {
        range_labels: [String; 2],
        point_positions: Vec<Option<f32>>,
    },
}

impl Query for ColorByColumnQuery {
    type Output = ColumnColors;

    fn execute(&self, session: &mut Session) -> Option<ColumnColors> {
        let column = session
            .dataset()
            .find_column(&self.0)
            .filter(|column| column.values != Values::Unread)?;
        let values = session
            .get_prepared_data()?
            .points
            .row_indices
            .iter()
            .map(|&row| column.values.get(row as usize))
            .collect_vec();
        let sorted_values =
            values.iter().flatten().copied().sorted_by(f64::total_cmp).collect_vec();
        if column.kind == Kind::Category {
            let runs_by_frequency = sorted_values
                .chunk_by(|a, b| a == b)
                .sorted_by_key(|run| std::cmp::Reverse(run.len()));
            let codes =
                runs_by_frequency.take(MAX_COLORED_LEVEL_COUNT).map(|run| run[0]).collect_vec();
            return Some(ColumnColors::Levels {
                names: codes.iter().map(|&code| column.show(code)).collect(),
                point_levels: values
                    .iter()
                    .map(|&value| codes.iter().position(|&code| Some(code) == value))
                    .collect(),
            });
        }
        let get_range = |tail_count: usize| {
            Some([
                *sorted_values.get(tail_count)?,
                sorted_values[sorted_values.len() - 1 - tail_count],
            ])
        };
        let [low, high] = get_range(sorted_values.len() / TAIL_DIVISOR)
            .filter(|[low, high]| low < high)
            .or(get_range(0))?;
        let normalize = |value: f64| {
            ((value - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) as f32
        };
        Some(ColumnColors::Gradient {
            range_labels: [low, high].map(|bound| column.show(bound)),
            point_positions: values.iter().map(|value| value.map(normalize)).collect(),
        })
    }
}
