//! The document of `motley columns --json`.

use motley_analysis::session::{ColumnReport, TableReport};
use motley_analysis::settings::Role;
use motley_table::data::ColumnSummary;
use serde::Serialize;

use super::OrderedObject;
use crate::text::{Describe, describe_items, describe_unused_role};

/// How a file and each of its columns are read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnsSummary {
    /// The number of rows.
    pub(crate) rows: usize,
    /// The name of the field separator of a text file.
    pub(crate) separator: Option<String>,
    /// The position of the header, or `None` if the format stores column names separately.
    pub(crate) header: Option<String>,
    /// The name of the character encoding of a text file.
    pub(crate) encoding: Option<String>,
    /// The sheet or archive member that was read.
    pub(crate) sheet: Option<String>,
    /// All sheets or archive members.
    pub(crate) sheets: Vec<String>,
    /// The columns, in table order.
    pub(crate) columns: Vec<ColumnDescription>,
    /// The notices that concern no single column.
    pub(crate) notices: Vec<String>,
}

impl ColumnsSummary {
    /// Converts `report` to the output schema. `inference_notices` precede its own notices.
    pub fn new(report: &TableReport, inference_notices: &[String]) -> Self {
        let layout = &report.layout;
        Self {
            rows: report.row_count,
            separator: layout.separator.map(|separator| separator.to_string()),
            header: layout.header.map(|header| header.to_string()),
            encoding: layout.encoding.map(|encoding| encoding.to_string()),
            sheet: layout.sheet.clone(),
            sheets: layout.sheets.clone(),
            columns: report.columns.iter().map(ColumnDescription::new).collect(),
            notices: [inference_notices, &describe_items(&report.notices)].concat(),
        }
    }
}

/// How one column is parsed and used.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct ColumnDescription {
    /// The name of the column.
    pub name: String,
    /// The variable label.
    pub label: Option<String>,
    /// The label of each coded value, by code.
    pub value_labels: OrderedObject<String>,
    /// The name of the column's type.
    pub r#type: String,
    /// Whether the column is used for clustering.
    pub used: bool,
    /// The number of missing values.
    pub missing: usize,
    /// The reason for `type`.
    pub reason: String,
    /// The reason that the column is not used.
    pub left_out: Option<String>,
    /// The effective weight, after applying the balance setting and any shared question weight.
    pub weight: f64,
    /// The description of the column's redundancy with other columns.
    pub repeats: Option<String>,
    /// The survey question that the column shares with other columns.
    pub question: Option<String>,
    /// Whether the column appears to be an outcome.
    pub likely_outcome: bool,
    /// The values that are read as missing.
    pub gap_markers: Vec<String>,
    /// All levels in order, or none if there are too many to list.
    pub levels: Vec<String>,
    /// The formatted minimum and maximum of a numeric column.
    pub range: Option<[String; 2]>,
    /// The notices about the column.
    pub notices: Vec<String>,
}

impl ColumnDescription {
    fn new(column: &ColumnReport) -> Self {
        Self {
            name: column.name.clone(),
            label: column.label.clone(),
            value_labels: column.value_labels.iter().cloned().collect(),
            r#type: column.kind.to_string(),
            used: column.role == Role::Used,
            missing: column.missing_count,
            reason: column.reason.describe(),
            left_out: describe_unused_role(&column.role),
            weight: f64::from(column.weight),
            repeats: column.redundancy.as_ref().map(Describe::describe),
            question: column.question.clone(),
            likely_outcome: column.is_likely_outcome,
            gap_markers: column.missing_markers.clone(),
            levels: column.levels.clone(),
            range: match &column.summary {
                ColumnSummary::Histogram { min, max, .. } => Some([min.clone(), max.clone()]),
                ColumnSummary::Levels { .. } | ColumnSummary::Empty => None,
            },
            notices: describe_items(&column.notices),
        }
    }
}
