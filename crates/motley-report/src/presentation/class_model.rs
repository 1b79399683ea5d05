//! The tables and the plot by which a latent class or mixture model is reported.

use itertools::Itertools;
use motley_analysis::session::query::{ClassParameters, ItemParameters};
use motley_cluster::methods::KScores;
use motley_table::data::Kind;

use super::{ColumnBlock, ShadedCell, ShadedTable};
use crate::text::{format_p_value, format_percent, format_score};

const MAX_PLOTTED_ITEM_COUNT: usize = 60;
/// Standardized means are plotted up to this many standard deviations from the overall mean.
const MAX_Z_SCORE: f64 = 2.0;

/// Builds the table of fit statistics for each number of classes in `scores_over_k`.
pub fn build_fit_table(scores_over_k: &[KScores]) -> ShadedTable {
    let has_tests = scores_over_k.iter().any(|scores| scores.blrt_p.is_some());
    let headers =
        ["Log-likelihood", "Parameters", "AIC", "BIC", "Adjusted BIC", "Entropy", "Smallest class"];
    let headers = headers.into_iter().chain(has_tests.then_some("Bootstrap p")).map(str::to_owned);
    let min_bic = scores_over_k.iter().filter_map(|scores| scores.bic).reduce(f64::min);
    let build_row = |scores: &KScores| {
        let mixture = scores.mixture?;
        let texts = [
            format!("{:.2}", mixture.log_likelihood),
            format!("{:.0}", mixture.parameter_count),
            format!("{:.2}", mixture.compute_aic()),
            format!("{:.2}", mixture.compute_bic()),
            format!("{:.2}", mixture.compute_sabic()),
            format_score(scores.entropy),
            scores.smallest.map(format_percent).unwrap_or_default(),
        ];
        let test = has_tests.then(|| scores.blrt_p.map_or("–".to_owned(), format_p_value));
        let note = if scores.bic == min_bic { " (lowest BIC)" } else { "" };
        Some((
            format!("{}{note}", scores.k),
            texts.into_iter().chain(test).map(ShadedCell::from_text).collect(),
        ))
    };
    ShadedTable::from_headers(
        "Classes",
        headers,
        scores_over_k.iter().filter_map(build_row).collect(),
    )
}

/// Builds the table of each class's proportion, item-response probabilities, and means with standard
/// deviations.
pub fn build_item_table(parameters: &ClassParameters) -> ShadedTable {
    let build_row = |item: &ItemParameters| {
        let build_cell =
            |(value, deviation): (&Option<f64>, &Option<f64>)| match (*value, *deviation) {
                (Some(mean), Some(deviation)) if item.format.kind == Kind::Number => {
                    let decimals =
                        (2.0 - libm::log10(deviation.max(1e-6)).floor()).clamp(0.0, 6.0) as usize;
                    ShadedCell::from_text(format!("{mean:.decimals$} ({deviation:.decimals$})"))
                }
                (Some(mean), Some(_)) => ShadedCell::from_text(item.format.format_value(mean)),
                (Some(probability), None) => build_probability_cell(probability),
                (None, _) => ShadedCell::from_text("–".to_owned()),
            };
        let suffix = if item.level.is_none() { ", mean (SD)" } else { "" };
        (
            format_item_title(item) + suffix,
            item.values.iter().zip(&item.deviations).map(build_cell).collect(),
        )
    };
    let proportions =
        parameters.proportions.iter().map(|value| ShadedCell::from_text(format!("{value:.3}")));
    let rows = [("Class proportion".to_owned(), proportions.collect())]
        .into_iter()
        .chain(parameters.items.iter().map(build_row));
    ShadedTable::from_headers("Item", iter_class_titles(parameters), rows.collect())
}

/// Builds the table of the mean posterior of each class, for the rows that are assigned to each.
pub fn build_posterior_table(parameters: &ClassParameters) -> ShadedTable {
    let rows = parameters
        .average_posteriors
        .iter()
        .map(|row| row.iter().copied().map(build_probability_cell).collect());
    ShadedTable::from_headers(
        "Assigned to",
        iter_class_titles(parameters),
        iter_class_titles(parameters).zip(rows).collect(),
    )
}

/// Builds the plot of the item-response probabilities or, if most columns are numeric, of the
/// standardized means. Of a binary item, it has only the last level.
pub fn build_item_plot(parameters: &ClassParameters) -> ColumnBlock {
    let columns = parameters.items.chunk_by(|a, b| a.column == b.column);
    let (categorical, numeric): (Vec<_>, Vec<_>) =
        columns.partition(|items| items[0].level.is_some());
    let (title, ticks, columns) = if categorical.len() >= numeric.len() {
        let items = categorical
            .into_iter()
            .flat_map(|items| items.iter().skip(usize::from(items.len() == 2)));
        let positions = items.map(|item| (format_item_title(item), item.values.clone()));
        ("Item-response probability", ["0", "0.25", "0.5", "0.75", "1"], positions.collect_vec())
    } else {
        let positions = numeric.iter().map(|items| {
            (items[0].title.clone(), standardize_means(&items[0], &parameters.proportions))
        });
        ("Standardised mean", ["−2", "−1", "0", "1", "2"], positions.collect_vec())
    };
    let columns = columns.into_iter().take(MAX_PLOTTED_ITEM_COUNT).collect();
    ColumnBlock { title: title.to_owned(), ticks: ticks.map(str::to_owned).into(), columns }
}

/// Returns the position of each class's mean on an axis of z-scores, from 0 to 1.
fn standardize_means(item: &ItemParameters, proportions: &[f64]) -> Vec<Option<f64>> {
    let classes = itertools::izip!(&item.values, &item.deviations, proportions);
    let classes = classes
        .filter_map(|(mean, deviation, proportion)| Some([(*mean)?, (*deviation)?, *proportion]))
        .collect_vec();
    let overall: f64 = classes.iter().map(|[mean, _, proportion]| proportion * mean).sum();
    let variance: f64 = classes
        .iter()
        .map(|[mean, deviation, proportion]| {
            proportion * (deviation * deviation + (mean - overall) * (mean - overall))
        })
        .sum();
    let to_position = |mean: f64| {
        (0.5 + (mean - overall) / variance.sqrt() / (2.0 * MAX_Z_SCORE)).clamp(0.0, 1.0)
    };
    item.values.iter().map(|mean| mean.map(to_position)).collect()
}

fn format_item_title(item: &ItemParameters) -> String {
    item.level.as_ref().map_or(item.title.clone(), |level| format!("{}: {level}", item.title))
}

fn build_probability_cell(probability: f64) -> ShadedCell {
    ShadedCell::with_shade(format!("{probability:.3}"), 0.6 * probability)
}

fn iter_class_titles(parameters: &ClassParameters) -> impl Iterator<Item = String> {
    (1..=parameters.proportions.len()).map(|number| format!("Class {number}"))
}
