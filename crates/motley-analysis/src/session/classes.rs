//! Ground-truth classes for external validation. Finished clusterings are compared with them; no
//! job has access to them.

use motley_cluster::metrics::CrossTabulation;
use motley_table::data::{Column, Kind, MISSING_CODE, Values};
use motley_table::read::{Typing, read_column};
use serde::{Deserialize, Serialize};

use crate::pipeline::{ClusterAssignment, Dataset, PipelineCache, PreparedData};
use crate::scheduler::Cached;
use crate::settings::{Settings, ValidationError};

/// The ground-truth class of each table row.
pub(crate) struct ClassColumn {
    name: String,
    class_names: Vec<String>,
    codes: Vec<u32>,
}

/// The agreement between a clustering and the ground-truth classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassAgreement {
    pub ari: f64,
    pub ami: f64,
    /// The contingency table of clusters (rows) against classes (columns).
    pub contingency_table: CrossTabulation,
}

/// The ground-truth classes of the embedding points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassLabels {
    pub column: String,
    pub names: Vec<String>,
    /// For each embedding point, an index into `names`, if it has a class.
    pub point_classes: Vec<Option<u32>>,
}

impl ClassColumn {
    /// Returns the column that `settings.truth` names, parsed as categorical regardless of its
    /// inferred type.
    ///
    /// # Errors
    /// Returns an error if the column cannot be parsed or has no levels.
    pub(crate) fn get_or_parse(
        cache: &mut PipelineCache,
        dataset: &Dataset,
        settings: &Settings,
    ) -> Result<Option<Cached<Self>>, ValidationError> {
        let mut columns = dataset.columns.iter().enumerate();
        let Some((index, column)) =
            columns.find(|(_, column)| settings.truth.as_ref() == Some(&column.name))
        else {
            return Ok(None);
        };
        let (name, is_derived) = (&column.name, dataset.find_derivation(index).is_some());
        // A cell that is missing in the parsed column, such as `unknown`, has no class.
        let parse_options = Typing {
            kind: Some(Kind::Category),
            gap_markers: Some(column.missing_markers.clone()),
            recodes: settings.column(name).typing.recodes,
            ..Typing::default()
        };
        let parse_classes = || {
            let format_row =
                |row| column.values.get(row).map_or(String::new(), |value| column.show(value));
            let classes = match is_derived {
                true => Column::categories(name, (0..column.values.row_count()).map(format_row)),
                false => read_column(&dataset.source_table, index, &parse_options, true)?.column,
            };
            match classes.values {
                Values::Levels { levels, codes } if !levels.is_empty() => {
                    Ok(Self { name: name.clone(), class_names: levels, codes })
                }
                _ => Err(ValidationError::EmptyTruthColumn(name.clone())),
            }
        };
        cache
            .try_get_or_insert_with(
                (
                    name,
                    &parse_options.gap_markers,
                    &parse_options.recodes,
                    (is_derived || dataset.get_aggregation().is_some()).then(|| dataset.revision()),
                ),
                parse_classes,
            )
            .map(Some)
    }

    /// Returns the classes of the sample rows of `prepared_data`.
    pub(crate) fn to_class_labels(&self, prepared_data: &PreparedData) -> ClassLabels {
        let point_classes = prepared_data
            .points
            .row_indices
            .iter()
            .map(|&row| self.get_class(row as usize))
            .collect();
        ClassLabels { column: self.name.clone(), names: self.class_names.clone(), point_classes }
    }

    /// Compares `assignment` with the classes, ignoring rows that have no class or no cluster.
    pub(crate) fn compute_agreement(
        &self,
        assignment: &ClusterAssignment,
        prepared_data: &PreparedData,
    ) -> ClassAgreement {
        let contingency_table = CrossTabulation::new((0..self.codes.len()).filter_map(|row| {
            let cluster = assignment.get_prediction(prepared_data, row)?.cluster;
            Some((cluster.into(), self.get_class(row)? as usize, 1.0))
        }));
        ClassAgreement {
            ari: contingency_table.compute_ari(),
            ami: contingency_table.compute_ami(),
            contingency_table,
        }
    }

    fn get_class(&self, row: usize) -> Option<u32> {
        Some(self.codes[row]).filter(|&code| code != MISSING_CODE)
    }
}
