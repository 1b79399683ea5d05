//! The main findings, in sentences for a reader who did not run the analysis.

use itertools::Itertools;
use motley_analysis::explanation::ClusterProfile;
use motley_cluster::recommendation::Structure;

use super::{ClusterOutcome, OutcomeComparison, format_column_list};
use crate::export::ExportContext;
use crate::presentation::{StabilityGrade, StabilityRating, describe_excluded_rows};
use crate::text::{format_list, format_percent, format_score, pluralize, quote_name};

const MAX_LISTED_COLUMN_COUNT: usize = 3;
/// The maximum number of outcomes and totals in the summary.
const MAX_COMPARISON_COUNT: usize = 3;

/// Returns the most important finding as a heading: the range of the first of `comparisons`, or
/// else the number of clusters.
pub(crate) fn format_key_finding(
    context: &ExportContext,
    comparisons: &[OutcomeComparison],
) -> String {
    match comparisons.first() {
        Some(comparison) => comparison.describe_range(context),
        None => format!(
            "{} of {}",
            pluralize(context.clusters.sizes.len(), "group"),
            context.row_noun.plural()
        ),
    }
}

/// Lists the main findings, each as a label and its sentences.
pub(crate) fn list_findings(
    context: &ExportContext,
    comparisons: &[OutcomeComparison],
) -> Vec<(String, String)> {
    let profiles = &context.explanation.clusters;
    let mut findings = vec![("Groups".to_owned(), describe_clusters(context))];
    for (index, comparison) in comparisons.iter().take(MAX_COMPARISON_COUNT).enumerate() {
        let [highest, .., lowest] = &comparison.clusters[..] else { continue };
        let describe_extreme = |extreme: &str, outcome: &ClusterOutcome| {
            let subject = refer_to_cluster(&profiles[outcome.cluster]);
            let details = comparison.describe_outcome(context, outcome);
            (format!("{}, {extreme}", comparison.title), format!("{subject} with {details}"))
        };
        if highest.text != lowest.text {
            findings.push(describe_extreme("highest", highest));
            findings.extend((index == 0).then(|| describe_extreme("lowest", lowest)));
        }
    }
    if comparisons.is_empty() && profiles.len() > 1 {
        let by_size =
            profiles.iter().sorted_by(|a, b| b.proportion.total_cmp(&a.proportion)).collect_vec();
        for (label, profile) in [("Largest", by_size[0]), ("Smallest", by_size[by_size.len() - 1])]
        {
            let (subject, size) = (refer_to_cluster(profile), format_percent(profile.proportion));
            findings.push((
                label.to_owned(),
                format!("{subject} with {size} of the {}.", context.row_noun.plural()),
            ));
        }
    }
    let reliability = describe_structure(context)
        .into_iter()
        .chain(describe_overall_stability(context))
        .join(" ");
    findings.extend((!reliability.is_empty()).then(|| ("Reliability".to_owned(), reliability)));
    findings
}

/// Lists the notes on which rows the figures cover, and on their weights.
pub(crate) fn list_row_notes(context: &ExportContext) -> Vec<String> {
    let weighting = context.session.settings().row_weights.as_ref().map(|column| {
        format!("Shares, rates and means are weighted by {}; counts are not.", quote_name(column))
    });
    let exclusions = describe_excluded_rows(context.prepared_data.row_counts, &context.row_noun);
    [exclusions, weighting, context.describe_suppressed_rows()].into_iter().flatten().collect()
}

/// Describes how well `cluster` recurs in resamples, if that was measured.
pub(crate) fn describe_stability(context: &ExportContext, cluster: usize) -> Option<String> {
    let stability = context.clusters.get_stability(cluster)?;
    let verdict = match StabilityRating::new(stability).grade {
        StabilityGrade::Good => "is found again",
        StabilityGrade::Fair => "is only partly found again",
        StabilityGrade::Poor => "is often not found again",
    };
    Some(format!(
        "This group {verdict} when the analysis is repeated on random samples (stability: {} out of 1).",
        format_score(Some(stability))
    ))
}

/// Returns the subject of a sentence about a cluster: `Group 2, “Savers”,`.
fn refer_to_cluster(profile: &ClusterProfile) -> String {
    format!("Group {}, {},", profile.tag, quote_name(&profile.name))
}

fn describe_clusters(context: &ExportContext) -> String {
    let sizes = &context.clusters.sizes;
    let columns =
        context.explanation.columns.iter().filter(|column| column.is_used && column.is_informative);
    let titles =
        format_column_list(columns.take(MAX_LISTED_COLUMN_COUNT).map(|column| &column.title));
    let differences = (!titles.is_empty()).then(|| format!(" They differ most in {titles}."));
    format!(
        "The {} were divided into {} by similarity.{}",
        context.row_noun.format_count(sizes.iter().sum()),
        pluralize(sizes.len(), "group"),
        differences.unwrap_or_default()
    )
}

fn describe_structure(context: &ExportContext) -> Option<String> {
    let (report, rows) = (context.session.report(), context.row_noun.plural());
    // The test concerns the recommended clusters of a fresh fit.
    let is_tested = report.get_recommendation(context.method).is_some()
        && report.edit_log.loaded_model_ari.is_none();
    Some(match report.get_structure().filter(|_| context.clusters.sizes.len() > 1)? {
        Structure::Separate | Structure::Overlapping if !is_tested => return None,
        Structure::Separate => "The groups are well separated.".to_owned(),
        Structure::Overlapping => {
            format!("The groups overlap, so some {rows} would fit a second group almost as well.")
        }
        Structure::Continuum => format!(
            "The {rows} vary gradually, so the groups are a convenient division, not distinct types."
        ),
        Structure::Random => {
            "The data has no reproducible structure, so do not rely on these groups.".to_owned()
        }
    })
}

fn describe_overall_stability(context: &ExportContext) -> Option<String> {
    let tags = &context.clusters.tags;
    let grades = (0..tags.len()).filter_map(|cluster| {
        Some((&tags[cluster], StabilityRating::new(context.clusters.get_stability(cluster)?).grade))
    });
    let unstable_tags =
        grades.clone().filter(|(_, grade)| *grade != StabilityGrade::Good).map(|(tag, _)| tag);
    let result = match &unstable_tags.collect_vec()[..] {
        [] if tags.len() > 1 && grades.count() == tags.len() => {
            "every group is found again".to_owned()
        }
        [] => return None,
        [tag] => format!("group {tag} changes, so treat it with caution"),
        unstable_tags if unstable_tags.len() == tags.len() => {
            "every group changes, so treat them with caution".to_owned()
        }
        unstable_tags => {
            format!("groups {} change, so treat them with caution", format_list(unstable_tags))
        }
    };
    Some(format!("When the analysis is repeated on random samples, {result}."))
}
