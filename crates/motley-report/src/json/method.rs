//! `recommended` and the elements of `methods` in `motley cluster --json`.

use motley_analysis::scheduler::JobError;
use motley_analysis::session::{ClusteringSummary, MethodResult, Session};
use motley_analysis::settings::MethodId;
use motley_cluster::algorithms::dendrogram::DendrogramMerge;
use serde::Serialize;

use super::OrderedObject;
use crate::presentation::tables::list_resolved_parameters;
use crate::text::Describe;

/// The result of one method.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct MethodSummary {
    /// The name of the method.
    pub name: &'static str,
    /// The statistics or the error, whose keys are written into this object. They are omitted
    /// while the method is pending.
    #[serde(flatten)]
    pub outcome: Option<MethodOutcome>,
}

impl MethodSummary {
    pub(super) fn new(session: &Session, result: &MethodResult) -> Self {
        let outcome = match &result.clusters {
            Ok(clusters) => {
                let statistics = MethodStatistics::new(session, result.method, clusters);
                Some(MethodOutcome::Fitted(Box::new(statistics)))
            }
            Err(JobError::Failed(failure)) => {
                Some(MethodOutcome::Failed { error: failure.describe() })
            }
            Err(JobError::Pending) => None,
        };
        Self { name: result.method.name, outcome }
    }
}

/// The result of a method that has finished.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum MethodOutcome {
    /// The method found clusters.
    Fitted(Box<MethodStatistics>),
    /// The method failed with the message `error`.
    Failed { error: String },
}

/// The statistics of one method's clusters. The fields from `truth` on are omitted where they do
/// not apply.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct MethodStatistics {
    /// The number of clusters.
    pub k: usize,
    /// The duration of the fit.
    pub seconds: f64,
    /// The number of rows in each cluster.
    pub sizes: Vec<usize>,
    /// The number of outliers.
    pub unusual: Option<usize>,
    /// The mean silhouette on Gower distances, from −1 to 1. Higher is better.
    pub silhouette: Option<f64>,
    /// The Davies–Bouldin index. Lower is better.
    pub davies_bouldin: Option<f64>,
    /// The Caliński–Harabasz index. Higher is better.
    pub calinski_harabasz: Option<f64>,
    /// The agreement with known classes, whose keys are written into this object.
    #[serde(flatten)]
    pub truth: Option<TruthScores>,
    /// The minimized sum of distances from the rows to their cluster centers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The mean log-likelihood per row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_likelihood: Option<f64>,
    /// The BIC over all rows. Lower is better.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bic: Option<f64>,
    /// The modularity of the clusters in the neighbor graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modularity: Option<f64>,
    /// The value that the method selected for each `auto` parameter. Each is written into this
    /// object under the parameter's name.
    #[serde(flatten)]
    pub resolved_parameters: OrderedObject<f64>,
    /// The covariance type of a mixture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
    /// The dendrogram of a hierarchical method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Vec<LinkageRow>>,
    /// The number of components of a mixture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub components: Option<usize>,
}

impl MethodStatistics {
    fn new(session: &Session, method: MethodId, clusters: &ClusteringSummary) -> Self {
        let scores = clusters.scores.clone().unwrap_or_default();
        let statistics = &clusters.statistics;
        let fit = session.get_solution(method).map(|solution| &solution.fit);
        Self {
            k: clusters.sizes.len(),
            seconds: clusters.elapsed_seconds,
            sizes: clusters.sizes.clone(),
            unusual: get_outlier_count(clusters),
            silhouette: scores.silhouette,
            davies_bouldin: scores.davies_bouldin,
            calinski_harabasz: scores.calinski_harabasz,
            truth: (clusters.class_agreement.as_ref())
                .map(|agreement| TruthScores { ari: agreement.ari, ami: agreement.ami }),
            cost: statistics.cost,
            log_likelihood: statistics.log_likelihood,
            bic: statistics.bic,
            modularity: statistics.modularity,
            resolved_parameters: list_resolved_parameters(method, clusters)
                .into_iter()
                .filter_map(|(name, text)| Some((name, text.parse::<f64>().ok()?)))
                .collect(),
            form: statistics.covariance_type.map(|covariance_type| covariance_type.to_string()),
            tree: fit
                .and_then(|fit| fit.dendrogram.as_ref())
                .map(|tree| tree.merges.iter().map(LinkageRow::new).collect()),
            components: fit.and_then(|fit| Some(fit.estimate.as_ref()?.fit.component_count())),
        }
    }
}

/// The agreement between the clusters and known classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct TruthScores {
    /// The adjusted Rand index.
    pub ari: f64,
    /// The adjusted mutual information.
    pub ami: f64,
}

/// The first three columns of a row of a SciPy linkage matrix: the indices of the two merged nodes,
/// and the height of the merge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct LinkageRow(pub usize, pub usize, pub f64);

impl LinkageRow {
    fn new(&DendrogramMerge { nodes: [first, second], height }: &DendrogramMerge) -> Self {
        Self(first, second, f64::from(height))
    }
}

pub(super) fn get_outlier_count(clusters: &ClusteringSummary) -> Option<usize> {
    Some(clusters.outliers.as_ref()?.count)
}
