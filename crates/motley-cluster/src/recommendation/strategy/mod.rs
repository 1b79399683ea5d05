//! The strategies of the recommendation, one per file.

mod density;
mod k_means;
mod mixture;

pub(super) use density::DensitySearch;
pub(super) use k_means::KMeansSearch;
pub(super) use mixture::{MixtureCandidates, MixtureFamily, is_gaussian_eligible};
use serde::{Deserialize, Serialize};

/// The strategy that produced the recommended clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Strategy {
    /// Each cluster is a dense region of a table with a few measurements.
    Density,
    /// Each cluster is a component of a Gaussian and multinomial mixture.
    GaussianMixture,
    /// Each cluster is a class of an adjacent-category latent class model.
    OrdinalMixture,
    /// k-means on the principal axes, for a table that no mixture fits.
    KMeans,
}
