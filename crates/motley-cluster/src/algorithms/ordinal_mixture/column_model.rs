//! The distribution of one column given the component and the factor, and its M step.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::coded_rows::ColumnLayout;
use super::quadrature::{MAX_NODE_COUNT, Node};
use super::{Components, MAX_COMPONENT_COUNT, sum_components};
use crate::linalg::compute_dot_product;
use crate::linalg::simd::approximate_exp;

/// Probability ratios are cut off at this logarithm, where `approximate_exp` becomes inaccurate.
pub(super) const MIN_LOG_RATIO: f32 = -20.0;
/// The largest change of a coefficient in one Newton step.
const MAX_STEP: f32 = 1.5;
/// The inverse variance of the normal prior on each shape coefficient.
const SHAPE_PRIOR_PRECISION: f32 = 50.0;

/// The unnormalized log-probability of a level is `logits[level] + loadings[level] × factor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ColumnModel {
    pub logits: Vec<[f32; MAX_COMPONENT_COUNT]>,
    pub loadings: Vec<f32>,
    /// For an ordered column, each b_k.
    tilts: [f32; MAX_COMPONENT_COUNT],
    /// For an ordered column, the coefficients of the quadratic and cubic terms in its scores.
    shape: [f32; 2],
    /// For each node, the logarithm of the sum of the unnormalized probabilities.
    pub log_normalizers: Vec<[f32; MAX_COMPONENT_COUNT]>,
    /// Whether the column depends on the component and the factor. Otherwise it has its marginal
    /// distribution.
    pub is_informative: bool,
}

/// The expected sufficient statistics of one column.
pub(super) struct ColumnStatistics<'a> {
    pub nodes: &'a [Node],
    /// The weight of each level in each component.
    pub level_weights: Vec<Components>,
    /// For each level, the weighted sum of the factor.
    pub factor_sums: &'a [f32],
    /// The weight of the rows in which the column is observed, for each node and component.
    pub node_weights: Vec<Components>,
}

/// The probability of each level in each component, for each node. Levels vary fastest.
struct LevelProbabilities {
    values: Vec<Components>,
    /// For each node, the sum of the unnormalized probabilities and the logit that scales it.
    normalizers: Vec<(Components, Components)>,
}

impl ColumnModel {
    /// Creates the model in which every component has the marginal distribution of `layout`.
    pub(super) fn from_marginal(layout: &ColumnLayout) -> Self {
        let to_logits = |&proportion| [libm::logf(proportion); MAX_COMPONENT_COUNT];
        Self {
            logits: layout.proportions.iter().map(to_logits).collect(),
            loadings: vec![0.0; layout.proportions.len()],
            tilts: [0.0; MAX_COMPONENT_COUNT],
            shape: [0.0; 2],
            log_normalizers: Vec::new(),
            is_informative: false,
        }
    }

    /// Increases the expected log-likelihood of `statistics` by `cycle_count` cycles of coordinate
    /// ascent. Only the first `component_count` lanes get normalizers.
    pub(super) fn update_parameters(
        &mut self,
        layout: &ColumnLayout,
        statistics: &ColumnStatistics,
        component_count: usize,
        (cycle_count, fits_shape): (usize, bool),
    ) {
        let mut probabilities = LevelProbabilities { values: Vec::new(), normalizers: Vec::new() };
        for _ in 0..cycle_count {
            self.write_probabilities(statistics.nodes, &mut probabilities);
            match &layout.scores {
                Some(scores) => {
                    let scores = scores.iter().map(|&score| self.shape_score(score)).collect_vec();
                    self.update_tilts(&scores, statistics, &probabilities.values);
                }
                None => self.update_level_loadings(statistics, &probabilities.values),
            }
            self.write_probabilities(statistics.nodes, &mut probabilities);
            if let Some(scores) =
                layout.scores.as_ref().filter(|scores| scores.len() > 3 && fits_shape)
            {
                self.update_shape(scores, statistics, &probabilities.values);
            }
            self.update_intercepts(layout.scores.is_some(), statistics, &probabilities.values);
        }
        self.write_probabilities(statistics.nodes, &mut probabilities);
        let compute_logarithms = |&(sums, shifts): &(Components, Components)| {
            std::array::from_fn(|lane| match lane < component_count {
                true => libm::logf(sums.as_array()[lane]) + shifts.as_array()[lane],
                false => 0.0,
            })
        };
        self.log_normalizers = probabilities.normalizers.iter().map(compute_logarithms).collect();
    }

    /// Computes the expected log-likelihood of `statistics`, minus that under the marginal
    /// distribution of `layout`.
    pub(super) fn compute_gain(&self, layout: &ColumnLayout, statistics: &ColumnStatistics) -> f64 {
        let levels = izip!(&self.logits, &layout.proportions, &statistics.level_weights);
        let level_terms = levels.map(|(&logits, &proportion, &weights)| {
            sum_components((Components::from_array(logits) - libm::logf(proportion)) * weights)
        });
        let factor_terms = izip!(&self.loadings, statistics.factor_sums).map(|(a, b)| a * b);
        let normalizer_terms = izip!(&self.log_normalizers, &statistics.node_weights).map(
            |(&normalizers, &weights)| {
                -sum_components(Components::from_array(normalizers) * weights)
            },
        );
        level_terms.chain(factor_terms).chain(normalizer_terms).map(f64::from).sum()
    }

    /// Factors each probability into a term for the component and one for the node, so that it needs
    /// two exponentials per level.
    fn write_probabilities(&self, nodes: &[Node], output: &mut LevelProbabilities) {
        let compute_ratio = |values: Components, max_values: Components| {
            approximate_exp((values - max_values).fast_max(Components::splat(MIN_LOG_RATIO)))
        };
        let positions =
            Components::from_array(std::array::from_fn::<_, MAX_NODE_COUNT, _>(|index| {
                nodes.get(index).map_or(0.0, |node| node.position)
            }));
        let logits = self.logits.iter().map(|&logits| Components::from_array(logits));
        let tilts = self.loadings.iter().map(|&loading| positions * loading);
        let lowest = Components::splat(f32::MIN);
        let max_logits = logits.clone().fold(lowest, Components::fast_max);
        let max_tilts = tilts.clone().fold(lowest, Components::fast_max);
        let level_count = self.logits.len();
        output.values.resize(nodes.len() * level_count, Components::ZERO);
        for (level, logits, tilts) in izip!(0.., logits, tilts) {
            let component_terms = compute_ratio(logits, max_logits);
            let node_terms =
                if nodes.len() > 1 { compute_ratio(tilts, max_tilts) } else { Components::ONE };
            for (node, &node_term) in node_terms.as_array()[..nodes.len()].iter().enumerate() {
                output.values[node * level_count + level] = component_terms * node_term;
            }
        }
        output.normalizers.clear();
        for (values, &max_tilt) in output.values.chunks_mut(level_count).zip(max_tilts.as_array()) {
            let sum = values.iter().fold(Components::ZERO, |sum, &value| sum + value);
            let inverse_sum = Components::ONE / sum;
            for value in values {
                *value *= inverse_sum;
            }
            output.normalizers.push((sum, max_logits + max_tilt));
        }
    }

    /// Takes a Newton step in each b_k and in λ, which multiply the `scores` of an ordered column.
    fn update_tilts(
        &mut self,
        scores: &[f32],
        statistics: &ColumnStatistics,
        probabilities: &[Components],
    ) {
        let sum_scores = |values: &[Components], power: fn(f32) -> f32| {
            izip!(values, scores).fold(Components::ZERO, |sum, (&p, &score)| sum + p * power(score))
        };
        let mut gradients = sum_scores(&statistics.level_weights, |score| score);
        let mut factor_gradient: f32 =
            izip!(statistics.factor_sums, scores).map(|(a, b)| a * b).sum();
        let (mut curvatures, mut factor_curvature) = (Components::splat(1e-3), 1e-3);
        let node_probabilities = probabilities.chunks(scores.len());
        for (node, &weights, probabilities) in
            izip!(statistics.nodes, &statistics.node_weights, node_probabilities)
        {
            let means = sum_scores(probabilities, |score| score);
            let variances = sum_scores(probabilities, |score| score * score) - means * means;
            gradients -= weights * means;
            curvatures += weights * variances;
            factor_gradient -= node.position * sum_components(weights * means);
            factor_curvature += node.position * node.position * sum_components(weights * variances);
        }
        let steps = (gradients / curvatures)
            .fast_min(Components::splat(MAX_STEP))
            .fast_max(Components::splat(-MAX_STEP));
        let factor_step = (factor_gradient / factor_curvature).clamp(-MAX_STEP, MAX_STEP);
        self.tilts = (Components::from_array(self.tilts) + steps).to_array();
        for (logits, loading, &score) in izip!(&mut self.logits, &mut self.loadings, scores) {
            *logits = (Components::from_array(*logits) + steps * score).to_array();
            *loading += factor_step * score;
        }
    }

    /// Returns the score of a level with the given `normal_score`.
    fn shape_score(&self, normal_score: f32) -> f32 {
        normal_score + compute_dot_product(&self.shape, &compute_shape_terms(normal_score))
    }

    /// Takes a Newton step in the quadratic and cubic terms of the scores. They adapt the column to
    /// clusters that differ in scale, as amounts do, or that have heavy tails.
    fn update_shape(
        &mut self,
        normal_scores: &[f32],
        statistics: &ColumnStatistics,
        probabilities: &[Components],
    ) {
        let mut gradients = self.shape.map(|coefficient| -SHAPE_PRIOR_PRECISION * coefficient);
        let (mut curvatures, mut contrasts) = ([SHAPE_PRIOR_PRECISION; 2], Vec::new());
        for (level, &score, &observed) in izip!(0.., normal_scores, &statistics.level_weights) {
            let (expected, tilts) = (
                statistics.compute_expected(level, probabilities),
                Components::from_array(self.tilts),
            );
            // The level's intercept absorbs the mean tilt of its rows.
            let contrast =
                tilts - sum_components(expected * tilts) / (sum_components(expected) + 1e-9);
            for (gradient, curvature, term) in
                izip!(&mut gradients, &mut curvatures, compute_shape_terms(score))
            {
                *gradient += term * sum_components(contrast * (observed - expected));
                *curvature += term * term * sum_components(contrast * contrast * expected);
            }
            contrasts.push(contrast);
        }
        // The two terms and the tilts are correlated, so full steps would overshoot.
        let steps = [0, 1].map(|term| gradients[term] / curvatures[term] / 2.0);
        self.shape = [0, 1].map(|term| self.shape[term] + steps[term]);
        for (logits, &score, contrast) in izip!(&mut self.logits, normal_scores, contrasts) {
            let change = compute_dot_product(&steps, &compute_shape_terms(score));
            *logits = (Components::from_array(*logits) + contrast * change).to_array();
        }
    }

    /// Takes a step in the loading of each level of a nominal column. Its curvature bounds the true
    /// one, so the step cannot overshoot.
    fn update_level_loadings(
        &mut self,
        statistics: &ColumnStatistics,
        probabilities: &[Components],
    ) {
        let level_count = self.loadings.len();
        for (level, loading) in self.loadings.iter_mut().enumerate() {
            let (mut gradient, mut curvature) = (statistics.factor_sums[level], 1e-3);
            for (index, node, &weights) in izip!(0.., statistics.nodes, &statistics.node_weights) {
                let weight = sum_components(weights * probabilities[index * level_count + level]);
                gradient -= node.position * weight;
                curvature += node.position * node.position * weight;
            }
            *loading += (gradient / curvature).clamp(-MAX_STEP, MAX_STEP);
        }
    }

    /// Takes a step of iterative proportional fitting. An ordered column shares its intercepts among
    /// the components.
    fn update_intercepts(
        &mut self,
        is_ordered: bool,
        statistics: &ColumnStatistics,
        probabilities: &[Components],
    ) {
        for (level, logits, &observed) in izip!(0.., &mut self.logits, &statistics.level_weights) {
            let expected = statistics.compute_expected(level, probabilities);
            let [observed, expected] = [observed, expected].map(|weights| match is_ordered {
                true => Components::splat(sum_components(weights)),
                false => weights,
            });
            // The Padé approximant of ln(observed / expected), which is bounded.
            let steps = (observed - expected) * 2.0 / (observed + expected + 1e-9);
            *logits = (Components::from_array(*logits) + steps).to_array();
        }
    }
}

impl ColumnLayout {
    /// Returns the number of parameters by which the column depends on the components and the factor.
    pub(super) fn count_parameters(&self, component_count: usize, has_factor: bool) -> f64 {
        let contrast_count = if self.scores.is_some() { 1 } else { self.proportions.len() - 1 };
        (contrast_count * (component_count - 1 + usize::from(has_factor))) as f64
    }
}

impl ColumnStatistics<'_> {
    /// Returns the weight of `level` in each component that the level `probabilities` predict.
    fn compute_expected(&self, level: usize, probabilities: &[Components]) -> Components {
        let node_probabilities = probabilities[level..].iter().step_by(self.level_weights.len());
        izip!(&self.node_weights, node_probabilities)
            .fold(Components::ZERO, |sum, (&weights, &probability)| sum + weights * probability)
    }

    /// Adds one row with the marginal distribution to each component in `lane_mask`, so that no
    /// probability reaches 0.
    pub(super) fn with_prior_row(&self, layout: &ColumnLayout, lane_mask: Components) -> Self {
        let level_weights = izip!(&self.level_weights, &layout.proportions)
            .map(|(&weights, &proportion)| weights + lane_mask * proportion);
        let node_weights = izip!(&self.node_weights, self.nodes)
            .map(|(&weights, node)| weights + lane_mask * node.probability);
        Self {
            level_weights: level_weights.collect_vec(),
            node_weights: node_weights.collect_vec(),
            ..*self
        }
    }
}

/// Returns the Hermite polynomials of degree 2 and 3 at `score`, scaled to a similar range.
fn compute_shape_terms(score: f32) -> [f32; 2] {
    [score * score - 1.0, score * (score * score - 3.0) / 2.0]
}
