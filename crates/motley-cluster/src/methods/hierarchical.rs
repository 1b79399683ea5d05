//! Agglomerative clustering on Gower's distance. The two nearest clusters are merged repeatedly,
//! and the dendrogram is cut at k clusters.
//!
//! Cost: O(n²·d) time and O(n²) memory for n rows of d columns, so n is capped.

use super::{Fit, FitTask, Method, NumericRange, Parameter, ParameterSpec};
use crate::algorithms::linkage::{Linkage, build_dendrogram};
use crate::embedding::EmbeddingKind;
use crate::model::Model;

/// The `hierarchical` method.
pub(super) const METHOD: Method = Method {
    name: "hierarchical",
    title: "Hierarchical",
    summary: "Repeatedly merges the two most similar groups, and cuts the resulting dendrogram.",
    description: "agglomerative hierarchical clustering on Gower's distance",
    parameters: &[LINKAGE_PARAMETER.spec],
    embedding: EmbeddingKind::Gower,
    has_dendrogram: true,
    fit: fit_agglomerative_clustering,
    ..Method::DEFAULT
};

const LINKAGE_PARAMETER: Parameter<Linkage> = Parameter::new(ParameterSpec {
    name: "linkage",
    label: "Linkage",
    help: "How hierarchical clustering measures the distance between two groups",
    default: "ward",
    range: NumericRange::None,
    keywords: &["ward", "average", "complete"],
});

const MAX_ROW_COUNT: usize = 2_500;

/// Clusters a subsample. The other rows are predicted by a k-NN classifier.
fn fit_agglomerative_clustering(task: &FitTask) -> Fit {
    let leaves = task.sample.draw_subsample(MAX_ROW_COUNT, task.seed);
    let metric = leaves.build_gower_metric();
    let dendrogram = build_dendrogram(
        &leaves.rows,
        &leaves.weights,
        &metric,
        task.parameters.get(&LINKAGE_PARAMETER),
    );
    let model = Model::from_neighbors(
        &leaves,
        &dendrogram.cut_into_clusters(task.get_k_or_default()),
        metric,
        task.seed,
    );
    Fit { dendrogram: Some(dendrogram), ..Fit::new(model) }
}
