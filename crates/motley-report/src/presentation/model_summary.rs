//! Descriptions of a saved model: its summary, its accuracy and the data that it discloses.

use motley_analysis::session::query::Query;
use motley_analysis::session::{Session, TypingToolAccuracy, export_model};
use motley_analysis::settings::MethodId;
use motley_cluster::embedding::EmbeddingTransform;
use motley_cluster::model::{SavedCluster, SavedEntities, SavedModel, TrainingBaseline};
use serde::{Deserialize, Serialize};

use crate::text::{format_list, format_percent, format_thousands, pluralize, quote_name};

/// A summary of a saved model: its method, clusters and input columns.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCard {
    pub method: String,
    pub clusters: Vec<SavedCluster>,
    pub columns: Vec<String>,
}

impl ModelCard {
    /// Summarizes `saved_model`.
    pub fn new(saved_model: &SavedModel) -> Self {
        Self {
            method: saved_model.method.clone(),
            clusters: saved_model.clusters.clone(),
            columns: saved_model
                .list_required_columns()
                .into_iter()
                .map(|(name, _)| name.to_owned())
                .collect(),
        }
    }
}

/// A query for the disclosure statement that the user sees before saving a method's model.
#[derive(Serialize, Deserialize)]
pub struct ModelDisclosureQuery(pub MethodId);

impl Query for ModelDisclosureQuery {
    type Output = String;

    fn execute(&self, session: &mut Session) -> Option<String> {
        Some(describe_disclosure(&export_model(session, self.0, &[])?))
    }
}

/// Describes the typing tool's accuracy on held-out rows, compared with the accuracy without any
/// questions.
pub fn describe_accuracy(
    TypingToolAccuracy { cumulative_accuracies, question_count, baseline_accuracy, .. }: &TypingToolAccuracy,
) -> String {
    format!(
        "With {}, the typing tool assigns {} of new rows to the correct group. Always choosing the largest group would be correct for {}.",
        pluralize(*question_count, "question"),
        format_percent(cumulative_accuracies[question_count - 1].1),
        format_percent(*baseline_accuracy)
    )
}

/// Describes the data that anyone with the file of `saved_model` can obtain from it.
pub fn describe_disclosure(saved_model: &SavedModel) -> String {
    let landmark_count =
        if let EmbeddingTransform::Landmarks { rows, .. } = &saved_model.embedding_transform {
            rows.len()
        } else {
            0
        };
    let row_sentence = match saved_model.model.classifier.count_stored_rows() {
        0 => {
            "It holds no row of the table, though the averages of a group of one row are that row."
                .to_owned()
        }
        stored_count if landmark_count == 0 => format!(
            "It also holds the values of {} in those columns, which it uses to assign new rows.",
            pluralize(stored_count, "real row")
        ),
        stored_count => format!(
            "It also holds the values in those columns of {} that assign new rows and of {} that position them on the map. Protect it as you would the table.",
            pluralize(stored_count, "real row"),
            format_thousands(landmark_count),
        ),
    };
    let fingerprint_sentence = match saved_model.model.classifier.count_stored_hashes() {
        0 => String::new(),
        stored_count => format!(
            " It holds fingerprints of {}, by which anyone who knows or guesses such a row's values can confirm them.",
            pluralize(stored_count, "fitted row")
        ),
    };
    let TrainingBaseline { outcomes, totals, descriptive_columns, survival, row_weights, .. } =
        &saved_model.baseline;
    let outcome_exception =
        (!outcomes.is_empty() || survival.is_some()).then_some("each group's outcomes");
    let name_exception =
        (!totals.is_empty() || !descriptive_columns.is_empty() || row_weights.is_some())
            .then_some("the names of those that have a role");
    let exceptions = outcome_exception.into_iter().chain(name_exception).collect::<Vec<_>>();
    let exception_clause = if exceptions.is_empty() {
        String::new()
    } else {
        format!(" but {}", format_list(&exceptions))
    };
    let closing_sentence = match &saved_model.entities {
        None => format!(
            "It holds nothing of the columns that were excluded{exception_clause}, and no filter: it gives every new row a group."
        ),
        Some(SavedEntities { aggregation, members, excluded }) => format!(
            "It also holds how lines are filtered and summarised, any outcomes, and all {} values of {} with any groups, to tell who has moved. Protect it as you would that list.",
            format_thousands(members.len() + excluded.len()),
            quote_name(&aggregation.entity_column)
        ),
    };
    format!(
        "The model holds the names of the {} in use, with their levels, lowest and highest values, quantiles and averages, and each group's name, size and averages. {row_sentence}{fingerprint_sentence} {closing_sentence}",
        pluralize(saved_model.preprocessor.column_count(), "column"),
    )
}
