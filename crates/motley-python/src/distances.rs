//! Gower's distances between the rows of a table, with textbook preprocessing.

use std::ops::Range;

use itertools::Itertools;
use motley_cluster::distance::metric::Metric;
use motley_cluster::linalg::matrix::Matrix;
use motley_cluster::preprocessing::{FeatureSpec, Preprocessor};
use motley_table::data::{Kind, RowWeights};
use motley_table::read::{ReadOptions, SourceTable, Typing, read_column};
use pyo3::prelude::*;

use crate::errors::{create_value_error, describe_error};
use crate::worker::run_interruptibly;

/// The prepared rows of a table, and Gower's metric on them.
#[pyclass(frozen, module = "motley._native")]
pub struct GowerKernel {
    rows: Matrix,
    metric: Metric,
}

#[pymethods]
impl GowerKernel {
    /// Prepares the Parquet file `table`. Its numeric columns are scaled by their range, its others
    /// are nominal, and `weights` has one entry for each.
    #[new]
    fn new(py: Python, table: &[u8], weights: Vec<f32>) -> PyResult<Self> {
        let table = table.to_vec();
        run_interruptibly(py, move |_| {
            let source_table =
                SourceTable::from_bytes(&table, &ReadOptions::default()).map_err(describe_error)?;
            let parse_column = |index: usize| {
                let is_numeric = source_table.get_typed_column(index).is_some();
                let kind = Some(if is_numeric { Kind::Number } else { Kind::Category });
                let options = Typing { kind, gap_markers: Some(Vec::new()), ..Typing::default() };
                read_column(&source_table, index, &options, true).map(|parsed| parsed.column)
            };
            let columns: Vec<_> =
                (0..weights.len()).map(parse_column).try_collect().map_err(describe_error)?;
            let specs = columns.iter().zip(weights).map(|(column, weight)| FeatureSpec {
                column,
                weight,
                edges: &[],
                masked_levels: &[],
                is_centered: false,
            });
            let preprocessor =
                Preprocessor::fit(&specs.collect_vec(), &RowWeights::default(), false);
            let rows = (preprocessor.transform(&columns)).map_err(|error| {
                create_value_error(format!("cannot encode column {:?}", error.0))
            })?;
            let weights = (preprocessor.numeric_features.iter().map(|feature| feature.weight))
                .chain(preprocessor.categorical_features.iter().map(|feature| feature.weight));
            Ok(Self {
                rows,
                metric: Metric::Gower { weights: weights.collect(), fallback: f32::NAN },
            })
        })
    }

    /// Returns the distances from the rows in the half-open range `sources` to those in `targets`, as
    /// a row-major matrix of native-endian 32-bit floats.
    fn compute_distances(
        &self,
        py: Python,
        sources: (usize, usize),
        targets: (usize, usize),
    ) -> Vec<u8> {
        let clamp =
            |(start, end): (usize, usize)| -> Range<usize> { start..end.min(self.rows.len()) };
        py.detach(|| {
            let kernel =
                self.metric.build_kernel(&self.rows.select_rows(&clamp(targets).collect_vec()));
            let mut bytes = Vec::new();
            for row in clamp(sources) {
                let distances = kernel.compute_distances(self.rows.get_row(row));
                bytes.extend(distances.iter().flat_map(|distance| distance.to_ne_bytes()));
            }
            bytes
        })
    }
}
