//! The recommendation on columns that are not Gaussian: ratings, counts, sparse amounts and heavy
//! tails.

use itertools::Itertools;
use motley::Verdict;
use motley_cluster::random::RandomGenerator;
use motley_cluster::stats::normal::sample_standard_normal;
use motley_test_support::generator::SyntheticTable;
use motley_test_support::paths::{get_case_path, get_shared_path};
use motley_test_support::session::open_file;
use motley_test_support::strategy_tables::{
    format_measurements, generate_classes, generate_strategy_tables, sample_rating,
};
use rand::RngExt;

use crate::recommendation::run_recommendation;

/// Asserts that the recommendation finds `k` clusters in `table`, which match its classes.
fn assert_classes_found(table: &SyntheticTable, k: usize, min_ari: f64) {
    let session = run_recommendation(table.to_csv(), "");
    let (actual_k, verdict) = session.get_k_and_verdict();
    assert!(actual_k == k && verdict != Verdict::None, "{actual_k} clusters, {verdict}");
    assert!(session.get_ari() > min_ari, "{}", session.get_ari());
}

/// Generates three classes of eight columns. `sample_cell` receives a location of −1, 0 or 1.
fn generate_three_classes(sample_cell: fn(f64, &mut RandomGenerator) -> f64) -> SyntheticTable {
    generate_classes(900, 3, 1, |class, rng| {
        let locations = (0..8).map(|column| (class + f64::from(column)) % 3.0 - 1.0);
        format_measurements(locations.map(|location| sample_cell(location, rng)))
    })
}

fn sample_exponential(rng: &mut RandomGenerator) -> f64 {
    -(1.0 - rng.random::<f64>()).ln()
}

#[test]
fn each_strategy_is_selected_for_its_table() {
    for (expected, table) in generate_strategy_tables(1) {
        let session = run_recommendation(table.to_csv(), "");
        assert_eq!(session.get_recommendation().diagnosis.strategy, expected);
    }
}

#[test]
fn distant_raters_are_two_clusters() {
    let session = open_file(get_case_path("kinds/rating_ceiling"), "").run_until_verdict();
    assert_eq!(session.get_k_and_verdict(), (2, Verdict::Clear));
    for seed in 0..3 {
        let table = generate_classes(400, 2, seed, |class, rng| {
            (0..8)
                .map(|item| sample_rating(1.5 + 3.0 * ((class + f64::from(item)) % 2.0), rng))
                .collect()
        });
        assert_classes_found(&table, 2, 0.99);
    }
}

#[test]
fn options_of_one_rating_do_not_become_clusters() {
    let table = generate_classes(800, 2, 1, |class, rng| {
        let probability = 0.2 + 0.6 * class;
        let mut cells = (0..10)
            .map(|_| ["oak", "elm"][usize::from(rng.random_bool(probability))].to_owned())
            .collect_vec();
        cells.push(sample_rating(2.5 + class, rng));
        cells
    });
    assert_classes_found(&table, 2, 0.85);
}

#[test]
fn counts_give_true_clusters() {
    let sample_geometric = |location: f64, rng: &mut RandomGenerator| {
        (sample_exponential(rng) * (1.0 + 1.2 * location).exp()).floor()
    };
    assert_classes_found(&generate_three_classes(sample_geometric), 3, 0.8);
}

#[test]
fn zero_inflated_amounts_give_true_clusters() {
    let sample_amount = |location: f64, rng: &mut RandomGenerator| {
        let is_positive = rng.random_bool(0.5 + 0.35 * location);
        f64::from(is_positive) * (3.0 + location + 0.8 * sample_standard_normal(rng)).exp()
    };
    assert_classes_found(&generate_three_classes(sample_amount), 3, 0.8);
}

#[test]
fn heavy_tails_add_no_clusters() {
    // A normal variate divided by the root of an exponential one has Student's t distribution with
    // two degrees of freedom.
    let sample_t = |location: f64, rng: &mut RandomGenerator| {
        2.0 * location + sample_standard_normal(rng) / sample_exponential(rng).sqrt()
    };
    assert_classes_found(&generate_three_classes(sample_t), 3, 0.85);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn sparse_amounts_with_common_factor_are_two_clusters() {
    let session =
        open_file(get_shared_path("cases/kinds/sparse_amounts.csv"), "").run_until_verdict();
    assert_eq!(session.get_k_and_verdict(), (2, Verdict::Weak));
}
