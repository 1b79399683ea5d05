//! Exports the labeled table as a workbook, with further sheets for profiles, outcomes and the
//! codebook.

use std::io::Write;

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterProfile, ClusterTotal, ColumnProfile, Explanation, OutcomeEstimate, ProfileCell,
    ProfileLine, ProfileStatistic,
};
use motley_analysis::pipeline::Dataset;
use motley_analysis::session::Session;
use motley_cluster::labels::Label;
use motley_table::data::Kind;
use motley_table::read::ParsedColumn;
use motley_table::read::{CellFormat, CellValueType, has_leading_zero};

use super::labels::{LabelCell, LabelColumns};
use super::xlsx::{self, CellValue, Sheet, to_cell_value, to_serial_date};
use super::{ExportContext, ExportError, csv};
use crate::text::{Title, format_profile_cell};

/// The values that an error cell can hold (ECMA-376, part 1, 18.17.3). Any other is written as text.
const EXCEL_ERRORS: [&str; 8] =
    ["#DIV/0!", "#GETTING_DATA", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// The number of significant digits that a spreadsheet stores.
const MAX_SIGNIFICANT_DIGITS: usize = 15;

/// Writes the labeled rows and the summary sheets to `writer`.
///
/// # Errors
/// Returns an error if `session` has no clustering result, a worksheet limit is exceeded or writing
/// fails.
pub(crate) fn write_labeled_workbook(
    session: &mut Session,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let label_columns = LabelColumns::new(session)?;
    let context = ExportContext::from_selected_clustering(session)?;
    let dataset = context.session.dataset();
    let sheets = [
        build_rows_sheet("Rows", dataset, &label_columns, 0..dataset.source_table.row_count()),
        build_profiles_sheet(dataset, &context.explanation),
    ];
    let optional_sheets =
        [build_outcomes_sheet(&context.explanation.clusters), build_codebook_sheet(dataset)];
    xlsx::write_workbook(
        sheets.into_iter().chain(optional_sheets.into_iter().flatten()).collect(),
        writer,
    )
}

/// Writes a workbook with one sheet of rows per cluster of the selected clustering to `writer`.
///
/// # Errors
/// Returns an error if `session` has no clustering result, a worksheet limit is exceeded or writing
/// fails.
pub(crate) fn write_cluster_sheets(
    session: &mut Session,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let label_columns = LabelColumns::new(session)?;
    let context = ExportContext::from_selected_clustering(session)?;
    if context.clusters.sizes.iter().any(|&row_count| row_count >= xlsx::MAX_ROW_COUNT) {
        return Err(ExportError::TooLargeForWorkbook);
    }
    let row_labels = &context.assignment.collect_row_labels(context.prepared_data);
    let build_sheet = |(cluster, title): (Label, String)| {
        build_rows_sheet(
            &title,
            context.session.dataset(),
            &label_columns,
            row_labels.iter().positions(move |&label| label == Some(cluster)),
        )
    };
    xlsx::write_workbook(
        (0..).zip(context.iter_cluster_titles()).map(build_sheet).collect(),
        writer,
    )
}

fn build_rows_sheet<'a>(
    name: &str,
    dataset: &'a Dataset,
    label_columns: &'a LabelColumns,
    row_indices: impl Iterator<Item = usize> + 'a,
) -> Sheet<'a> {
    let source_table = &dataset.source_table;
    let build_row = move |row: usize| {
        let input_cells = (0..source_table.headings().len()).map(|column| {
            let text = source_table.get_cell(row, column);
            let typed_value = match source_table.get_workbook_cell(row, column) {
                Some(stored_cell) => convert_stored_cell(stored_cell, text),
                None => infer_cell_value(dataset, row, column),
            };
            typed_value.unwrap_or(CellValue::Text(text))
        });
        let added_cells =
            label_columns.columns.iter().map(|(_, cells)| match cells.get_cell(row) {
                None => CellValue::Text(""),
                Some(LabelCell::Tag(tag)) => {
                    tag.parse().map_or(CellValue::Text(tag), CellValue::Number)
                }
                Some(LabelCell::Number(number)) => CellValue::Number(number),
                Some(LabelCell::Text(text)) => CellValue::Text(text),
            });
        input_cells.chain(added_cells).collect()
    };
    let added_names: Vec<_> =
        label_columns.columns.iter().map(|(header, _)| header.as_str()).collect();
    let header = csv::iter_headers(source_table, &added_names).collect_vec();
    let widths = header.iter().map(|name| {
        if name.starts_with("group_name") { 50 } else { (name.chars().count() + 3).clamp(14, 30) }
    });
    Sheet::new(name, &widths.collect_vec(), header, row_indices.map(build_row))
}

/// Converts a cell of an input workbook, preserving its stored type and number format. Returns
/// `None` if it must be written as text.
fn convert_stored_cell<'a>(
    stored_cell: Option<(f64, &'a CellFormat)>,
    text: &'a str,
) -> Option<CellValue<'a>> {
    let Some((value, CellFormat { value_type, format_code })) = stored_cell else {
        let boolean_index = ["FALSE", "TRUE"].iter().position(|literal| *literal == text);
        return boolean_index
            .map(|index| CellValue::Boolean(index == 1))
            .or(EXCEL_ERRORS.contains(&text).then_some(CellValue::Error(text)));
    };
    let value = if *value_type == CellValueType::Date { to_serial_date(value)? } else { value };
    Some(match value_type {
        CellValueType::Date if format_code.is_empty() => CellValue::Date(value),
        CellValueType::Duration if format_code.is_empty() => CellValue::Time(value),
        _ => CellValue::Formatted(value, format_code),
    })
}

/// Converts a text cell to a Boolean, date or number, or returns `None` if that would lose
/// information.
fn infer_cell_value(dataset: &Dataset, row: usize, column: usize) -> Option<CellValue<'static>> {
    let input_columns = &dataset.columns[..dataset.source_table.column_names().len()];
    let (text, column) =
        (dataset.source_table.get_cell(row, column).trim(), input_columns.get(column)?);
    match text {
        "TRUE" | "True" | "true" => Some(CellValue::Boolean(true)),
        "FALSE" | "False" | "false" => Some(CellValue::Boolean(false)),
        // Conversion would drop the time zone.
        _ if text
            .split_once(':')
            .is_some_and(|(_, time_text)| time_text.contains(['Z', 'T', '+', '-'])) =>
        {
            None
        }
        _ if column.kind == Kind::Date || column.kind.is_quantitative() && text.contains(':') => {
            to_cell_value(column, column.values.get(row)?)
        }
        _ if has_leading_zero(text) => None,
        _ => parse_plain_number(text, column, row).map(CellValue::Number),
    }
}

/// Returns the numeric value of `text`, or `None` if it has a unit or is an integer with too many
/// digits.
pub(super) fn parse_plain_number(text: &str, column: &ParsedColumn, row: usize) -> Option<f64> {
    let literal_value =
        text.parse().ok().filter(|number: &f64| number.is_finite() && number.to_string() == text);
    let is_unitless = text.chars().all(|character| {
        character.is_ascii_digit() || character.is_whitespace() || "+-−.,'eE".contains(character)
    });
    let parsed_value = column.values.get(row).filter(|_| {
        column.kind == Kind::Number && is_unitless && !column.has_numeric_adjustments()
    });
    let is_short = text.bytes().filter(u8::is_ascii_digit).count() <= MAX_SIGNIFICANT_DIGITS;
    parsed_value
        .filter(|_| is_short || text.contains(['.', ',']))
        .or(literal_value.filter(|_| is_short))
}

fn build_profiles_sheet<'a>(
    dataset: &'a Dataset,
    Explanation { clusters, columns, .. }: &'a Explanation,
) -> Sheet<'a> {
    let names = clusters.iter().map(ClusterProfile::format_title);
    let header = ["Column", "Used for clustering", "Importance", "Statistic", "All rows"]
        .map(str::to_owned)
        .into_iter()
        .chain(names);
    let sizes = clusters.iter().map(|cluster| cluster.size as f64);
    let sizes = [sizes.clone().sum()].into_iter().chain(sizes).map(CellValue::Number);
    let sizes = ["Rows", "", "", "count"].map(CellValue::Text).into_iter().chain(sizes).collect();
    let build_column_rows = |profile: &'a ColumnProfile| {
        let build_row =
            |statistic_name: &'a str,
             ProfileLine { statistic, cells }: &'a ProfileLine,
             to_value: &dyn Fn(&ProfileCell) -> Option<CellValue<'a>>| {
                let usage_text = if profile.is_used { "yes" } else { "no" };
                let leading_cells = [
                    CellValue::Text(&profile.title),
                    CellValue::Text(usage_text),
                    CellValue::Percentage(profile.importance),
                    CellValue::Text(statistic_name),
                ];
                let cells = cells.last().into_iter().chain(cells.iter().dropping_back(1));
                leading_cells
                    .into_iter()
                    .chain(cells.map(|cell| {
                        to_value(cell).unwrap_or_else(|| {
                            CellValue::OwnedText(format_profile_cell(
                                cell,
                                statistic,
                                &profile.format,
                            ))
                        })
                    }))
                    .collect_vec()
            };
        let column = &dataset.columns[profile.index];
        let build_statistic_rows = |line: &'a ProfileLine| match &line.statistic {
            ProfileStatistic::Median => vec![build_row("median", line, &|cell| {
                to_cell_value(column, cell.value.filter(|_| column.levels().is_empty())?)
            })],
            ProfileStatistic::Proportion(level) => {
                vec![build_row(level, line, &|cell| cell.value.map(CellValue::Percentage))]
            }
            ProfileStatistic::Rating => vec![
                build_row("mean", line, &|cell| Some(CellValue::Formatted(cell.value?, "0.00"))),
                build_row("top two ratings", line, &|cell| {
                    cell.top_two_proportion.map(CellValue::Percentage)
                }),
            ],
        };
        profile.lines.iter().flat_map(build_statistic_rows).collect_vec()
    };
    Sheet::new(
        "Profiles",
        &[28],
        header,
        [sizes].into_iter().chain(columns.iter().flat_map(build_column_rows).collect_vec()),
    )
}

/// Builds a sheet with a row for each outcome and total of each of `clusters`, or returns `None` if
/// there are none.
fn build_outcomes_sheet(clusters: &[ClusterProfile]) -> Option<Sheet<'_>> {
    let header = [
        "Group",
        "Name",
        "Column",
        "Statistic",
        "Level",
        "Value",
        "Lower 95% limit",
        "Upper 95% limit",
        "Share of total",
    ];
    let rows = clusters.iter().flat_map(|cluster| {
        let estimates = cluster.outcomes.iter().map(
            |OutcomeEstimate { column_title, level, value, interval, .. }| {
                let (statistic_name, to_value): (_, fn(_) -> _) = if level.is_some() {
                    ("rate", CellValue::Percentage)
                } else {
                    ("mean", CellValue::Number)
                };
                let texts = [column_title, statistic_name, level.as_deref().unwrap_or_default()]
                    .map(CellValue::Text);
                texts
                    .into_iter()
                    .chain(
                        [*value]
                            .into_iter()
                            .chain(interval.iter().flatten().copied())
                            .map(to_value),
                    )
                    .collect_vec()
            },
        );
        let totals =
            cluster.totals.iter().map(|ClusterTotal { column, sum, proportion, .. }| {
                let cells = [
                    CellValue::Text(column),
                    CellValue::Text("sum"),
                    CellValue::Text(""),
                    CellValue::Number(*sum),
                    CellValue::Text(""),
                    CellValue::Text(""),
                ];
                cells.into_iter().chain(proportion.map(CellValue::Percentage)).collect()
            });
        let prepend_cluster = |cells: Vec<_>| {
            [&cluster.tag, &cluster.name]
                .map(|text| CellValue::Text(text))
                .into_iter()
                .chain(cells)
                .collect_vec()
        };
        estimates.chain(totals).map(prepend_cluster)
    });
    let rows = Some(rows.collect_vec()).filter(|rows| !rows.is_empty())?;
    Some(Sheet::new("Outcomes", &[8, 50, 18], header, rows))
}

/// Builds a sheet of variable labels and value labels, or returns `None` if `dataset` has none.
fn build_codebook_sheet(dataset: &Dataset) -> Option<Sheet<'_>> {
    let rows = dataset.columns.iter().flat_map(|column| {
        let variable_label = column.label.iter().map(|label| ("", label));
        let values = column
            .value_labels
            .iter()
            .unique_by(|entry| &entry.0)
            .map(|(value, label)| (&**value, label));
        variable_label
            .chain(values)
            .map(|(value, label)| [&column.name, value, label].map(CellValue::Text).into())
    });
    let rows = Some(rows.collect_vec()).filter(|rows| !rows.is_empty())?;
    Some(Sheet::new("Labels", &[28], ["Column", "Value", "Label"], rows))
}
