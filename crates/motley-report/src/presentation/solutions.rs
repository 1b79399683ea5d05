//! The default solution beside its alternatives, the evaluation of a goal, and families of methods.

use itertools::Itertools;
use motley_analysis::explanation::OutcomeEstimate;
use motley_analysis::session::{Report, SolutionSummary, TargetSummary};
use motley_analysis::settings::MethodId;

use super::{ShadedCell, ShadedTable};
use crate::text::{
    Title, extract_subject, format_estimate, format_list, format_p_statement, format_percent,
    format_score, pluralize, quote_name,
};

/// A solution is named after at most this many columns.
const MAX_BASIS_COLUMN_COUNT: usize = 2;
/// Two families merge while the mean adjusted Rand index between their methods reaches this value.
const MIN_FAMILY_ARI: f64 = 0.6;

/// The text that introduces one solution.
#[derive(Clone, Debug, PartialEq)]
pub struct SolutionCard {
    pub method: MethodId,
    /// The number of clusters and their basis: `3 groups mainly by income and age`.
    pub title: String,
    /// The sizes, the reproducibility and any outcome spread.
    pub details: Vec<String>,
}

/// Methods whose clusters are alike.
#[derive(Clone, Debug, PartialEq)]
pub struct MethodFamily {
    /// The member that agrees most with the others.
    pub representative: MethodId,
    pub members: Vec<MethodId>,
    /// The number of clusters and any outcome spread of the representative.
    pub description: String,
}

impl SolutionCard {
    /// Builds a card for the default solution and each alternative of `report`, once they are found.
    pub fn list_cards(report: &Report) -> Vec<Self> {
        report.solutions.iter().flatten().flatten().map(Self::new).collect()
    }

    fn new(solution: &SolutionSummary) -> Self {
        let SolutionSummary { method, sizes, reproducibility, outcome_spread, .. } = solution;
        let row_count: usize = sizes.iter().sum();
        let shares =
            sizes.iter().map(|&size| format_percent(size as f64 / row_count as f64)).join(", ");
        let details = [
            Some(format!("Group sizes: {shares}")),
            reproducibility.map(|value| format!("Reproducibility: {}", format_score(Some(value)))),
            outcome_spread.as_ref().map(format_spread),
        ];
        let title = format!("{} {}", pluralize(sizes.len(), "group"), describe_basis(solution));
        Self {
            method: *method,
            title: title.trim_end().to_owned(),
            details: details.into_iter().flatten().collect(),
        }
    }
}

/// Returns the columns that `solution` is based on: `mainly by income and age`.
pub fn describe_basis(solution: &SolutionSummary) -> String {
    let titles = solution.top_columns.iter().take(MAX_BASIS_COLUMN_COUNT);
    match &titles.map(|(_, title)| extract_subject(title)).unique().collect_vec()[..] {
        [] => String::new(),
        subjects => format!("mainly by {}", format_list(subjects)),
    }
}

/// Formats the range of an outcome over the clusters: `Churn: Yes from 5% to 54%`.
fn format_spread(extremes: &[OutcomeEstimate; 2]) -> String {
    let [low, high] = extremes.each_ref().map(|estimate| format_estimate(estimate)[0].clone());
    format!("{} from {low} to {high}", extremes[0].format_title())
}

/// States whether any solution separates the target, with the test on the held-out rows.
pub fn describe_target(target: &TargetSummary) -> String {
    let title = quote_name(&target.title);
    let evidence = target
        .p_value
        .map_or(String::new(), |p_value| format!(" ({})", format_p_statement(p_value)));
    match target.estimates.is_empty() {
        true => format!(
            "Nothing separates {title}: no reproducible grouping differs on it in the held-out rows{evidence}. The recommended groups are shown instead."
        ),
        false => format!(
            "The best grouping for {title} was chosen on half of the rows. Its groups also differ in the other half, which was held out{evidence}. For new rows, expect the held-out figures: those of all rows are slightly optimistic."
        ),
    }
}

/// Builds the table of the target's estimates in the held-out rows, if any solution separates it.
pub fn build_target_table(target: &TargetSummary) -> Option<ShadedTable> {
    let header_estimates = target.estimates.iter().find(|estimates| !estimates.is_empty())?;
    let headers = header_estimates
        .iter()
        .map(|estimate| format!("{} (95% interval)", estimate.format_title()));
    let build_row = |(number, estimates): (usize, &Vec<OutcomeEstimate>)| {
        let format_cell =
            |index: usize| {
                let texts = estimates.get(index).map(format_estimate);
                ShadedCell::from_text(texts.map_or("–".to_owned(), |[value, interval, _]| {
                    format!("{value} ({interval})")
                }))
            };
        (number.to_string(), (0..header_estimates.len()).map(format_cell).collect())
    };
    let overall = header_estimates
        .iter()
        .map(|estimate| ShadedCell::from_text(format_estimate(estimate)[2].clone()));
    let rows =
        (1..).zip(&target.estimates).map(build_row).chain([("All".to_owned(), overall.collect())]);
    Some(ShadedTable::from_headers("Group, in held-out rows", headers, rows.collect()))
}

/// Merges the finished methods of `report` into families by average linkage, the largest first.
pub fn build_method_families(report: &Report) -> Vec<MethodFamily> {
    let compute_mean_ari = |first: &[usize], second: &[usize]| {
        let aris = first
            .iter()
            .cartesian_product(second)
            .map(|(&a, &b)| report.pairwise_ari[a][b].unwrap_or_default());
        aris.sum::<f64>() / (first.len() * second.len()) as f64
    };
    let mut families = report
        .results
        .iter()
        .positions(|result| result.clusters.is_ok())
        .map(|index| vec![index])
        .collect_vec();
    while let Some((_, [first, second])) = (0..families.len())
        .array_combinations()
        .map(|[a, b]| (compute_mean_ari(&families[a], &families[b]), [a, b]))
        .filter(|&(ari, _)| ari >= MIN_FAMILY_ARI)
        .max_by(|a, b| a.0.total_cmp(&b.0))
    {
        let members = families.remove(second);
        families[first].extend(members);
    }
    families.sort_by_key(|members| std::cmp::Reverse(members.len()));
    let build_family = |members: &Vec<usize>| {
        let compute_centrality = |&index: &usize| compute_mean_ari(&[index], members);
        let center = members
            .iter()
            .min_by(|a, b| compute_centrality(b).total_cmp(&compute_centrality(a)))?;
        let result = &report.results[*center];
        let clusters = result.clusters.as_ref().ok()?;
        let spread = clusters.outcome_spread.as_ref().map(format_spread);
        Some(MethodFamily {
            representative: result.method,
            members: members.iter().sorted().map(|&index| report.results[index].method).collect(),
            description: [pluralize(clusters.sizes.len(), "group")]
                .into_iter()
                .chain(spread)
                .join(" · "),
        })
    };
    families.iter().filter_map(build_family).collect()
}
