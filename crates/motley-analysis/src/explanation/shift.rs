//! Compares a cluster's profile with that of a cluster in another clustering of the same table.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::linalg::argmax;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_table::data::{Column, RatingScale};
use serde::{Deserialize, Serialize};

use super::cluster_split::ColumnDistributions;
use super::column_profile::{build_level_line, build_numeric_line};
use super::{ClusteredTable, ColumnFormat, ProfileCell, ProfileStatistic};

/// The minimum reported change in the proportion of a level, or in the cumulative distribution.
const MIN_PROPORTION_CHANGE: f64 = 0.05;

/// A change in one column between an earlier cluster and a later one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileShift {
    /// The display title of the column.
    pub column_title: String,
    pub statistic: ProfileStatistic,
    /// The statistic in the earlier cluster and in the later one.
    pub cells: [ProfileCell; 2],
    pub format: ColumnFormat,
}

/// Returns the shifts of each cluster of `table`, largest first. Cluster `i` is compared with
/// cluster `sources[i]` of `earlier_labels`.
pub fn find_shifts(
    table: ClusteredTable,
    earlier_labels: &[Option<Label>],
    sources: &[usize],
) -> Vec<Vec<ProfileShift>> {
    let earlier_table = ClusteredTable { labels: earlier_labels, ..table };
    let mut shifts = vec![Vec::new(); sources.len()];
    for (column, &scale) in table.columns.iter().zip(table.scales) {
        let earlier_distributions =
            earlier_table.collect_values_by_cluster(column, earlier_table.count_clusters());
        let later_distributions = table.collect_values_by_cluster(column, sources.len());
        for ((shifts, &source), later_values) in
            shifts.iter_mut().zip(sources).zip(later_distributions)
        {
            let earlier_values = earlier_distributions.get(source).cloned();
            shifts.extend(earlier_values.and_then(|earlier_values| {
                measure_shift(column, scale, [earlier_values, later_values])
            }));
        }
    }
    let sort_by_size = |shifts: Vec<(f64, ProfileShift)>| {
        let sorted_shifts = shifts.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0));
        sorted_shifts.map(|(_, shift)| shift).collect()
    };
    shifts.into_iter().map(sort_by_size).collect()
}

/// Returns the shift between the distributions in `pair`, preceded by its size. The size is
/// the largest change in the proportion of one level or, for ordered values, the Kolmogorov–Smirnov
/// distance.
fn measure_shift(
    column: &Column,
    scale: Option<RatingScale>,
    pair: [EmpiricalDistribution; 2],
) -> Option<(f64, ProfileShift)> {
    let distributions = ColumnDistributions::new(pair.into())?;
    let comparison = distributions.compare_with_rest(1)?;
    let values =
        distributions.pooled_values.iter_distinct_values().map(|(value, _)| value).collect_vec();
    let compute_change = |&value: &f64| {
        comparison
            .compute_proportion_difference(
                if column.is_nominal() { value } else { f64::MIN },
                value,
            )
            .abs()
    };
    let changes = values.iter().map(compute_change).collect_vec();
    let max_index = argmax(&changes);
    let line = match column.is_nominal() {
        true => build_level_line(column, &distributions, values[max_index]),
        false => build_numeric_line(column, scale, &distributions, &[]),
    };
    let shift = ProfileShift {
        column_title: column.title().to_owned(),
        cells: [line.cells[0], line.cells[1]],
        format: ColumnFormat::new(column, line.iter_medians()),
        statistic: line.statistic,
    };
    (changes[max_index] >= MIN_PROPORTION_CHANGE).then_some((changes[max_index], shift))
}
