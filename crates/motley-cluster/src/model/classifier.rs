//! Fitted models, which predict the cluster of any prepared row.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::knn::KnnClassifier;
use super::prediction::ScoreCallback;
use super::soft_assignment::SoftAssignment;
use super::{Prediction, Scorecard};
use crate::algorithms::gaussian_mixture::{GaussianMixture, PosteriorEvaluator};
use crate::algorithms::k_means::{CentroidFit, fit_k_prototypes};
use crate::algorithms::kamila::KamilaModel;
use crate::algorithms::latent_class::LatentClassModel;
use crate::distance::metric::Metric;
use crate::labels::{Label, count_clusters};
use crate::linalg::argmax;
use crate::linalg::matrix::{Matrix, hash_row};
use crate::preprocessing::{Encoding, Sample, Standardizer};
use crate::random::Seed;

/// Number of rows encoded at a time, which bounds the memory used by one-hot encoding.
const BATCH_ROW_COUNT: usize = 1_024;
/// Centers whose distances differ by at most this relative amount are tied, and the first wins.
/// Otherwise rounding would decide, and a database rounds differently.
pub const RELATIVE_TIE_TOLERANCE: f32 = 1e-5;

/// A fitted clustering model: an encoding of prepared rows, and a classifier of the encoded rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub encoding: Encoding,
    pub classifier: Classifier,
}

/// The rule that assigns an encoded row to a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Classifier {
    /// Assigns a row to its nearest center.
    NearestCenter { metric: Metric, centers: Matrix },
    /// Assigns a training row its fitted label, and any other row the label that its nearest
    /// neighbors vote for.
    Knn(KnnClassifier),
    /// Assigns a row to its most probable latent class. `exceptions` holds the sorted hashes and
    /// labels of the training rows whose fitted label differs from that class.
    LatentClass { mixture: LatentClassModel, exceptions: Vec<(u64, Label)> },
    /// Assigns a row to its most probable cluster under a Gaussian mixture. `component_labels` maps
    /// each component to its cluster.
    GaussianMixture { mixture: GaussianMixture, component_labels: Vec<Label> },
    /// Assigns a row to the cluster with the highest KAMILA likelihood.
    Kamila(KamilaModel),
    /// Assigns a row to the cluster with the highest total score.
    Scorecard(Scorecard),
    /// Applies `model`, and then the edits in `steps`.
    Edited { model: Box<Model>, steps: Vec<EditStep> },
}

/// An edit of a model's clusters, which also applies to new rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EditStep {
    /// Maps each label to a new label. Clusters with the same new label merge, and the rows of a
    /// cluster mapped to `None` go to their next best cluster.
    Relabel(Vec<Option<Label>>),
    /// Splits `cluster` with a two-cluster `model` on `columns`. Higher labels increase by 1.
    Split { cluster: Label, columns: Vec<usize>, model: Box<Model> },
}

impl Model {
    /// Creates a nearest-center model from a k-means or k-prototypes fit of rows encoded by
    /// `encoding`.
    pub(crate) fn from_centers(
        encoding: Encoding,
        CentroidFit { metric, centers, .. }: CentroidFit,
    ) -> Self {
        Self { encoding, classifier: Classifier::NearestCenter { metric, centers } }
    }

    /// Fits k-prototypes with standardized numeric columns, as an initialization or fallback for
    /// other methods.
    pub(crate) fn fit_k_prototypes(sample: &Sample, k: usize, seed: Seed) -> Self {
        let encoding = Encoding::Standardized(Standardizer::fit(sample));
        let rows = encoding.transform(&sample.rows);
        let fit =
            fit_k_prototypes(&rows, &sample.weights, sample.get_categorical_weights(), k, seed);
        Self::from_centers(encoding, fit)
    }

    /// Creates a model that applies `mixture` to prepared rows.
    pub(crate) fn from_latent_class(mixture: LatentClassModel) -> Self {
        Self {
            encoding: Encoding::Prepared,
            classifier: Classifier::LatentClass { mixture, exceptions: Vec::new() },
        }
    }

    /// Creates a model that preserves the `labels` of `sample`, and classifies other rows by their
    /// nearest neighbors under `metric`.
    pub(crate) fn from_neighbors(
        sample: &Sample,
        labels: &[Label],
        metric: Metric,
        seed: Seed,
    ) -> Self {
        let knn = KnnClassifier::new(&sample.rows, &sample.weights, labels, metric, seed);
        Self { encoding: Encoding::Prepared, classifier: Classifier::Knn(knn) }
    }

    /// Returns this model with `step` appended to its edits.
    pub fn with_edit_step(self, step: EditStep) -> Self {
        let (model, mut steps) = match self.classifier {
            Classifier::Edited { model, steps } => (model, steps),
            _ => (self.into(), Vec::new()),
        };
        steps.push(step);
        Self { encoding: Encoding::Prepared, classifier: Classifier::Edited { model, steps } }
    }

    /// Removes an undersized `cluster`, whose rows are then assigned to the remaining clusters.
    /// Their labels may change.
    ///
    /// # Panics
    /// Panics for a scorecard or an edited model.
    pub fn remove_cluster(mut self, cluster: Label) -> Self {
        match &mut self.classifier {
            Classifier::NearestCenter { centers, .. } => {
                let remaining_indices =
                    (0..centers.len()).filter(|&index| index != usize::from(cluster));
                *centers = centers.select_rows(&remaining_indices.collect_vec());
            }
            Classifier::Knn(knn) => knn.remove_cluster(cluster),
            Classifier::LatentClass { mixture, exceptions } => {
                mixture.disable_class(cluster.into());
                exceptions.retain(|&(_, label)| label != cluster);
            }
            Classifier::GaussianMixture { mixture, component_labels } => {
                for component in component_labels.iter().positions(|&label| label == cluster).rev()
                {
                    mixture.remove_component(component);
                }
                component_labels.retain(|&label| label != cluster);
            }
            Classifier::Kamila(kamila) => _ = kamila.clusters.remove(cluster.into()),
            Classifier::Scorecard(_) | Classifier::Edited { .. } => {
                unreachable!(
                    "undersized clusters are removed before edits or scorecards are created"
                )
            }
        }
        self
    }

    /// Predicts the cluster of each of `prepared_rows`. A row's prediction does not depend on the
    /// other rows.
    pub fn predict(&self, prepared_rows: &Matrix) -> Vec<Prediction> {
        let mut predictions = Vec::with_capacity(prepared_rows.len());
        for batch in prepared_rows.iter_batches(BATCH_ROW_COUNT) {
            self.score_rows(&batch, &mut |cluster, scores| {
                predictions.push(Prediction::from_scores(cluster, scores));
            });
        }
        predictions
    }

    fn score_rows(&self, prepared_rows: &Matrix, on_row: ScoreCallback) {
        let rows = self.encoding.transform(prepared_rows);
        match &self.classifier {
            Classifier::NearestCenter { metric, centers } => {
                score_nearest_centers(metric, centers, &rows, on_row)
            }
            Classifier::Knn(knn) => knn.score_rows(&rows, on_row),
            Classifier::LatentClass { mixture, exceptions } => {
                score_latent_classes(mixture, exceptions, &rows, on_row)
            }
            Classifier::GaussianMixture { mixture, component_labels } => {
                score_gaussian_mixture(mixture, component_labels, &rows, on_row)
            }
            Classifier::Kamila(kamila) => score_by_log_odds(
                &rows,
                |row| kamila.compute_log_likelihoods(row).collect(),
                on_row,
            ),
            Classifier::Scorecard(scorecard) => score_by_log_odds(
                &rows,
                |row| scorecard.compute_scores(row).iter().map(|&score| score as f32).collect(),
                on_row,
            ),
            Classifier::Edited { model, steps } => score_with_edits(model, steps, &rows, on_row),
        }
    }

    /// Returns, for each of `prepared_rows`, its score for each cluster as a proportion of their sum.
    /// For a mixture, these are the posterior probabilities. `label_mapping` renumbers the clusters.
    pub fn predict_probabilities(
        &self,
        prepared_rows: &Matrix,
        label_mapping: &[Option<Label>],
    ) -> Vec<Vec<f32>> {
        let normalize_scores = |mut assignment: SoftAssignment| {
            assignment.relabel_clusters(label_mapping);
            let sum = assignment.scores.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            assignment.scores.iter().map(|score| score / sum).collect()
        };
        let batches = prepared_rows.iter_batches(BATCH_ROW_COUNT);
        batches
            .flat_map(|batch| self.compute_soft_assignments(&batch))
            .map(normalize_scores)
            .collect()
    }

    /// Returns the predicted label of each of `prepared_rows`.
    pub fn predict_labels(&self, prepared_rows: &Matrix) -> Vec<Label> {
        super::prediction::collect_labels(&self.predict(prepared_rows))
    }

    /// Returns the number of clusters to which at least one row of `sample` is assigned.
    pub(crate) fn count_nonempty_clusters(&self, sample: &Sample) -> usize {
        self.predict_labels(&sample.rows).iter().unique().count()
    }

    fn compute_soft_assignments(&self, prepared_rows: &Matrix) -> Vec<SoftAssignment> {
        let mut assignments = Vec::new();
        self.score_rows(prepared_rows, &mut |cluster, scores| {
            assignments.push(SoftAssignment { cluster, scores: scores.to_vec() });
        });
        assignments
    }
}

impl Classifier {
    /// Returns whether this classifier, or one that it contains, is a k-NN classifier and therefore
    /// stores many training rows.
    pub fn uses_knn(&self) -> bool {
        match self {
            Self::Edited { model, steps } => iter_classifiers(model, steps).any(Self::uses_knn),
            other => matches!(other, Self::Knn(_)),
        }
    }

    /// Returns the number of training rows stored. Medoids count as rows, but means and modes do
    /// not.
    pub fn count_stored_rows(&self) -> usize {
        match self {
            Self::NearestCenter { metric: Metric::Gower { .. }, centers } => centers.len(),
            Self::Knn(knn) => knn.reference_row_count(),
            Self::Edited { model, steps } => {
                iter_classifiers(model, steps).map(Self::count_stored_rows).sum()
            }
            _ => 0,
        }
    }

    /// Returns the number of training-row hashes stored.
    pub fn count_stored_hashes(&self) -> usize {
        match self {
            Self::NearestCenter { .. }
            | Self::GaussianMixture { .. }
            | Self::Kamila(_)
            | Self::Scorecard(_) => 0,
            Self::Knn(knn) => knn.hash_count(),
            Self::LatentClass { exceptions, .. } => exceptions.len(),
            Self::Edited { model, steps } => {
                iter_classifiers(model, steps).map(Self::count_stored_hashes).sum()
            }
        }
    }
}

impl EditStep {
    /// Creates the step that merges the higher label of `pair` into the lower one, among
    /// `cluster_count` clusters.
    pub fn from_merged_pair(cluster_count: usize, pair: [usize; 2]) -> Self {
        let (target_cluster, source_cluster) = (pair[0].min(pair[1]), pair[0].max(pair[1]));
        let map_label = |cluster| {
            if cluster == source_cluster {
                target_cluster
            } else {
                cluster - usize::from(cluster > source_cluster)
            }
        };
        Self::Relabel((0..cluster_count).map(|cluster| Some(map_label(cluster) as Label)).collect())
    }
}

/// Iterates over the classifiers of `model` and of the split models in `steps`.
fn iter_classifiers<'a>(
    model: &'a Model,
    steps: &'a [EditStep],
) -> impl Iterator<Item = &'a Classifier> {
    let split_classifiers = steps.iter().filter_map(|step| match step {
        EditStep::Split { model, .. } => Some(&model.classifier),
        EditStep::Relabel(_) => None,
    });
    [&model.classifier].into_iter().chain(split_classifiers)
}

fn score_with_edits(model: &Model, steps: &[EditStep], rows: &Matrix, on_row: ScoreCallback) {
    let mut assignments = model.compute_soft_assignments(rows);
    for step in steps {
        match step {
            EditStep::Relabel(label_mapping) => {
                for assignment in &mut assignments {
                    assignment.relabel_clusters(label_mapping);
                }
            }
            EditStep::Split { cluster, columns, model } => {
                let split_assignments =
                    model.compute_soft_assignments(&rows.select_columns(columns));
                for (assignment, split_assignment) in assignments.iter_mut().zip(split_assignments)
                {
                    assignment.split_cluster((*cluster).into(), &split_assignment);
                }
            }
        }
    }
    for assignment in assignments {
        on_row(assignment.cluster, &assignment.scores);
    }
}

fn score_latent_classes(
    mixture: &LatentClassModel,
    exceptions: &[(u64, Label)],
    rows: &Matrix,
    on_row: ScoreCallback,
) {
    for row in rows.iter() {
        let probabilities = mixture.predict_probabilities(row);
        let exception = exceptions.binary_search_by(|(hash, _)| hash.cmp(&hash_row(row)));
        let cluster = exception.map(|index| exceptions[index].1.into());
        on_row(cluster.unwrap_or_else(|_| argmax(&probabilities)), &probabilities);
    }
}

fn score_gaussian_mixture(
    mixture: &GaussianMixture,
    component_labels: &[Label],
    rows: &Matrix,
    on_row: ScoreCallback,
) {
    let (mut posterior, mut probabilities) =
        (PosteriorEvaluator::new(mixture), vec![0.0; count_clusters(component_labels)]);
    for row in rows.iter() {
        posterior.compute_responsibilities(row);
        probabilities.fill(0.0);
        for (&cluster, &responsibility) in component_labels.iter().zip(&posterior.responsibilities)
        {
            probabilities[usize::from(cluster)] += responsibility as f32;
        }
        on_row(argmax(&probabilities), &probabilities);
    }
}

fn score_by_log_odds(
    rows: &Matrix,
    compute_log_odds: impl Fn(&[f32]) -> Vec<f32>,
    on_row: ScoreCallback,
) {
    for row in rows.iter() {
        let scores = compute_log_odds(row);
        let best_cluster = argmax(&scores);
        on_row(
            best_cluster,
            &scores.iter().map(|score| libm::expf(score - scores[best_cluster])).collect_vec(),
        );
    }
}

/// Scores are proportional to the inverse fourth power of the distance, as in fuzzy c-means with a
/// fuzzifier of 1.5.
fn score_nearest_centers(metric: &Metric, centers: &Matrix, rows: &Matrix, on_row: ScoreCallback) {
    let kernel = metric.build_kernel(rows);
    let distances: Vec<_> = centers.iter().map(|center| kernel.compute_distances(center)).collect();
    let is_squared = matches!(metric, Metric::Prototype { .. });
    let mut scores = Vec::new();
    for row in 0..rows.len() {
        let min_distance =
            distances.iter().fold(f32::INFINITY, |min_distance, center_distances| {
                center_distances[row].min(min_distance)
            });
        scores.clear();
        scores.extend(distances.iter().map(|center_distances| {
            let ratio = if center_distances[row] <= min_distance * (1.0 + RELATIVE_TIE_TOLERANCE) {
                1.0
            } else {
                min_distance / center_distances[row]
            };
            let ratio = if is_squared { ratio } else { ratio * ratio };
            ratio * ratio
        }));
        on_row(argmax(&scores), &scores);
    }
}
