//! Builds the typing tool of a session's clusters: selects the rows and candidate columns for
//! [`TypingClassifier`], and converts the result to a saved model.

use itertools::Itertools;
use motley_cluster::embedding::{EmbeddingKind, EmbeddingTransform};
use motley_cluster::labels::Label;
use motley_cluster::model::{Classifier, Model, OutlierBounds, SavedModel, TrainingBaseline};
use motley_cluster::preprocessing::{Encoding, Sample};
use motley_cluster::random::WeightedSubsample;
use motley_cluster::typing_tool::{TypingClassifier, TypingTask};
use motley_table::data::{Column, Kind};
use motley_table::read::{ParsedColumn, SemanticType, TypeReason};
use serde::{Deserialize, Serialize};

use super::query::Query;
use super::{DisclosedClusters, Session, export_model};
use crate::explanation::ClusterProfile;
use crate::settings::{MAX_QUESTION_COUNT, MethodId};

/// The most informative columns are candidates, up to this many encoded features in total.
const MAX_FEATURE_COUNT: usize = 250;

/// A model that predicts clusters from a few questions, with its estimated accuracy.
pub struct TypingTool {
    pub accuracy: TypingToolAccuracy,
    /// The model, whose classifier is a scorecard.
    pub model: SavedModel,
}

/// Cross-validated accuracy, measured on rows that were used neither to select the questions nor to
/// fit their scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypingToolAccuracy {
    /// Each question's title, and the accuracy using that question and all earlier ones.
    pub cumulative_accuracies: Vec<(String, f64)>,
    /// The number of questions that the tool uses.
    pub question_count: usize,
    /// The clusters that the tool assigns. Very small clusters are omitted, because their scores
    /// would disclose their rows' values.
    pub cluster_indices: Vec<usize>,
    /// The confusion matrix of those clusters, with each row (true cluster) normalized to sum to 1.
    pub confusion_matrix: Vec<Vec<f64>>,
    /// The proportion of the largest cluster, which is the accuracy without any questions.
    pub baseline_accuracy: f64,
}

/// A query for the accuracy of the typing tool for this method's clusters.
#[derive(Serialize, Deserialize)]
pub struct EvaluateTypingToolQuery(pub MethodId);

impl Query for EvaluateTypingToolQuery {
    type Output = TypingToolAccuracy;

    fn execute(&self, session: &mut Session) -> Option<TypingToolAccuracy> {
        Some(TypingTool::new(session, self.0, &[])?.accuracy)
    }
}

impl TypingTool {
    /// A column with more levels than this is not suitable as a question.
    pub const MAX_LEVEL_COUNT: usize = 15;

    /// Builds the typing tool for the clusters of `method`. Returns `None` unless there are at
    /// least two disclosed clusters and one suitable column. `profiles` are the clusters, with the
    /// names to store in the model.
    pub fn new(
        session: &mut Session,
        method: MethodId,
        profiles: &[ClusterProfile],
    ) -> Option<Self> {
        let explanation = session.get_explanation(method)?;
        let (prepared_data, dataset, clusters) = (
            session.get_prepared_data()?,
            session.dataset(),
            session.report().get_clusters(method)?,
        );
        let disclosed_clusters = DisclosedClusters::from_sizes(&clusters.sizes);
        let cluster_count = Some(disclosed_clusters.indices.len()).filter(|&count| count > 1)?;
        let predictions = session.get_solution(method)?.predictions.iter().enumerate();
        let (sample_indices, labels): (Vec<_>, Vec<_>) = predictions
            .filter_map(|(index, prediction)| {
                Some((index, disclosed_clusters.get_disclosed_label(prediction.cluster)?))
            })
            .unzip();
        let [weights, frequencies] =
            [&prepared_data.sample.weights, &prepared_data.sample.frequencies]
                .map(|values| sample_indices.iter().map(|&index| values[index]).collect_vec());
        let row_indices = sample_indices
            .iter()
            .map(|&index| prepared_data.points.row_indices[index] as usize)
            .collect_vec();
        let used_columns = explanation
            .columns
            .iter()
            .filter(|column| column.is_used)
            .map(|column| &dataset.columns[column.index]);
        let mut candidates = collect_candidate_columns(used_columns, &row_indices);
        if !disclosed_clusters.is_complete() {
            // This removes the levels that only the suppressed rows have.
            candidates = candidates.iter().map(|column| column.mask_rows(|_| false)).collect();
        }
        let TypingClassifier {
            preprocessor,
            preprocessed_rows,
            scorecard,
            question_indices,
            validation,
        } = TypingClassifier::fit(&TypingTask {
            candidates: &candidates,
            labels: &labels,
            weights: &weights,
            cluster_count,
            max_question_count: MAX_QUESTION_COUNT,
            fixed_question_count: session.settings().questions,
        })?;
        let titles = question_indices.iter().map(|&index| candidates[index].title().to_owned());
        let accuracy = TypingToolAccuracy {
            cumulative_accuracies: titles.zip(validation.cumulative_accuracies).collect(),
            question_count: validation.question_count,
            cluster_indices: disclosed_clusters.indices.clone(),
            confusion_matrix: validation.confusion_matrix,
            baseline_accuracy: validation.baseline_accuracy,
        };
        let all_rows =
            WeightedSubsample { indices: (0..labels.len()).collect(), weights: weights.clone() };
        let sample =
            Sample::new(&preprocessor, preprocessed_rows, all_rows, &weights, &frequencies);
        let get_parse_options = |name: &str| {
            let mut parse_options = dataset.find_column(name)?.to_parse_options();
            let candidate = candidates.iter().find(|candidate| candidate.name == name)?;
            parse_options.order.retain(|level| candidate.levels().contains(level));
            Some(parse_options)
        };

        let model = SavedModel {
            method: "Typing tool".to_owned(),
            parse_options: preprocessor.iter_column_names().filter_map(get_parse_options).collect(),
            preprocessor,
            model: Model {
                encoding: Encoding::Prepared,
                classifier: Classifier::Scorecard(scorecard),
            },
            label_mapping: disclosed_clusters
                .indices
                .iter()
                .map(|&cluster| Some(cluster as Label))
                .collect(),
            embedding_kind: EmbeddingKind::Famd,
            embedding_transform: EmbeddingTransform::from_famd(&sample),
            outlier_bounds: OutlierBounds::fit(&sample, &labels, &[]),
            baseline: TrainingBaseline::default(),
            derived: None,
            ..export_model(session, method, profiles)?
        };
        Some(Self { accuracy, model })
    }
}

/// Returns those of `columns` that are suitable as questions, restricted to `row_indices`. Dates,
/// times, options of lists and computed values are omitted, because a spreadsheet lookup cannot score
/// them.
fn collect_candidate_columns<'a>(
    columns: impl Iterator<Item = &'a ParsedColumn>,
    row_indices: &[usize],
) -> Vec<Column> {
    let mut feature_count = 0;
    let suitable_columns = columns.filter(|column| {
        matches!(column.kind, Kind::Number | Kind::Category | Kind::Ordered)
            && !matches!(column.reason, TypeReason::Formula(_))
            && !column.has_numeric_adjustments()
            && column.semantic_type != Some(SemanticType::MultiSelectOption)
            && column.levels().len() <= TypingTool::MAX_LEVEL_COUNT
    });
    let is_within_limit = |column: &&ParsedColumn| {
        feature_count += if column.kind == Kind::Category { column.levels().len() } else { 1 };
        feature_count <= MAX_FEATURE_COUNT
    };
    let iter_rows = || row_indices.iter().copied().map(Some);
    suitable_columns
        .take_while(is_within_limit)
        .map(|column| column.with_values(column.values.select_rows(iter_rows())))
        .filter(|column| column.values.vary())
        .collect()
}
