//! The columns that the user can choose to cluster on, and the search among them.

use itertools::Itertools;
use motley_analysis::session::{ColumnReport, TableReport};
use motley_analysis::settings::Role;
use motley_table::data::Kind;
use motley_table::read::SemanticType;

/// A column that can be clustered on.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnChoice {
    pub name: String,
    /// The name, followed by any label.
    pub caption: String,
    /// The survey question that the column shares with other columns.
    pub question: Option<String>,
    pub is_used: bool,
}

/// Lists the columns of `table_report` that have values, in table order. The options of a list column
/// replace it.
pub fn list_column_choices(table_report: &TableReport) -> Vec<ColumnChoice> {
    let has_values = |column: &&ColumnReport| {
        !matches!(column.kind, Kind::Identifier | Kind::Text)
            && column.semantic_type != Some(SemanticType::MultiSelect)
            && column.missing_count < table_report.row_count
    };
    let to_choice =
        |ColumnReport { name, label, question, role, .. }: &ColumnReport| ColumnChoice {
            name: name.clone(),
            caption: label.as_ref().map_or(name.clone(), |label| format!("{name} – {label}")),
            question: question.clone(),
            is_used: *role == Role::Used,
        };
    let columns = table_report.columns.iter().filter(has_values);
    columns.sorted_by_key(|column| column.source_index).map(to_choice).collect()
}

/// Returns the indices of the `choices` in the range `FIRST..LAST` if `search` is one, and otherwise of
/// those whose caption contains it. Letter case is ignored.
pub fn search_column_choices(choices: &[ColumnChoice], search: &str) -> Vec<usize> {
    let search = search.to_lowercase();
    let find_index =
        |name: &str| choices.iter().position(|choice| choice.name.to_lowercase() == name.trim());
    match search.split_once("..").and_then(|(first, last)| find_index(first).zip(find_index(last)))
    {
        Some((first, last)) => (first.min(last)..=first.max(last)).collect(),
        None => choices
            .iter()
            .positions(|choice| choice.caption.to_lowercase().contains(&search))
            .collect(),
    }
}
