//! Formats cross-tabulations for display, and as the baseline characteristics table ("Table 1") of
//! a paper.

use std::cmp::Ordering;

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterProfile, ColumnCrosstab, Crosstab, Explanation, LevelCell, NumericSummary, SampleSize,
    compute_standardized_difference,
};
use motley_analysis::session::Session;
use motley_analysis::session::query::Query;
use motley_analysis::settings::MethodId;
use motley_table::data::is_truthy;
use serde::{Deserialize, Serialize};

use super::row_accounting::describe_omitted_rows;
use super::summary_format::{SummaryFormat, SummaryStatistic};
use super::{ShadedCell, ShadedTable};
use crate::text::{
    RowNoun, Title, format_p_value, format_percent, format_score, format_thousands, pluralize,
};

type TableRow = (String, Vec<ShadedCell>);

/// A table with its footnote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableWithFootnote {
    pub table: ShadedTable,
    pub footnote: String,
}

/// The form of a cross-tabulation: the statistic in its level cells, or the Table 1 layout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CrosstabFormat {
    Proportions,
    Counts,
    Indexes,
    TableOne,
}

/// A query for the cross-tabulation of a method's clustering in the given format.
#[derive(Serialize, Deserialize)]
pub struct CrosstabQuery(pub MethodId, pub CrosstabFormat);

impl Query for CrosstabQuery {
    type Output = TableWithFootnote;

    fn execute(&self, session: &mut Session) -> Option<TableWithFootnote> {
        let explanation = session.get_explanation(self.0)?;
        let crosstab = session.build_crosstab(self.0)?;
        Some(match self.1 {
            CrosstabFormat::TableOne => build_table_one(&crosstab, &explanation, session),
            cell_format => build_crosstab_table(
                &crosstab,
                &explanation.clusters,
                cell_format,
                &RowNoun::from_settings(session.settings()),
            ),
        })
    }
}

/// Returns the footnote that describes the significance tests of `crosstab`.
fn describe_tests(crosstab: &Crosstab) -> String {
    let iter_tests = || crosstab.columns.iter().filter_map(|column| column.test);
    let test_count = iter_tests().count();
    let sentences = [
        Some("Columns used for clustering are not tested, because the groups differ in them by construction.".to_owned()),
        (test_count > 0).then(|| format!(
            "The other p-values are from Pearson's χ² test for categories and the Kruskal–Wallis test for numbers and ordered levels, with Holm's correction for {}.",
            pluralize(test_count, "test")
        )),
        iter_tests().any(|test| test.is_unreliable).then(|| "† Some expected counts are small, so p is approximate.".to_owned()),
        crosstab.is_weighted.then(|| "Counts are unweighted, and all other statistics are weighted.".to_owned()),
        (crosstab.is_weighted && test_count > 0).then(|| "Tests use design-based variances: the second-order Rao–Scott correction for χ², and each group's design effect for rank tests and arrows.".to_owned()),
    ];
    sentences.into_iter().flatten().join(" ")
}

/// Returns the footnote of a cross-tabulation: its statistics, arrows and tests.
pub(crate) fn describe_crosstab(crosstab: &Crosstab, noun: &RowNoun) -> String {
    let rows = noun.plural();
    let arrow_note = crosstab.columns.iter().any(|column| column.test.is_some()).then(|| {
        format!("▲ and ▼ mark a group that is significantly higher or lower than the other {rows} (p < 0.05 after correction). ")
    });
    format!(
        "Percentages exclude missing values. An index is 100 times a group's percentage divided by that of all {rows}. {}{}",
        arrow_note.unwrap_or_default(),
        describe_tests(crosstab)
    )
}

/// Returns the arrow suffix for a cell's `significance`, or an empty string for `Equal`.
pub(crate) fn get_significance_arrow(significance: Ordering) -> &'static str {
    match significance {
        Ordering::Less => " ▼",
        Ordering::Equal => "",
        Ordering::Greater => " ▲",
    }
}

fn build_crosstab_table(
    crosstab: &Crosstab,
    clusters: &[ClusterProfile],
    cell_format: CrosstabFormat,
    noun: &RowNoun,
) -> TableWithFootnote {
    let build_base_row = |name: &str, get_value: fn(&SampleSize) -> f64| {
        build_row(
            name,
            crosstab
                .sample_sizes
                .iter()
                .map(|size| Some(format_thousands(get_value(size).round()))),
            [String::new()],
        )
    };
    let mut rows = vec![build_base_row("Base", |size| size.row_count as f64)];
    if crosstab.is_weighted {
        rows.extend([
            build_base_row("Weighted base", |size| size.weight),
            build_base_row("Effective base", |size| size.compute_effective_size()),
        ]);
    }
    for column_crosstab in &crosstab.columns {
        let create_flagged_cell = |text: String, significance: Ordering| {
            ShadedCell::with_shade(
                text + get_significance_arrow(significance),
                0.6 * f64::from(significance as i8),
            )
        };
        let build_indented_row = |name: &str, cells: Vec<Option<ShadedCell>>| {
            let cells = cells
                .into_iter()
                .map(|cell| cell.unwrap_or(ShadedCell::from_text(format_score(None))));
            (format!("\u{2003}{name}"), cells.chain([ShadedCell::default()]).collect())
        };
        let build_summary_row =
            |name: &str, create_cell: &dyn Fn(&NumericSummary) -> ShadedCell| {
                build_indented_row(
                    name,
                    column_crosstab
                        .summaries
                        .iter()
                        .map(|summary| summary.as_ref().map(create_cell))
                        .collect(),
                )
            };
        rows.push(build_heading_row(
            column_crosstab.column.title(),
            column_crosstab.missing_counts.len(),
            [format_adjusted_p_value(column_crosstab)],
        ));
        if let Some(Some(overall_summary)) = column_crosstab.summaries.last() {
            let format = SummaryFormat::new(column_crosstab, SummaryStatistic::MeanAndSd);
            rows.push(build_summary_row(
                &format!("Mean (SD){}", format.format_unit()),
                &|summary| {
                    create_flagged_cell(format.format_summary(summary), summary.significance)
                },
            ));
            let format = SummaryFormat::new(column_crosstab, SummaryStatistic::MedianAndQuartiles);
            rows.push(build_summary_row(
                &format!("Median [quartiles]{}", format.format_unit()),
                &|summary| ShadedCell::from_text(format.format_summary(summary)),
            ));
            rows.extend(overall_summary.top_two_proportion.map(|_| {
                build_summary_row("Top two ratings", &|summary| {
                    ShadedCell::from_text(format_percent(summary.top_two_proportion.unwrap_or(0.0)))
                })
            }));
        }
        let format_cell = |cell: &LevelCell| match cell_format {
            CrosstabFormat::Counts => format_thousands(cell.row_count),
            CrosstabFormat::Indexes => format!("{:.0}", cell.relative_index),
            _ => format_percent(cell.proportion),
        };
        for (level, cells) in &column_crosstab.levels {
            rows.push(build_indented_row(
                level,
                cells
                    .iter()
                    .map(|cell| {
                        cell.map(|cell| create_flagged_cell(format_cell(&cell), cell.significance))
                    })
                    .collect(),
            ));
        }
        rows.extend(build_missing_row(column_crosstab, "Missing", [String::new()]));
    }
    let headers = clusters
        .iter()
        .map(ClusterProfile::format_title)
        .chain([format!("All {}", noun.plural()), "p".to_owned()]);
    let mut table = ShadedTable::from_headers("Column", headers, rows);
    remove_empty_p_column(&mut table, crosstab);
    TableWithFootnote { table, footnote: describe_crosstab(crosstab, noun) }
}

/// Builds the baseline characteristics table for the clusters of `explanation`, with the overall column first as is
/// conventional in journals.
pub fn build_table_one(
    crosstab: &Crosstab,
    explanation: &Explanation,
    session: &Session,
) -> TableWithFootnote {
    let clusters = &explanation.clusters;
    let mut rows = Vec::new();
    for column_crosstab in crosstab.columns.iter().filter(|column| column.is_characteristic) {
        let title = column_crosstab.column.title();
        let format_smd =
            |moments: Vec<(f64, f64)>| match compute_standardized_difference(moments.into_iter()) {
                Some(difference) if difference.is_infinite() => "∞".to_owned(),
                difference => format_score(difference),
            };
        let build_level_row = |name: String, cells: &[Option<LevelCell>], p_value_text: String| {
            let moments = cells
                .iter()
                .dropping_back(1)
                .flatten()
                .map(|cell| (cell.proportion, cell.proportion * (1.0 - cell.proportion)));
            let texts = cells.iter().map(|cell| {
                cell.map(|cell| {
                    format!("{} ({:.1})", format_thousands(cell.row_count), 100.0 * cell.proportion)
                })
            });
            build_row(&name, texts, [format_smd(moments.collect()), p_value_text])
        };
        match (column_crosstab.summaries.last(), &column_crosstab.levels[..]) {
            (Some(Some(overall_summary)), levels)
                if levels.is_empty() || overall_summary.top_two_proportion.is_some() =>
            {
                let moments =
                    column_crosstab.summaries.iter().dropping_back(1).flatten().filter_map(
                        |summary| {
                            Some((
                                summary.mean,
                                summary.standard_deviation? * summary.standard_deviation?,
                            ))
                        },
                    );
                let (statistic_name, statistic) =
                    match is_skewed(overall_summary) || column_crosstab.is_date_column() {
                        true => ("median [IQR]", SummaryStatistic::MedianAndQuartiles),
                        false => ("mean (SD)", SummaryStatistic::MeanAndSd),
                    };
                let format = SummaryFormat::new(column_crosstab, statistic);
                let texts = (column_crosstab.summaries.iter())
                    .map(|summary| summary.map(|summary| format.format_summary(&summary)));
                rows.push(build_row(
                    &format!("{title}{}, {statistic_name}", format.format_unit()),
                    texts,
                    [format_smd(moments.collect()), format_adjusted_p_value(column_crosstab)],
                ));
            }
            (_, [first, second]) => {
                let (level, cells) = if is_truthy(&first.0) { first } else { second };
                rows.push(build_level_row(
                    format!("{title}: {level}, n (%)"),
                    cells,
                    format_adjusted_p_value(column_crosstab),
                ));
            }
            (_, levels) => {
                rows.push(build_heading_row(
                    &format!("{title}, n (%)"),
                    column_crosstab.missing_counts.len(),
                    [String::new(), format_adjusted_p_value(column_crosstab)],
                ));
                rows.extend(levels.iter().map(|(level, cells)| {
                    build_level_row(format!("\u{2003}{level}"), cells, String::new())
                }));
            }
        }
        rows.extend(build_missing_row(
            column_crosstab,
            "Missing, n",
            [String::new(), String::new()],
        ));
    }
    let titles = clusters.iter().map(ClusterProfile::format_title).chain(["Overall".to_owned()]);
    let headers = titles
        .zip(&crosstab.sample_sizes)
        .map(|(title, size)| format!("{title} (n = {})", format_thousands(size.row_count)));
    let mut table = ShadedTable::from_headers(
        "Characteristic",
        headers.chain(["SMD", "p"].map(str::to_owned)),
        rows,
    );
    table.headers[..=clusters.len()].rotate_right(1);
    for (_, cells) in &mut table.rows {
        cells[..=clusters.len()].rotate_right(1);
    }
    remove_empty_p_column(&mut table, crosstab);
    let noun = RowNoun::from_settings(session.settings());
    let footnote = format!(
        "{} Each statistic and test omits the {} counted as missing below it. SD: standard deviation. IQR: the lower and upper quartile. SMD: the largest standardised mean difference between any two groups. {}",
        describe_omitted_rows(session.report().row_counts, explanation, &noun),
        noun.plural(),
        describe_tests(crosstab)
    );
    TableWithFootnote { table, footnote }
}

/// Returns whether the mean of a non-rating column is more than 0.2 standard deviations from the
/// median, so that reporting it would mislead.
fn is_skewed(summary: &NumericSummary) -> bool {
    summary.top_two_proportion.is_none()
        && summary.standard_deviation.is_some_and(|standard_deviation| {
            (summary.mean - summary.quartiles[1]).abs() > 0.2 * standard_deviation
        })
}

fn build_row<const N: usize>(
    name: &str,
    texts: impl Iterator<Item = Option<String>>,
    trailing_cells: [String; N],
) -> TableRow {
    (
        name.to_owned(),
        texts
            .map(|text| text.unwrap_or(format_score(None)))
            .chain(trailing_cells)
            .map(ShadedCell::from_text)
            .collect(),
    )
}

fn build_heading_row<const N: usize>(
    name: &str,
    cell_count: usize,
    trailing_cells: [String; N],
) -> TableRow {
    build_row(name, std::iter::repeat_n(Some(String::new()), cell_count), trailing_cells)
}

/// Builds the row of missing-value counts, or returns `None` if the column has no missing values.
fn build_missing_row<const N: usize>(
    column_crosstab: &ColumnCrosstab,
    name: &str,
    trailing_cells: [String; N],
) -> Option<TableRow> {
    (column_crosstab.missing_counts.last() != Some(&Some(0))).then(|| {
        build_row(
            &format!("\u{2003}{name}"),
            column_crosstab.missing_counts.iter().map(|count| count.map(format_thousands)),
            trailing_cells,
        )
    })
}

fn format_adjusted_p_value(column_crosstab: &ColumnCrosstab) -> String {
    column_crosstab
        .test
        .map(|test| {
            format_p_value(test.adjusted_p_value) + if test.is_unreliable { "†" } else { "" }
        })
        .unwrap_or_else(|| "not tested".to_owned())
}

/// Removes the last column of `table`, which holds the p-values, if no column of `crosstab` is
/// tested.
fn remove_empty_p_column(table: &mut ShadedTable, crosstab: &Crosstab) {
    if crosstab.columns.iter().all(|column| column.test.is_none()) {
        table.headers.pop();
        for (_, cells) in &mut table.rows {
            cells.pop();
        }
    }
}
