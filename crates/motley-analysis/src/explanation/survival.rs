//! Per-cluster Kaplan–Meier curves and the log-rank test.

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::stats::chi_square::ChiSquareStatistic;
use motley_cluster::stats::survival::{
    SurvivalObservation, SurvivalStep, compute_kaplan_meier, compute_log_rank_test,
};
use motley_table::data::{RowWeights, ValueFormat};
use serde::{Deserialize, Serialize};

use super::SurvivalData;

/// The maximum number of ticks after zero on the time axis.
const MAX_TICK_COUNT: f64 = 6.0;

/// The time axis, overall curve and log-rank test that are common to all clusters' survival curves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurvivalSummary {
    /// The display title of the time column.
    pub time_title: String,
    /// The display title of the event column.
    pub event_title: String,
    /// The values of the event column that mean that the event occurred, as they are displayed.
    pub event_levels: Vec<String>,
    pub max_time: f64,
    pub time_format: ValueFormat,
    /// The times of the axis ticks, from zero.
    pub ticks: Vec<f64>,
    /// The index of the tick at which the clusters' survival is compared.
    pub landmark_index: usize,
    pub log_rank: Option<ChiSquareStatistic>,
    /// Whether the test is corrected for sampling weights.
    pub is_weighted: bool,
    pub overall_curve: SurvivalCurve,
}

/// A Kaplan–Meier survival curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SurvivalCurve {
    pub steps: Vec<SurvivalStep>,
    /// The longest follow-up time.
    pub end_time: f64,
    /// The number of rows at risk at each tick.
    pub at_risk_counts: Vec<usize>,
    /// The median survival time, or `None` if the curve stays above 0.5.
    pub median: Option<f64>,
}

impl SurvivalSummary {
    /// Returns the summary and the curves of `cluster_count` clusters. A cluster without
    /// observations has no curve; the result is `None` if no cluster has any.
    pub(super) fn new(
        survival_data: &SurvivalData,
        labels: &[Option<Label>],
        weights: &RowWeights,
        cluster_count: usize,
    ) -> Option<(Self, Vec<Option<SurvivalCurve>>)> {
        let create_observation = |(row, label): (usize, &Option<Label>)| {
            let ((time, has_event), cluster) = survival_data.observations[row].zip(*label)?;
            Some(SurvivalObservation {
                time,
                has_event,
                weight: weights.get(row).into(),
                cluster: cluster.into(),
            })
        };
        let observations = labels.iter().enumerate().filter_map(create_observation);
        let compare_observations = |a: &SurvivalObservation, b: &SurvivalObservation| {
            a.time.total_cmp(&b.time).then(a.weight.total_cmp(&b.weight))
        };
        let observations = observations.sorted_unstable_by(compare_observations).collect_vec();
        let max_time = observations.last()?.time;
        let ticks = iter_tick_times(max_time).collect_vec();
        let fit_curve = |cluster: usize| {
            let cluster_observations = observations
                .iter()
                .copied()
                .filter(|observation| observation.cluster == cluster)
                .collect_vec();
            SurvivalCurve::new(&cluster_observations, &ticks)
        };
        let curves = (0..cluster_count).map(fit_curve).collect_vec();
        let median_time = observations[observations.len() / 2].time;
        let summary = Self {
            time_title: survival_data.time_title.clone(),
            event_title: survival_data.event_title.clone(),
            event_levels: survival_data.event_levels.clone(),
            time_format: survival_data.time_format.clone(),
            landmark_index: ticks
                .iter()
                .rposition(|&time| time <= median_time)
                .unwrap_or(0)
                .max(1)
                .min(ticks.len() - 1),
            log_rank: compute_log_rank_test(&observations, cluster_count),
            is_weighted: weights.as_slice().is_some(),
            overall_curve: SurvivalCurve::new(&observations, &ticks)?,
            max_time,
            ticks,
        };
        Some((summary, curves))
    }

    /// Returns the survival probability of `curve` at the landmark time with its confidence
    /// interval, or `None` if follow-up ends earlier.
    pub fn evaluate_at_landmark(&self, curve: &SurvivalCurve) -> Option<(f64, [f64; 2])> {
        curve.evaluate_at(self.ticks[self.landmark_index])
    }
}

impl SurvivalCurve {
    fn new(observations: &[SurvivalObservation], ticks: &[f64]) -> Option<Self> {
        let (end_time, steps) = (observations.last()?.time, compute_kaplan_meier(observations));
        let count_at_risk = |&time: &f64| {
            observations.len() - observations.partition_point(|observation| observation.time < time)
        };
        let median = steps
            .iter()
            .find(|step| step.survival_probability <= 0.5 + 1e-12)
            .map(|step| step.time);
        Some(Self {
            steps,
            end_time,
            at_risk_counts: ticks.iter().map(count_at_risk).collect(),
            median,
        })
    }

    /// Returns the survival probability at `time` with its confidence interval, or `None` if the
    /// curve ends above zero before `time`.
    pub fn evaluate_at(&self, time: f64) -> Option<(f64, [f64; 2])> {
        let last_step = self.steps.iter().rfind(|step| step.time <= time);
        let (probability, interval) = last_step
            .map_or((1.0, [1.0; 2]), |step| (step.survival_probability, step.confidence_interval));
        (time <= self.end_time || probability == 0.0).then_some((probability, interval))
    }

    /// Returns the total number of events.
    pub fn count_events(&self) -> usize {
        self.steps.iter().map(|step| step.event_count).sum()
    }

    /// Returns the `[time, value]` vertices of the step function whose value at each step is given
    /// by `get_value`.
    pub fn compute_step_vertices(&self, get_value: impl Fn(&SurvivalStep) -> f64) -> Vec<[f64; 2]> {
        let (mut vertices, mut height) = (vec![[0.0, 1.0]], 1.0);
        for step in &self.steps {
            vertices.extend([[step.time, height], [step.time, get_value(step)]]);
            height = get_value(step);
        }
        vertices.push([self.end_time, height]);
        vertices
    }
}

/// Yields the tick times from zero to `max_time`, at a step of 1, 2 or 5 times a power of ten.
fn iter_tick_times(max_time: f64) -> impl Iterator<Item = f64> {
    let min_step = (max_time / MAX_TICK_COUNT).max(1e-9);
    let unit = libm::exp10(libm::log10(min_step).floor());
    let step = [1.0, 2.0, 5.0]
        .map(|candidate| candidate * unit)
        .into_iter()
        .find(|&candidate| candidate >= min_step);
    let step = step.unwrap_or(10.0 * unit);
    (0..=(max_time / step) as usize).map(move |index| index as f64 * step)
}
