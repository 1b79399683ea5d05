//! Holm's correction of p-values for multiple comparisons.

use itertools::Itertools;

/// Returns Holm's (1979) adjusted p-values, in the order of `p_values`.
pub fn adjust_p_values_holm(p_values: &[f64]) -> Vec<f64> {
    let (mut adjusted_p_values, mut running_max) = (p_values.to_vec(), 0.0_f64);
    let ascending_indices =
        (0..p_values.len()).sorted_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    for (rank, index) in ascending_indices.enumerate() {
        running_max = running_max.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted_p_values[index] = running_max.min(1.0);
    }
    adjusted_p_values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_adjustment_is_monotonic() {
        assert_eq!(adjust_p_values_holm(&[0.25, 0.0625, 0.3125]), [0.5, 0.1875, 0.5]);
    }
}
