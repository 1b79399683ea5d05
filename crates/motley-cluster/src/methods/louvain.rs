//! Louvain community detection (Blondel et al., 2008) on the bipartite graph of rows and levels.
//!
//! Cost: O(n·d) per pass for n rows of d columns, at each resolution that is tried.

use itertools::Itertools;

use super::embedding_parameters::{BIN_COUNT_PARAMETER, get_bin_count};
use super::{
    Fit, FitStatistics, FitTask, KSelectionMode, Method, NumericRange, Parameter, ParameterSpec,
};
use crate::algorithms::louvain::{
    Partition, compute_modularity, count_communities, find_communities, merge_communities,
};
use crate::distance::metric::Metric;
use crate::embedding::{EmbeddingKind, LevelGraph};
use crate::labels::Label;
use crate::model::{Classifier, KnnClassifier, Model};
use crate::preprocessing::Encoding;

/// The `louvain` method.
pub(super) const METHOD: Method = Method {
    name: "louvain",
    title: "Louvain",
    summary: "Builds a network of rows and their values, and finds its densely connected parts.",
    description: "Louvain community detection (Blondel et al., 2008) on the graph of rows and their levels, with numeric variables binned by k-means",
    parameters: &[BIN_COUNT_PARAMETER.spec, RESOLUTION_PARAMETER.spec],
    embedding: EmbeddingKind::Graph,
    k_selection_mode: KSelectionMode::DuringFit,
    fit: fit_louvain_communities,
    ..Method::DEFAULT
};

const RESOLUTION_PARAMETER: Parameter<f64> = Parameter::new(ParameterSpec {
    name: "resolution",
    label: "Louvain resolution",
    help: "Higher values give more and smaller groups",
    default: "1",
    range: NumericRange::Real(0.1, 5.0),
    keywords: &[],
});

const INIT_COUNT: usize = 3;
/// The factor by which the resolution is raised while there are too few clusters, at most
/// `MAX_RESOLUTION_STEPS` times.
const RESOLUTION_FACTOR: f64 = 1.2;
const MAX_RESOLUTION_STEPS: usize = 60;
/// The maximum number of clusters when `k` is not specified.
const MAX_AUTOMATIC_CLUSTER_COUNT: usize = 50;

fn fit_louvain_communities(task: &FitTask) -> Fit {
    let level_graph = LevelGraph::new(task.sample, get_bin_count(task.parameters));
    let (modularity, partition) = (0..INIT_COUNT)
        .map(|init_index| {
            find_partition(
                &level_graph,
                &FitTask { seed: task.seed.derive_for_index(init_index), ..*task },
            )
        })
        .map(|partition| (compute_modularity(&level_graph.graph, &partition), partition))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .expect("`INIT_COUNT` must be at least 1");
    let labels = partition[..level_graph.row_node_count()]
        .iter()
        .map(|&community| community as Label)
        .collect_vec();
    let dice_metric = Metric::Dice { weights: task.sample.column_weights.clone() };
    let knn_classifier = KnnClassifier::new(
        &level_graph.binned_rows.rows,
        &level_graph.binned_rows.weights,
        &labels,
        dice_metric,
        task.seed,
    );
    let model = Model {
        encoding: Encoding::Binned(level_graph.bins),
        classifier: Classifier::Knn(knn_classifier),
    };
    Fit::with_statistics(
        model,
        FitStatistics { modularity: Some(modularity), ..FitStatistics::default() },
    )
}

/// Raises the resolution until there are enough clusters, then merges communities until there are
/// no more than requested.
fn find_partition(level_graph: &LevelGraph, task: &FitTask) -> Partition {
    let count_clusters =
        |partition: &Partition| count_communities(&partition[..level_graph.row_node_count()]);
    let min_cluster_count = task.k.unwrap_or(1).min(level_graph.row_node_count());
    let mut resolution = task.parameters.get(&RESOLUTION_PARAMETER);
    let mut partition = find_communities(&level_graph.graph, resolution, task.seed);
    for _ in 0..MAX_RESOLUTION_STEPS {
        if count_clusters(&partition) >= min_cluster_count {
            break;
        }
        resolution *= RESOLUTION_FACTOR;
        partition = find_communities(&level_graph.graph, resolution, task.seed);
    }
    // A merge can absorb a community that has only level nodes, so one pass may not suffice.
    while let excess @ 1.. =
        count_clusters(&partition).saturating_sub(task.k.unwrap_or(MAX_AUTOMATIC_CLUSTER_COUNT))
    {
        partition = merge_communities(
            &level_graph.graph,
            &partition,
            count_communities(&partition) - excess,
        );
    }
    partition
}
