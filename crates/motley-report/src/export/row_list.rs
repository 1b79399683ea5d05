//! Exports the whole labeled table or a selection of its rows, as a CSV file or as clipboard text.

use std::io::Write;

use motley_analysis::session::Session;
use motley_analysis::session::query::{ListRowsQuery, Query};
use motley_table::read::Separator;
use serde::{Deserialize, Serialize};

use super::{ExportError, ExportOptions, LabelColumns};
use crate::text::Describe;

/// Query that returns all rows matching a row-list query as tab-separated text.
#[derive(Serialize, Deserialize)]
pub struct CopyRowsQuery(pub ListRowsQuery);

impl Query for CopyRowsQuery {
    type Output = String;

    fn execute(&self, session: &mut Session) -> Option<String> {
        let (rows, separator, mut text) = (Some(self.0.clone()), Some(Separator::Tab), Vec::new());
        write_labeled_csv(
            session,
            &ExportOptions { rows, separator, ..ExportOptions::default() },
            &mut text,
        )
        .ok()?;
        Some(String::from_utf8(text).ok()?.trim_start_matches('\u{feff}').to_owned())
    }
}

/// Writes the labeled table to `writer` as CSV, restricted to `options.rows` if that is set.
/// Returns a notice if any cells were escaped.
///
/// # Errors
/// Returns an error if `session` has no clustering result or writing fails.
pub(crate) fn write_labeled_csv(
    session: &mut Session,
    options: &ExportOptions,
    writer: &mut impl Write,
) -> Result<Option<String>, ExportError> {
    let label_columns = LabelColumns::new(session)?;
    let notice = match &options.rows {
        Some(query) => {
            let (_, rows) =
                query.find_first_rows(session, usize::MAX).ok_or(ExportError::NoClusters)?;
            label_columns.write_rows(
                &session.dataset().source_table,
                rows.into_iter(),
                options,
                writer,
            )?
        }
        None => label_columns.write_csv(&session.dataset().source_table, options, writer)?,
    };
    Ok(notice.map(|notice| notice.describe()))
}
