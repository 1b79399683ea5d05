//! Per-cluster baseline statistics, which a saved model stores for its training table and
//! recomputes for another table.

use itertools::Itertools;
use motley_cluster::model::{SavedStatistic, StatisticKind};
use motley_cluster::stats::design_effect::{ResidualSums, WeightSums};
use motley_table::data::{Column, RatingScale, is_truthy, normalize_level};

use super::{ClusteredTable, MIN_REPORTABLE_ROW_COUNT, SurvivalSummary};

/// The maximum number of levels per column whose proportions are stored. The most frequent are
/// selected.
const MAX_LEVEL_COUNT: usize = 8;

/// Computes the baseline statistics of the survival endpoint, the outcomes and the used columns of
/// `table`, for `cluster_count` clusters.
pub(crate) fn compute_statistics(
    table: ClusteredTable,
    cluster_count: usize,
) -> Vec<SavedStatistic> {
    let survival_statistic = table.survival_data.and_then(|survival_data| {
        let (survival, _) =
            SurvivalSummary::new(survival_data, table.labels, table.weights, cluster_count)?;
        Some((
            survival_data.column_indices[0],
            StatisticKind::Survival(survival.ticks[survival.landmark_index]),
        ))
    });
    let outcome_indices =
        table.columns.iter().positions(|column| table.outcomes.contains(&column.name));
    let column_indices = outcome_indices.chain(table.is_used.iter().positions(|&is_used| is_used));
    let column_statistics = column_indices.flat_map(|index| {
        select_statistics(table, index).into_iter().map(move |statistic| (index, statistic))
    });
    let compute_values = |(index, statistic): (usize, StatisticKind)| {
        compute_statistic(table, &table.columns[index].name, statistic, cluster_count)
    };
    survival_statistic.into_iter().chain(column_statistics).filter_map(compute_values).collect()
}

/// Computes `statistic` of the column `name` for each cluster and then for all rows. Returns `None`
/// if `table` has no such column or the column has no values.
pub(crate) fn compute_statistic(
    table: ClusteredTable,
    name: &str,
    statistic: StatisticKind,
    cluster_count: usize,
) -> Option<SavedStatistic> {
    let column = table.columns.iter().find(|column| column.name == name)?;
    let transform: Box<dyn Fn(f64) -> f64> = match &statistic {
        StatisticKind::Survival(time) => {
            let (survival, curves) = SurvivalSummary::new(
                table.survival_data?,
                table.labels,
                table.weights,
                cluster_count,
            )?;
            let all_curves =
                curves.iter().map(Option::as_ref).chain([Some(&survival.overall_curve)]);
            let values = all_curves.map(|curve| {
                Some(
                    curve
                        .filter(|curve| curve.at_risk_counts[0] >= MIN_REPORTABLE_ROW_COUNT)?
                        .evaluate_at(*time)?
                        .0,
                )
            });
            let (column, row_count) = (name.to_owned(), survival.overall_curve.at_risk_counts[0]);
            return Some(SavedStatistic {
                values: values.collect(),
                column,
                kind: statistic,
                variance: 0.0,
                effective_size: None,
                row_count,
            });
        }
        StatisticKind::Mean => {
            let scale_points = (0..column.levels().len())
                .map(|code| RatingScale::to_scale_point(column, code as f64))
                .collect_vec();
            Box::new(move |value| scale_points.get(value as usize).copied().unwrap_or(value))
        }
        StatisticKind::Proportion(level) => {
            let code = column
                .levels()
                .iter()
                .position(|candidate| normalize_level(candidate) == normalize_level(level));
            let code = code
                .map(|code| code as f64)
                .or(level.parse().ok().filter(|_| column.levels().is_empty()));
            Box::new(move |value| f64::from(Some(value) == code))
        }
    };
    let iter_values = || {
        table.iter_labeled_rows().filter_map(|(row, cluster, weight)| {
            Some((transform(column.values.get(row)?), cluster, weight))
        })
    };
    let mut sums = vec![(0, 0.0, 0.0); cluster_count + 1];
    for (value, cluster, weight) in iter_values() {
        for index in [cluster, cluster_count] {
            sums[index] =
                (sums[index].0 + 1, sums[index].1 + weight, sums[index].2 + weight * value);
        }
    }
    let (row_count, weight, sum) = sums[cluster_count];
    let residuals = iter_values().map(|(value, _, row_weight)| {
        ResidualSums::new(value - sum / weight, WeightSums::from_weight(row_weight))
    });
    let residuals: ResidualSums = residuals.sum();
    let variance = residuals.compute_mean_square();
    let compute_mean = |&(row_count, weight, sum): &(usize, f64, f64)| {
        (row_count >= MIN_REPORTABLE_ROW_COUNT).then(|| sum / weight)
    };
    let values = sums.iter().map(compute_mean).collect();
    variance.is_finite().then(|| SavedStatistic {
        column: name.to_owned(),
        values,
        variance,
        effective_size: table.weights.as_slice().map(|_| residuals.compute_effective_size()),
        row_count,
        kind: statistic,
    })
}

/// Selects the statistics to store for the column at `index`: its mean, or the proportions of its
/// most frequent levels.
fn select_statistics(table: ClusteredTable, index: usize) -> Vec<StatisticKind> {
    let column: &Column = table.columns[index];
    if column.levels().is_empty() || table.scales[index].is_some() {
        return vec![StatisticKind::Mean];
    }
    let mut counts = vec![0; column.levels().len()];
    for code in table.iter_labeled_rows().filter_map(|(row, ..)| column.values.get(row)) {
        counts[code as usize] += 1;
    }
    let codes = (0..counts.len())
        .k_largest_by_key(MAX_LEVEL_COUNT, |&code| (counts[code], usize::MAX - code));
    let mut levels = codes.sorted().map(|code| &column.levels()[code]).collect_vec();
    if let [first_level, _] = levels[..] {
        levels.remove(usize::from(is_truthy(column.show_level(first_level))));
    }
    levels.into_iter().cloned().map(StatisticKind::Proportion).collect()
}
