//! The other solutions that the search found, beside the exported one.

use itertools::Itertools;
use motley_analysis::explanation::MIN_REPORTABLE_ROW_COUNT;
use motley_analysis::session::SolutionSummary;

use super::format_column_list;
use crate::export::ExportContext;
use crate::presentation::{ShadedCell, ShadedTable};
use crate::text::{Title, format_estimate, format_percent, format_score};

const MAX_LISTED_COLUMN_COUNT: usize = 3;

/// Returns the sentence that introduces the table of alternatives, and the definition of its
/// statistic.
pub(crate) fn describe_alternatives(context: &ExportContext) -> [String; 2] {
    let rows = context.row_noun.plural();
    let holdout_note = context.session.settings().target.as_ref().map(|_| {
        format!(" These outcomes are from the half of the {rows} that was not used to choose the groups, so they differ from those of all {rows}.")
    });
    [
        format!(
            "The same {rows} can be grouped in several ways. The best depends on which differences matter to you."
        ),
        format!(
            "Reproducibility: how closely the groups recur when the analysis is repeated on random samples of the {rows}, from 0 (no better than chance) to 1 (identical).{}",
            holdout_note.unwrap_or_default()
        ),
    ]
}

/// Builds the table of the solutions, or returns `None` if there is no other than the exported one.
/// A solution with a small cluster is omitted for privacy.
pub(crate) fn build_alternatives_table(context: &ExportContext) -> Option<ShadedTable> {
    let solutions = (context.session.report().solutions.iter().flatten().flatten())
        .filter(|solution| solution.sizes.iter().all(|&size| size >= 2 * MIN_REPORTABLE_ROW_COUNT))
        .collect_vec();
    solutions.iter().find(|solution| solution.method != context.method)?;
    // The estimates include the rows of a cluster that an edit has made small enough to suppress.
    let has_outcome = context.suppressed_rows.is_none()
        && solutions.iter().any(|solution| solution.outcome_spread.is_some());
    let build_row = |solution: &&SolutionSummary| {
        let title = match (solution.method == context.method, context.clusters.is_edited) {
            (true, false) => "The groups shown here",
            (true, true) => "The groups shown here, before edits",
            (false, _) => solution.method.title,
        };
        let row_count: usize = solution.sizes.iter().sum();
        let sizes =
            [solution.sizes.iter().min(), solution.sizes.iter().max()].into_iter().flatten();
        let columns = solution.top_columns.iter().take(MAX_LISTED_COLUMN_COUNT);
        let outcome = solution.outcome_spread.as_ref().map(|extremes| {
            let range =
                extremes.iter().map(|estimate| format_estimate(estimate)[0].clone()).join(" to ");
            format!("{} from {range}", extremes[0].format_title())
        });
        let texts = [
            solution.sizes.len().to_string(),
            format_column_list(columns.map(|(_, title)| title)),
            sizes.map(|&size| format_percent(size as f64 / row_count as f64)).dedup().join(" to "),
            format_score(solution.reproducibility),
        ];
        let texts = texts.into_iter().chain(has_outcome.then(|| outcome.unwrap_or_default()));
        (title.to_owned(), texts.map(ShadedCell::from_text).collect())
    };
    let headers = ["Groups", "They differ most in", "Group sizes", "Reproducibility"];
    let headers = headers.into_iter().chain(has_outcome.then_some("Outcome, by group"));
    Some(ShadedTable::from_headers(
        "Grouping",
        headers.map(str::to_owned),
        solutions.iter().map(build_row).collect(),
    ))
}
