//! A latent class model: columns are conditionally independent given the class, with Gaussian
//! numeric columns and multinomial categorical columns. Missing values are omitted from the
//! likelihood.

mod estimator;
mod simulation;

pub(crate) use estimator::{Convergence, LatentClassEstimator, LatentClassFit, VarianceModel};
use serde::{Deserialize, Serialize};
use wide::f32x8 as Vector;

/// Number of classes per SIMD block, one per lane.
pub const CLASSES_PER_BLOCK: usize = 8;
/// A class whose log-likelihood is at least this far below the maximum gets a responsibility of 0.
const MAX_LOG_LIKELIHOOD_DEFICIT: f32 = 16.0;
/// A finite substitute for ln 0, because JSON cannot represent infinity.
const LOG_ZERO: f32 = -1e30;

/// One value for each class of a block.
pub type ClassValues = [f32; CLASSES_PER_BLOCK];

/// The parameters of a latent class model, in SIMD blocks of classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatentClassModel {
    pub class_count: usize,
    pub blocks: Vec<ClassBlock>,
}

/// The log-likelihood terms of up to [`CLASSES_PER_BLOCK`] classes, already multiplied by the
/// column weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassBlock {
    pub log_mixing_weights: ClassValues,
    pub gaussian_terms: Vec<GaussianTerm>,
    /// The log-likelihood term of each level of each categorical column.
    pub level_terms: Vec<Vec<ClassValues>>,
}

/// The log-density term `log_normalizer − half_precision × (cell − mean)²`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GaussianTerm {
    pub mean: ClassValues,
    pub half_precision: ClassValues,
    pub log_normalizer: ClassValues,
}

impl LatentClassModel {
    /// Returns the posterior probability of each class for `row`.
    pub(crate) fn predict_probabilities(&self, row: &[f32]) -> Vec<f32> {
        let mut responsibilities = vec![[0.0; CLASSES_PER_BLOCK]; self.blocks.len()];
        self.compute_responsibilities(row, &mut responsibilities);
        responsibilities.as_flattened()[..self.class_count].to_vec()
    }

    /// Sets the mixing weight of `class` to zero, so that no row is assigned to it.
    pub(crate) fn disable_class(&mut self, class: usize) {
        self.blocks[class / CLASSES_PER_BLOCK].log_mixing_weights[class % CLASSES_PER_BLOCK] =
            LOG_ZERO;
    }

    /// Writes the posterior class probabilities of `row` to `responsibilities`, and returns its
    /// log-likelihood.
    fn compute_responsibilities(&self, row: &[f32], responsibilities: &mut [ClassValues]) -> f32 {
        for (output, block) in responsibilities.iter_mut().zip(&self.blocks) {
            *output = block.compute_log_likelihoods(row);
        }
        let (scores, unused_lanes) =
            responsibilities.as_flattened_mut().split_at_mut(self.class_count);
        unused_lanes.fill(0.0);
        let max_score = scores.iter().copied().fold(f32::MIN, f32::max);
        for score in scores.iter_mut() {
            *score = if max_score - *score < MAX_LOG_LIKELIHOOD_DEFICIT {
                libm::expf(*score - max_score)
            } else {
                0.0
            };
        }
        let sum = scores.iter().sum::<f32>().max(1.0);
        for score in scores.iter_mut() {
            *score /= sum;
        }
        max_score + libm::logf(sum)
    }
}

impl ClassBlock {
    fn compute_log_likelihoods(&self, row: &[f32]) -> ClassValues {
        let (numeric_cells, codes) = row.split_at(self.gaussian_terms.len());
        let mut sum = Vector::from_array(self.log_mixing_weights);
        for (term, &cell) in
            self.gaussian_terms.iter().zip(numeric_cells).filter(|(_, cell)| !cell.is_nan())
        {
            let offset = Vector::splat(cell) - Vector::from_array(term.mean);
            sum += Vector::from_array(term.log_normalizer)
                - Vector::from_array(term.half_precision) * offset * offset;
        }
        for (level_terms, &code) in
            self.level_terms.iter().zip(codes).filter(|(_, code)| !code.is_nan())
        {
            // An unseen level is treated as a missing value.
            sum += level_terms
                .get(code as usize)
                .map_or(Vector::ZERO, |&term| Vector::from_array(term));
        }
        sum.to_array()
    }
}
