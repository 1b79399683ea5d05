//! Cluster profiling: what distinguishes each cluster, in the table's original columns and units.
//!
//! Every statistic is computed from all rows as they were read, before preprocessing. The
//! results are typed values, which `motley_report::text` turns into sentences.

pub(crate) mod baseline;

mod cluster_outcomes;
mod cluster_profile;
mod cluster_split;
mod clustered_table;
mod column_format;
mod column_profile;
mod condition;
mod crosstab;
mod distinctive_terms;
mod distinguishing_features;
mod example_rows;
mod outcomes;
mod privacy;
mod profiling;

mod drift;

mod predicates;
mod rule_list;
mod rule_tree;
mod rules;
mod shift;
mod significance;
mod survival;
mod text_index;

pub(crate) use cluster_outcomes::ClusterOutcomes;
pub use cluster_profile::{ClusterNamer, ClusterProfile};
pub use clustered_table::{ClusteredTable, SurvivalData};
pub use column_format::ColumnFormat;
pub use column_profile::{
    ColumnProfile, ColumnScale, HistogramBins, ProfileCell, ProfileLine, ProfileStatistic,
};
pub use condition::{Condition, FeatureDirection};
pub use crosstab::{
    ColumnCrosstab, Crosstab, LevelCell, NumericSummary, SampleSize,
    compute_standardized_difference,
};
pub use distinctive_terms::{ColumnTerms, DistinctiveTerm};
pub use distinguishing_features::{Complement, DistinguishingFeature, FeatureStatistics};
pub use drift::{StatisticChange, find_drifted_columns};
pub(crate) use example_rows::select_example_rows;

pub use outcomes::{
    ClusterTotal, OutcomeEstimate, compute_mean_interval, compute_proportion_interval,
};
pub use privacy::MIN_REPORTABLE_ROW_COUNT;
pub use profiling::Explanation;
pub use rule_list::RuleList;
pub use rule_tree::RuleTree;
pub use rules::{ClusterRule, RuleClause, RulePath};
pub use shift::{ProfileShift, find_shifts};
pub use significance::{
    SignificanceTest, TestStatistic, compute_level_z_scores, compute_rank_z_scores,
};
pub use survival::{SurvivalCurve, SurvivalSummary};
pub use text_index::TextIndex;
