//! The profile of one cluster.

use serde::{Deserialize, Serialize};

use super::{
    ClusterRule, ClusterTotal, ClusteredTable, ColumnTerms, DistinguishingFeature, OutcomeEstimate,
    SurvivalCurve,
};

/// The name, size, outcomes and distinguishing features of one cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterProfile {
    pub tag: String,
    /// The user's name for the cluster, or else the one from the session's [`ClusterNamer`].
    pub name: String,
    pub size: usize,
    /// The cluster's weighted proportion of all clustered rows.
    pub proportion: f64,
    /// The sum of the cluster's row weights, or `None` if the table is unweighted.
    pub weight: Option<f64>,
    pub survival: Option<SurvivalCurve>,
    pub outcomes: Vec<OutcomeEstimate>,
    pub totals: Vec<ClusterTotal>,
    /// The distinguishing features in the used columns, strongest first.
    pub features: Vec<DistinguishingFeature>,
    /// The distinguishing features in the other columns, except outcomes. Those in descriptive
    /// columns come first.
    pub other_features: Vec<DistinguishingFeature>,
    pub descriptive_feature_count: usize,
    /// The distinctive terms in each column of free text that has any.
    pub terms: Vec<ColumnTerms>,
    pub rule: Option<ClusterRule>,
    /// Whether the cluster's statistics have been removed for privacy.
    pub is_suppressed: bool,
}

/// Generates a name for each of the profiles of a table's clusters. The report crate implements it,
/// because a name is text.
pub type ClusterNamer = fn(&[ClusterProfile], ClusteredTable) -> Vec<String>;
