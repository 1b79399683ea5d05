//! The project inside a saved web page, from which the user may omit columns.

use itertools::Itertools;
use motley_analysis::session::query::Query;
use motley_analysis::session::{
    ColumnRemovalError, ColumnRequirement, Project, Session, TableFile,
};
use serde::{Deserialize, Serialize};

use super::{ExportError, ExportOptions};
use crate::text::{Describe, format_list, pluralize, quote_name};

/// A query for the columns that a saved web page can omit.
#[derive(Serialize, Deserialize)]
pub struct OmittableColumnsQuery;

/// The columns of the file that a saved web page can omit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OmittableColumns {
    pub names: Vec<String>,
    /// For each reason that a column cannot be omitted, a sentence that lists those columns.
    pub notes: Vec<String>,
}

impl Query for OmittableColumnsQuery {
    type Output = OmittableColumns;

    fn execute(&self, session: &mut Session) -> Option<OmittableColumns> {
        let columns = session.list_column_requirements();
        let list_names = |requirement| {
            columns
                .iter()
                .filter(|column| column.1 == requirement)
                .map(|column| column.0.clone())
                .collect_vec()
        };
        let requirements = columns.iter().filter_map(|column| column.1).unique();
        let notes = requirements
            .map(|requirement| describe_requirement(&list_names(Some(requirement)), requirement));
        Some(OmittableColumns { names: list_names(None), notes: notes.collect() })
    }
}

/// States which data a web page will contain if it omits `omitted_count` columns.
pub fn describe_web_page_content(omitted_count: usize) -> String {
    let content = match omitted_count {
        0 => "your whole data file: every row and column, and any other sheets".to_owned(),
        count => format!(
            "every row of your table, without the {} that you left out",
            pluralize(count, "column")
        ),
    };
    format!("The web page contains {content}. Anyone who has the file can read this data.")
}

/// Returns `project`, which is that of `session`, without the omitted columns of `options`.
///
/// # Errors
/// Returns an error if a column cannot be omitted, or the table is too large.
pub(super) fn omit_columns(
    project: Project,
    session: &Session,
    options: &ExportOptions,
) -> Result<Project, ExportError> {
    if options.omitted_columns.is_empty() {
        return Ok(project);
    }
    let table = &session.get_file_dataset().source_table;
    let names = table.column_names();
    let indices =
        names.iter().positions(|name| !options.omitted_columns.contains(name)).collect_vec();
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    writer
        .write_record(indices.iter().map(|&index| &names[index]))
        .map_err(std::io::Error::from)?;
    for row in 0..table.row_count() {
        writer
            .write_record(indices.iter().copied().map(table.get_row_accessor(row)))
            .map_err(std::io::Error::from)?;
    }
    let bytes = writer.into_inner().map_err(::csv::IntoInnerError::into_error)?;
    if bytes.len() > TableFile::MAX_BYTES {
        return Err(ExportError::TooLargeForWebPage);
    }
    let file_name = options.table.as_ref().map_or("table", |file| &file.name);
    let name = format!("{}.csv", file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem));
    project
        .remove_columns(session, &options.omitted_columns, TableFile { name, bytes })
        .map_err(ExportError::ColumnNotOmittable)
}

impl Describe for ColumnRemovalError {
    fn describe(&self) -> String {
        match self {
            Self::UnknownColumn(column) => format!("The table has no column {}.", quote_name(column)),
            Self::Required { column, requirement } => describe_requirement(std::slice::from_ref(column), *requirement),
            Self::ValueInName { column, value, text } => format!(
                "{} contains {}, a value of the column {}. Change that name or title, or keep the column.",
                quote_name(text),
                quote_name(value),
                quote_name(column)
            ),
            Self::RowsChanged => "Without these columns, some rows would be empty or could not be told from excluded rows, so the groups would change. Keep a column that identifies the rows.".to_owned(),
            Self::ColumnChanged(column) => format!(
                "Without these columns, {} would be read differently, so the result would change. Keep the columns that belong with it, or remove the columns from your file and open it again.",
                quote_name(column)
            ),
        }
    }
}

fn describe_requirement(columns: &[String], requirement: ColumnRequirement) -> String {
    let (reason, fix) = match requirement {
        ColumnRequirement::Clustering => {
            ("the groups are computed from", "Stop using a column for clustering")
        }
        ColumnRequirement::Aggregation => {
            ("the rows are aggregated from", "Remove a column's summaries under Columns")
        }
        ColumnRequirement::Filter => ("a filter selects the rows by", "Remove the filter"),
        ColumnRequirement::RowWeights => ("the rows are weighted by", "Remove the weights"),
        ColumnRequirement::Target => ("the groups were chosen to differ in", "Remove the goal"),
        ColumnRequirement::Edit => ("a split or merge identifies its groups by", "Undo the edit"),
    };
    format!(
        "{} cannot be left out, because {reason} {}. {fix} first.",
        format_list(&columns.iter().map(|column| quote_name(column)).collect_vec()),
        if columns.len() == 1 { "it" } else { "them" }
    )
}
