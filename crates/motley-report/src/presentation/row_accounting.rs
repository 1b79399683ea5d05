//! Sentences that state how many rows each analysis omitted.

use motley_analysis::explanation::Explanation;
use motley_analysis::pipeline::RowCounts;
use motley_analysis::selection::ExclusionReason;

use crate::text::{Describe, RowNoun, format_list, format_thousands};

/// States how many rows were excluded and why, or returns `None` if none were.
pub(crate) fn describe_excluded_rows(row_counts: RowCounts, noun: &RowNoun) -> Option<String> {
    let reasons =
        ExclusionReason::ALL.iter().zip(row_counts.excluded_counts).filter(|&(_, count)| count > 0);
    let reasons = Vec::from_iter(
        reasons.map(|(reason, count)| format!("{} {}", format_thousands(count), reason.describe())),
    );
    let excluded_count = row_counts.count_excluded();
    (excluded_count > 0).then(|| {
        format!(
            "Excluded from all analyses: {} of {} ({}).",
            format_thousands(excluded_count),
            noun.format_count(row_counts.clustered_count + excluded_count),
            format_list(&reasons)
        )
    })
}

/// States how many rows were omitted from all analyses, from the clustering and from the survival
/// analysis of `explanation`, if it has one.
pub(crate) fn describe_omitted_rows(
    row_counts: RowCounts,
    explanation: &Explanation,
    noun: &RowNoun,
) -> String {
    let mut sentences = vec![
        describe_excluded_rows(row_counts, noun)
            .unwrap_or_else(|| format!("No {} were excluded.", noun.plural())),
    ];
    if row_counts.mostly_empty_count > 0 {
        sentences.push(format!(
            "Assigned to a group but not used for clustering: {} with mostly missing values.",
            noun.format_count(row_counts.mostly_empty_count)
        ));
    }
    sentences.extend(describe_survival_omissions(explanation, noun));
    sentences.join(" ")
}

/// States how many of the disclosed rows lack a survival time or event. Returns `None` if there is
/// no survival endpoint.
pub(crate) fn describe_survival_omissions(
    explanation: &Explanation,
    noun: &RowNoun,
) -> Option<String> {
    // Times are not negative, so every row with an observation is at risk at the first tick.
    let observed_count = *explanation.survival.as_ref()?.overall_curve.at_risk_counts.first()?;
    let profiles = explanation.clusters.iter().filter(|profile| !profile.is_suppressed);
    Some(match profiles.map(|profile| profile.size).sum::<usize>().checked_sub(observed_count)? {
        0 => format!("No {} were omitted from the survival analysis.", noun.plural()),
        count => format!(
            "Omitted from the survival analysis: {} with a missing time or event.",
            noun.format_count(count)
        ),
    })
}
