//! The gradients of UMAP's cross-entropy loss as lookup tables, because `pow` would dominate the
//! run time of the optimization.

/// Parameter a of the similarity curve `1 / (1 + a·d^(2b))`, fitted for `min_dist` = 0.1 and
/// `spread` = 1.
const CURVE_A: f32 = 1.577;
/// Parameter b of the similarity curve.
const CURVE_B: f32 = 0.895;
/// Keeps the repulsion between coincident points finite.
const REPULSION_EPSILON: f32 = 0.001;

/// Number of low bits discarded from a squared distance. The table index is its exponent and the
/// top four bits of its mantissa.
const INDEX_SHIFT_BITS: u32 = 19;
const LOOKUP_ENTRY_COUNT: usize = 1 << (31 - INDEX_SHIFT_BITS);

/// Maps the squared distance between two points to the coefficient that turns their offset into the
/// gradient step of the first.
pub(crate) struct GradientLookupTable(Box<[f32; LOOKUP_ENTRY_COUNT]>);

impl GradientLookupTable {
    /// Tabulates the attractive gradient, which applies along an edge.
    pub(crate) fn new_attractive() -> Self {
        Self::from_formula(|squared_distance, power| {
            -2.0 * CURVE_A * CURVE_B * power / squared_distance / (1.0 + CURVE_A * power)
        })
    }

    /// Tabulates the repulsive gradient, which applies to a negative sample.
    pub(crate) fn new_repulsive() -> Self {
        Self::from_formula(|squared_distance, power| {
            2.0 * CURVE_B / (REPULSION_EPSILON + squared_distance) / (1.0 + CURVE_A * power)
        })
    }

    fn from_formula(formula: impl Fn(f32, f32) -> f32) -> Self {
        Self(Box::new(std::array::from_fn(|entry| {
            let bucket_midpoint = f32::from_bits((2 * entry as u32 + 1) << (INDEX_SHIFT_BITS - 1));
            let value = formula(bucket_midpoint, libm::powf(bucket_midpoint, CURVE_B));
            if value.is_finite() { value } else { 0.0 }
        })))
    }

    /// Returns the gradient coefficient for `squared_distance`.
    #[inline]
    pub(crate) fn get_coefficient(&self, squared_distance: f32) -> f32 {
        self.0[(squared_distance.to_bits() >> INDEX_SHIFT_BITS) as usize % LOOKUP_ENTRY_COUNT]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradient_tables_match_numerical_derivatives() {
        let compute_similarity =
            |distance: f64| 1.0 / (1.0 + 1.577 * libm::pow(distance, 2.0 * 0.895));
        for distance in [0.4, 1.0, 2.7, 15.0] {
            let differentiate =
                |loss: &dyn Fn(f64) -> f64| (loss(distance + 1e-6) - loss(distance - 1e-6)) / 2e-6;
            let compute_ratio = |lookup_table: GradientLookupTable, slope: f64| {
                f64::from(lookup_table.get_coefficient((distance * distance) as f32)) * distance
                    / slope
            };
            let attraction_ratio = compute_ratio(
                GradientLookupTable::new_attractive(),
                differentiate(&|distance| libm::log(compute_similarity(distance))),
            );
            let repulsion_ratio = compute_ratio(
                GradientLookupTable::new_repulsive(),
                differentiate(&|distance| libm::log(1.0 - compute_similarity(distance))),
            );
            assert!(
                (attraction_ratio - 1.0).abs() < 0.07 && (repulsion_ratio - 1.0).abs() < 0.07,
                "{distance}: {attraction_ratio} {repulsion_ratio}"
            );
        }
    }
}
