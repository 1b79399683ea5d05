//! Splits the rows in two at random: a solution is selected on the target's values in one half, and
//! evaluated on the other.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::random::Seed;
use motley_cluster::recommendation::alternatives::TargetObservations;
use motley_table::data::{Column, RowWeights};

use super::{Planner, PreparedData};
use crate::scheduler::Cached;

/// A numeric target is cut into this many quantile bins.
const BIN_COUNT: usize = 5;

/// The two halves of the clustered rows that have a value of the target.
pub(crate) struct TargetSplit {
    pub observations: Cached<TargetObservations>,
    /// Whether each table row is withheld from the selection.
    pub is_held_out: Vec<bool>,
}

impl Planner<'_> {
    /// Returns the target column and its split, if the settings have a target.
    pub(crate) fn get_target_split(&mut self) -> Option<Cached<TargetSplit>> {
        let Self { prepared_data, dataset, .. } = *self;
        let column = dataset.find_column(self.settings.target.as_ref()?)?;
        let seed = self.get_seed().derive_for_purpose("held out");
        let key = (prepared_data, dataset.revision(), "target");
        Some(self.cache.get_or_insert_with(key, || {
            TargetSplit::new(column, prepared_data, &dataset.data_selection.weights, seed)
        }))
    }
}

impl TargetSplit {
    fn new(
        column: &Column,
        prepared_data: &PreparedData,
        weights: &RowWeights,
        seed: Seed,
    ) -> Self {
        let distinct_indices = &prepared_data.distinct_index_by_row;
        let describe_row =
            |row: usize| Some((distinct_indices[row]? as usize, column.values.get(row)?, row));
        // Sorting by content makes the split independent of the order of the rows.
        let rows = (0..distinct_indices.len()).filter_map(describe_row).sorted_by(|a, b| {
            a.0.cmp(&b.0)
                .then(a.1.total_cmp(&b.1))
                .then(weights.get(a.2).total_cmp(&weights.get(b.2)))
        });
        let (mut is_held_out, mut training_rows) =
            (vec![false; distinct_indices.len()], Vec::new());
        for (position, (distinct_index, value, row)) in rows.enumerate() {
            is_held_out[row] = seed.derive_for_index(position).0 % 2 == 1;
            if !is_held_out[row]
                && let Ok(index) = prepared_data.sample_indices.binary_search(&distinct_index)
            {
                training_rows.push((index, value, weights.get(row)));
            }
        }
        let (sample_indices, values, mut weights): (Vec<_>, Vec<_>, Vec<_>) =
            training_rows.into_iter().multiunzip();
        let mean_weight = weights.iter().sum::<f32>() / weights.len() as f32;
        for weight in &mut weights {
            *weight /= mean_weight;
        }
        let observations =
            TargetObservations { sample_indices, codes: encode_values(column, &values), weights };
        let key = postcard::to_vec(&observations).expect("observations must be serializable");
        Self { observations: Cached::new(key, observations), is_held_out }
    }
}

/// Returns the level or the quantile bin of each of `values`, which are from `column`.
fn encode_values(column: &Column, values: &[f64]) -> Vec<Label> {
    if !column.levels().is_empty() {
        return values.iter().map(|&code| code as Label).collect();
    }
    let sorted_values = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let edges = (1..BIN_COUNT).filter_map(|bin| sorted_values.get(bin * values.len() / BIN_COUNT));
    // A value that equals an edge has a bin of its own, so that a frequent value such as 0 is one.
    let edges = edges.copied().dedup().collect_vec();
    let is_frequent = |edge: f64| {
        BIN_COUNT * values.iter().filter(|&&value| value == edge).count() >= values.len()
    };
    let upper_edges = edges.iter().filter(|&&edge| is_frequent(edge)).map(|edge| edge.next_up());
    let edges = edges.iter().copied().chain(upper_edges).sorted_by(f64::total_cmp).collect_vec();
    values.iter().map(|&value| edges.partition_point(|&edge| edge <= value) as Label).collect()
}
