//! Generates large and wide tables with planted clusters.

use anyhow::{Context, Result};
use itertools::Itertools;
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_test_support::generator::TableSpec;
use rand::RngExt;
use tempfile::NamedTempFile;

/// The size of each cluster in a mixed table, per thousand rows.
const CLUSTER_SIZES_PER_MILLE: [usize; 5] = [400, 300, 195, 100, 5];
const WIDE_TABLE_CLUSTER_COUNT: usize = 6;

/// A temporary CSV file and the planted cluster label of each row.
pub struct PlantedTable {
    /// The CSV file, which does not contain the labels.
    pub file: NamedTempFile,
    labels: Vec<usize>,
}

impl PlantedTable {
    /// Generates a table in which 30% of the columns are informative numeric and 30% informative
    /// categorical. The last cluster is the smallest.
    ///
    /// # Errors
    /// Returns an error if the temporary file cannot be written.
    pub fn generate_mixed(row_count: usize, column_count: usize) -> Result<Self> {
        let sizes = CLUSTER_SIZES_PER_MILLE.map(|per_mille| row_count * per_mille / 1_000);
        let (informative_count, noise_count) = (column_count * 3 / 10, column_count / 5);
        let table_spec = TableSpec {
            numeric_count: informative_count,
            categorical_count: informative_count,
            noise_count,
            ..TableSpec::new_well_separated(&sizes)
        };
        let generated_table = table_spec.generate_table(1);
        let lines = [&generated_table.header].into_iter().chain(&generated_table.rows);
        let labels = sizes.iter().enumerate().flat_map(|(cluster, &size)| vec![cluster; size]);
        Self::new(lines.map(|cells| cells[..column_count].join(",")), labels.collect())
    }

    /// Generates binary purchase data. A row contains each item of its cluster with probability
    /// 0.12, and any other item with probability 0.01.
    ///
    /// # Errors
    /// Returns an error if the temporary file cannot be written.
    pub fn generate_baskets(row_count: usize, item_count: usize) -> Result<Self> {
        Self::generate_wide(row_count, item_count, |cluster, item, rng| {
            let probability =
                if item * WIDE_TABLE_CLUSTER_COUNT / item_count == cluster { 0.12 } else { 0.01 };
            u8::from(rng.random_bool(probability)).to_string()
        })
    }

    /// Generates categorical columns with `level_count` levels. Each cell has its cluster's level
    /// with probability 0.7, and a uniformly random level otherwise.
    ///
    /// # Errors
    /// Returns an error if the temporary file cannot be written.
    pub fn generate_categorical(
        row_count: usize,
        column_count: usize,
        level_count: usize,
    ) -> Result<Self> {
        Self::generate_wide(row_count, column_count, |cluster, column, rng| {
            match rng.random_bool(0.7) {
                true => format!("L{}", (cluster * 23 + column * 7) % level_count),
                false => format!("L{}", rng.random_range(0..level_count)),
            }
        })
    }

    /// Cross-tabulates the planted labels against the `cluster` column of `labeled_csv`.
    ///
    /// # Errors
    /// Returns an error if a row has no numeric value in that column.
    pub fn cross_tabulate(&self, labeled_csv: &str) -> Result<CrossTabulation> {
        let mut lines = labeled_csv.lines().map(|line| line.split(','));
        let column_index =
            lines.next().and_then(|mut names| names.position(|name| name == "cluster"));
        let predicted_labels = lines.map(|mut cells| cells.nth(column_index?)?.parse().ok());
        let predicted_labels: Vec<usize> = predicted_labels
            .collect::<Option<_>>()
            .context("a row has no numeric value in the `cluster` column")?;
        Ok(CrossTabulation::new(
            self.labels
                .iter()
                .zip(predicted_labels)
                .map(|(&expected, actual)| (expected, actual, 1.0)),
        ))
    }

    fn generate_wide(
        row_count: usize,
        column_count: usize,
        generate_cell: impl Fn(usize, usize, &mut RandomGenerator) -> String,
    ) -> Result<Self> {
        let rng = &mut Seed(1).create_rng();
        let labels =
            (0..row_count).map(|_| rng.random_range(0..WIDE_TABLE_CLUSTER_COUNT)).collect_vec();
        let header = (0..column_count).map(|column| format!("item_{column}")).join(",");
        let format_line = |&cluster: &usize| {
            (0..column_count).map(|column| generate_cell(cluster, column, rng)).join(",")
        };
        Self::new([header].into_iter().chain(labels.iter().map(format_line)), labels.clone())
    }

    fn new(mut lines: impl Iterator<Item = String>, labels: Vec<usize>) -> Result<Self> {
        let file = NamedTempFile::with_suffix(".csv")?;
        std::fs::write(&file, lines.join("\n") + "\n")?;
        Ok(Self { file, labels })
    }
}
