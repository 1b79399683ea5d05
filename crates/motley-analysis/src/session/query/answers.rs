//! The query for a cluster's typical answers. They are single rows, so no export contains them.

use serde::{Deserialize, Serialize};

use super::Query;
use crate::explanation::TextIndex;
use crate::session::Session;
use crate::settings::MethodId;

const MAX_ANSWER_BYTES: usize = 300;

/// A query for the typical answers of this method's cluster at this index. It returns the title of
/// each free-text column that has any, with the answers.
#[derive(Serialize, Deserialize)]
pub struct ListTypicalAnswersQuery(pub MethodId, pub usize);

impl Query for ListTypicalAnswersQuery {
    type Output = Vec<(String, Vec<String>)>;

    fn execute(&self, session: &mut Session) -> Option<Self::Output> {
        let (&Self(method, cluster), dataset) = (self, session.dataset());
        let text_columns =
            Some(dataset.list_text_columns(session.settings())).filter(|all| !all.is_empty())?;
        let labels =
            session.get_assignment(method)?.collect_row_labels(session.get_prepared_data()?);
        let list_answers = |(column_index, text_index): (usize, &TextIndex)| {
            let get_answer = |row: usize| {
                let answer = dataset.source_table.get_cell(row, column_index).trim();
                let (start, rest) = answer.split_at(answer.floor_char_boundary(MAX_ANSWER_BYTES));
                format!("{start}{}", if rest.is_empty() { "" } else { "…" })
            };
            let answers = Vec::from_iter(
                text_index.find_typical_rows(&labels, cluster).into_iter().map(get_answer),
            );
            (!answers.is_empty())
                .then(|| (dataset.columns[column_index].title().to_owned(), answers))
        };
        Some(text_columns.into_iter().filter_map(list_answers).collect())
    }
}
