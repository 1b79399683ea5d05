//! One-versus-rest comparison of a column's values for each cluster.

use motley_cluster::stats::distribution::EmpiricalDistribution;

/// A column's sorted non-missing values, pooled and per cluster.
pub(crate) struct ColumnDistributions {
    pub pooled_values: EmpiricalDistribution,
    pub by_cluster: Vec<EmpiricalDistribution>,
}

/// One cluster's values and the pooled values. Both the cluster and the rest are non-empty.
#[derive(Clone, Copy)]
pub(crate) struct OneVsRest<'a> {
    pub cluster: &'a EmpiricalDistribution,
    pub pooled_values: &'a EmpiricalDistribution,
}

impl ColumnDistributions {
    /// Pools `by_cluster`. Returns `None` if there are fewer than two distinct values.
    pub(crate) fn new(by_cluster: Vec<EmpiricalDistribution>) -> Option<Self> {
        let pooled_values = EmpiricalDistribution::from_parts(&by_cluster);
        (pooled_values.values().first()? < pooled_values.values().last()?)
            .then_some(Self { pooled_values, by_cluster })
    }

    /// Iterates over each cluster's distribution and then the pooled one.
    pub(crate) fn iter_with_pooled(&self) -> impl Iterator<Item = &EmpiricalDistribution> {
        self.by_cluster.iter().chain([&self.pooled_values])
    }

    /// Returns the comparison of the cluster at `cluster_index` with the rest, or `None` if either
    /// has no values.
    pub(crate) fn compare_with_rest(&self, cluster_index: usize) -> Option<OneVsRest<'_>> {
        let (cluster, pooled_values) = (self.by_cluster.get(cluster_index)?, &self.pooled_values);
        (1..pooled_values.values().len())
            .contains(&cluster.values().len())
            .then_some(OneVsRest { cluster, pooled_values })
    }
}

impl OneVsRest<'_> {
    /// Returns the proportions of the cluster and of the rest whose value is in `low..=high`.
    pub(crate) fn compute_proportions(self, low: f64, high: f64) -> [f64; 2] {
        let [cluster_weight, pooled_weight] =
            [self.cluster, self.pooled_values].map(|values| values.sum_weight_within(low, high));
        [
            cluster_weight / self.cluster.get_total_weight(),
            (pooled_weight - cluster_weight) / self.compute_rest_weight(),
        ]
    }

    /// Returns the cluster's proportion in `low..=high` minus that of the rest.
    pub(crate) fn compute_proportion_difference(self, low: f64, high: f64) -> f64 {
        let [cluster_proportion, rest_proportion] = self.compute_proportions(low, high);
        cluster_proportion - rest_proportion
    }

    /// Returns the medians of the cluster and of the rest.
    pub(crate) fn compute_medians(self) -> [f64; 2] {
        let compute_rest_cdf = |value: f64| self.compute_proportions(f64::MIN, value)[1];
        let lower_median =
            self.pooled_values.find_first_value(|value| compute_rest_cdf(value) >= 0.5);
        [
            self.cluster.compute_median(),
            lower_median.midpoint(
                self.pooled_values.find_first_value(|value| compute_rest_cdf(value) > 0.5),
            ),
        ]
    }

    /// Returns the means of the cluster and of the rest.
    pub(crate) fn compute_means(self) -> [f64; 2] {
        let [cluster_sum, pooled_sum] =
            [self.cluster, self.pooled_values].map(EmpiricalDistribution::compute_sum);
        [
            cluster_sum / self.cluster.get_total_weight(),
            (pooled_sum - cluster_sum) / self.compute_rest_weight(),
        ]
    }

    fn compute_rest_weight(self) -> f64 {
        self.pooled_values.get_total_weight() - self.cluster.get_total_weight()
    }
}
