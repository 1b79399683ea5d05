//! The adjacent-category latent class model (Vermunt and Magidson, 2002), with an optional common
//! factor.
//!
//! Every column is discrete. For an ordered column, the probability of level c in component k at
//! factor value z is proportional to exp(a_c + s_c (b_k + λz)), where s_c is the level's normal
//! score. The intercepts a_c reproduce any marginal distribution, so skewness, ties and point masses
//! add no components. A nominal column has a free intercept per level and component, and a free
//! loading per level. The factor is standard normal, and is integrated out by quadrature.
//!
//! Cost: O(e + n·q + l·q) SIMD operations per iteration, for n rows, l levels, q quadrature nodes
//! and e cells that differ from their column's mode.

mod coded_rows;
mod column_model;
mod em;
mod quadrature;

pub(crate) use coded_rows::{CodedColumn, CodedRows};
pub(crate) use em::OrdinalFit;
/// One value per mixture component.
use wide::f32x8 as Components;

/// The maximum number of components: one per SIMD lane.
pub(crate) const MAX_COMPONENT_COUNT: usize = 8;

/// Sums `values` in lane order, because the reduction order of `wide` differs between targets.
fn sum_components(values: Components) -> f32 {
    values.as_array().iter().sum()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::algorithms::gaussian_mixture::GaussianMixture;
    use crate::labels::Label;
    use crate::stats::information::DiscreteColumn;

    /// The probability of each of three levels, in the two classes. The log-odds between the classes
    /// are linear in the level, so the model can represent them.
    const LEVEL_PROBABILITIES: [[f32; 3]; 2] = [[0.64, 0.32, 0.04], [0.04, 0.32, 0.64]];
    const SAMPLE_SIZE: f32 = 1e5;

    /// Returns every pattern of four columns, with its probability under two equal classes.
    fn list_patterns() -> Vec<(Vec<Label>, f32)> {
        let compute_probability = |pattern: &[Label]| {
            let by_class = LEVEL_PROBABILITIES.map(|levels| {
                pattern.iter().map(|&level| levels[usize::from(level)]).product::<f32>()
            });
            by_class[0].midpoint(by_class[1])
        };
        let patterns = std::iter::repeat_n(0..3, 4).multi_cartesian_product();
        patterns.map(|pattern| (pattern.clone(), compute_probability(&pattern))).collect()
    }

    fn encode_patterns(patterns: &[(Vec<Label>, f32)], is_ordered: bool) -> CodedRows {
        let create_column = |column: usize| {
            let codes = patterns.iter().map(|(pattern, _)| pattern[column]).collect();
            CodedColumn { codes: DiscreteColumn { codes, level_count: 3 }, is_ordered, weight: 1.0 }
        };
        let weights =
            patterns.iter().map(|(_, probability)| probability * SAMPLE_SIZE).collect_vec();
        CodedRows::new(&(0..4).map(create_column).collect_vec(), &weights)
    }

    fn fit_two_classes(
        patterns: &[(Vec<Label>, f32)],
        data: &CodedRows,
        has_factor: bool,
    ) -> OrdinalFit {
        let labels = patterns.iter().map(|(pattern, _)| Label::from(pattern[0] + pattern[1] > 2));
        let scores =
            patterns.iter().map(|(pattern, _)| f32::from(pattern[2] % 3) - 1.0).collect_vec();
        OrdinalFit::from_labels(data, &labels.collect_vec(), has_factor.then_some(&scores))
            .run_em(data, 200, 1e-8)
    }

    #[test]
    fn em_reaches_likelihood_of_true_model() {
        let patterns = list_patterns();
        let expected: f32 = patterns.iter().map(|(_, p)| p * libm::logf(*p)).sum();
        for is_ordered in [true, false] {
            let data = encode_patterns(&patterns, is_ordered);
            let fit = fit_two_classes(&patterns, &data, false);
            let actual = fit.compute_log_likelihood_and_bic(&data).0 / f64::from(SAMPLE_SIZE);
            assert!((actual - f64::from(expected)).abs() < 1e-3, "{actual} is not {expected}");
        }
    }

    #[test]
    fn exported_mixture_has_same_likelihood_with_factor_and_missing_values() {
        let mut patterns = list_patterns();
        for (pattern, _) in patterns.iter_mut().step_by(5) {
            pattern[3] = 3;
        }
        let data = encode_patterns(&patterns, true);
        let fit = fit_two_classes(&patterns, &data, true);
        let (GaussianMixture { components, log_odds, .. }, _) = fit.to_categorical_mixture(&data);
        let compute_log_ratio = |(pattern, probability): &(Vec<Label>, f32)| {
            let compute_term = |component: usize| {
                let cells = log_odds.iter().zip(pattern);
                let terms = cells.filter_map(|(levels, &level)| levels.get(usize::from(level)));
                components[component].mixing_weight
                    * libm::exp(terms.map(|odds| odds[component]).sum())
            };
            f64::from(*probability) * libm::log((0..components.len()).map(compute_term).sum())
        };
        let expected: f64 = patterns.iter().map(compute_log_ratio).sum();
        let actual = fit.log_likelihood_ratio / f64::from(SAMPLE_SIZE);
        assert!(expected > 0.3 && (actual - expected).abs() < 1e-3, "{actual} is not {expected}");
    }
}
