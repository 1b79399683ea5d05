//! View models and sentences for results, shared by the page, the command line and the exporters.

mod class_model;
mod cluster_card;
mod column_blocks;
mod column_choices;
mod contingency;
mod crosstabs;
mod definitions;
mod headline;
mod inference_prompts;
mod model_summary;
mod notices;
mod privacy;
mod prompts;
mod replication;
mod result_prompts;
mod rule_list;
mod settings_change;
mod settings_prompt;
mod shaded_table;
mod solutions;
pub mod tables;
mod validation_text;

pub use class_model::{build_fit_table, build_item_plot, build_item_table, build_posterior_table};
pub use cluster_card::{
    ClusterCard, FeatureLine, OutcomeLine, RuleLine, StabilityGrade, StabilityRating,
    list_sort_keys, sort_clusters_by_statistic,
};
pub use column_blocks::{ColumnBlock, build_column_blocks};
pub use column_choices::{ColumnChoice, list_column_choices, search_column_choices};
pub use contingency::ContingencyTableQuery;
pub use crosstabs::{CrosstabFormat, CrosstabQuery, TableWithFootnote, build_table_one};
pub(crate) use crosstabs::{SIGNIFICANCE_ARROW_NOTE, describe_tests};
pub use definitions::Term;
pub use headline::{Headline, describe_dominant_column};
pub use inference_prompts::collect_inference_notices;
pub use model_summary::{ModelCard, ModelDisclosureQuery, describe_accuracy, describe_disclosure};
pub use notices::{collect_clustering_notices, find_response_style_notice};
pub use privacy::SuppressedRows;
pub(crate) use privacy::describe_suppressed_clusters;
pub use prompts::build_prompts;
pub use replication::{ReplicationQuery, ReplicationReport};
pub use result_prompts::build_result_prompts;
pub use rule_list::{RuleRow, describe_rule_list, list_rule_rows};
pub use settings_change::describe_change;
pub use settings_prompt::SettingsPrompt;
pub use shaded_table::{ShadedCell, ShadedTable};
pub use solutions::{
    MethodFamily, SolutionCard, build_method_families, build_target_table, describe_basis,
    describe_target,
};
pub use validation_text::{
    describe_class_agreement, describe_method_agreement, explain_cluster_count,
    format_evidence_caption, summarize_evidence,
};
