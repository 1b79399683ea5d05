//! The UMAP embeddings of a sample.

use super::factors::{AXES_SEED, FactorProjection};
use super::{EmbeddingOptions, GraphCombination};
use crate::algorithms::umap;
use crate::distance::metric::Metric;
use crate::linalg::matrix::{DeduplicatedRows, Matrix};
use crate::linalg::sparse_graph::Graph;
use crate::linalg::sum_as_f64;
use crate::preprocessing::{Bins, Sample, Standardizer};
use crate::random::Seed;

/// Minimum variance of a retained FAMD axis, relative to the mean column weight. An independent
/// column yields axes whose variance equals its weight.
const MIN_RELATIVE_AXIS_VARIANCE: f64 = 1.15;
const MAX_AXIS_COUNT: usize = 12;

/// Embeds `sample` by UMAP on the FAMD axes that several columns share. This excludes independent
/// categorical columns, which would fragment the embedding into one cluster per combination of
/// levels.
pub(crate) fn embed_principal_axes(
    sample: &Sample,
    options: &EmbeddingOptions,
    seed: Seed,
) -> Matrix {
    let FactorProjection { axes, coordinates, .. } =
        FactorProjection::fit_famd(sample, MAX_AXIS_COUNT, AXES_SEED);
    let threshold = MIN_RELATIVE_AXIS_VARIANCE * sum_as_f64(&sample.column_weights)
        / sample.column_weights.len() as f64;
    let axis_count = axes
        .variances
        .partition_point(|&variance| variance > threshold)
        .max(2)
        .min(coordinates.column_count());
    let leading_coordinates = coordinates.map_rows(axis_count, |row, leading_coordinates| {
        leading_coordinates.copy_from_slice(&row[..axis_count])
    });
    // The neighbor count is doubled, because low-dimensional input otherwise yields filaments.
    let graph = umap::build_fuzzy_graph(
        &leading_coordinates,
        &Metric::Euclidean { missing_costs: vec![0.0; axis_count] },
        2 * options.neighbor_count,
    );
    umap::optimize_layout(&graph, &leading_coordinates, options.epoch_count, seed)
}

/// Embeds `sample` by UMAP on Gower distances.
pub(crate) fn embed_gower(sample: &Sample, options: &EmbeddingOptions, seed: Seed) -> Matrix {
    optimize_from_famd(
        &umap::build_fuzzy_graph(
            &sample.rows,
            &sample.build_gower_metric(),
            options.neighbor_count,
        ),
        sample,
        options,
        seed,
    )
}

/// Embeds the binned `sample` by UMAP on Dice distances. Rows with identical bins are optimized as
/// separate nodes, so that their count has an effect, and then all get the position of the first.
pub(crate) fn embed_dice(sample: &Sample, options: &EmbeddingOptions, seed: Seed) -> Matrix {
    let binned_rows = Bins::fit(sample, options.bin_count).transform(&sample.rows);
    let points = optimize_from_famd(
        &build_dice_graph(&binned_rows, &sample.column_weights, options),
        sample,
        options,
        seed,
    );
    let DeduplicatedRows { first_row_indices, unique_row_indices, .. } =
        binned_rows.deduplicate_rows(&sample.weights);
    points.select_rows(&first_row_indices).select_rows(&unique_row_indices)
}

/// Embeds `sample` by UMAP on the combination of a Euclidean graph of its numeric columns and a
/// Dice graph of its categorical columns.
pub(crate) fn embed_mixed(sample: &Sample, options: &EmbeddingOptions, seed: Seed) -> Matrix {
    let graph =
        match (build_numeric_graph(sample, options), build_categorical_graph(sample, options)) {
            (Some(numeric_graph), Some(categorical_graph)) => {
                let compute_mean =
                    |weights: &[f32]| weights.iter().sum::<f32>() / weights.len() as f32;
                let ratio = compute_mean(sample.get_numeric_weights())
                    / compute_mean(sample.get_categorical_weights());
                let graphs = [
                    (&numeric_graph, ratio.min(1.0)),
                    (&categorical_graph, ratio.recip().min(1.0)),
                ];
                match options.graph_combination {
                    GraphCombination::Intersection => {
                        umap::intersect_graphs(graphs, options.neighbor_count)
                    }
                    GraphCombination::Union => {
                        umap::compute_graph_union(graphs, options.neighbor_count)
                    }
                }
            }
            (numeric_graph, categorical_graph) => {
                numeric_graph.or(categorical_graph).expect("`sample` must have at least one column")
            }
        };
    optimize_from_famd(&graph, sample, options, seed)
}

fn optimize_from_famd(
    graph: &Graph,
    sample: &Sample,
    options: &EmbeddingOptions,
    seed: Seed,
) -> Matrix {
    umap::optimize_layout(
        graph,
        &FactorProjection::fit_famd(sample, 2, AXES_SEED).coordinates,
        options.epoch_count,
        seed,
    )
}

fn build_numeric_graph(sample: &Sample, options: &EmbeddingOptions) -> Option<Graph> {
    let weights = Some(sample.get_numeric_weights()).filter(|weights| !weights.is_empty())?;
    let standardizer = Standardizer::fit(sample);
    let rows = sample
        .rows
        .map_rows(weights.len(), |row, output| standardizer.write_standardized(row, output));
    // A missing value costs the expected squared difference between two random rows.
    let metric =
        Metric::Euclidean { missing_costs: weights.iter().map(|weight| 2.0 * weight).collect() };
    Some(umap::build_fuzzy_graph(&rows, &metric, options.neighbor_count))
}

fn build_categorical_graph(sample: &Sample, options: &EmbeddingOptions) -> Option<Graph> {
    let weights = Some(sample.get_categorical_weights()).filter(|weights| !weights.is_empty())?;
    let rows = sample.rows.map_rows(weights.len(), |row, output| {
        output.copy_from_slice(&row[sample.numeric_column_count()..])
    });
    Some(build_dice_graph(&rows, weights, options))
}

fn build_dice_graph(rows: &Matrix, weights: &[f32], options: &EmbeddingOptions) -> Graph {
    umap::build_fuzzy_graph(
        rows,
        &Metric::Dice { weights: weights.to_vec() },
        options.dice_neighbor_count,
    )
}
