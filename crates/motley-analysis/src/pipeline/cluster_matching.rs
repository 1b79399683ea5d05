//! Conversion between cluster indices and persistent references that identify a cluster by its
//! rows.

use motley_cluster::labels::Label;

use super::{ClusterAssignment, PipelineResults, Planner};
use crate::row_identity::{MinHashSketch, RowKey};
use crate::scheduler::Cached;
use crate::settings::{Anchor, Mark, MatchBy};

impl Planner<'_> {
    /// Returns a reference that identifies `cluster` of `assignment` by its rows. Rows are
    /// fingerprinted on the columns that are used for clustering.
    pub(crate) fn create_anchor(
        &mut self,
        assignment: &Cached<ClusterAssignment>,
        cluster: usize,
    ) -> Anchor {
        let Self { cache, prepared_data, dataset, .. } = self;
        let sketch = cache.get_or_insert_with((assignment, cluster), || {
            let key = RowKey::new(&dataset.source_table, dataset.list_input_columns().into_iter());
            let get_label = |row| Some(assignment.get_prediction(prepared_data, row)?.cluster);
            MinHashSketch::new(&dataset.get_fingerprints(&key), get_label, cluster as Label)
        });
        Anchor {
            tag: assignment.tags[cluster].clone(),
            known_by: MatchBy::Rows(MinHashSketch::clone(&sketch)),
        }
    }

    /// If `annotation` was saved on a cluster of the loaded model, returns a reference to the rows
    /// that the model now assigns to that cluster. The table need not contain any of the originally
    /// annotated rows.
    pub(crate) fn create_anchor_from_model(
        &mut self,
        results: &PipelineResults,
        annotation: &Mark,
    ) -> Option<Anchor> {
        let (tag, assignment) =
            self.loaded_model?.find_tag(annotation).zip(results.model_assignment.as_ref())?;
        let cluster = assignment.tags.iter().position(|candidate| candidate == tag)?;
        Some(self.create_anchor(assignment, cluster))
    }

    /// Returns the index of the cluster of `assignment` that `anchor` refers to, and their overlap
    /// in [0, 1].
    pub(crate) fn resolve_anchor(
        &mut self,
        assignment: &Cached<ClusterAssignment>,
        anchor: &Anchor,
    ) -> Option<(usize, f64)> {
        let Self { cache, prepared_data, dataset, .. } = self;
        match &anchor.known_by {
            MatchBy::Tag => Some((assignment.tags.iter().position(|tag| *tag == anchor.tag)?, 1.0)),
            MatchBy::StaleTag => None,
            MatchBy::Rows(sketch) => *cache.get_or_insert_with((assignment, sketch), || {
                dataset.find_cluster(sketch, |row| {
                    Some(assignment.get_prediction(prepared_data, row)?.cluster)
                })
            }),
        }
    }
}
