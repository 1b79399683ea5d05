//! The thresholds of the recommendation's decisions. docs/recommendation.md gives the effect of
//! removing the main rules.

/// The thresholds that decide the strategy, the number of clusters and the verdict.
pub struct Thresholds {
    /// A mixture fits if its residuals hold less than this proportion of the information that its last
    /// component adds.
    pub(crate) max_relative_misfit: f64,
    /// A residual counts only by how much it exceeds this many standard errors.
    pub(crate) residual_z_score: f64,
    /// If that proportion exceeds this value, resamples do not try mixtures again.
    pub(crate) max_retried_misfit: f64,
    /// The ordinal family is tested if it explains this proportion of the dependence that a Gaussian
    /// mixture explains without fitting.
    pub(crate) min_dependence_ratio: f64,
    /// Mixtures are fitted to at most this many columns. The principal axes of more columns are close
    /// to Gaussian within clusters, which suits k-means.
    pub(crate) max_mixture_columns: usize,
    /// Up to this many numeric columns, the density can be estimated nonparametrically.
    pub(crate) max_density_columns: usize,
    /// A misfit below this many nats per row is negligible, whatever the components explain.
    pub(crate) max_negligible_misfit: f64,
    /// The search for density modes needs this many rows.
    pub(crate) min_density_rows: usize,
    /// A column with no more distinct values than this would have a density mode at each value.
    pub(crate) max_discrete_values: usize,
    /// The height of a density mode above its saddle, in standard errors, that makes it a cluster.
    pub(crate) min_mode_prominence: f64,
    /// The z-score of a density dip that separates two mixture components.
    pub(crate) min_dip_z_score: f64,
    /// Gaussians at this Mahalanobis distance overlap in 1 row of 740, so they count as separated at
    /// any sample size.
    pub(crate) disjoint_distance: f64,
    /// The largest k that k-means evaluates. A small table stops at the square root of its size.
    pub(crate) max_k_means_k: usize,
    /// Fewer rows than this are outliers, not a cluster.
    pub(crate) min_cluster_rows: f64,
    /// This proportion of a table is a cluster, however few rows that is.
    pub(crate) min_cluster_proportion: f64,
    /// The significance level of the cluster test and of the test of association.
    pub(crate) significance_level: f64,
    /// The cluster test's null hypothesis allows this multiple of the simulated separation, because
    /// a real table of one cluster is never exactly a Gaussian copula.
    pub(crate) null_separation_ratio: f64,
    /// Clusters are points if the variance within them is below this proportion of what equal segments
    /// of a line would leave.
    pub(crate) max_point_variance: f64,
    /// A column is discrete in the cluster test if one value has this proportion of the rows.
    pub(crate) min_atom_proportion: f64,
    /// The mean posterior probability of each well-separated cluster of a mixture. Two Gaussians 3.8
    /// standard deviations apart reach it.
    pub(crate) min_mean_posterior: f64,
    /// The distance, in standard deviations, between well-separated clusters.
    pub(crate) min_separation: f64,
    /// If no Gaussian mixture reaches this distance, resamples do not try it again.
    pub(crate) min_retried_separation: f64,
    /// The separation of a solution counts only if each cluster has this proportion of their mean size.
    /// Otherwise it may be the tail of another.
    pub(crate) min_relative_size: f64,
    /// The reproducibility below which a table has no reproducible structure.
    pub min_reproducibility: f64,
    /// The reproducibility that well-separated clusters need.
    pub(crate) min_clear_reproducibility: f64,
    /// The proportion of rows that a finer clustering must keep within their clusters to count as
    /// nested.
    pub(crate) min_nested_proportion: f64,
}

/// The thresholds in use.
pub const THRESHOLDS: Thresholds = Thresholds {
    max_relative_misfit: 0.2,
    residual_z_score: 3.0,
    max_retried_misfit: 0.6,
    min_dependence_ratio: 0.97,
    max_mixture_columns: 200,
    max_density_columns: 3,
    max_negligible_misfit: 0.015,
    min_density_rows: 100,
    max_discrete_values: 20,
    min_mode_prominence: 4.0,
    min_dip_z_score: 3.0,
    disjoint_distance: 6.0,
    max_k_means_k: 8,
    min_cluster_rows: 12.0,
    min_cluster_proportion: 0.05,
    significance_level: 0.01,
    null_separation_ratio: 1.02,
    max_point_variance: 0.05,
    min_atom_proportion: 0.2,
    min_mean_posterior: 0.97,
    min_separation: 4.5,
    min_retried_separation: 4.0,
    min_relative_size: 0.3,
    min_reproducibility: 0.5,
    min_clear_reproducibility: 0.75,
    min_nested_proportion: 0.95,
};
