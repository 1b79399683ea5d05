//! Model selection for Gaussian and ordinal mixtures by BIC, with measures of their fit.
//!
//! The `mixture` method returns the Gaussian components as clusters. The recommendation uses either
//! family, but only if it fits. docs/recommendation.md describes the whole procedure.

mod associations;
mod cluster_densities;
mod constants;
mod density_dips;
mod dependence;
mod estimate;
mod feature_selection;
mod initialization;
mod latent_classes;
mod likelihood_ratio;
mod numeric_transforms;
mod ordinal_search;
mod residuals;
mod scores;
mod search;
mod training_data;

pub(crate) use cluster_densities::fit_cluster_densities;
pub(crate) use density_dips::merge_components;
pub use estimate::MixtureEstimate;
pub use feature_selection::FeatureSelection;
pub(crate) use latent_classes::{fit_latent_classes, score_latent_classes};
pub use likelihood_ratio::run_likelihood_ratio_test;
pub(crate) use numeric_transforms::{compute_mean_and_deviation, create_discretizer};
pub(crate) use ordinal_search::{OrdinalEstimate, OrdinalSearch};
pub(crate) use residuals::{Misfit, has_associated_columns};
pub use scores::MixtureScores;
pub use search::MixtureSearch;
pub(crate) use search::SearchEffort;
pub(crate) use training_data::draw_search_subsample;
