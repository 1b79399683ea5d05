//! The `motley columns` subcommand.

use anyhow::Result;
use motley_analysis::pipeline::Dataset;
use motley_analysis::session::TableReport;
use motley_report::json::ColumnsSummary;
use motley_report::presentation::collect_inference_notices;
use motley_report::text::{DescribedError, RowNoun};

use super::arguments::{ColumnsArgs, LoadedInput};
use super::flag_hints::describe_with_flag;
use super::text;

/// Returns a description of how each input column is parsed and used, as text or JSON.
///
/// # Errors
/// Returns an error if the table cannot be read or the settings are invalid for it.
pub fn run_columns(arguments: &ColumnsArgs) -> Result<String> {
    let LoadedInput { source_table, mut settings, .. } = arguments.table.load_input()?;
    settings.resolve_column_names(&source_table);
    let mut dataset = Dataset::new(source_table);
    dataset.apply_settings(&settings).map_err(DescribedError)?;
    let table_report = TableReport::new(&dataset, &settings);
    let notices = Vec::from_iter(
        collect_inference_notices(&table_report)
            .iter()
            .map(|notice| describe_with_flag(notice, &RowNoun::default())),
    );
    Ok(if arguments.json {
        serde_json::to_string_pretty(&ColumnsSummary::new(&table_report, &notices))?
    } else {
        text::format_table_report(&table_report, &notices)
    })
}
