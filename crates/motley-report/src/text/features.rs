//! Sentences for what distinguishes a cluster: its features, its rule, and their conditions.

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterRule, ColumnFormat, ColumnTerms, Complement, Condition, DistinctiveTerm,
    DistinguishingFeature, FeatureDirection, FeatureStatistics, RuleClause, RulePath,
};
use motley_table::data::{Kind, question};

use super::subject::is_question;
use super::{Describe, capitalize_first_letter, format_percent, pluralize};

/// A sentence such as `50% have Pclass 1 (others: 1%)` or `Median age is 58 (others: 41)`.
impl Describe for DistinguishingFeature {
    fn describe(&self) -> String {
        let title = question::abbreviate_name(&self.title);
        let FeatureComparison { statistic, value, context } = FeatureComparison::new(self);
        let condition = describe_feature_condition(self);
        match statistic {
            Some(statistic) if is_question(&self.title) => {
                format!("The {statistic} for “{title}” is {value} ({context})")
            }
            Some(statistic) => {
                format!("{} {title} is {value} ({context})", capitalize_first_letter(statistic))
            }
            None if is_question(&self.title) => {
                format!("{value} answered {condition} to “{title}” ({context})")
            }
            None if condition.starts_with(char::is_alphabetic) => {
                format!("{value} have {title}: {condition} ({context})")
            }
            None => format!("{value} have {title} {condition} ({context})"),
        }
    }
}

/// Describes `feature` for display after its column's title: `median 58 (others: 41)`.
pub fn describe_feature_comparison(feature: &DistinguishingFeature) -> String {
    let FeatureComparison { statistic, value, context } = FeatureComparison::new(feature);
    match statistic {
        Some(statistic) => format!("{statistic} {value} ({context})"),
        None => format!("{} for {value} ({context})", describe_feature_condition(feature)),
    }
}

/// The formatted statistics of a [`DistinguishingFeature`].
struct FeatureComparison {
    /// `median` or `mean`, or `None` if `value` is the proportion that satisfies the condition.
    statistic: Option<&'static str>,
    /// The cluster's value.
    value: String,
    /// The value of the other rows, and the sample size if values are missing.
    context: String,
}

impl FeatureComparison {
    fn new(feature: &DistinguishingFeature) -> Self {
        let format_value = |value: f64| feature.format.format_value(value);
        let tails = feature.tail_proportions.zip(feature.condition.get_bounds());
        let (statistic, [value, rest_text]) = match feature.statistics {
            FeatureStatistics::Levels { proportions } => (None, proportions.map(format_percent)),
            FeatureStatistics::Numeric { medians, .. } if let Some((tails, bounds)) = tails => {
                let ([below, above], [low, high]) =
                    (tails.map(format_percent), bounds.map(format_value));
                let [under, over] = match feature.format.kind {
                    Kind::Date | Kind::Circular => ["before", "after"],
                    _ => ["under", "over"],
                };
                let rest_text = format!("{below} are {under} {low} and {above} {over} {high}");
                (Some("median"), [format_value(medians[0]), rest_text])
            }
            FeatureStatistics::Numeric { medians, means } => {
                let texts = medians.map(format_value);
                let is_high = feature.direction == Some(FeatureDirection::High);
                if texts[0] != texts[1] && (medians[0] > medians[1]) == is_high {
                    (Some("median"), texts)
                } else {
                    (Some("mean"), means.map(format_value))
                }
            }
        };
        let sample_size = feature.non_missing_count.map_or_else(String::new, |value_count| {
            format!("based on {}; ", pluralize(value_count, "non-missing value"))
        });
        let context = format!("{sample_size}{}: {rest_text}", feature.complement.describe());
        Self { statistic, value, context }
    }
}

/// Formats the condition of `feature` in its column's unit, such as `50 or more`.
pub fn describe_feature_condition(feature: &DistinguishingFeature) -> String {
    describe_condition(&feature.condition, &feature.format)
}

impl Describe for Complement {
    fn describe(&self) -> String {
        match self {
            Self::OtherCluster => "other group",
            Self::OtherClusters | Self::OtherRows => "others",
        }
        .to_owned()
    }
}

/// The paths: `age is under 30; or age is 30 or more and contract is monthly`.
impl Describe for ClusterRule {
    fn describe(&self) -> String {
        self.paths.iter().map(RulePath::describe).join("; or ")
    }
}

/// The clauses: `contract is monthly and tenure is under 12`.
impl Describe for RulePath {
    fn describe(&self) -> String {
        self.clauses.iter().map(RuleClause::describe).join(" and ")
    }
}

/// The range or the tightest bound, followed by the conditions on levels.
impl Describe for RuleClause {
    fn describe(&self) -> String {
        let (level_conditions, bounds): (Vec<_>, Vec<_>) =
            (self.conditions.iter()).partition(|condition| {
                matches!(condition, Condition::OneOf(_) | Condition::NotEqual(_))
            });
        let format_condition = |condition: &&Condition| describe_condition(condition, &self.format);
        let range = match self.range.map(|range| range.map(|bound| self.format.format_value(bound)))
        {
            Some([low, high]) if low == high => Some(low),
            Some([low, high]) => Some(format!("between {low} and {high}")),
            None => bounds.last().map(format_condition),
        };
        let conditions =
            range.into_iter().chain(level_conditions.iter().map(format_condition)).join(", ");
        let suffix = if self.includes_missing { " (or missing)" } else { "" };
        format!("{} is {conditions}{suffix}", question::abbreviate_name(&self.column_title))
    }
}

impl Describe for ColumnTerms {
    fn describe(&self) -> String {
        let format_term = |term: &DistinctiveTerm| {
            let [cluster_text, rest_text] = term.proportions.map(format_percent);
            format!("{cluster_text} mention “{}” (others: {rest_text})", term.text)
        };
        self.terms.iter().map(format_term).join(", ")
    }
}

/// Formats `condition` as the text after "is": `under 12`, `monthly or yearly`.
pub(super) fn describe_condition(condition: &Condition, format: &ColumnFormat) -> String {
    let format_value = |&value: &f64| format.format_value(value);
    let [under, at_most, at_least] = match format.kind {
        Kind::Date => ["before", "or earlier", "or later"],
        Kind::Ordered => ["below", "or below", "or above"],
        _ => ["under", "or less", "or more"],
    };
    // An open range of a circular column ends where its circle is cut.
    let origin = format.get_cycle_origin().as_ref().map(format_value);
    match condition {
        Condition::LessThan(high) | Condition::AtMost(high) if let Some(origin) = origin => {
            let qualifier =
                if matches!(condition, Condition::LessThan(_)) { "before " } else { "" };
            format!("from {origin} to {qualifier}{}", format_value(high))
        }
        Condition::AtLeast(low) if let Some(origin) = origin => {
            format!("from {} to before {origin}", format_value(low))
        }
        Condition::LessThan(limit) => format!("{under} {}", format_value(limit)),
        Condition::AtMost(high) => format!("{} {at_most}", format_value(high)),
        Condition::AtLeast(low) => format!("{} {at_least}", format_value(low)),
        Condition::Between(low, high) => format!("{} to {}", format_value(low), format_value(high)),
        Condition::OneOf(levels) => levels.iter().map(format_value).join(" or "),
        Condition::NotEqual(level) => format!("not {}", format_value(level)),
    }
}

#[cfg(test)]
mod tests {
    use motley_table::data::Column;

    use super::*;

    fn create_age_format() -> ColumnFormat {
        ColumnFormat::new(&Column::numbers("age", [10.0, 90.0]), [])
    }

    fn create_age_feature(medians: [f64; 2]) -> DistinguishingFeature {
        DistinguishingFeature {
            column: "age".to_owned(),
            title: "age".to_owned(),
            effect: 0.5,
            direction: Some(FeatureDirection::High),
            statistics: FeatureStatistics::Numeric { medians, means: [60.0, 45.0] },
            tail_proportions: None,
            non_missing_count: None,
            complement: Complement::OtherCluster,
            format: create_age_format(),
            column_index: 0,
            condition: Condition::AtLeast(50.0),
        }
    }

    #[test]
    fn numeric_feature_uses_means_if_medians_tie() {
        assert_eq!(
            create_age_feature([58.0, 41.0]).describe(),
            "Median age is 58 (other group: 41)"
        );
        assert_eq!(create_age_feature([58.0, 58.0]).describe(), "Mean age is 60 (other group: 45)");
    }

    #[test]
    fn level_feature_states_both_proportions() {
        let feature = DistinguishingFeature {
            title: "Pclass".to_owned(),
            statistics: FeatureStatistics::Levels { proportions: [0.5, 0.01] },
            condition: Condition::OneOf(vec![1.0]),
            complement: Complement::OtherClusters,
            ..create_age_feature([0.0; 2])
        };
        assert_eq!(feature.describe(), "50% have Pclass 1 (others: 1%)");
    }

    #[test]
    fn middle_feature_states_both_tails() {
        let feature = DistinguishingFeature {
            direction: Some(FeatureDirection::Middle),
            condition: Condition::Between(40.0, 60.0),
            tail_proportions: Some([0.3, 0.5]),
            non_missing_count: Some(20),
            complement: Complement::OtherRows,
            ..create_age_feature([50.0, 61.0])
        };
        assert_eq!(
            describe_feature_comparison(&feature),
            "median 50 (based on 20 non-missing values; others: 30% are under 40 and 50% over 60)"
        );
    }

    #[test]
    fn rule_clause_states_range_or_tightest_bound() {
        let describe_clause = |second_condition, range| {
            let clause = RuleClause {
                column: "age".to_owned(),
                column_title: "age".to_owned(),
                conditions: vec![Condition::AtLeast(30.0), second_condition],
                range,
                includes_missing: false,
                format: create_age_format(),
            };
            clause.describe()
        };
        assert_eq!(describe_clause(Condition::AtLeast(40.0), None), "age is 40 or more");
        assert_eq!(
            describe_clause(Condition::LessThan(50.0), Some([30.0, 49.0])),
            "age is between 30 and 49"
        );
        assert_eq!(describe_clause(Condition::LessThan(31.0), Some([30.0, 30.0])), "age is 30");
    }
}
