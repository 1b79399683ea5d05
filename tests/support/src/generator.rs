//! A generator of synthetic tables with known clusters.

use itertools::Itertools;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_table::data::{Column, Table};
use rand::RngExt;
use rand::seq::SliceRandom;

/// A generated table with text cells. The last column, `class`, is the true cluster.
#[derive(Clone, Debug)]
pub struct SyntheticTable {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// The parameters of a synthetic table.
#[derive(Clone, Debug)]
pub struct TableSpec {
    pub cluster_sizes: Vec<usize>,
    pub numeric_count: usize,
    pub categorical_count: usize,
    /// The number of numeric columns, and also of categorical columns, that are independent of the
    /// clusters.
    pub noise_count: usize,
    /// The distance between adjacent cluster means, in standard deviations.
    pub separation: f64,
    /// The probability that a categorical cell takes a random level.
    pub random_level_rate: f64,
    pub missing_rate: f64,
}

impl TableSpec {
    /// Returns the parameters of well-separated clusters of the given `sizes`, with no noise
    /// columns or missing values.
    pub fn new_well_separated(sizes: &[usize]) -> Self {
        Self {
            cluster_sizes: sizes.to_vec(),
            numeric_count: 3,
            categorical_count: 3,
            noise_count: 0,
            separation: 8.0,
            random_level_rate: 0.03,
            missing_rate: 0.0,
        }
    }

    /// Generates a table from `seed`, with its rows ordered by cluster.
    pub fn generate_table(&self, seed: u64) -> SyntheticTable {
        let rng = &mut Seed(seed).create_rng();
        let k = self.cluster_sizes.len();
        let labels = self
            .cluster_sizes
            .iter()
            .enumerate()
            .flat_map(|(index, &size)| vec![index; size])
            .collect_vec();
        let mut columns: Vec<(String, Vec<String>)> = Vec::new();
        for index in 0..self.numeric_count + self.noise_count {
            let (name, separation) = if index < self.numeric_count {
                ("number", self.separation)
            } else {
                ("noise", 0.0)
            };
            let mut mean_ranks = (0..k).collect_vec();
            mean_ranks.shuffle(rng);
            let generate_cell = |&label: &usize| {
                format!(
                    "{:.2}",
                    50.0 + separation * mean_ranks[label] as f64 + sample_irwin_hall(rng)
                )
            };
            columns.push((format!("{name}_{index}"), labels.iter().map(generate_cell).collect()));
        }
        for index in 0..self.categorical_count + self.noise_count {
            let (name, random_level_rate) = if index < self.categorical_count {
                ("category", self.random_level_rate)
            } else {
                ("noise_category", 1.0)
            };
            let generate_cell = |&label: &usize| {
                let level = if rng.random_bool(random_level_rate) {
                    rng.random_range(0..k.max(2))
                } else {
                    label
                };
                format!("kind {}", char::from(b'p' + ((level + index) % k.max(2)) as u8))
            };
            columns.push((format!("{name}_{index}"), labels.iter().map(generate_cell).collect()));
        }
        for cell in columns.iter_mut().flat_map(|(_, cells)| cells) {
            if rng.random_bool(self.missing_rate) {
                cell.clear();
            }
        }
        columns.push((
            "class".to_owned(),
            labels.iter().map(|label| format!("class {label}")).collect(),
        ));
        let build_row = |row: usize| columns.iter().map(|(_, cells)| cells[row].clone()).collect();
        SyntheticTable {
            rows: (0..labels.len()).map(build_row).collect(),
            header: columns.into_iter().map(|(name, _)| name).collect(),
        }
    }
}

impl SyntheticTable {
    /// Converts to a typed table, which bypasses type inference.
    pub fn to_table(&self) -> Table {
        let build_column = |(index, name): (usize, &String)| {
            let cells = self.rows.iter().map(|row| row[index].as_str());
            match cells.clone().all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok()) {
                true => Column::numbers(name, cells.map(|cell| cell.parse().unwrap_or(f64::NAN))),
                false => Column::categories(name, cells),
            }
        };
        Table::new(self.header.iter().enumerate().map(build_column)).unwrap()
    }

    /// Formats the table as CSV with a header row.
    pub fn to_csv(&self) -> String {
        [&self.header].into_iter().chain(&self.rows).map(|row| row.join(",") + "\n").collect()
    }
}

/// Draws an approximately standard normal value as a sum of 12 uniform values. The expected values
/// of the tests depend on this sequence, which differs from that of `sample_standard_normal`.
fn sample_irwin_hall(rng: &mut RandomGenerator) -> f64 {
    (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0
}
