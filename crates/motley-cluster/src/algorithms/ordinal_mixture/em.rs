//! Fits an ordinal mixture by generalized EM. Each M step also selects the informative columns.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::coded_rows::{CodedRow, CodedRows, ColumnLayout};
use super::column_model::{ColumnModel, ColumnStatistics, MIN_LOG_RATIO};
use super::quadrature::{MAX_NODE_COUNT, Node, get_nodes};
use super::{Components, MAX_COMPONENT_COUNT, sum_components};
use crate::algorithms::gaussian_mixture::{Component, GaussianMixture};
use crate::labels::{Label, count_clusters};
use crate::linalg::argmax;
use crate::linalg::simd::approximate_exp;
use crate::linalg::whitening::Whitening;
use crate::stats::information::compute_total_entropy;

/// The cycles of coordinate ascent in the first M step, and in each later one.
const INITIAL_CYCLE_COUNT: usize = 5;
const CYCLE_COUNT: usize = 2;
/// The factor is charged this many parameters besides its loadings. With large loadings it imitates
/// a further class, which would otherwise cost more because of its mixing weight.
const FACTOR_PARAMETER_COUNT: usize = 2;
/// A finite substitute for ln 0.
const LOG_ZERO: f32 = -1e30;

/// One value for each quadrature node and component.
type NodeTable = [Components; MAX_NODE_COUNT];

/// A fitted ordinal mixture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct OrdinalFit {
    pub has_factor: bool,
    /// Whether EM also fits the scores of ordered columns, instead of using their normal scores.
    pub fits_shapes: bool,
    mixing_weights: Vec<f32>,
    columns: Vec<ColumnModel>,
    /// The log-likelihood minus that of independent columns.
    pub log_likelihood_ratio: f64,
    /// The BIC penalty for the parameters that independent columns do not have, in nats.
    pub penalty: f64,
}

/// The expected sufficient statistics of all columns.
struct Statistics {
    node_weights: NodeTable,
    /// The weight of each level in each component. The entry of a mode is 0.
    level_weights: Vec<Components>,
    /// For each level, the weighted sum of the factor. The entry of a mode is 0.
    factor_sums: Vec<f32>,
}

/// The terms of a row's log-likelihood ratio, relative to the row of modes.
struct PosteriorTables {
    nodes: &'static [Node],
    mode_terms: NodeTable,
    level_terms: Vec<(Components, f32)>,
    /// For each column, the terms that a missing value removes from `mode_terms`.
    normalizer_terms: Vec<NodeTable>,
}

impl OrdinalFit {
    /// Estimates the parameters from the hard assignment `labels`. The model has a factor if
    /// `factor_scores` gives each row's initial value of it.
    ///
    /// # Panics
    /// Panics if a label is [`MAX_COMPONENT_COUNT`] or more.
    pub(crate) fn from_labels(
        data: &CodedRows,
        labels: &[Label],
        factor_scores: Option<&[f32]>,
    ) -> Self {
        let mut fit = Self {
            has_factor: factor_scores.is_some(),
            fits_shapes: false,
            mixing_weights: vec![0.0; count_clusters(labels)],
            columns: data.columns.iter().map(ColumnModel::from_marginal).collect(),
            log_likelihood_ratio: f64::NEG_INFINITY,
            penalty: 0.0,
        };
        let (nodes, mut statistics) = (get_nodes(fit.has_factor), Statistics::new(data));
        for (row_index, row, &label) in izip!(0.., &data.rows, labels) {
            let score = factor_scores.map_or(0.0, |scores| scores[row_index]);
            let node = argmax(nodes.iter().map(|node| -(node.position - score).abs()));
            let mut weights = [Components::ZERO; MAX_NODE_COUNT];
            weights[node].as_mut_array()[usize::from(label)] = row.weight;
            statistics.add_row(row, nodes, &weights);
        }
        fit.run_m_step(data, &statistics, INITIAL_CYCLE_COUNT);
        fit
    }

    /// Runs at most `max_iterations` iterations of EM, until one gains less than `tolerance` nats
    /// per row.
    pub(crate) fn run_em(
        mut self,
        data: &CodedRows,
        max_iterations: usize,
        tolerance: f64,
    ) -> Self {
        let mut previous_gain = f64::NEG_INFINITY;
        for iteration in 1..=max_iterations {
            let statistics = self.run_e_step(data);
            let improvement = self.compute_gain() - previous_gain;
            if improvement.abs() < tolerance * data.sample_size || iteration == max_iterations {
                break;
            }
            previous_gain = self.compute_gain();
            self.run_m_step(data, &statistics, CYCLE_COUNT);
        }
        self
    }

    /// Returns the number of components.
    pub(crate) fn component_count(&self) -> usize {
        self.mixing_weights.len()
    }

    /// Returns half the BIC improvement over independent columns, in nats.
    pub(crate) fn compute_gain(&self) -> f64 {
        self.log_likelihood_ratio - self.penalty
    }

    /// Returns the log-likelihood of the levels of `data`, and the BIC.
    pub(crate) fn compute_log_likelihood_and_bic(&self, data: &CodedRows) -> (f64, f64) {
        let marginal_log_likelihood: f64 =
            data.columns.iter().map(|column| column.log_likelihood).sum();
        let level_counts = data.columns.iter().map(|column| column.proportions.len() - 1);
        let marginal_penalty = level_counts.sum::<usize>() as f64 * libm::log(data.sample_size);
        let log_likelihood = marginal_log_likelihood + self.log_likelihood_ratio;
        (log_likelihood, marginal_penalty + 2.0 * (self.penalty - log_likelihood))
    }

    /// Returns the most probable component of each row of `data`.
    pub(crate) fn predict_labels(&self, data: &CodedRows) -> Vec<Label> {
        self.iter_responsibilities(data).map(|weights| argmax(weights) as Label).collect()
    }

    /// Computes the weighted mean entropy of the posterior probabilities of the components, in nats.
    pub(crate) fn compute_mean_entropy(&self, data: &CodedRows) -> f64 {
        let compute_entropy = |weights: [f32; _]| compute_total_entropy(&weights.map(f64::from));
        self.iter_responsibilities(data).map(compute_entropy).sum::<f64>() / data.sample_size
    }

    /// Converts the model to a mixture of categorical columns with one component per node and
    /// cluster. Also returns the cluster of each of those components.
    pub(crate) fn to_categorical_mixture(&self, data: &CodedRows) -> (GaussianMixture, Vec<Label>) {
        let nodes = get_nodes(self.has_factor);
        let pairs = (0..self.component_count()).cartesian_product(0..nodes.len());
        let build_component = |(cluster, node): (usize, usize)| Component {
            mixing_weight: (self.mixing_weights[cluster] * nodes[node].probability).into(),
            means: Vec::new(),
        };
        let compute_log_odds = |(column, layout): (&ColumnModel, &ColumnLayout)| {
            let levels = izip!(&column.logits, &column.loadings, &layout.proportions);
            let compute_level = |(logits, loading, &proportion): (&[f32; 8], &f32, &f32)| {
                let compute_entry = |(cluster, node): (usize, usize)| {
                    let log_probability = logits[cluster] + loading * nodes[node].position
                        - column.log_normalizers[node][cluster];
                    f64::from(layout.weight * (log_probability - libm::logf(proportion)))
                };
                pairs.clone().map(compute_entry).collect()
            };
            levels.filter(|_| column.is_informative).map(compute_level).collect()
        };
        let mixture = GaussianMixture {
            components: pairs.clone().map(build_component).collect(),
            covariances: vec![Whitening { columns: Vec::new() }],
            log_odds: self.columns.iter().zip(&data.columns).map(compute_log_odds).collect(),
        };
        (mixture, pairs.map(|(cluster, _)| cluster as Label).collect())
    }

    /// Iterates over the weight of each row of `data` in each component.
    fn iter_responsibilities(
        &self,
        data: &CodedRows,
    ) -> impl Iterator<Item = [f32; MAX_COMPONENT_COUNT]> {
        let tables = PosteriorTables::new(self, data);
        data.rows.iter().map(move |row| {
            let mut weights = [Components::ZERO; MAX_NODE_COUNT];
            tables.write_posterior(row, &mut weights);
            marginalize(tables.nodes, &weights).0.to_array()
        })
    }

    fn run_e_step(&mut self, data: &CodedRows) -> Statistics {
        let (tables, mut statistics) = (PosteriorTables::new(self, data), Statistics::new(data));
        let mut weights = [Components::ZERO; MAX_NODE_COUNT];
        self.log_likelihood_ratio = 0.0;
        for row in &data.rows {
            self.log_likelihood_ratio +=
                f64::from(row.weight * tables.write_posterior(row, &mut weights));
            statistics.add_row(row, tables.nodes, &weights);
        }
        statistics
    }

    /// A column is informative if it improves AIC. Its penalty is that of BIC, but at most its gain,
    /// because BIC could drop the column instead.
    fn run_m_step(&mut self, data: &CodedRows, statistics: &Statistics, cycle_count: usize) {
        let (k, nodes) = (self.component_count(), get_nodes(self.has_factor));
        let lane_mask = Components::from_array(std::array::from_fn(|lane| f32::from(lane < k)));
        let (component_weights, total_factor_sum) = marginalize(nodes, &statistics.node_weights);
        let mixing_weights = (component_weights + 1e-3) / (data.sample_size as f32);
        self.mixing_weights = mixing_weights.as_array()[..k].to_vec();
        let parameter_penalty = libm::log(data.sample_size) / 2.0;
        let factor_parameter_count = if self.has_factor { FACTOR_PARAMETER_COUNT } else { 0 };
        self.penalty = parameter_penalty * (k - 1 + factor_parameter_count) as f64;
        for (column, layout) in self.columns.iter_mut().zip(&data.columns) {
            let (slots, mode) =
                (layout.levels.start..=layout.levels.end, layout.mode - layout.levels.start);
            let mut level_weights = statistics.level_weights[slots.clone()].to_vec();
            let mut factor_sums = statistics.factor_sums[slots].to_vec();
            level_weights[mode] = (level_weights.iter().fold(component_weights, |a, &b| a - b))
                .fast_max(Components::ZERO);
            factor_sums[mode] = total_factor_sum - factor_sums.iter().sum::<f32>();
            factor_sums.pop();
            let missing_weights = level_weights.pop().expect("the last slot holds missing values");
            let observed_proportions =
                Components::ONE - missing_weights / (component_weights + 1e-9);
            let node_weights = statistics.node_weights[..nodes.len()].iter();
            let column_statistics = ColumnStatistics {
                nodes,
                level_weights,
                factor_sums: &factor_sums,
                node_weights: node_weights.map(|&weights| weights * observed_proportions).collect(),
            };
            let smoothed_statistics = column_statistics.with_prior_row(layout, lane_mask);
            column.update_parameters(
                layout,
                &smoothed_statistics,
                k,
                (cycle_count, self.fits_shapes),
            );
            let gain = column.compute_gain(layout, &column_statistics);
            let parameter_count = layout.count_parameters(k, self.has_factor);
            column.is_informative = gain > parameter_count && parameter_count > 0.0;
            if column.is_informative {
                self.penalty +=
                    f64::from(layout.weight) * gain.min(parameter_penalty * parameter_count);
            }
        }
    }
}

impl Statistics {
    fn new(data: &CodedRows) -> Self {
        Self {
            node_weights: [Components::ZERO; MAX_NODE_COUNT],
            level_weights: vec![Components::ZERO; data.count_levels()],
            factor_sums: vec![0.0; data.count_levels()],
        }
    }

    /// Adds `row`, whose weight `weights` divides among the nodes and components.
    fn add_row(&mut self, row: &CodedRow, nodes: &[Node], weights: &NodeTable) {
        for (sum, &weights) in self.node_weights.iter_mut().zip(&weights[..nodes.len()]) {
            *sum += weights;
        }
        let (component_weights, factor_sum) = marginalize(nodes, weights);
        for &level in &row.levels {
            self.level_weights[level as usize] += component_weights;
            self.factor_sums[level as usize] += factor_sum;
        }
    }
}

impl PosteriorTables {
    fn new(fit: &OrdinalFit, data: &CodedRows) -> Self {
        let nodes = get_nodes(fit.has_factor);
        let compute_log_priors = |node: usize| {
            Components::from_array(std::array::from_fn::<_, MAX_COMPONENT_COUNT, _>(|lane| {
                let priors = fit.mixing_weights.get(lane).zip(nodes.get(node));
                priors.map_or(LOG_ZERO, |(weight, node)| libm::logf(weight * node.probability))
            }))
        };
        let mut tables = Self {
            nodes,
            mode_terms: std::array::from_fn(compute_log_priors),
            level_terms: vec![(Components::ZERO, 0.0); data.count_levels()],
            normalizer_terms: vec![[Components::ZERO; MAX_NODE_COUNT]; data.columns.len()],
        };
        for (index, column, layout) in izip!(0.., &fit.columns, &data.columns) {
            if !column.is_informative {
                continue;
            }
            let compute_terms = |level: usize| {
                let log_proportion = libm::logf(layout.proportions[level]);
                let logits = Components::from_array(column.logits[level]) - log_proportion;
                (logits * layout.weight, column.loadings[level] * layout.weight)
            };
            let (mode_logits, mode_loading) = compute_terms(layout.mode - layout.levels.start);
            let terms =
                (0..layout.levels.len()).map(compute_terms).chain([(Components::ZERO, 0.0)]);
            for (slot, (logits, loading)) in (layout.levels.start..).zip(terms) {
                tables.level_terms[slot] = (logits - mode_logits, loading - mode_loading);
            }
            for (node_index, node, &normalizers) in izip!(0.., nodes, &column.log_normalizers) {
                let normalizers = Components::from_array(normalizers) * layout.weight;
                tables.normalizer_terms[index][node_index] = normalizers;
                tables.mode_terms[node_index] +=
                    mode_logits + mode_loading * node.position - normalizers;
            }
        }
        tables
    }

    /// Divides the weight of `row` among the nodes and components of `weights`, by their posterior
    /// probabilities. Returns the row's log-likelihood ratio.
    fn write_posterior(&self, row: &CodedRow, weights: &mut NodeTable) -> f32 {
        let (mut logits, mut loading) = (Components::ZERO, 0.0);
        for &level in &row.levels {
            let (level_logits, level_loading) = self.level_terms[level as usize];
            logits += level_logits;
            loading += level_loading;
        }
        let weights = &mut weights[..self.nodes.len()];
        let mut max_values = Components::splat(f32::MIN);
        for (index, values, node) in izip!(0.., &mut *weights, self.nodes) {
            *values = self.mode_terms[index] + logits + loading * node.position;
            for &column in &row.missing_columns {
                *values += self.normalizer_terms[column as usize][index];
            }
            max_values = max_values.fast_max(*values);
        }
        let max_value = max_values.to_array().into_iter().fold(f32::MIN, f32::max);
        let (min_log_ratios, mut sums) = (Components::splat(MIN_LOG_RATIO), Components::ZERO);
        for values in &mut *weights {
            let log_ratios = *values - max_value;
            let ratios = approximate_exp(log_ratios.fast_max(min_log_ratios));
            *values = ratios & log_ratios.simd_gt(min_log_ratios);
            sums += *values;
        }
        let sum = sum_components(sums);
        for values in weights {
            *values *= Components::splat(row.weight / sum);
        }
        max_value + libm::logf(sum)
    }
}

/// Returns the weight of each component in `weights`, and the weighted sum of the factor.
fn marginalize(nodes: &[Node], weights: &NodeTable) -> (Components, f32) {
    let (mut component_weights, mut factor_sums) = (Components::ZERO, Components::ZERO);
    for (node, &weights) in nodes.iter().zip(weights) {
        component_weights += weights;
        factor_sums += weights * node.position;
    }
    (component_weights, sum_components(factor_sums))
}
