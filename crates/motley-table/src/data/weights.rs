//! Survey weights of rows.

/// The weight of each row in estimates. Weights do not affect the sample size: each row counts as
/// one observation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowWeights(Option<Vec<f32>>);

impl RowWeights {
    /// Wraps `weights`, all of which must be positive.
    pub fn new(weights: Vec<f32>) -> Self {
        Self(Some(weights))
    }

    /// Returns the weight of `row`, which is 1 in an unweighted table.
    pub fn get(&self, row: usize) -> f32 {
        self.0.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// Returns the weights, or `None` if the table is unweighted.
    pub fn as_slice(&self) -> Option<&[f32]> {
        self.0.as_deref()
    }

    /// Returns the weights rescaled to a mean in `[1, 2)`, which priors and tolerances assume. The
    /// factor is a power of two, so the scaling is exact.
    pub fn normalize_scale(&self) -> Self {
        let Some(weights) = &self.0 else { return Self(None) };
        let mean = weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64;
        Self::new(weights.iter().map(|&weight| libm::ldexpf(weight, -libm::ilogb(mean))).collect())
    }
}
