//! Small-cluster suppression for files that are shared without the rows.
//!
//! Blanking a small cluster's statistics is insufficient, because they can be derived from the
//! total and the other clusters. Every statistic is therefore recomputed without its rows, and only
//! its row count is disclosed.

use std::fmt::Display;

use itertools::Itertools;
use motley_analysis::explanation::{
    ClusterProfile, ColumnCrosstab, Complement, Crosstab, Explanation, MIN_REPORTABLE_ROW_COUNT,
    ProfileCell, SampleSize,
};
use motley_analysis::session::{ClusteringSummary, DisclosedClusters, Session};
use motley_cluster::labels::Label;

use crate::text::{format_list, redact_cluster_names};

/// The rows of the clusters that are too small to disclose.
pub struct SuppressedRows<'a> {
    clusters: &'a ClusteringSummary,
    disclosed_clusters: DisclosedClusters,
    /// The cluster of every row of the table.
    labels: Vec<Option<Label>>,
}

impl<'a> SuppressedRows<'a> {
    /// Determines the suppressed rows from the sizes of `clusters` and the row `labels`. Returns
    /// `None` if every cluster can be disclosed.
    pub(crate) fn from_clusters(
        clusters: &'a ClusteringSummary,
        labels: Vec<Option<Label>>,
    ) -> Option<Self> {
        let disclosed_clusters = DisclosedClusters::from_sizes(&clusters.sizes);
        (!disclosed_clusters.is_complete()).then_some(Self { clusters, disclosed_clusters, labels })
    }

    /// Returns whether `row` belongs to a suppressed cluster.
    pub(crate) fn contains(&self, row: usize) -> bool {
        self.disclosed_clusters.is_suppressed(self.labels[row])
    }

    /// Returns the note that tells a file's readers which clusters are suppressed.
    pub(crate) fn format_note(&self) -> String {
        let tags = self.clusters.tags.iter().enumerate();
        let tags = tags.filter(|(cluster, _)| !self.disclosed_clusters.indices.contains(cluster));
        describe_suppressed_clusters(&tags.map(|(_, tag)| tag).collect_vec()).unwrap_or_default()
    }

    /// Recomputes the explanation without the suppressed rows. Cluster names are based on those in
    /// `full_explanation`.
    pub(crate) fn redact_explanation(
        &self,
        session: &Session,
        full_explanation: &Explanation,
    ) -> Explanation {
        let (indices, ClusteringSummary { sizes, tags, custom_names, .. }) =
            (&self.disclosed_clusters.indices, self.clusters);
        let names = redact_cluster_names(
            &full_explanation.clusters,
            custom_names,
            &self.disclosed_clusters,
        );
        let disclosed_tags = indices.iter().map(|&cluster| tags[cluster].clone()).collect_vec();
        let complement = Complement::from_cluster_count(indices.len());
        let mut explanation = session
            .with_labeled_table(&self.disclosed_clusters.relabel_rows(&self.labels), |table| {
                Explanation::new(table, complement, &disclosed_tags)
            });

        // A suppressed cluster's proportion is computed from row counts, because a weighted
        // proportion would disclose its weights.
        let row_count = sizes.iter().sum::<usize>() as f64;
        let disclosed_count = indices.iter().map(|&cluster| sizes[cluster]).sum::<usize>() as f64;
        let create_placeholder = |cluster: usize| ClusterProfile {
            tag: tags[cluster].clone(),
            name: names[cluster].clone(),
            size: sizes[cluster],
            proportion: sizes[cluster] as f64 / row_count,
            is_suppressed: true,
            ..ClusterProfile::default()
        };
        for (profile, &cluster) in explanation.clusters.iter_mut().zip(indices) {
            profile.name.clone_from(&names[cluster]);
            profile.proportion *= disclosed_count / row_count;
            // A level that occurs in no disclosed row would reveal a value of the suppressed rows.
            profile.outcomes.retain(|outcome| outcome.level.is_none() || outcome.overall > 0.0);
            // A profile compares its cluster with the other disclosed clusters, and there are none.
            if indices.len() == 1 {
                *profile = create_placeholder(cluster);
            }
        }
        self.disclosed_clusters.insert_placeholders(&mut explanation.clusters, create_placeholder);
        for column in &mut explanation.columns {
            let bin_count = column.histograms.last().map_or(0, Vec::len);
            self.disclosed_clusters
                .insert_placeholders(&mut column.histograms, |_| vec![0.0; bin_count]);
            for line in &mut column.lines {
                self.disclosed_clusters.insert_placeholders(&mut line.cells, |_| ProfileCell {
                    is_suppressed: true,
                    ..ProfileCell::default()
                });
            }
        }

        explanation
    }

    /// Builds the crosstab without the suppressed rows. A suppressed cluster has a row count, no
    /// weight and empty cells.
    pub(crate) fn build_crosstab<'s>(&self, session: &'s Session) -> Crosstab<'s> {
        let columns = session.dataset().collect_columns();
        let labels = self.disclosed_clusters.relabel_rows(&self.labels);
        let mut crosstab =
            session.with_labeled_table(&labels, |table| Crosstab::new(table, &columns));
        let create_sample_size =
            |cluster: usize| SampleSize::from_row_count(self.clusters.sizes[cluster]);
        self.disclosed_clusters.insert_placeholders(&mut crosstab.sample_sizes, create_sample_size);
        for ColumnCrosstab { missing_counts, summaries, levels, .. } in &mut crosstab.columns {
            self.disclosed_clusters.insert_placeholders(missing_counts, |_| None);
            if !summaries.is_empty() {
                self.disclosed_clusters.insert_placeholders(summaries, |_| None);
            }
            for (_, cells) in levels {
                self.disclosed_clusters.insert_placeholders(cells, |_| None);
            }
        }
        crosstab
    }
}

/// Returns the note for a file that suppresses the clusters with these `tags`, or `None` if `tags`
/// is empty.
pub(crate) fn describe_suppressed_clusters(tags: &[impl Display]) -> Option<String> {
    let subject = match tags {
        [] => return None,
        [tag] => format!("Group {tag} has"),
        _ => format!("Groups {} each have", format_list(tags)),
    };
    Some(format!(
        "{subject} fewer than {MIN_REPORTABLE_ROW_COUNT} rows. For privacy, those rows are excluded from the statistics, totals included."
    ))
}
