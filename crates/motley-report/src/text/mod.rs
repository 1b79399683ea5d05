//! User-facing sentences for the typed values of the lower crates.

mod aggregation;
mod cluster_names;
mod columns;
mod embeddings;
mod features;
mod formats;
mod formatting;
mod inferences;
mod jobs;
mod notices;
mod read_errors;
mod read_notices;
mod validation;

pub(crate) use aggregation::describe_amount;
pub use columns::describe_unused_role;
pub use formatting::{
    capitalize_first_letter, format_list, format_percent, format_score, pluralize, quote_name,
};
pub(crate) use formatting::{format_p_statement, format_p_value, truncate_with_ellipsis};
pub use inferences::{get_inference_caption, get_operation_caption};
pub use motley_table::data::format_thousands;
pub use notices::describe_notice;
pub use read_notices::find_period_warning;

mod outcomes;
mod profiles;
mod row_noun;
mod subject;
mod titles;

pub(crate) use cluster_names::redact_cluster_names;
pub use cluster_names::{ClusterName, NamePart, build_cluster_names, generate_cluster_names};
pub use embeddings::get_embedding_caption;
pub use features::{describe_feature_comparison, describe_feature_condition};
pub use outcomes::{describe_log_rank_test, describe_survival_event};
pub(crate) use outcomes::{
    describe_survival_curve, format_estimate, format_landmark_title, format_survival_probability,
};
pub(crate) use profiles::format_profile_value;
pub use profiles::{describe_histogram_bins, describe_shifts, format_profile_cell};
pub use row_noun::RowNoun;
pub(crate) use subject::extract_subject;
pub use titles::{Title, format_cluster_title};

/// A value that can be described to the user.
pub trait Describe {
    /// Returns the user-facing text for this value.
    fn describe(&self) -> String;
}

/// Adapts a typed error to [`std::error::Error`], with its description as the message.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.describe())]
pub struct DescribedError<E: Describe>(pub E);

/// Returns the user-facing text of each of `items`.
pub fn describe_items(items: &[impl Describe]) -> Vec<String> {
    items.iter().map(Describe::describe).collect()
}

impl<T: Describe> Describe for &T {
    fn describe(&self) -> String {
        T::describe(self)
    }
}
