//! The prediction of a model for one row.

use serde::{Deserialize, Serialize};

use crate::labels::Label;
use crate::linalg::argmax;

/// A callback that receives, for each row in order, its cluster and its score for every cluster.
pub(super) type ScoreCallback<'a> = &'a mut dyn FnMut(usize, &[f32]);

/// A row's predicted cluster, with the second-best cluster and a confidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub cluster: Label,
    /// The cluster with the next highest score, or `cluster` if there is no other.
    pub second_cluster: Label,
    /// The score of `cluster` as a proportion of all scores, from 0 to 1.
    pub confidence: f32,
}

/// Returns the predicted cluster of each of `predictions`.
pub fn collect_labels(predictions: &[Prediction]) -> Vec<Label> {
    predictions.iter().map(|prediction| prediction.cluster).collect()
}

impl Prediction {
    /// Applies `label_mapping`. If the predicted cluster is mapped to `None`, the second-best
    /// cluster replaces it.
    pub fn relabel_clusters(self, label_mapping: &[Option<Label>]) -> Self {
        let [cluster, second_cluster] = [self.cluster, self.second_cluster]
            .map(|label| *label_mapping.get(usize::from(label))?);
        let cluster = cluster.or(second_cluster).unwrap_or_default();
        Self { cluster, second_cluster: second_cluster.unwrap_or(cluster), ..self }
    }

    pub(super) fn from_scores(cluster: usize, scores: &[f32]) -> Self {
        let other_scores = scores
            .iter()
            .enumerate()
            .map(|(index, &score)| if index == cluster { -1.0 } else { score });
        Self {
            cluster: cluster as Label,
            second_cluster: argmax(other_scores) as Label,
            confidence: scores[cluster] / scores.iter().sum::<f32>().max(f32::MIN_POSITIVE),
        }
    }
}
