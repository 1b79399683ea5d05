//! A model loaded from a project or model file, whose clusters override those of a fresh fit.

use motley_cluster::methods::Fit;
use motley_cluster::model::{EditStep, SavedCluster, SavedModel};

use super::Dataset;
use crate::scheduler::Cached;
use crate::settings::{ColumnExclusion, Mark, MatchBy, Role, Settings, ValidationError};

/// A saved model that has been loaded into a session.
pub struct LoadedModel {
    /// The settings that the model was saved with.
    pub settings: Settings,
    pub saved_model: SavedModel,
    /// The classifier of `saved_model`, including the edits in `settings`, as an input for jobs.
    pub fit: Cached<Fit>,
    /// The columns that a fresh fit would use, and the model does not.
    pub unused_columns: Vec<String>,
    /// The columns that the saved settings refer to, and the table lacks.
    pub missing_columns: Vec<String>,
}

impl LoadedModel {
    /// Builds the loaded form of `saved_model`, which was fitted under `settings`.
    pub(crate) fn new(settings: Settings, saved_model: SavedModel) -> Self {
        let relabel_step = EditStep::Relabel(saved_model.label_mapping.clone());
        let fit = Fit::new(saved_model.model.clone().with_edit_step(relabel_step));
        let key = postcard::to_vec(&fit).expect("a fit must be serializable");
        let fit = Cached::new(key, fit);
        Self { settings, saved_model, fit, unused_columns: Vec::new(), missing_columns: Vec::new() }
    }

    /// Returns the tag of the model's cluster that had the name or color of `annotation` when it
    /// was saved.
    pub(crate) fn find_tag(&self, annotation: &Mark) -> Option<&String> {
        if !annotation.group.has_rows() || !self.settings.marks.contains(annotation) {
            return None;
        }
        // The user may have entered a name while its cluster had another tag.
        let has_tag = |cluster: &&SavedCluster| cluster.tag == annotation.group.tag;
        let cluster = match &annotation.name {
            Some(name) => self
                .saved_model
                .clusters
                .iter()
                .filter(|cluster| cluster.name == *name)
                .max_by_key(has_tag),
            None => self.saved_model.clusters.iter().find(has_tag),
        };
        Some(&cluster?.tag)
    }

    /// Returns whether the model still applies: `settings` request the same fit, and at most append
    /// further edits.
    pub(crate) fn is_valid_for(&self, settings: &Settings) -> bool {
        settings.to_fit_settings() == self.settings.to_fit_settings()
            && settings.edits.starts_with(&self.settings.edits)
    }

    /// Applies `settings` to `dataset`, with the model's aggregation and without its unused
    /// columns.
    ///
    /// # Errors
    /// Returns an error if `settings` are invalid for `dataset`.
    pub(crate) fn apply_settings(
        &self,
        dataset: &mut Dataset,
        settings: &Settings,
    ) -> Result<(), ValidationError> {
        let mut settings = settings.clone();
        for name in &self.unused_columns {
            settings.column_mut(name).used = Some(false);
        }
        let result =
            dataset.apply_settings_with_aggregation(&settings, self.saved_model.get_aggregation());
        for (column, usage) in dataset.columns.iter().zip(&mut dataset.data_selection.column_usages)
        {
            if self.unused_columns.contains(&column.name) {
                usage.role = Role::Excluded(ColumnExclusion::NotInModel);
            }
        }
        result
    }

    /// Marks the model's tag-based `annotations` as stale. Once the model no longer applies, its
    /// tags denote other clusters, which must not inherit its names.
    pub(crate) fn invalidate_annotations(&self, annotations: &mut [Mark]) {
        for annotation in annotations {
            if !annotation.group.has_rows() && self.settings.marks.contains(annotation) {
                annotation.group.known_by = MatchBy::StaleTag;
            }
        }
    }
}
