//! Simulates rows from a latent class model whose columns all have the weight 1.

use itertools::Itertools;

use super::{CLASSES_PER_BLOCK, LatentClassModel};
use crate::random::{RandomGenerator, sample_weighted_index};
use crate::stats::normal::sample_standard_normal;

impl LatentClassModel {
    /// Draws a row that has the same missing cells as `template`.
    pub(crate) fn simulate_row(&self, template: &[f32], rng: &mut RandomGenerator) -> Vec<f32> {
        let log_weights = self.blocks.iter().flat_map(|block| block.log_mixing_weights);
        let class = sample_by_log_weight(log_weights.take(self.class_count), rng);
        let (block, lane) = (&self.blocks[class / CLASSES_PER_BLOCK], class % CLASSES_PER_BLOCK);
        let simulate_cell = |(column, cell): (usize, &f32)| match block.gaussian_terms.get(column) {
            _ if cell.is_nan() => f32::NAN,
            Some(term) => {
                let deviation = (0.5 / term.half_precision[lane]).sqrt();
                term.mean[lane] + deviation * sample_standard_normal(rng) as f32
            }
            None => {
                let terms = &block.level_terms[column - block.gaussian_terms.len()];
                sample_by_log_weight(terms.iter().map(|term| term[lane]), rng) as f32
            }
        };
        template.iter().enumerate().map(simulate_cell).collect()
    }
}

fn sample_by_log_weight(
    log_weights: impl Iterator<Item = f32>,
    rng: &mut RandomGenerator,
) -> usize {
    sample_weighted_index(&log_weights.map(libm::expf).collect_vec(), rng).unwrap_or_default()
}
