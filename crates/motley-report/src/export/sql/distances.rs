//! Generates SQL for the distances from a preprocessed row to cluster centers.

use itertools::{Itertools, izip};
use motley_cluster::distance::metric::Metric;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::preprocessing::{Encoding, IndicatorEncoder, Standardizer};

use super::preprocessing::render_bin_index;
use super::program::SqlProgram;
use super::syntax::{format_double, render_case, render_code_lookup, render_sum};

/// Returns SQL for the distance from `row` to each of `centers` after applying `encoding`, or
/// `None` if `encoding` or `metric` has no SQL form.
pub(crate) fn render_distances(
    encoding: &Encoding,
    metric: &Metric,
    centers: &Matrix,
    row: &[String],
    program: &mut SqlProgram,
) -> Option<Vec<String>> {
    let encoded_row = match encoding {
        Encoding::Prepared => row.to_vec(),
        Encoding::Gaussianized(_) => return None,
        Encoding::Standardized(standardizer) => render_standardized(standardizer, row)
            .chain(row[standardizer.numeric_column_count()..].to_vec())
            .collect(),
        Encoding::Binned(bins) => {
            let bin_indices =
                bins.edges.iter().zip(row).map(|(edges, cell)| render_bin_index(cell, edges, -1.0));
            bin_indices.chain(row[bins.edges.len()..].to_vec()).collect()
        }
        Encoding::Indicators(indicators) => {
            let render_distance_to = |center: &[f32]| {
                let render_numeric_term =
                    |index: usize, cell: &str| render_squared_difference(cell, center[index]);
                let compute_level_term = |index: usize, cell: f64| {
                    let difference = cell - f64::from(center[index]);
                    difference * difference
                };
                render_indicator_sum(indicators, row, render_numeric_term, compute_level_term)
            };
            return Some(centers.iter().map(render_distance_to).collect());
        }
        Encoding::Projected(indicators, axes) => {
            let render_projection = |axis: &[f32]| {
                let render_numeric_term = |index: usize, cell: &str| {
                    format!("COALESCE({} * {cell}, 0)", format_double(axis[index]))
                };
                render_indicator_sum(indicators, row, render_numeric_term, |index, cell| {
                    f64::from(axis[index]) * cell
                })
            };
            axes.directions.iter().map(render_projection).collect()
        }
    };
    let encoded_row = encoded_row.into_iter().map(|cell| program.define_value(cell)).collect_vec();
    centers.iter().map(|center| render_distance(metric, center, &encoded_row)).collect()
}

fn render_standardized(
    standardizer: &Standardizer,
    row: &[String],
) -> impl Iterator<Item = String> {
    let standardize = |(column, &(mean, factor), cell): (usize, _, &String)| {
        let arms = standardizer.bounds.iter().filter_map(|bounds| bounds.get(column)).flat_map(
            |&(low, high)| {
                let [low, high] = [low, high].map(format_double);
                [(format!("{cell} < {low}"), low), (format!("{cell} > {high}"), high)]
            },
        );
        let winsorized = render_case(arms, cell);
        format!("(({winsorized} - {}) * {})", format_double(mean), format_double(factor))
    };
    izip!(0.., &standardizer.means_and_factors, row).map(standardize)
}

/// Returns SQL for a sum with one term per numeric feature and per indicator; both callbacks
/// receive the encoded feature index. Each categorical column's terms are summed in advance for
/// every level, so the SQL needs no column per indicator.
fn render_indicator_sum(
    IndicatorEncoder { standardizer, levels, .. }: &IndicatorEncoder,
    row: &[String],
    render_numeric_term: impl Fn(usize, &str) -> String,
    compute_level_term: impl Fn(usize, f64) -> f64,
) -> String {
    let numeric_terms = render_standardized(standardizer, row)
        .enumerate()
        .map(|(index, cell)| render_numeric_term(index, &cell));
    let indexed_levels = (standardizer.numeric_column_count()..).zip(levels).collect_vec();
    let categorical_terms =
        indexed_levels.chunk_by(|a, b| a.1.column == b.1.column).map(|column_levels| {
            let terms = column_levels.iter().map(|&(index, level)| {
                [0.0, 1.0].map(|indicator| {
                    compute_level_term(
                        index,
                        ((indicator - level.proportion) * level.scale_factor).into(),
                    )
                })
            });
            let all_absent_sum: f64 = terms.clone().map(|[absent, _]| absent).sum();
            let level_sums =
                column_levels.iter().zip(terms).map(|((_, level), [absent, present])| {
                    (level.code, all_absent_sum - absent + present)
                });
            render_code_lookup(&row[column_levels[0].1.column], level_sums, all_absent_sum)
        });
    render_sum(numeric_terms.chain(categorical_terms))
}

fn render_squared_difference(cell: &str, center: f32) -> String {
    format!("COALESCE(({cell} - {0}) * ({cell} - {0}), 0)", format_double(center))
}

fn render_distance(metric: &Metric, center: &[f32], row: &[String]) -> Option<String> {
    let observed_indices = (0..center.len()).filter(|&index| !center[index].is_nan());
    Some(match metric {
        Metric::Gower { weights, fallback } => {
            let render_term = |index: usize| {
                let difference = format!("ABS({} - {})", row[index], format_double(center[index]));
                let weight = format_double(weights[index]);
                format!(
                    "{weight} * CASE WHEN {difference} > 1 THEN 1 ELSE COALESCE({difference}, 0) END"
                )
            };
            let render_weight = |index: usize| {
                format!(
                    "CASE WHEN {} IS NULL THEN 0 ELSE {} END",
                    row[index],
                    format_double(weights[index])
                )
            };
            let [terms, total_weight] = [
                render_sum(observed_indices.clone().map(render_term)),
                render_sum(observed_indices.map(render_weight)),
            ];
            format!("COALESCE({terms} / NULLIF({total_weight}, 0), {})", format_double(*fallback))
        }
        Metric::Prototype { numeric_column_count, mismatch_costs } => {
            render_sum(observed_indices.map(|index| {
                let Some(category) = index.checked_sub(*numeric_column_count) else {
                    return render_squared_difference(&row[index], center[index]);
                };
                let [center, cost] = [center[index], mismatch_costs[category]].map(format_double);
                format!("CASE WHEN {} <> {center} THEN {cost} ELSE 0 END", row[index])
            }))
        }
        Metric::Euclidean { .. } | Metric::Dice { .. } => return None,
    })
}
