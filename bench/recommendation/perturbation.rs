//! Small changes to a table that should leave its clusters almost unchanged.

use anyhow::Result;
use itertools::Itertools;
use motley_cluster::random::Seed;
use motley_cluster::stats::normal::sample_standard_normal;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// The proportion of the rows that a rerun leaves out.
const REMOVED_PROPORTION: f64 = 0.02;
/// A numeric column with more distinct values than this is a measurement rather than a code.
const MAX_CODE_COUNT: usize = 10;

/// The cells of a table, without its known classes.
#[derive(Clone)]
pub struct TextTable {
    pub header: Vec<String>,
    /// The original index and the cells of each row.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// A change to a table.
#[derive(Clone, Copy)]
pub enum Perturbation {
    /// Removes a few random rows. The run also uses another seed.
    Rerun,
    /// Multiplies one cell of a measurement by 100, as a missed decimal point does.
    Typo,
    /// Sets every measurement of one row to ten times the largest in its column.
    OutlierRow,
    /// Adds a column of independent normal values.
    NoiseColumn,
}

impl TextTable {
    /// Parses `csv`, and also returns its last column, which holds the known classes.
    ///
    /// # Errors
    /// Returns an error if `csv` is malformed.
    pub fn from_labeled_csv(csv: &str) -> Result<(Self, Vec<String>)> {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
        let mut lines: Vec<Vec<String>> = reader.into_deserialize().try_collect()?;
        let classes = lines.iter_mut().filter_map(Vec::pop).skip(1).collect();
        let header = lines.remove(0);
        Ok((Self { header, rows: lines.into_iter().enumerate().collect() }, classes))
    }

    /// Formats the table as CSV.
    ///
    /// # Errors
    /// Returns an error if the rows differ in length.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in [&self.header].into_iter().chain(self.rows.iter().map(|(_, cells)| cells)) {
            writer.write_record(line)?;
        }
        Ok(writer.into_inner()?)
    }

    /// Returns a copy with `perturbation` applied, at positions that `seed` selects.
    pub fn perturb(&self, perturbation: Perturbation, seed: u64) -> Self {
        let (mut table, rng) = (self.clone(), &mut Seed(seed).create_rng());
        let (row, measurements) = (rng.random_range(0..self.rows.len()), self.list_measurements());
        match perturbation {
            Perturbation::Rerun => table.rows.retain(|_| !rng.random_bool(REMOVED_PROPORTION)),
            Perturbation::Typo => {
                if let Some(&(column, max_value)) = measurements.choose(rng) {
                    let cell = &mut table.rows[row].1[column];
                    *cell = (100.0 * cell.parse().unwrap_or(max_value)).to_string();
                }
            }
            Perturbation::OutlierRow => {
                for (column, max_value) in measurements {
                    table.rows[row].1[column] = (10.0 * max_value).to_string();
                }
            }
            Perturbation::NoiseColumn => {
                table.header.push("noise".to_owned());
                for (_, cells) in &mut table.rows {
                    cells.push(format!("{:.3}", sample_standard_normal(rng)));
                }
            }
        }
        table
    }

    /// Returns the index and the largest magnitude of each numeric column that has many values.
    fn list_measurements(&self) -> Vec<(usize, f64)> {
        let describe_column = |column: usize| {
            let cells = self.rows.iter().map(|(_, cells)| &cells[column]);
            let distinct_cells = cells.filter(|cell| !cell.is_empty()).unique();
            let values: Vec<f64> =
                distinct_cells.map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
            let max_value = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
            (values.len() > MAX_CODE_COUNT).then_some((column, max_value))
        };
        (0..self.header.len()).filter_map(describe_column).collect()
    }
}
