//! A saved model, which predicts the clusters of new rows without the table that it was fitted on.

use std::sync::Arc;

use motley_analysis::formats::Document;
use motley_analysis::session::{
    Notice, Project, Session, predict_probabilities, predict_rows, prepare_prediction_table,
};
use motley_cluster::labels::Label;
use motley_cluster::model::SavedModel;
use motley_report::text::Describe;
use motley_table::read::{
    BUILT_IN_READER, ReadNotice, ReadOptions, SourceTable, read_with_columns,
};
use pyo3::prelude::*;

use crate::errors::describe_error;
use crate::worker::run_interruptibly;

/// The name of the column that identifies aggregated rows, and each row's identifier.
pub type Entities = (String, Vec<String>);

/// The label of each row of a table.
#[derive(IntoPyObject)]
pub struct RowLabels {
    /// The labels as native-endian 64-bit integers, with -1 for a row that has no cluster.
    values: Vec<u8>,
    /// Present if the rows aggregate those of the input.
    entities: Option<Entities>,
}

impl RowLabels {
    /// Encodes `labels`, in which `None` is a row that has no cluster.
    pub fn new(
        labels: impl IntoIterator<Item = Option<Label>>,
        entities: Option<Entities>,
    ) -> Self {
        let labels = labels.into_iter().map(|label| label.map_or(-1, i64::from));
        Self { values: labels.flat_map(i64::to_ne_bytes).collect(), entities }
    }
}

/// Returns the label of each cluster of `session`, given their `tags`. The session omits the clusters of
/// a loaded model that have no row in its table, but the others keep the model's labels.
pub fn list_cluster_labels(session: &Session, tags: &[String]) -> Vec<Label> {
    let saved_clusters = session.get_loaded_model().map(|model| &model.saved_model.clusters);
    let find_saved_index =
        |tag: &String| saved_clusters?.iter().position(|saved| saved.tag == *tag);
    let tags = tags.iter().enumerate();
    tags.map(|(index, tag)| find_saved_index(tag).unwrap_or(index) as Label).collect()
}

/// Returns the identifiers of `aggregated_table`, which are its first column.
pub fn list_entities(aggregated_table: &SourceTable) -> Entities {
    let rows = 0..aggregated_table.row_count();
    let identifiers = rows.map(|row| aggregated_table.get_cell(row, 0).to_owned());
    (aggregated_table.column_names()[0].clone(), identifiers.collect())
}

/// The model of a clustering.
#[pyclass(frozen, module = "motley._native")]
pub struct Model(Arc<SavedModel>);

impl From<SavedModel> for Model {
    fn from(model: SavedModel) -> Self {
        Self(model.into())
    }
}

#[pymethods]
impl Model {
    /// Returns the model file.
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Returns the name of each cluster.
    fn list_cluster_names(&self) -> Vec<&str> {
        self.0.clusters.iter().map(|cluster| cluster.name.as_str()).collect()
    }

    /// Returns the labels of the rows in the Parquet file `table`, and the notices about values that
    /// the model could not use.
    fn predict(&self, py: Python, table: &[u8]) -> PyResult<(RowLabels, Vec<String>)> {
        let (model, table) = (self.0.clone(), table.to_vec());
        run_interruptibly(py, move |_| {
            let (source_table, entities) = read_new_rows(&model, &table)?;
            let rows = predict_rows(&model, &source_table).map_err(describe_error)?;
            let labels = (rows.predictions.iter().zip(rows.is_usable))
                .map(|(prediction, is_usable)| is_usable.then_some(prediction.cluster));
            let notices = rows.summary.notices.iter().filter(|notice| {
                matches!(
                    notice,
                    Notice::Read(ReadNotice::InvalidCell { .. })
                        | Notice::UnseenLevels { .. }
                        | Notice::EmptyColumns { .. }
                )
            });
            Ok((RowLabels::new(labels, entities), notices.map(Describe::describe).collect()))
        })
    }

    /// Returns the probabilities of the rows in the Parquet file `table`, as a row-major matrix of
    /// native-endian 32-bit floats. A row that has no cluster is NaN.
    fn predict_probabilities(
        &self,
        py: Python,
        table: &[u8],
    ) -> PyResult<(Vec<u8>, Option<Entities>)> {
        let (model, table) = (self.0.clone(), table.to_vec());
        run_interruptibly(py, move |_| {
            let (source_table, entities) = read_new_rows(&model, &table)?;
            let rows = predict_probabilities(&model, &source_table).map_err(describe_error)?;
            let cells = (rows.into_iter())
                .flat_map(|row| row.unwrap_or_else(|| vec![f32::NAN; model.clusters.len()]));
            Ok((cells.flat_map(f32::to_ne_bytes).collect(), entities))
        })
    }
}

/// The name and contents of a file.
type NamedFile = (String, Vec<u8>);

/// Returns the model in the model or project file `document`, and the table that a project embeds.
#[pyfunction]
pub fn split_document(py: Python, document: Vec<u8>) -> PyResult<(Model, Option<NamedFile>)> {
    run_interruptibly(py, move |_| {
        if !Project::matches_format(&document) {
            return Ok((SavedModel::from_json(&document).map_err(describe_error)?.into(), None));
        }
        let Project { model, table, .. } = Project::from_json(&document).map_err(describe_error)?;
        Ok((model.into(), table.map(|file| (file.name, file.bytes))))
    })
}

/// Reads the file `table`, and aggregates its rows if `model` was fitted on aggregated rows.
fn read_new_rows(model: &SavedModel, table: &[u8]) -> PyResult<(SourceTable, Option<Entities>)> {
    let columns = model.list_required_columns();
    let source_table = read_with_columns(table, &ReadOptions::default(), &columns, BUILT_IN_READER)
        .map_err(describe_error)?;
    let source_table =
        prepare_prediction_table(model, source_table, None).map_err(describe_error)?;
    let entities = model.entities.as_ref().map(|_| list_entities(&source_table));
    Ok((source_table, entities))
}
