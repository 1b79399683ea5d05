//! The context that is shared by all functions of a planning pass.

use motley_cluster::random::Seed;

use super::jobs::FitRequest;
use super::{Dataset, LoadedModel, PipelineCache, PreparedData};
use crate::scheduler::Cached;
use crate::settings::{ClusterCountRange, MethodId, Settings};

/// The inputs of a planning pass, and the cache through which it requests jobs.
pub(crate) struct Planner<'a> {
    pub cache: &'a mut PipelineCache,
    pub prepared_data: &'a Cached<PreparedData>,
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    /// The loaded model, if it is still valid for `settings`.
    pub loaded_model: Option<&'a LoadedModel>,
}

impl Planner<'_> {
    /// Returns the root random seed.
    pub(super) fn get_seed(&self) -> Seed {
        Seed(self.settings.seed)
    }

    /// Returns the prepared data restricted to the sample, for solutions that need no label for
    /// every row.
    pub(super) fn get_sample_data(&mut self) -> Cached<PreparedData> {
        match self.prepared_data {
            full_data if full_data.is_sampled() => {
                self.cache.get_or_insert_with(full_data, || full_data.restrict_to_sample())
            }
            full_data => full_data.clone(),
        }
    }

    /// Returns the request to fit `method` with `k` clusters on the whole sample.
    pub(super) fn create_fit_request(&self, method: MethodId, k: Option<usize>) -> FitRequest {
        let min_size = self.settings.smallest_group.filter(|_| method == MethodId::RECOMMENDED);
        FitRequest {
            sample: self.prepared_data.sample.clone(),
            method,
            k,
            k_range: self.settings.k_range.filter(|_| k.is_none()).map(ClusterCountRange::to_array),
            min_cluster_size: min_size
                .map_or(0, |size| size.among(self.prepared_data.row_counts.clustered_count)),
            parameters: self.settings.parameters.filter_by_specs(method.parameters),
            seed: self.get_seed().derive_for_purpose(method.name),
        }
    }
}
