//! Each outcome, total and survival endpoint by cluster, with its lift and its share of the total.

use itertools::Itertools;
use motley_analysis::explanation::{ClusterProfile, ClusteredTable, OutcomeEstimate};
use motley_table::data::{Column, Kind, ValueFormat};

use crate::export::ExportContext;
use crate::presentation::{ShadedCell, ShadedTable, describe_target};
use crate::text::{
    Title, describe_survival_event, format_estimate, format_landmark_title, format_percent,
    format_score, quote_name,
};

/// One statistic in every cluster that discloses it.
pub(crate) struct OutcomeComparison {
    /// The name of the statistic, such as `Mean income`.
    pub title: String,
    /// The name of the statistic without its column, such as `Mean`.
    pub short_title: &'static str,
    pub unit: OutcomeUnit,
    /// The clusters in descending order of value. It is never empty.
    pub clusters: Vec<ClusterOutcome>,
    /// The value and text for all rows. A share of a total has none.
    pub baseline: Option<(f64, String)>,
    /// For a rate, the rows that it counts, such as `the customers whose “plan” is basic`.
    cases: Option<String>,
    /// The definitions of the statistics, and any caveats.
    pub notes: Vec<String>,
}

/// The unit of the values of an [`OutcomeComparison`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutcomeUnit {
    Proportion,
    Number,
    /// A date, time or angle, which a bar from zero cannot represent.
    Position,
}

/// The value of an outcome in one cluster.
pub(crate) struct ClusterOutcome {
    pub cluster: usize,
    pub value: f64,
    pub text: String,
    /// The 95% confidence interval of an estimate, or the sum that a share stands for.
    pub detail: String,
    /// The ratio of the cluster's rate or mean to that of all rows.
    pub lift: Option<f64>,
    /// The cluster's proportion of the sum over all rows.
    pub share: Option<f64>,
}

impl OutcomeComparison {
    /// Lists the comparisons of `context`: the outcomes, then survival, then the totals.
    pub(crate) fn list_all(context: &ExportContext) -> Vec<Self> {
        let profiles = &context.explanation.clusters;
        let estimates = (profiles.iter().flat_map(|profile| &profile.outcomes))
            .unique_by(|estimate| (&estimate.column, &estimate.level));
        let outcomes = context.with_disclosed_table(|table| {
            estimates
                .filter_map(|estimate| Self::from_outcome(context, table, estimate))
                .collect_vec()
        });
        let total_count = profiles.iter().map(|profile| profile.totals.len()).max().unwrap_or(0);
        let mut comparisons = (outcomes.into_iter().flatten())
            .chain(Self::from_survival(context))
            .chain((0..total_count).filter_map(|index| Self::from_total(context, index)))
            .filter(|comparison| !comparison.clusters.is_empty())
            .collect_vec();
        for comparison in &mut comparisons {
            comparison.clusters.sort_by(|a, b| b.value.total_cmp(&a.value));
        }
        comparisons
    }

    /// Compares the clusters on the column and level of `example`, which is any cluster's estimate.
    fn from_outcome(
        context: &ExportContext,
        table: ClusteredTable,
        example: &OutcomeEstimate,
    ) -> Option<Self> {
        let column_index = table.columns.iter().position(|column| column.name == example.column)?;
        let (column, profiles) = (table.columns[column_index], &context.explanation.clusters);
        let unit = match example.level {
            Some(_) => OutcomeUnit::Proportion,
            None if column.kind == Kind::Number && column.value_format != ValueFormat::Year => {
                OutcomeUnit::Number
            }
            None => OutcomeUnit::Position,
        };
        let (weights, min_value) = sum_observed_weights(table, column, profiles.len());
        let is_amount = column.kind.is_additive() && column.value_format != ValueFormat::Year;
        let has_ratios =
            example.overall > 0.0 && (example.level.is_some() || is_amount && min_value >= 0.0);
        // The sum of ratings has no meaning.
        let has_shares = example.level.is_some() || table.scales[column_index].is_none();
        let total_weight: f64 = weights.iter().sum();
        let build_outcome = |(cluster, profile): (usize, &ClusterProfile)| {
            let estimate = (profile.outcomes.iter())
                .find(|other| other.column == example.column && other.level == example.level)?;
            let [text, detail, _] = format_estimate(estimate);
            let lift = has_ratios.then(|| estimate.value / estimate.overall);
            let share =
                lift.filter(|_| has_shares).map(|lift| lift * weights[cluster] / total_weight);
            Some(ClusterOutcome { cluster, value: estimate.value, text, detail, lift, share })
        };

        let (rows, title) = (context.row_noun.plural(), quote_name(&example.column_title));
        let cases =
            example.level.as_ref().map(|level| format!("the {rows} whose {title} is {level}"));
        let total_description = cases.clone().unwrap_or_else(|| format!("the sum of {title}"));
        let statistic = if example.level.is_some() { "rate" } else { "mean" };
        let missing_count =
            table.iter_labeled_rows().filter(|&(row, ..)| column.values.get(row).is_none()).count();
        let target = context.session.report().target.as_ref();
        let notes = [
            has_ratios.then(|| format!(
                "Lift: the group's {statistic} divided by that of all {rows}; 2.00 is twice the average."
            )),
            (has_ratios && has_shares)
                .then(|| format!("Share of total: the group's part of {total_description}.")),
            Some(INTERVAL_NOTE.to_owned()),
            (missing_count > 0).then(|| {
                format!("Not counted: {} with no value.", context.row_noun.format_count(missing_count))
            }),
            target.filter(|target| target.column == example.column).map(describe_target),
        ];
        let [.., baseline_text] = format_estimate(example);
        Some(Self {
            title: example.format_title(),
            unit,
            clusters: profiles.iter().enumerate().filter_map(build_outcome).collect(),
            baseline: Some((example.overall, baseline_text)),
            cases,
            short_title: if example.level.is_some() { "Rate" } else { "Mean" },
            notes: notes.into_iter().flatten().collect(),
        })
    }

    /// Compares the clusters on the probability of survival at the landmark time.
    fn from_survival(context: &ExportContext) -> Option<Self> {
        let survival = context.explanation.survival.as_ref()?;
        let build_outcome = |(cluster, profile): (usize, &ClusterProfile)| {
            let (value, interval) = survival.evaluate_at_landmark(profile.survival.as_ref()?)?;
            let (text, detail) = (format_percent(value), interval.map(format_percent).join(" to "));
            Some(ClusterOutcome { cluster, value, text, detail, lift: None, share: None })
        };
        let (overall, _) = survival.evaluate_at_landmark(&survival.overall_curve)?;
        let definition = format!(
            "Survival: the Kaplan–Meier estimate of the share of {} without the event ({}). A group that was not followed this long is omitted.",
            context.row_noun.plural(),
            describe_survival_event(survival)
        );
        Some(Self {
            title: format_landmark_title(survival),
            unit: OutcomeUnit::Proportion,
            clusters: context
                .explanation
                .clusters
                .iter()
                .enumerate()
                .filter_map(build_outcome)
                .collect(),
            baseline: Some((overall, format_percent(overall))),
            cases: None,
            short_title: "Survival",
            notes: vec![definition, INTERVAL_NOTE.to_owned()],
        })
    }

    /// Compares the clusters on their share of the total at `index`, or on their sums if the total
    /// has no shares.
    fn from_total(context: &ExportContext, index: usize) -> Option<Self> {
        let totals = (context.explanation.clusters.iter().enumerate())
            .filter_map(|(cluster, profile)| Some((cluster, profile.totals.get(index)?)));
        let (_, example) = totals.clone().next()?;
        let clusters = totals.map(|(cluster, total)| {
            let sum = total.format.format_value(total.sum);
            let (value, text, detail) = match total.proportion {
                Some(proportion) => (proportion, format_percent(proportion), sum),
                None => (total.sum, sum, String::new()),
            };
            let lift = total.proportion.map(|proportion| proportion / total.row_proportion);
            ClusterOutcome { cluster, value, text, detail, lift, share: None }
        });
        let (prefix, unit) = match example.proportion {
            Some(_) => ("Share of total", OutcomeUnit::Proportion),
            None => ("Total", OutcomeUnit::Number),
        };
        let note = format!(
            "Lift: the group's share of the total divided by its share of {}; 2.00 is twice the average. The group's total is in brackets.",
            context.row_noun.plural()
        );
        Some(Self {
            title: format!("{prefix} {}", example.column_title),
            unit,
            clusters: clusters.collect(),
            baseline: None,
            cases: None,
            short_title: prefix,
            notes: Vec::from_iter(example.proportion.map(|_| note)),
        })
    }

    /// Builds the table of `outcomes`, which are some of [`Self::clusters`], followed by the
    /// baseline if there is one.
    pub(crate) fn build_table(
        &self,
        context: &ExportContext,
        outcomes: &[ClusterOutcome],
    ) -> ShadedTable {
        let ClusterOutcome { lift, share, .. } = &self.clusters[0];
        let is_shown = [true, share.is_some(), lift.is_some(), true];
        let select_columns = |texts: [String; 4]| {
            texts.into_iter().zip(is_shown).filter_map(|(text, is_shown)| is_shown.then_some(text))
        };
        let build_row = |title: String, proportion, share: Option<f64>, lift, value: String| {
            let share = share.map(format_percent).unwrap_or_default();
            let texts = [format_percent(proportion), share, format_score(lift), value];
            (title, select_columns(texts).map(ShadedCell::from_text).collect())
        };
        let rows =
            outcomes.iter().map(|ClusterOutcome { cluster, text, detail, lift, share, .. }| {
                let profile = &context.explanation.clusters[*cluster];
                let value =
                    if detail.is_empty() { text.clone() } else { format!("{text} ({detail})") };
                build_row(profile.format_title(), profile.proportion, *share, *lift, value)
            });
        let baseline_row = self.baseline.iter().map(|(_, text)| {
            build_row(context.format_baseline_label(), 1.0, Some(1.0), Some(1.0), text.clone())
        });
        let headers = [
            format!("Share of {}", context.row_noun.plural()),
            "Share of total".to_owned(),
            "Lift".to_owned(),
            self.title.clone(),
        ];
        ShadedTable::from_headers(
            "Group",
            select_columns(headers),
            rows.chain(baseline_row).collect(),
        )
    }

    /// States the range over the clusters: `Mean age ranges from 31 in group 1 to 58 in group 2`.
    pub(crate) fn describe_range(&self, context: &ExportContext) -> String {
        let format_outcome = |outcome: &ClusterOutcome| {
            format!("{} in group {}", outcome.text, context.clusters.tags[outcome.cluster])
        };
        match &self.clusters[..] {
            [highest, .., lowest] if highest.text != lowest.text => format!(
                "{} ranges from {} to {}",
                self.title,
                format_outcome(lowest),
                format_outcome(highest)
            ),
            [only] => format!("{} is {}", self.title, format_outcome(only)),
            outcomes => format!("{} is {} in each group", self.title, outcomes[0].text),
        }
    }

    /// Compares the cluster of `outcome` with all rows, in a sentence that starts with its value.
    pub(crate) fn describe_outcome(
        &self,
        context: &ExportContext,
        outcome: &ClusterOutcome,
    ) -> String {
        let rows = context.row_noun.plural();
        let size = format_percent(context.explanation.clusters[outcome.cluster].proportion);
        let Some((_, baseline)) = &self.baseline else {
            return format!("{}. It has {size} of all {rows}.", outcome.text);
        };
        let share = outcome.share.zip(self.cases.as_ref()).map(|(share, cases)| {
            format!(" It has {size} of all {rows}, and {} of {cases}.", format_percent(share))
        });
        format!("{}, against {baseline} for all {rows}.{}", outcome.text, share.unwrap_or_default())
    }
}

const INTERVAL_NOTE: &str = "The range in brackets is the 95% confidence interval.";

/// Returns each cluster's total weight of the rows that have a value in `column`, and the minimum of
/// those values.
fn sum_observed_weights(
    table: ClusteredTable,
    column: &Column,
    cluster_count: usize,
) -> (Vec<f64>, f64) {
    let (mut weights, mut min_value) = (vec![0.0; cluster_count], f64::INFINITY);
    for (row, cluster, weight) in table.iter_labeled_rows() {
        if let Some(value) = column.values.get(row) {
            weights[cluster] += weight;
            min_value = min_value.min(value);
        }
    }
    (weights, min_value)
}
