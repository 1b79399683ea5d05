//! The summary card of one cluster.

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterProfile, ClusterRule, DistinguishingFeature, Explanation, OutcomeEstimate,
};
use motley_cluster::metrics::{MIN_DOUBTFUL_JACCARD, MIN_STABLE_JACCARD, MIN_VERY_STABLE_JACCARD};
use motley_table::data::question;

use crate::text::{
    Describe, RowNoun, Title, describe_feature_comparison, describe_feature_condition,
    describe_survival_curve, extract_subject, format_estimate, format_landmark_title,
    format_percent, format_score, format_thousands,
};

const MAX_FEATURE_LINE_COUNT: usize = 4;
const DEFAULT_OTHER_FEATURE_LINE_COUNT: usize = 2;

/// The formatted content of one cluster's summary card.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterCard {
    /// The cluster's tag and name.
    pub title: String,
    /// The formatted size, such as `152 rows (44%)`.
    pub size: String,
    pub outcomes: Vec<OutcomeLine>,
    /// One sentence for the survival outcome, if any, and one per summed column.
    pub totals: Vec<String>,
    /// A brief text for each outcome and total.
    pub outcome_summaries: Vec<String>,
    pub features: Vec<FeatureLine>,
    /// The distinguishing features in columns that were not used for clustering.
    pub other_features: Vec<FeatureLine>,
    /// The title of each column of free text, with a sentence that lists the distinctive terms.
    pub terms: Vec<(String, String)>,
    pub rule: Option<RuleLine>,
    /// The reason that the statistics are suppressed, if they are.
    pub suppression_note: Option<&'static str>,
}

/// One outcome estimate on a card, formatted, with the positions for drawing its interval.
#[derive(Clone, Debug, PartialEq)]
pub struct OutcomeLine {
    pub title: String,
    pub value: String,
    pub interval: String,
    pub overall: String,
    /// The positions of the lower bound, the value, the upper bound and the overall value, from 0
    /// to 1 on a scale common to all clusters.
    pub positions: [f64; 4],
}

/// One distinguishing feature on a card.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureLine {
    pub column_title: String,
    /// The column title, truncated if it is a long question.
    pub short_title: String,
    pub sentence: String,
    /// A brief form for overviews, such as `income: 58,000 or more`.
    pub summary: String,
    pub effect: f64,
}

/// A cluster's rule on a card, with a sentence on its coverage and precision.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleLine {
    pub text: String,
    pub accuracy_text: String,
}

/// A cluster's resampling stability, formatted and graded.
#[derive(Clone, Debug, PartialEq)]
pub struct StabilityRating {
    /// The display text, such as `stable (0.81)`.
    pub text: String,
    pub grade: StabilityGrade,
}

/// The grade of a [`StabilityRating`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StabilityGrade {
    Good,
    Fair,
    Poor,
}

impl ClusterCard {
    /// The heading of [`Self::other_features`].
    pub const OTHER_FEATURES_HEADING: &str = "Columns not used for clustering";

    /// Formats the card of `cluster`, which must be one of the clusters of the given explanation.
    pub fn new(
        cluster: &ClusterProfile,
        Explanation { clusters: all_clusters, survival, row_noun, .. }: &Explanation,
    ) -> Self {
        let survival = survival.as_ref().zip(cluster.survival.as_ref());
        let survival_text = survival.and_then(|(summary, curve)| {
            Some(format!(
                "{}: {}",
                format_landmark_title(summary),
                format_percent(summary.evaluate_at_landmark(curve)?.0)
            ))
        });
        let outcome_texts = cluster.outcomes.iter().map(Describe::describe);
        let totals = cluster.totals.iter().map(Describe::describe);
        let noun = RowNoun::new(row_noun.as_deref());
        let weight = cluster
            .weight
            .map(|weight| format!(", weighted {}", format_thousands(weight.round())))
            .unwrap_or_default();
        let build_lines = |features: &[DistinguishingFeature], max_count| {
            features.iter().take(max_count).map(FeatureLine::new).collect()
        };
        Self {
            title: cluster.format_title(),
            size: format!(
                "{}{weight} ({})",
                noun.format_count(cluster.size),
                format_percent(cluster.proportion)
            ),
            outcomes: cluster
                .outcomes
                .iter()
                .map(|estimate| OutcomeLine::new(estimate, all_clusters))
                .collect(),
            outcome_summaries: survival_text
                .into_iter()
                .chain(outcome_texts)
                .chain(totals.clone())
                .collect(),
            totals: survival
                .map(|(summary, curve)| describe_survival_curve(summary, curve))
                .into_iter()
                .chain(totals)
                .collect(),
            features: build_lines(&cluster.features, MAX_FEATURE_LINE_COUNT),
            other_features: build_lines(
                &cluster.other_features,
                cluster
                    .descriptive_feature_count
                    .clamp(DEFAULT_OTHER_FEATURE_LINE_COUNT, MAX_FEATURE_LINE_COUNT),
            ),
            terms: (cluster.terms.iter())
                .map(|column| (question::abbreviate_name(&column.title), column.describe()))
                .collect(),
            rule: cluster.rule.as_ref().map(|rule| RuleLine::new(rule, &noun)),
            suppression_note: (cluster.is_suppressed)
                .then_some("This group is too small to report without identifying individuals."),
        }
    }

    /// Yields a sentence for each outcome and total.
    pub fn iter_outcome_sentences(&self) -> impl Iterator<Item = String> {
        let format_outcome = |OutcomeLine { title, value, interval, overall, .. }: &OutcomeLine| {
            format!("{title}: {value} (95% CI: {interval}; overall: {overall})")
        };
        self.outcomes.iter().map(format_outcome).chain(self.totals.iter().cloned())
    }
}

impl OutcomeLine {
    fn new(estimate: &OutcomeEstimate, clusters: &[ClusterProfile]) -> Self {
        let get_bounds =
            |estimate: &OutcomeEstimate| estimate.interval.unwrap_or([estimate.value; 2]);
        let estimates = clusters.iter().flat_map(|cluster| &cluster.outcomes);
        let same_outcome =
            estimates.filter(|other| other.format_title() == estimate.format_title());
        let zero = estimate.level.as_ref().map(|_| 0.0);
        let (min_value, max_value) = same_outcome
            .flat_map(get_bounds)
            .chain(zero)
            .minmax()
            .into_option()
            .unwrap_or_default();
        let normalize =
            |value: f64| (value - min_value) / (max_value - min_value).max(f64::MIN_POSITIVE);
        let ([low, high], [value, interval, overall]) =
            (get_bounds(estimate), format_estimate(estimate));
        let positions = [low, estimate.value, high, estimate.overall].map(normalize);
        Self { title: estimate.format_title(), value, interval, overall, positions }
    }
}

impl FeatureLine {
    fn new(feature: &DistinguishingFeature) -> Self {
        let (title, condition_text) = (&feature.title, describe_feature_condition(feature));
        Self {
            column_title: title.clone(),
            short_title: question::abbreviate_name(title),
            sentence: describe_feature_comparison(feature),
            summary: format!(
                "{}: {condition_text}",
                question::split_name(title)
                    .filter(|parts| question::is_long_question(parts.0))
                    .map_or_else(|| extract_subject(title), |parts| extract_subject(parts.1))
            ),
            effect: feature.effect,
        }
    }
}

impl RuleLine {
    fn new(rule: &ClusterRule, noun: &RowNoun) -> Self {
        let [coverage, precision] = [rule.coverage, rule.precision].map(format_percent);
        let accuracy_text = format!(
            "{coverage} of this group meet the rule, and {precision} of the {} that meet it are in this group.",
            noun.plural()
        );
        Self { text: rule.describe(), accuracy_text }
    }
}

impl StabilityRating {
    /// Grades the mean `jaccard` similarity with the thresholds of Hennig (2007).
    pub fn new(jaccard: f64) -> Self {
        let (term, grade) = match jaccard {
            MIN_VERY_STABLE_JACCARD.. => ("very stable", StabilityGrade::Good),
            MIN_STABLE_JACCARD.. => ("stable", StabilityGrade::Good),
            MIN_DOUBTFUL_JACCARD.. => ("partly stable", StabilityGrade::Fair),
            _ => ("unstable", StabilityGrade::Poor),
        };
        Self { text: format!("{term} ({})", format_score(Some(jaccard))), grade }
    }
}

/// Returns the titles of the statistics that `clusters` can be sorted by.
pub fn list_sort_keys(clusters: &[ClusterProfile]) -> Vec<String> {
    clusters.iter().flat_map(iter_sortable_statistics).map(|(title, _)| title).unique().collect()
}

/// Returns the indices of `clusters` in descending order of the statistic titled `key`.
pub fn sort_clusters_by_statistic(key: &str, clusters: &[ClusterProfile]) -> Vec<usize> {
    let get_value = |&index: &usize| {
        iter_sortable_statistics(&clusters[index])
            .find(|(title, _)| title == key)
            .map_or(f64::MIN, |statistic| statistic.1)
    };
    (0..clusters.len()).sorted_by(|a, b| get_value(b).total_cmp(&get_value(a))).collect()
}

/// Yields the title and value of each outcome and total of `cluster`.
fn iter_sortable_statistics(cluster: &ClusterProfile) -> impl Iterator<Item = (String, f64)> {
    let totals = cluster.totals.iter().map(|total| (format!("Total {}", total.column), total.sum));
    cluster.outcomes.iter().map(|estimate| (estimate.format_title(), estimate.value)).chain(totals)
}
