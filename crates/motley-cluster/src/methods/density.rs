//! HDBSCAN* (Campello, Moulavi and Sander, 2013) on Gower's distance. Clusters are the dense
//! regions that persist longest as the density threshold rises. Noise rows are assigned to the
//! nearest cluster and flagged as outliers.
//!
//! Cost: O(n²·d) for n rows of d columns, so n is capped.

use itertools::Itertools;

use super::{Fit, FitTask, KSelectionMode, Method, NumericRange, Parameter, ParameterSpec};
use crate::algorithms::hdbscan::{CondensedTree, build_reachability_tree};
use crate::embedding::EmbeddingKind;
use crate::labels::Label;
use crate::linalg::matrix::hash_row;
use crate::linalg::sum_as_f64;
use crate::model::Model;

/// The `density` method.
pub(super) const METHOD: Method = Method {
    name: "density",
    title: "Density",
    summary: "Finds dense regions of any shape, and marks the rows between them as outliers.",
    description: "HDBSCAN* (Campello et al., 2013) on Gower's distance, with noise assigned to the nearest cluster",
    parameters: &[MIN_CLUSTER_SIZE_PARAMETER.spec, MIN_SAMPLES_PARAMETER.spec],
    embedding: EmbeddingKind::Gower,
    k_selection_mode: KSelectionMode::DuringFit,
    fit: fit_hdbscan,
    ..Method::DEFAULT
};

const MIN_CLUSTER_SIZE_PARAMETER: Parameter<Option<usize>> =
    Parameter::new_with_auto(ParameterSpec {
        name: "min-cluster-size",
        label: "Smallest dense group",
        help: "The minimum size of a group in HDBSCAN. Auto is 2% of the rows and at least 5, \
        or fewer if that leaves only one group",
        default: "auto",
        range: NumericRange::Integer(2, 1_000_000),
        keywords: &[],
    });

const MIN_SAMPLES_PARAMETER: Parameter<Option<usize>> = Parameter::new_with_auto(ParameterSpec {
    name: "min-samples",
    label: "Neighbours for density",
    help: "The number of nearest rows, including the row itself, from which HDBSCAN estimates \
        density. Higher values give more outliers. Auto is 5, or fewer in a very small table",
    default: "auto",
    range: NumericRange::Integer(1, 100),
    keywords: &[],
});

const MAX_ROW_COUNT: usize = 4_000;
const DEFAULT_MIN_CLUSTER_PROPORTION: f64 = 0.02;
/// The default of scikit-learn for both `min_cluster_size` and `min_samples`.
const DEFAULT_MIN_ROW_COUNT: usize = 5;
/// The maximum number of clusters when `k` is not specified.
const MAX_AUTOMATIC_CLUSTER_COUNT: usize = 50;

fn fit_hdbscan(task: &FitTask) -> Fit {
    let (subsample, _) = task.sample.draw_inference_subsample(MAX_ROW_COUNT, task.seed);
    let metric = if subsample.is_robust {
        subsample.build_balanced_gower_metric()
    } else {
        subsample.build_gower_metric()
    };
    let total_weight = sum_as_f64(&task.sample.weights);
    let default_min_samples =
        (total_weight as usize / DEFAULT_MIN_ROW_COUNT).clamp(1, DEFAULT_MIN_ROW_COUNT);
    let min_samples = task.parameters.get(&MIN_SAMPLES_PARAMETER).unwrap_or(default_min_samples);
    let tree = build_reachability_tree(&subsample.rows, &subsample.weights, &metric, min_samples);

    let user_min_cluster_size = task.parameters.get(&MIN_CLUSTER_SIZE_PARAMETER);
    let min_cluster_count = task
        .k
        .unwrap_or(if user_min_cluster_size.is_some() { 1 } else { 2 })
        .min(subsample.rows.len());
    let mut min_cluster_size = user_min_cluster_size.unwrap_or(
        ((DEFAULT_MIN_CLUSTER_PROPORTION * total_weight) as usize).max(DEFAULT_MIN_ROW_COUNT),
    ) as f64;
    let condense_tree = |min_cluster_size: f64| {
        CondensedTree::new(
            &tree,
            &subsample.weights,
            min_cluster_size * sum_as_f64(&subsample.weights) / total_weight,
        )
    };
    let mut condensed_tree = condense_tree(min_cluster_size);
    // Halve the minimum cluster size until the tree has enough leaves.
    while condensed_tree.count_leaves() < min_cluster_count {
        min_cluster_size /= 2.0;
        condensed_tree = condense_tree(min_cluster_size);
    }
    let stable_labels = condensed_tree.select_most_stable();
    let stable_cluster_count = stable_labels.iter().flatten().unique().count();
    let k = task.k.unwrap_or(stable_cluster_count.min(MAX_AUTOMATIC_CLUSTER_COUNT));
    let optional_labels =
        if k == stable_cluster_count { stable_labels } else { condensed_tree.cut_into_clusters(k) };

    let clustered_rows = optional_labels.iter().positions(Option::is_some).collect_vec();
    let labels: Vec<Label> = optional_labels.iter().flatten().copied().collect();
    let noise_hashes = optional_labels
        .iter()
        .positions(Option::is_none)
        .map(|row| hash_row(subsample.rows.get_row(row)));
    let model =
        Model::from_neighbors(&subsample.select_rows(&clustered_rows), &labels, metric, task.seed);
    Fit { noise_hashes: noise_hashes.sorted().collect(), ..Fit::new(model) }
        .with_resolved_parameter(
            &MIN_CLUSTER_SIZE_PARAMETER,
            (min_cluster_size.ceil() as usize).max(2),
        )
        .with_resolved_parameter(&MIN_SAMPLES_PARAMETER, min_samples)
}
