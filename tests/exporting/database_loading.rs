//! Generates SQL that loads a table into a database, either as text or with the column types that a
//! typical loader would infer.

use std::path::Path;

use itertools::Itertools;
use motley_analysis::pipeline::Dataset;
use motley_report::export::SqlDialect;
use motley_table::data::{Column, Kind, to_datetime};

/// Returns SQL statements that load `rows` of `dataset` into the table `t`, with each row index in
/// the column `test_row`. Columns are text unless `is_typed` is true. For DuckDB and Spark, writes
/// a CSV file to `csv_path` and loads it with the engine's CSV reader.
pub fn build_load_script(
    dataset: &Dataset,
    rows: &[usize],
    dialect: SqlDialect,
    is_typed: bool,
    csv_path: &Path,
) -> String {
    let source_table = &dataset.source_table;
    let get_unique_header = |column_index: usize| {
        let header = &source_table.headings()[column_index];
        let is_duplicate = source_table.headings()[..column_index]
            .iter()
            .any(|other| dialect.is_same_identifier(other, header));
        if is_duplicate || header.trim().is_empty() {
            format!("column_{}", column_index + 1)
        } else {
            header.clone()
        }
    };
    let headers = ["test_row".to_owned()]
        .into_iter()
        .chain((0..source_table.column_names().len()).map(get_unique_header));
    if matches!(dialect, SqlDialect::DuckDb | SqlDialect::Spark) {
        let mut writer = csv::Writer::from_path(csv_path).unwrap();
        writer.write_record(headers).unwrap();
        for &row in rows {
            writer.write_field(row.to_string()).unwrap();
            writer
                .write_record(
                    (0..source_table.column_names().len())
                        .map(|column_index| source_table.get_cell(row, column_index)),
                )
                .unwrap();
        }
        let (csv_path, is_text) = (csv_path.display(), !is_typed);
        return match dialect {
            SqlDialect::DuckDb => format!(
                "CREATE OR REPLACE TABLE t AS FROM read_csv('{csv_path}', header = true, all_varchar = {is_text});"
            ),
            _ => format!(
                "CREATE OR REPLACE TEMPORARY VIEW t USING csv OPTIONS (path '{csv_path}', header true, \
                 multiLine true, escape '\"', inferSchema {is_typed});"
            ),
        };
    }
    let convert_column = |column_index: usize| {
        let cells = rows.iter().map(|&row| {
            (
                source_table.get_cell(row, column_index),
                dataset.columns[column_index].values.get(row),
            )
        });
        let typed_column = is_typed.then(|| {
            convert_to_sql_type(&dataset.columns[column_index], cells.clone().collect(), dialect)
        });
        typed_column.flatten().unwrap_or_else(|| {
            ("TEXT", cells.map(|(text, _)| dialect.quote_string(text)).collect())
        })
    };
    let (types, cells): (Vec<_>, Vec<_>) =
        (0..source_table.column_names().len()).map(convert_column).unzip();
    let columns = headers.zip(["INTEGER"].iter().chain(&types));
    let columns =
        columns.map(|(name, sql_type)| format!("{} {sql_type}", dialect.quote_identifier(&name)));
    let format_row = |(index, row_index): (usize, &usize)| {
        format!(
            "({row_index}, {})",
            cells.iter().map(|column_cells| &column_cells[index]).format(", ")
        )
    };
    format!(
        "DROP TABLE IF EXISTS t; CREATE TEMPORARY TABLE t ({}); INSERT INTO t VALUES {};",
        columns.format(", "),
        rows.iter().enumerate().map(format_row).format(",\n")
    )
}

/// Returns the SQL type and literals of `column`, or `None` if it must be loaded as text. Each of
/// `cells` is the raw text paired with the value that Motley parsed from it.
fn convert_to_sql_type(
    column: &Column,
    cells: Vec<(&str, Option<f64>)>,
    dialect: SqlDialect,
) -> Option<(&'static str, Vec<String>)> {
    let convert_cells = |to_literal: &dyn Fn(&str, Option<f64>) -> Option<String>| {
        let convert_cell = |&(text, parsed_value): &(&str, Option<f64>)| match text.trim() {
            "" => Some("NULL".to_owned()),
            text => {
                to_literal(text, parsed_value).or(parsed_value.is_none().then(|| "NULL".to_owned()))
            }
        };
        cells.iter().map(convert_cell).collect::<Option<Vec<_>>>()
    };
    let parse_finite = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    let create_date_formatter =
        |format| move |_: &str, days| Some(to_datetime(days?)?.strftime(format).to_string());
    let has_dates = dialect == SqlDialect::PostgreSql;
    match column.kind {
        Kind::Number
            if let Some(integers) =
                convert_cells(&|text, _| Some(text.parse::<i32>().ok()?.to_string())) =>
        {
            Some(("INTEGER", integers))
        }
        Kind::Number => Some((
            "DOUBLE PRECISION",
            convert_cells(&|text, parsed_value| {
                Some(parsed_value.or(parse_finite(text))?.to_string())
            })?,
        )),
        Kind::Date
            if cells.iter().all(|(_, days)| days.is_none_or(|days| (0.0..1.0).contains(&days))) =>
        {
            Some(("TIME", convert_cells(&create_date_formatter("'%T'"))?))
        }
        Kind::Date => Some((
            if has_dates { "TIMESTAMP" } else { "TEXT" },
            convert_cells(&create_date_formatter("'%F %T'"))?,
        )),
        _ if column.levels().is_empty() || column.is_tick_box => None,
        _ => {
            let parse_boolean =
                |text: &str, _| Some(text.to_lowercase().parse::<bool>().ok()?.to_string());
            let booleans = convert_cells(&parse_boolean).map(|cells| ("BOOLEAN", cells));
            booleans.or_else(|| {
                Some((
                    "DOUBLE PRECISION",
                    convert_cells(&|text, _| Some(parse_finite(text)?.to_string()))?,
                ))
            })
        }
    }
}
