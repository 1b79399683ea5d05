//! A checkpoint of the user's work on a table, kept when another file is opened in case that file
//! is an updated version of the table.

use motley_table::read::SourceTable;
use serde::{Deserialize, Serialize};

use super::{Report, Session, export_settings};
use crate::row_identity::{MinHashSketch, RowFingerprints, RowKey};
use crate::settings::{Labelling, Settings};

/// The settings of a closed table, with enough information to recognize a later version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(crate) settings: Settings,
    file_name: String,
    column_names: Vec<String>,
    /// A MinHash sketch of all rows of the file.
    row_sketch: MinHashSketch,
    /// The number of names and edits that matched no cluster.
    unmatched_count: usize,
    /// Whether the clusters came from a loaded model and differed from those of a fresh fit.
    depends_on_model: bool,
}

impl Checkpoint {
    /// Captures the state of `session`. Returns `None` if it has default settings, since there is
    /// nothing to restore.
    pub fn new(session: &mut Session, file_name: String) -> Option<Self> {
        let anchored_settings = session.is_done().then(|| export_settings(session)).flatten();
        let settings = anchored_settings.unwrap_or_else(|| session.settings().clone());
        if (Settings { labelling: Labelling::default(), ..settings.clone() }) == Settings::default()
        {
            return None;
        }
        let dataset = session.dataset();
        let source_dataset =
            dataset.aggregation_source.as_ref().map_or(dataset, |source| &source.dataset);
        let fingerprints = source_dataset.get_fingerprints(&RowKey::new(
            &source_dataset.source_table,
            source_dataset.list_input_columns().into_iter(),
        ));
        Some(Self {
            settings,
            file_name,
            column_names: source_dataset.source_table.column_names().to_vec(),
            row_sketch: MinHashSketch::new(&fingerprints, |_| Some(0), 0),
            unmatched_count: count_unmatched(session.report()),
            depends_on_model: session.report().edit_log.loaded_model_ari.is_some(),
        })
    }

    /// Returns whether `source_table` is a version of the same table: it has at least half of the
    /// columns, and either the same `file_name` or at least a quarter of its rows in common.
    pub(super) fn matches_table(&self, file_name: &str, source_table: &SourceTable) -> bool {
        let shared_count = self
            .column_names
            .iter()
            .filter(|name| source_table.find_column(name).is_some())
            .count();
        let has_shared_rows = || {
            let fingerprints = RowFingerprints::new(source_table, self.row_sketch.key().clone());
            self.row_sketch.find_matching_cluster(&fingerprints, |_| Some(0)).is_some()
        };
        2 * shared_count >= self.column_names.len()
            && (file_name == self.file_name || has_shared_rows())
    }

    /// Returns whether the fresh fit in `report` would lose clusters that the user has named,
    /// edited or loaded. If so, the earlier model assigns the rows of the updated table.
    pub fn requires_model(&self, report: &Report) -> bool {
        self.depends_on_model || count_unmatched(report) > self.unmatched_count
    }
}

fn count_unmatched(report: &Report) -> usize {
    let unmatched_edits =
        report.edit_log.applied_edits.iter().filter(|edit| edit.is_none()).count();
    report.unmatched_annotations.len()
        + unmatched_edits
        + usize::from(report.edit_log.failure.is_some())
}
