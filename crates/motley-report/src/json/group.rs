//! The elements of `groups` in `motley cluster --json`.

use motley_analysis::explanation::{
    self, ClusterProfile, ClusterRule, ClusterTotal, ColumnTerms, DistinguishingFeature,
    FeatureStatistics, OutcomeEstimate,
};
use motley_cluster::stats::survival::SurvivalStep;
use serde::Serialize;

use crate::text::{Describe, describe_feature_condition};

/// The profile of one cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct GroupSummary {
    /// The one-based index of the cluster.
    pub number: usize,
    /// The label in the `cluster` output column, such as `1` or `3a`.
    pub tag: String,
    /// The name of the cluster.
    pub name: String,
    /// The number of rows.
    pub size: usize,
    /// The weighted proportion of all clustered rows.
    pub share: f64,
    /// The sum of the row weights, if the table is weighted.
    pub weight: Option<f64>,
    /// How well the cluster is recovered in resamples, from 0 to 1.
    pub stability: Option<f64>,
    /// The Kaplan–Meier curve, if there is a survival outcome.
    pub survival: Option<Vec<SurvivalPoint>>,
    /// The estimate of each outcome.
    pub outcomes: Vec<OutcomeSummary>,
    /// The sum of each totaled column.
    pub totals: Vec<ColumnTotal>,
    /// The distinguishing features in the used columns, strongest first.
    pub traits: Vec<FeatureSummary>,
    /// The distinguishing features in the other columns.
    pub other_traits: Vec<FeatureSummary>,
    /// The distinctive words and phrases in columns of free text.
    pub terms: Vec<TermSummary>,
    /// A rule that approximates membership.
    pub rule: Option<RuleSummary>,
}

impl GroupSummary {
    pub(super) fn new(number: usize, profile: &ClusterProfile, stability: Option<f64>) -> Self {
        Self {
            number,
            tag: profile.tag.clone(),
            name: profile.name.clone(),
            size: profile.size,
            share: profile.proportion,
            weight: profile.weight,
            stability,
            survival: (profile.survival.as_ref())
                .map(|curve| curve.steps.iter().map(SurvivalPoint::new).collect()),
            outcomes: profile.outcomes.iter().map(OutcomeSummary::new).collect(),
            totals: profile.totals.iter().map(ColumnTotal::new).collect(),
            traits: profile.features.iter().map(FeatureSummary::new).collect(),
            other_traits: profile.other_features.iter().map(FeatureSummary::new).collect(),
            terms: profile.terms.iter().flat_map(TermSummary::from_column).collect(),
            rule: profile.rule.as_ref().map(RuleSummary::new),
        }
    }
}

/// A word or phrase that a cluster uses more than the other rows do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TermSummary {
    /// The name of the column.
    pub column: String,
    /// The word or phrase, in lower case.
    pub text: String,
    /// The proportion of the cluster's answers that contain it.
    pub group: f64,
    /// The proportion of the other answers that contain it.
    pub others: f64,
}

impl TermSummary {
    fn from_column(ColumnTerms { column, terms, .. }: &ColumnTerms) -> impl Iterator<Item = Self> {
        terms.iter().map(|term| {
            let [group, others] = term.proportions;
            Self { column: column.clone(), text: term.text.clone(), group, others }
        })
    }
}

/// One step of a Kaplan–Meier curve.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct SurvivalPoint {
    /// The time of the events.
    pub time: f64,
    /// The survival probability.
    pub share: f64,
    /// The 95% confidence interval of `share`.
    pub interval: [f64; 2],
    /// The unweighted number of rows at risk.
    pub at_risk: usize,
    /// The unweighted number of events.
    pub events: usize,
}

impl SurvivalPoint {
    fn new(step: &SurvivalStep) -> Self {
        Self {
            time: step.time,
            share: step.survival_probability,
            interval: step.confidence_interval,
            at_risk: step.at_risk_count,
            events: step.event_count,
        }
    }
}

/// The mean or rate of an outcome in one cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct OutcomeSummary {
    /// The name of the column.
    pub column: String,
    /// The level whose rate is estimated, or `None` for a mean.
    pub level: Option<String>,
    /// The estimate.
    pub value: f64,
    /// The 95% confidence interval, or `None` for the mean of a single value.
    pub interval: Option<[f64; 2]>,
    /// The same statistic over all clustered rows.
    pub overall: f64,
}

impl OutcomeSummary {
    pub(super) fn new(estimate: &OutcomeEstimate) -> Self {
        Self {
            column: estimate.column.clone(),
            level: estimate.level.clone(),
            value: estimate.value,
            interval: estimate.interval,
            overall: estimate.overall,
        }
    }
}

/// The sum of a column in one cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ColumnTotal {
    /// The name of the column.
    pub column: String,
    /// The sum.
    pub sum: f64,
    /// The proportion of the sum over all clusters, or `None` if that sum is not positive or any
    /// cluster's sum is negative.
    pub share: Option<f64>,
}

impl ColumnTotal {
    fn new(total: &ClusterTotal) -> Self {
        Self { column: total.column.clone(), sum: total.sum, share: total.proportion }
    }
}

/// A column that distinguishes one cluster from the other rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct FeatureSummary {
    /// The name of the column.
    pub column: String,
    /// The effect size, from 0 (no difference) to 1 (perfect separation).
    pub effect: f64,
    /// Where the cluster's values lie, if the column is ordered.
    pub direction: Option<Direction>,
    /// The description of the difference.
    pub text: String,
    /// The statistics, whose keys are written into this object.
    #[serde(flatten)]
    pub values: FeatureValues,
}

impl FeatureSummary {
    fn new(feature: &DistinguishingFeature) -> Self {
        Self {
            column: feature.column.clone(),
            effect: feature.effect,
            direction: feature.direction.map(|direction| match direction {
                explanation::FeatureDirection::Low => Direction::Low,
                explanation::FeatureDirection::Middle => Direction::Middle,
                explanation::FeatureDirection::High => Direction::High,
            }),
            text: feature.describe(),
            values: match &feature.statistics {
                FeatureStatistics::Numeric { medians, means } => FeatureValues::Numeric {
                    median: GroupComparison::new(*medians),
                    mean: GroupComparison::new(*means),
                },
                FeatureStatistics::Levels { proportions } => FeatureValues::Levels {
                    level: describe_feature_condition(feature),
                    share: GroupComparison::new(*proportions),
                },
            },
        }
    }
}

/// The part of an ordered column's range in which a cluster's values lie.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Low,
    Middle,
    High,
}

/// The statistics of a [`FeatureSummary`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum FeatureValues {
    /// The medians and means of a numeric column.
    Numeric { median: GroupComparison, mean: GroupComparison },
    /// One or more levels, and the proportion of the rows that have them.
    Levels { level: String, share: GroupComparison },
}

/// A statistic inside and outside one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct GroupComparison {
    /// The value in the cluster.
    pub group: f64,
    /// The value in the other clusters.
    pub others: f64,
}

impl GroupComparison {
    fn new([group, others]: [f64; 2]) -> Self {
        Self { group, others }
    }
}

/// The conditions that approximate membership of one cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct RuleSummary {
    /// The conditions, such as `contract is monthly and tenure is under 12`.
    pub text: String,
    /// The proportion of the cluster that satisfies the rule (recall).
    pub coverage: f64,
    /// The proportion of the rows satisfying the rule that are in the cluster.
    pub precision: f64,
}

impl RuleSummary {
    fn new(rule: &ClusterRule) -> Self {
        Self { text: rule.describe(), coverage: rule.coverage, precision: rule.precision }
    }
}
