//! The soft assignment of one row, and how edit steps transform it.

use crate::labels::Label;
use crate::linalg::argmax;

/// A row's cluster, and its unnormalized score for every cluster.
pub(crate) struct SoftAssignment {
    pub cluster: usize,
    pub scores: Vec<f32>,
}

impl SoftAssignment {
    /// Applies `label_mapping`, summing the scores of merged clusters. If the row's cluster is
    /// mapped to `None`, the row moves to the cluster with the highest score.
    pub(crate) fn relabel_clusters(&mut self, label_mapping: &[Option<Label>]) {
        let cluster_count =
            label_mapping.iter().flatten().max().map_or(1, |&max_label| usize::from(max_label) + 1);
        let mut scores = vec![0.0; cluster_count];
        for (new_label, score) in label_mapping.iter().zip(&self.scores) {
            if let Some(new_label) = *new_label {
                scores[usize::from(new_label)] += score;
            }
        }
        let mapped_cluster = label_mapping.get(self.cluster).copied().flatten().map(usize::from);
        *self = Self { cluster: mapped_cluster.unwrap_or_else(|| argmax(&scores)), scores };
    }

    /// Replaces `cluster` with the clusters of `split_assignment`, dividing its score in proportion
    /// to theirs.
    pub(crate) fn split_cluster(&mut self, cluster: usize, split_assignment: &Self) {
        let scale = self.scores[cluster]
            / split_assignment.scores.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        self.scores
            .splice(cluster..=cluster, split_assignment.scores.iter().map(|score| score * scale));
        self.cluster += if self.cluster == cluster {
            split_assignment.cluster
        } else {
            usize::from(self.cluster > cluster)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cluster_edits_preserve_total_score() {
        let mut assignment = SoftAssignment { cluster: 2, scores: vec![0.25, 0.25, 0.5] };
        assignment.relabel_clusters(&[Some(0), Some(1), Some(0)]);
        assert_eq!((assignment.cluster, &assignment.scores[..]), (0, &[0.75, 0.25][..]));
        assignment.split_cluster(0, &SoftAssignment { cluster: 1, scores: vec![1.0, 2.0] });
        assert_eq!((assignment.cluster, &assignment.scores[..]), (1, &[0.25, 0.5, 0.25][..]));
    }
}
