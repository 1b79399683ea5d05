//! Crosstab workbook export: crosstabs as numeric cells, Table 1, significance tests and survival
//! estimates.

use std::cmp::Ordering;
use std::io::Write;

use itertools::Itertools;
use motley_analysis::explanation::{
    ColumnCrosstab, Crosstab, Explanation, LevelCell, NumericSummary, SampleSize, TestStatistic,
};
use motley_analysis::session::Session;
use motley_cluster::stats::survival::SurvivalStep;

use super::xlsx::{self, CellStyle, CellValue, Sheet, build_note_row, to_cell_value};
use super::{ExportContext, ExportError, ExportOptions};
use crate::presentation::{
    TableWithFootnote, build_table_one, describe_crosstab, describe_survival_omissions,
};
use crate::text::{Title, describe_log_rank_test, describe_survival_event};

const INTEGER_FORMAT: &str = "#,##0";
const DECIMAL_FORMAT: &str = "#,##0.00";
/// Number formats for a proportion (index 0) and a mean (index 1). Each has three variants:
/// significantly lower, not significant and significantly higher.
const SIGNIFICANCE_FORMATS: [[&str; 3]; 2] = [
    [r#"0.0%" ▼""#, "0.0%", r#"0.0%" ▲""#],
    [r#"#,##0.00" ▼""#, DECIMAL_FORMAT, r#"#,##0.00" ▲""#],
];

type SheetRow<'a> = Vec<CellValue<'a>>;

/// Writes the crosstab workbook for the selected clustering of `session` to `writer`.
///
/// # Errors
/// Returns an error if there is no clustering result, a worksheet limit is exceeded or writing
/// fails.
pub(crate) fn write_crosstabs(
    session: &mut Session,
    options: &ExportOptions,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let context = ExportContext::from_redacted_clustering(session, options)?;
    let crosstab = context.build_crosstab()?;
    let mut table_one = build_table_one(&crosstab, &context.explanation, context.session);
    table_one.footnote = append_privacy_note(table_one.footnote, &context);
    let sheets =
        [build_crosstab_sheet(&crosstab, &context), build_text_sheet("Table 1", table_one)];
    xlsx::write_workbook(
        sheets
            .into_iter()
            .chain(build_tests_sheet(&crosstab))
            .chain(build_survival_sheet(&context))
            .collect(),
        writer,
    )
}

fn append_privacy_note(text: String, context: &ExportContext) -> String {
    [text].into_iter().chain(context.describe_suppressed_rows()).join(" ")
}

fn build_crosstab_sheet<'a>(crosstab: &'a Crosstab, context: &ExportContext) -> Sheet<'a> {
    let build_base_row = |name, get_size: fn(&SampleSize) -> f64| {
        // A suppressed cluster has no weight, so its weighted and effective sizes are left empty.
        let sizes = crosstab.sample_sizes.iter().map(get_size);
        build_row(
            ["Base", "", name],
            sizes.map(|size| (size > 0.0).then_some(CellValue::Formatted(size, INTEGER_FORMAT))),
        )
    };
    let mut rows = vec![build_base_row("Unweighted", |size| size.row_count as f64)];
    if crosstab.is_weighted {
        rows.extend([
            build_base_row("Weighted", |size| size.weight),
            build_base_row("Effective", |size| size.compute_effective_size()),
        ]);
    }
    for column_crosstab in &crosstab.columns {
        let heading = [
            column_crosstab.column.title(),
            "",
            if column_crosstab.is_used { "Used for clustering" } else { "" },
        ];
        let cells = heading.into_iter().chain(column_crosstab.missing_counts.iter().map(|_| ""));
        rows.push(cells.map(|text| CellValue::Text(text).with_style(CellStyle::Header)).collect());
        rows.extend(build_column_rows(column_crosstab, crosstab.is_weighted));
    }
    let footnote = describe_crosstab(crosstab, &context.row_noun);
    rows.extend([Vec::new(), build_note_row(append_privacy_note(footnote, context))]);
    let header = ["Column", "Level", "Statistic", &context.format_baseline_label()]
        .map(str::to_owned)
        .into_iter()
        .chain(context.iter_cluster_titles());
    Sheet::new("Crosstabs", &[34, 24, 18, 15], header, rows)
}

fn build_column_rows<'a>(
    column_crosstab: &'a ColumnCrosstab,
    is_weighted: bool,
) -> Vec<SheetRow<'a>> {
    let (title, mut rows) = (column_crosstab.column.title(), Vec::new());
    for (level, cells) in &column_crosstab.levels {
        let build_level_row = |name, to_value: fn(LevelCell) -> CellValue<'a>| {
            build_row([title, level, name], cells.iter().map(|cell| cell.map(to_value)))
        };
        rows.push(build_level_row("Count", |cell| {
            CellValue::Formatted(cell.row_count as f64, INTEGER_FORMAT)
        }));
        rows.extend(is_weighted.then(|| {
            build_level_row("Weighted count", |cell| {
                CellValue::Formatted(cell.weight, INTEGER_FORMAT)
            })
        }));
        rows.push(build_level_row("Column percentage", |cell| {
            format_with_significance(cell.proportion, SIGNIFICANCE_FORMATS[0], cell.significance)
        }));
        rows.push(build_level_row("Index", |cell| CellValue::Formatted(cell.relative_index, "0")));
    }
    if let Some(Some(overall_summary)) = column_crosstab.summaries.last() {
        let build_statistic_row =
            |name, to_value: &dyn Fn(NumericSummary) -> Option<CellValue<'a>>| {
                build_row(
                    [title, "", name],
                    column_crosstab.summaries.iter().map(|summary| summary.and_then(to_value)),
                )
            };
        let format_statistic = |value: f64, significance| match column_crosstab.is_date_column() {
            true => to_cell_value(column_crosstab.column, value),
            false => Some(format_with_significance(value, SIGNIFICANCE_FORMATS[1], significance)),
        };
        rows.push(build_statistic_row("Mean", &|summary| {
            format_statistic(summary.mean, summary.significance)
        }));
        rows.push(build_statistic_row("Standard deviation", &|summary| {
            Some(CellValue::Formatted(summary.standard_deviation?, DECIMAL_FORMAT))
        }));
        for (quartile_index, name) in
            ["Lower quartile", "Median", "Upper quartile"].into_iter().enumerate()
        {
            rows.push(build_statistic_row(name, &|summary| {
                format_statistic(summary.quartiles[quartile_index], Ordering::Equal)
            }));
        }
        rows.extend(overall_summary.top_two_proportion.map(|_| {
            build_statistic_row("Top two ratings", &|summary| {
                Some(CellValue::Formatted(summary.top_two_proportion?, "0.0%"))
            })
        }));
    }
    rows.push(build_row(
        [title, "", "Missing"],
        column_crosstab.missing_counts.iter().map(|missing_count| {
            Some(CellValue::Formatted((*missing_count)? as f64, INTEGER_FORMAT))
        }),
    ));
    rows
}

/// Builds a row from the labels `names` and `cells`. The last cell, which holds the value for all
/// rows, is moved in front of the per-cluster cells.
fn build_row<'a>(
    names: [&'a str; 3],
    cells: impl Iterator<Item = Option<CellValue<'a>>>,
) -> SheetRow<'a> {
    let mut cells = cells.map(|cell| cell.unwrap_or(CellValue::Text(""))).collect_vec();
    cells.rotate_right(1);
    names
        .map(|name| CellValue::Text(name).with_style(CellStyle::Wrapped))
        .into_iter()
        .chain(cells)
        .collect()
}

fn format_with_significance(
    value: f64,
    formats: [&'static str; 3],
    significance: Ordering,
) -> CellValue<'static> {
    let style_index = (significance as i8 + 1) as usize;
    CellValue::Formatted(value, formats[style_index]).with_style(
        [CellStyle::HighlightLow, CellStyle::Plain, CellStyle::HighlightHigh][style_index],
    )
}

fn build_text_sheet<'a>(
    name: &str,
    TableWithFootnote { table, footnote }: TableWithFootnote,
) -> Sheet<'a> {
    let build_cell = |(column_index, text)| {
        CellValue::OwnedText(text).with_style(if column_index == 0 {
            CellStyle::Wrapped
        } else {
            CellStyle::Centered
        })
    };
    let rows = table
        .iter_text_rows()
        .skip(1)
        .map(|row| row.into_iter().enumerate().map(build_cell).collect());
    Sheet::new(
        name,
        &[40, 20],
        table.iter_text_rows().take(1).flatten(),
        rows.chain([Vec::new(), build_note_row(footnote)]).collect_vec(),
    )
}

fn build_tests_sheet<'a>(crosstab: &'a Crosstab) -> Option<Sheet<'a>> {
    let build_test_row = |column_crosstab: &'a ColumnCrosstab| {
        let test = column_crosstab.test?;
        let name = match test.statistic {
            TestStatistic::Pearson(_) => "Pearson's χ²",
            TestStatistic::RaoScott(_) => "Rao–Scott F",
            TestStatistic::KruskalWallis(_) => "Kruskal–Wallis",
            TestStatistic::DesignBasedKruskalWallis(_) => "Design-based Kruskal–Wallis",
        };
        let [statistic, degrees_of_freedom] = test.statistic.get_value_and_df();
        let statistics = [
            (statistic, DECIMAL_FORMAT),
            (
                degrees_of_freedom,
                if degrees_of_freedom.fract() == 0.0 { "0" } else { DECIMAL_FORMAT },
            ),
            (test.statistic.compute_p_value(), "0.0000"),
            (test.adjusted_p_value, "0.0000"),
        ];
        let names = [
            CellValue::Text(column_crosstab.column.title()).with_style(CellStyle::Wrapped),
            CellValue::Text(name),
        ];
        let remark = test
            .is_unreliable
            .then_some(CellValue::Text("Small expected counts: p is approximate"));
        Some(
            names
                .into_iter()
                .chain(statistics.map(|(value, format)| CellValue::Formatted(value, format)))
                .chain(remark)
                .collect(),
        )
    };
    let rows = Some(crosstab.columns.iter().filter_map(build_test_row).collect_vec())
        .filter(|rows| !rows.is_empty())?;
    Some(Sheet::new(
        "Tests",
        &[40, 26],
        ["Column", "Test", "Statistic", "Degrees of freedom", "p", "Adjusted p (Holm)", "Note"],
        rows,
    ))
}

fn build_survival_sheet<'a>(context: &'a ExportContext) -> Option<Sheet<'a>> {
    let Explanation { survival, clusters, .. } = &context.explanation;
    let survival = survival.as_ref()?;
    let steps = clusters.iter().flat_map(|cluster| {
        cluster.survival.iter().flat_map(|curve| &curve.steps).map(move |step| (cluster, step))
    });
    let rows = steps.map(
        |(
            cluster,
            &SurvivalStep {
                time,
                survival_probability,
                confidence_interval: [low, high],
                at_risk_count,
                event_count,
            },
        )| {
            let counts = [time, at_risk_count as f64, event_count as f64].map(CellValue::Number);
            let probabilities =
                [survival_probability, low, high].map(|value| CellValue::Formatted(value, "0.0%"));
            [CellValue::OwnedText(cluster.format_title())]
                .into_iter()
                .chain(counts)
                .chain(probabilities)
                .collect()
        },
    );
    let header = [
        "Group",
        &survival.time_title,
        "At risk",
        "Events",
        "Survival",
        "Lower 95% limit",
        "Upper 95% limit",
    ];
    let footnote = format!(
        "Kaplan–Meier estimates; the event is {}. {} {}",
        describe_survival_event(survival),
        describe_log_rank_test(survival),
        describe_survival_omissions(&context.explanation, &context.row_noun).unwrap_or_default()
    );
    Some(Sheet::new(
        "Survival",
        &[62, 12],
        header,
        rows.chain([Vec::new(), build_note_row(footnote)]),
    ))
}
