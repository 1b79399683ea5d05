//! Random initializations for the methods that converge to a local optimum of a likelihood.

use crate::model::Model;
use crate::preprocessing::Sample;
use crate::random::Seed;

const INIT_COUNT: usize = 6;
/// Each initialization is fitted on a separate small subsample, which makes initializations fast
/// and diverse.
const INIT_ROWS_PER_CLUSTER: usize = 25;

/// Iterates over k-prototypes models with `k` clusters, each fitted on a different subsample of
/// `sample`.
pub(crate) fn iter_initial_models(
    sample: &Sample,
    k: usize,
    seed: Seed,
) -> impl Iterator<Item = Model> {
    (0..INIT_COUNT).map(move |init_index| {
        let seed = seed.derive_for_index(init_index);
        Model::fit_k_prototypes(&sample.draw_subsample(k * INIT_ROWS_PER_CLUSTER, seed), k, seed)
    })
}
