//! Weighted tests and intervals: their error rates in seeded simulations, and their values against
//! R 4.2 with `survey` 4.1 and `survival` 3.5. The design is `svydesign(~1, weights = ~w)`.

use itertools::Itertools;
use motley_analysis::explanation::{
    SignificanceTest, compute_level_z_scores, compute_mean_interval, compute_proportion_interval,
    compute_rank_z_scores,
};
use motley_cluster::random::{RandomGenerator, Seed};
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_cluster::stats::f_distribution::FStatistic;
use motley_cluster::stats::normal::{Z_95, sample_standard_normal};
use motley_cluster::stats::survival::{
    SurvivalObservation, compute_kaplan_meier, compute_log_rank_test,
};
use motley_test_support::assertions::{assert_all_close, assert_close};
use rand::RngExt;

const CLUSTER_SIZES: [usize; 3] = [300, 150, 80];
const REPLICATE_COUNT: usize = 2_000;

struct Observation {
    cluster: usize,
    value: f64,
    weight: f32,
    has_event: bool,
}

#[derive(Clone, Copy, Debug)]
enum Weighting {
    /// The smallest cluster's weights are doubled. The other variants include this too.
    BetweenClusters,
    /// Weights are log-normal within each cluster.
    WithinClusters,
    /// The lowest quarter of the population is oversampled, and weighted down.
    Informative,
}

/// Draws a sample under the null hypothesis: in the population, every cluster's values are uniform
/// on [0, 1].
fn draw_null_sample(weighting: Weighting, rng: &mut RandomGenerator) -> Vec<Observation> {
    let clusters = (0..3).flat_map(|cluster| std::iter::repeat_n(cluster, CLUSTER_SIZES[cluster]));
    let draw_observation = |cluster: usize| {
        let uniform: f64 = rng.random();
        let (value, weight) = match weighting {
            Weighting::BetweenClusters => (uniform, 1.0),
            Weighting::WithinClusters => (uniform, libm::exp(0.6 * sample_standard_normal(rng))),
            Weighting::Informative if rng.random() => (0.25 * uniform, 0.5),
            Weighting::Informative => (0.25 + 0.75 * uniform, 1.5),
        };
        let weight = weight as f32 * if cluster == 2 { 2.0 } else { 1.0 };
        Observation { cluster, value, weight, has_event: true }
    };
    clusters.map(draw_observation).collect()
}

/// Returns the distributions of `transform(value)` in each cluster and in all rows.
fn build_distributions(
    sample: &[Observation],
    transform: fn(f64) -> f64,
) -> (Vec<EmpiricalDistribution>, EmpiricalDistribution) {
    let build_cluster = |cluster: usize| {
        let rows = sample.iter().filter(|row| row.cluster == cluster);
        let (values, weights) = rows.map(|row| (transform(row.value), row.weight)).unzip();
        EmpiricalDistribution::new(values, Some(weights))
    };
    let clusters = (0..3).map(build_cluster).collect_vec();
    let pooled_distribution = EmpiricalDistribution::from_parts(&clusters);
    (clusters, pooled_distribution)
}

fn build_survival_observations(sample: &[Observation]) -> Vec<SurvivalObservation> {
    let observations = sample.iter().map(|row| SurvivalObservation {
        time: row.value,
        has_event: row.has_event,
        weight: row.weight.into(),
        cluster: row.cluster,
    });
    observations.sorted_by(|a, b| a.time.total_cmp(&b.time)).collect()
}

fn censor_randomly(sample: &mut [Observation], max_time: f64, rng: &mut RandomGenerator) {
    for row in sample {
        let censoring_time = max_time * rng.random::<f64>();
        (row.has_event, row.value) = (row.value < censoring_time, row.value.min(censoring_time));
    }
}

fn is_rejected(sample: &[Observation], transform: fn(f64) -> f64, is_ordered: bool) -> bool {
    let (clusters, pooled_distribution) = build_distributions(sample, transform);
    SignificanceTest::new(&clusters, &pooled_distribution, is_ordered)
        .unwrap()
        .statistic
        .compute_p_value()
        < 0.05
}

fn is_outside_interval(expected: f64, [low, high]: [f64; 2]) -> bool {
    !(low..=high).contains(&expected)
}

/// Asserts that `is_error` holds in about 5% of null samples. The Monte Carlo standard error of
/// that rate is 0.5%.
#[track_caller]
fn assert_calibrated(is_error: impl Fn(&mut [Observation], &mut RandomGenerator) -> bool) {
    for weighting in [Weighting::BetweenClusters, Weighting::WithinClusters, Weighting::Informative]
    {
        let rng = &mut Seed(1).create_rng();
        let errors =
            (0..REPLICATE_COUNT).filter(|_| is_error(&mut draw_null_sample(weighting, rng), rng));
        let error_rate = errors.count() as f64 / REPLICATE_COUNT as f64;
        println!("{weighting:?}: {error_rate}");
        assert!((0.033..0.067).contains(&error_rate), "{weighting:?}: error rate {error_rate}");
    }
}

#[test]
fn contingency_test_is_calibrated() {
    assert_calibrated(|sample, _| is_rejected(sample, |value| (4.0 * value).floor(), false));
}

#[test]
fn rank_test_is_calibrated() {
    assert_calibrated(|sample, _| is_rejected(sample, |value| value, true));
}

#[test]
fn rank_test_is_calibrated_for_mostly_tied_values() {
    assert_calibrated(|sample, _| is_rejected(sample, |value| value.min(0.05), true));
}

#[test]
fn rank_contrast_is_calibrated() {
    assert_calibrated(|sample, _| {
        let (clusters, pooled_distribution) = build_distributions(sample, |value| value);
        compute_rank_z_scores(&clusters, &pooled_distribution)[2].abs() > Z_95
    });
}

#[test]
fn level_contrast_is_calibrated() {
    assert_calibrated(|sample, _| {
        let (clusters, pooled_distribution) =
            build_distributions(sample, |value| (3.0 * value).floor());
        compute_level_z_scores(&clusters, &pooled_distribution, &[0.0])[2].abs() > Z_95
    });
}

#[test]
fn mean_interval_is_calibrated() {
    assert_calibrated(|sample, _| {
        let (clusters, _) = build_distributions(sample, |value| value);
        is_outside_interval(0.5, compute_mean_interval(&clusters[1]).unwrap())
    });
}

#[test]
fn proportion_interval_is_calibrated() {
    assert_calibrated(|sample, _| {
        let (clusters, _) = build_distributions(sample, |value| (4.0 * value).floor());
        is_outside_interval(0.25, compute_proportion_interval(&clusters[1], 3.0))
    });
}

#[test]
fn log_rank_test_is_calibrated() {
    for max_time in [2.0, 0.2] {
        assert_calibrated(|sample, rng| {
            censor_randomly(sample, max_time, rng);
            compute_log_rank_test(&build_survival_observations(sample), 3)
                .unwrap()
                .compute_p_value()
                < 0.05
        });
    }
}

#[test]
fn survival_interval_is_calibrated() {
    assert_calibrated(|sample, rng| {
        censor_randomly(sample, 2.0, rng);
        let steps = compute_kaplan_meier(&build_survival_observations(sample));
        is_outside_interval(
            0.7,
            steps.iter().rfind(|step| step.time <= 0.3).unwrap().confidence_interval,
        )
    });
}

/// Returns 3,000 rows with informative weights, whose values increase slightly with the cluster
/// index.
fn build_reference_sample() -> Vec<Observation> {
    let build_observation = |index: usize| {
        let cluster = usize::from(index >= 1_500) + usize::from(index >= 2_500);
        let uniform = ((index * index * 7 + index * 13) % 1_009) as f64 / 1_009.0;
        let weight = (1 + index * index % 11 % 4 + usize::from(uniform < 0.3)) * [1, 1, 2][cluster];
        let value = (100.0 * (uniform + 0.025 * cluster as f64)).floor();
        Observation { cluster, value, weight: weight as f32, has_event: !index.is_multiple_of(5) }
    };
    (0..3_000).map(build_observation).collect()
}

/// The expected values are from R's `svychisq(statistic = "F")`.
#[test]
fn contingency_test_matches_r() {
    let (clusters, pooled_distribution) =
        build_distributions(&build_reference_sample(), |value| value % 4.0);
    let test = SignificanceTest::new(&clusters, &pooled_distribution, false).unwrap().statistic;
    assert_all_close(&test.get_value_and_df(), &[0.885_028, 5.604_041]);
    assert_close(test.compute_p_value(), 0.499_205);
}

/// The expected values are from R's `svyranktest` and the robust score test of `coxph(ties =
/// "breslow")`. Those do not estimate the variance under the null hypothesis, so they agree only
/// asymptotically.
#[test]
fn rank_and_log_rank_tests_approximate_r() {
    let sample = build_reference_sample();
    let (clusters, pooled_distribution) = build_distributions(&sample, |value| value);
    for (actual, expected) in [
        (
            SignificanceTest::new(&clusters, &pooled_distribution, true)
                .unwrap()
                .statistic
                .get_value_and_df()[0],
            4.630_510,
        ),
        (compute_rank_z_scores(&clusters, &pooled_distribution)[2], 1.858_686),
        (
            compute_log_rank_test(&build_survival_observations(&sample), 3).unwrap().statistic,
            9.073_951,
        ),
    ] {
        println!("{actual} {expected}");
        assert!((actual / expected - 1.0).abs() < 0.05, "{actual}, expected {expected}");
    }
}

#[test]
fn weight_scale_changes_no_p_value() {
    let compute_p_values = |scale: f32| {
        let mut sample = build_reference_sample();
        for row in &mut sample {
            row.weight *= scale;
        }
        let (clusters, pooled_distribution) = build_distributions(&sample, |value| value);
        let [contingency_p_value, rank_p_value] = [false, true].map(|is_ordered| {
            SignificanceTest::new(&clusters, &pooled_distribution, is_ordered)
                .unwrap()
                .statistic
                .compute_p_value()
        });
        [
            contingency_p_value,
            rank_p_value,
            compute_log_rank_test(&build_survival_observations(&sample), 3)
                .unwrap()
                .compute_p_value(),
        ]
        .map(libm::log)
    };
    for scale in [1e-12, 1e12] {
        assert_all_close(&compute_p_values(scale), &compute_p_values(1.0));
    }
}

/// In a perfectly associated contingency table, two thirds of the cells are empty.
#[test]
fn contingency_test_detects_association_despite_empty_cells() {
    let mut sample = build_reference_sample();
    for row in &mut sample {
        row.value = row.cluster as f64;
    }
    let (clusters, pooled_distribution) = build_distributions(&sample, |value| value);
    assert!(
        SignificanceTest::new(&clusters, &pooled_distribution, false)
            .unwrap()
            .statistic
            .compute_p_value()
            < 1e-100
    );
}

/// The expected values are from R's `pf(lower.tail = FALSE)`.
#[test]
fn f_distribution_matches_r() {
    for (statistic, numerator_df, denominator_df, expected) in [
        (2.5, 1.7, 150.3, 9.420_050_573e-2),
        (0.3, 5.5, 20.0, 0.919_316_311),
        (40.0, 3.2, 1e6, 2.205_630_534e-27),
        (1.1, 800.5, 4e7, 2.534_571_995e-2),
        (0.0, 2.0, 10.0, 1.0),
    ] {
        let p_value = FStatistic { statistic, numerator_df, denominator_df }.compute_p_value();
        assert_close(p_value / expected, 1.0);
    }
}
