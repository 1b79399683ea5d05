//! Selects the questions, estimates their accuracy by k-fold cross-validation, and fits the
//! scorecard.

use itertools::{Itertools, izip};
use motley_table::data::Column;

use super::features::QuestionFeatures;
use crate::algorithms::discriminant::ClusterMoments;
use crate::labels::Label;
use crate::linalg::matrix::Matrix;
use crate::model::Scorecard;
use crate::preprocessing::Preprocessor;

const FOLD_COUNT: usize = 5;
/// Unless the question count is fixed, the fewest questions are used whose accuracy is within this
/// of the best.
const ACCURACY_TOLERANCE: f64 = 0.02;
/// The best accuracy is taken over at most this many questions.
const DEFAULT_MAX_QUESTION_COUNT: usize = 10;

/// Row weights, indexed by the true cluster and then by the predicted cluster.
type ConfusionMatrix = Vec<Vec<f64>>;

/// The training data and options of a [`TypingClassifier`].
pub struct TypingTask<'a> {
    /// The columns that can be questions. They must have distinct names, and one value per label.
    pub candidates: &'a [Column],
    /// The cluster of each row, below `cluster_count`.
    pub labels: &'a [Label],
    /// The weight of each row.
    pub weights: &'a [f32],
    pub cluster_count: usize,
    /// The number of questions after which forward selection stops, at least 1.
    pub max_question_count: usize,
    /// The number of questions to use, at least 1, or `None` to select it by accuracy.
    pub fixed_question_count: Option<usize>,
}

/// A scorecard on a subset of the candidate columns, with its estimated accuracy.
pub struct TypingClassifier {
    /// Indices into the candidates, in order of selection. The scorecard uses the first
    /// `validation.question_count` of them.
    pub question_indices: Vec<usize>,
    /// Converts the responses to the rows that `scorecard` scores.
    pub preprocessor: Preprocessor,
    /// The training rows, transformed by `preprocessor`.
    pub preprocessed_rows: Matrix,
    pub scorecard: Scorecard,
    pub validation: CrossValidation,
}

/// The accuracy on rows that were used neither to select the questions nor to fit their scores.
pub struct CrossValidation {
    /// The accuracy with one question, with two, and so on.
    pub cumulative_accuracies: Vec<f64>,
    /// The number of questions to use.
    pub question_count: usize,
    /// The confusion matrix for `question_count` questions, with each row (true cluster) normalized
    /// to sum to 1.
    pub confusion_matrix: Vec<Vec<f64>>,
    /// The proportion of the largest cluster, which is the accuracy without any questions.
    pub baseline_accuracy: f64,
}

impl TypingClassifier {
    /// Fits the classifier for `task`. Returns `None` if it has no candidates, or if they cannot be
    /// preprocessed.
    pub fn fit(task: &TypingTask) -> Option<Self> {
        if task.candidates.is_empty() {
            return None;
        }
        let features = QuestionFeatures::new(task.candidates, task.weights)?;
        let folds = compute_fold_moments(&features, task);
        let confusions = compute_held_out_confusions(&features, &folds, task);
        let validation = CrossValidation::from_confusions(confusions, task.fixed_question_count);

        let all_moments = merge_folds(&folds, &features, task);
        let (selection_order, discriminants) =
            features.fit_discriminants(&all_moments, task.max_question_count);
        // The preprocessor reorders the columns, with the numeric ones first.
        let find_candidate = |&column_index: &usize| {
            let name = features.preprocessor.iter_column_names().nth(column_index)?;
            task.candidates.iter().position(|candidate| candidate.name == name)
        };
        let question_indices = selection_order.iter().filter_map(find_candidate).collect_vec();
        let questions = question_indices[..validation.question_count]
            .iter()
            .map(|&index| task.candidates[index].clone())
            .collect_vec();
        let QuestionFeatures { preprocessor, preprocessed_rows, .. } =
            QuestionFeatures::new(&questions, task.weights)?;
        let scorecard =
            features.build_scorecard(&discriminants[validation.question_count - 1], &preprocessor);
        Some(Self { question_indices, preprocessor, preprocessed_rows, scorecard, validation })
    }
}

impl CrossValidation {
    /// Summarizes `confusions`, which has one matrix for each question count from 1.
    fn from_confusions(
        mut confusions: Vec<ConfusionMatrix>,
        fixed_question_count: Option<usize>,
    ) -> Self {
        let sizes = confusions[0].iter().map(|row| row.iter().sum::<f64>()).collect_vec();
        let total_weight: f64 = sizes.iter().sum();
        let compute_accuracy = |confusion: &ConfusionMatrix| {
            (0..sizes.len()).map(|cluster| confusion[cluster][cluster]).sum::<f64>() / total_weight
        };
        let accuracies = confusions.iter().map(compute_accuracy).collect_vec();
        let best_accuracy =
            accuracies.iter().take(DEFAULT_MAX_QUESTION_COUNT).copied().fold(0.0, f64::max);
        let sufficient_count = accuracies
            .iter()
            .position(|&accuracy| accuracy >= best_accuracy - ACCURACY_TOLERANCE)
            .map_or(1, |index| index + 1);
        let question_count = fixed_question_count.unwrap_or(sufficient_count).min(accuracies.len());
        let normalize_row = |(row, size): (&Vec<f64>, &f64)| {
            row.iter().map(|weight| weight / size.max(f64::MIN_POSITIVE)).collect()
        };
        Self {
            cumulative_accuracies: accuracies,
            question_count,
            confusion_matrix: confusions
                .swap_remove(question_count - 1)
                .iter()
                .zip(&sizes)
                .map(normalize_row)
                .collect(),
            baseline_accuracy: sizes.iter().copied().fold(0.0, f64::max) / total_weight,
        }
    }
}

/// Iterates over the fold index, features, label and weight of each row.
fn iter_fold_rows(
    features: &QuestionFeatures,
    task: &TypingTask,
) -> impl Iterator<Item = (usize, Vec<f64>, Label, f64)> {
    let weights = task.weights.iter().copied().map(f64::from);
    izip!((0..FOLD_COUNT).cycle(), features.iter_rows(), task.labels.iter().copied(), weights)
}

fn compute_fold_moments(features: &QuestionFeatures, task: &TypingTask) -> Vec<ClusterMoments> {
    let mut folds =
        vec![ClusterMoments::new(task.cluster_count, features.feature_count()); FOLD_COUNT];
    for (fold_index, row, label, weight) in iter_fold_rows(features, task) {
        folds[fold_index].add_row(&row, label, weight);
    }
    folds
}

fn merge_folds<'a>(
    folds: impl IntoIterator<Item = &'a ClusterMoments>,
    features: &QuestionFeatures,
    task: &TypingTask,
) -> ClusterMoments {
    let empty_moments = ClusterMoments::new(task.cluster_count, features.feature_count());
    folds.into_iter().fold(empty_moments, ClusterMoments::merge_moments)
}

/// Returns the confusion matrix for each question count from 1. The rows of each fold are predicted
/// with the questions and discriminants of the other folds.
fn compute_held_out_confusions(
    features: &QuestionFeatures,
    folds: &[ClusterMoments],
    task: &TypingTask,
) -> Vec<ConfusionMatrix> {
    let fit_without_fold = |fold_index: usize| {
        let training_folds = folds[..fold_index].iter().chain(&folds[fold_index + 1..]);
        let moments = merge_folds(training_folds, features, task);
        features.fit_discriminants(&moments, task.max_question_count).1
    };
    let discriminants_by_fold = (0..FOLD_COUNT).map(fit_without_fold).collect_vec();
    let empty_confusion = vec![vec![0.0; task.cluster_count]; task.cluster_count];
    let mut confusions = vec![empty_confusion; discriminants_by_fold[0].len()];
    for (fold_index, row, label, weight) in iter_fold_rows(features, task) {
        for (discriminant, confusion) in
            discriminants_by_fold[fold_index].iter().zip(&mut confusions)
        {
            confusion[usize::from(label)][discriminant.predict(&row)] += weight;
        }
    }
    confusions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::argmax;

    const ROW_COUNT: u16 = 60;

    fn create_labels() -> Vec<Label> {
        (0..ROW_COUNT).map(|row| Label::from(row >= 40)).collect()
    }

    /// Returns a categorical column that determines the labels, and a numeric column of noise.
    fn create_candidates() -> [Column; 2] {
        let tickets = create_labels().into_iter().map(|label| ["app", "paper"][usize::from(label)]);
        let noise = (0..ROW_COUNT).map(|row| f64::from(row % 7));
        [Column::categories("ticket", tickets), Column::numbers("noise", noise)]
    }

    fn fit_classifier(
        candidates: &[Column],
        fixed_question_count: Option<usize>,
    ) -> Option<TypingClassifier> {
        TypingClassifier::fit(&TypingTask {
            candidates,
            labels: &create_labels(),
            weights: &[1.0; ROW_COUNT as usize],
            cluster_count: 2,
            max_question_count: 20,
            fixed_question_count,
        })
    }

    #[test]
    fn single_sufficient_question_is_selected() {
        let TypingClassifier { question_indices, preprocessed_rows, scorecard, validation, .. } =
            fit_classifier(&create_candidates(), None).unwrap();
        assert_eq!((question_indices, validation.question_count), (vec![0, 1], 1));
        assert_eq!(validation.confusion_matrix, [[1.0, 0.0], [0.0, 1.0]]);
        assert_eq!(validation.baseline_accuracy, 40.0 / 60.0);
        let predictions =
            preprocessed_rows.iter().map(|row| argmax(scorecard.compute_scores(row)) as Label);
        assert_eq!(predictions.collect_vec(), create_labels());
    }

    #[test]
    fn fixed_question_count_is_capped_at_candidate_count() {
        let classifier = fit_classifier(&create_candidates(), Some(5)).unwrap();
        assert_eq!(
            (classifier.validation.question_count, classifier.scorecard.items.len()),
            (2, 2)
        );
    }

    #[test]
    fn fit_requires_a_candidate() {
        assert!(fit_classifier(&[], None).is_none());
    }
}
