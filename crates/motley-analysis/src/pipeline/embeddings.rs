//! Schedules the embeddings that depend on the clustering or on raw column values.

use itertools::Itertools;
use motley_cluster::embedding::{AxisColumn, Embedding, EmbeddingKind};
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::recommendation::Structure;
use motley_table::data::{Column, Kind, question};
use motley_table::read::ParsedColumn;

use super::jobs::ComputeClusterEmbeddingJob;
use super::{Planner, Solution};
use crate::scheduler::{Cached, JobResult, Priority};

/// Pairwise scatter plots are offered up to this many numeric columns. Beyond it, no pair
/// represents the table.
const MAX_SCATTER_COLUMN_COUNT: usize = 3;

/// Requests the embedding that shows the diagnosed structure of `solution`. A table of exactly two
/// numeric columns uses their scatter plot.
///
/// # Errors
/// Returns an error if the job is pending or has failed.
pub(crate) fn request_cluster_embedding(
    planner: &mut Planner,
    solution: &Solution,
    priority: Priority,
) -> JobResult<Cached<Embedding>> {
    // An alternative is not diagnosed, and the leading factor axes would not show it.
    let structure = solution.diagnosis.map(|diagnosis| diagnosis.structure);
    let structure = structure.or(solution.recipe.as_ref().map(|_| Structure::Overlapping));
    let job = ComputeClusterEmbeddingJob {
        sample: planner.prepared_data.sample.clone(),
        predictions: solution.predictions.clone(),
        structure,
    };
    let embedding = planner.cache.request_job(job, priority)?;
    Ok(match &build_scatter_plots(planner)[..] {
        [(_, scatter_plot)] if planner.prepared_data.preprocessor.column_count() == 2 => {
            planner.cache.get_or_insert_with((&embedding, scatter_plot), || Embedding {
                profile_positions: embedding.profile_positions.clone(),
                ..Embedding::clone(scatter_plot)
            })
        }
        _ => {
            let Planner { cache, prepared_data, dataset, .. } = planner;
            let format_title = |columns: &Vec<AxisColumn>| {
                let phrases =
                    columns.iter().filter_map(|&AxisColumn { column, correlation, high_row }| {
                        let column =
                            dataset.find_column(&prepared_data.points.column_names[column])?;
                        let high_value = high_row.and_then(|row| {
                            column.values.get(prepared_data.points.row_indices[row] as usize)
                        });
                        Some(format_axis_phrase(column, correlation, high_value))
                    });
                Some(phrases.collect_vec().join("; "))
                    .filter(|title| !title.is_empty())
                    .unwrap_or_else(|| "a combination of many columns".to_owned())
            };
            cache.get_or_insert_with(
                (&embedding, &prepared_data.points, dataset.revision()),
                || {
                    let axis_titles = embedding
                        .axis_columns
                        .as_ref()
                        .map(|axes| axes.each_ref().map(format_title));
                    Embedding { axis_titles, ..Embedding::clone(&embedding) }
                },
            )
        }
    })
}

/// Describes how `column` changes along an axis with which it has this `correlation`. `high_value` is
/// the level at the high end, for a categorical column.
fn format_axis_phrase(column: &Column, correlation: f64, high_value: Option<f64>) -> String {
    let title = question::abbreviate_name(column.title());
    let [low, high] =
        if column.kind == Kind::Date { ["earlier", "later"] } else { ["lower", "higher"] };
    match high_value {
        Some(value) => format!("{title} more often {}", column.show(value)),
        None => format!("{} {title}", if correlation > 0.0 { high } else { low }),
    }
}

/// Returns a scatter plot for each pair of numeric columns, or none if there are too many such
/// columns.
pub(crate) fn build_scatter_plots(
    Planner { cache, prepared_data, dataset, .. }: &mut Planner,
) -> Vec<(EmbeddingKind, Cached<Embedding>)> {
    let numeric_features =
        prepared_data.preprocessor.numeric_features.iter().filter(|_| {
            prepared_data.preprocessor.numeric_features.len() <= MAX_SCATTER_COLUMN_COUNT
        });
    let columns =
        (0..).zip(numeric_features.filter_map(|feature| dataset.find_column(&feature.column)));
    let build_axis = |column: &Column| {
        let values =
            prepared_data.points.row_indices.iter().map(|&row| column.values.get(row as usize));
        let (low, high) = values.clone().flatten().minmax().into_option().unwrap_or_default();
        let normalize = |value: Option<f64>| {
            value
                .map_or(-0.05, |value| ((value - low) / (high - low).max(f64::MIN_POSITIVE)) as f32)
        };
        let title = format!("{}, {} to {}", column.title(), column.show(low), column.show(high));
        (title, values.map(normalize).collect_vec())
    };
    let pairs = columns.collect_vec().into_iter().array_combinations();
    let build_scatter_plot = |[(x_index, x_column), (y_index, y_column)]: [(u8, &ParsedColumn);
                                  2]| {
        let kind = EmbeddingKind::Columns(x_index, y_index);
        let embedding =
            cache.get_or_insert_with((&prepared_data.points, kind, dataset.revision()), || {
                let ((x_title, xs), (y_title, ys)) = (build_axis(x_column), build_axis(y_column));
                let points = Matrix::from_rows(2, xs.into_iter().zip(ys).map(|(x, y)| [x, y]));
                Embedding {
                    axis_titles: Some([x_title, y_title]),
                    ..Embedding::from_points(points)
                }
            });
        (kind, embedding)
    };
    pairs.map(build_scatter_plot).collect()
}
