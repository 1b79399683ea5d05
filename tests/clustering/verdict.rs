//! The test against one cluster, the reproducibility, and what does not count as a cluster.

use itertools::Itertools;
use motley::{Structure, Verdict};
use motley_cluster::stats::normal::sample_standard_normal;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::{get_case_path, get_shared_path};
use motley_test_support::session::{open_file, open_session, parse_settings};
use motley_test_support::strategy_tables::{format_measurements, generate_classes};

use crate::recommendation::run_recommendation;

#[test]
fn p_value_is_calibrated_from_fifteen_rows() {
    let compute_p_value = |seed: u64| {
        let table = generate_classes(15 + seed as usize % 20, 1, seed, |_, rng| {
            let factor = sample_standard_normal(rng);
            format_measurements((0..5).map(|_| factor + sample_standard_normal(rng)))
        });
        let session =
            open_session(table.to_csv(), parse_settings("ignore=class")).run_until(|_| true);
        session.get_recommendation().diagnosis.test.p_value
    };
    let p_values = (0..100).map(compute_p_value).collect_vec();
    let count_below = |level: f64| p_values.iter().filter(|&&p_value| p_value < level).count();
    // A valid test exceeds these counts with a probability of about 1%.
    assert!(count_below(0.01) <= 4 && count_below(0.05) <= 11, "{p_values:?}");
    assert!(count_below(0.5) > 20, "{p_values:?}");
}

#[test]
fn small_and_wide_tables_get_true_verdicts() {
    let run_case =
        |name: &str| open_file(get_case_path(name), "").run_until_verdict().get_k_and_verdict();
    assert_eq!(run_case("kinds/small_cloud").1, Verdict::None);
    assert_eq!(run_case("kinds/wide_noise").1, Verdict::None);
    assert_eq!(run_case("kinds/wide_few_rows"), (2, Verdict::Clear));
}

#[test]
fn correlated_columns_are_associated_in_few_rows_and_far_apart() {
    for (row_count, column_count) in [(20, 5), (300, 90)] {
        let table = generate_classes(row_count, 1, 1, |_, rng| {
            let mut values = (0..column_count).map(|_| sample_standard_normal(rng)).collect_vec();
            values[column_count / 2] = values[0] + 0.25 * values[column_count / 2];
            format_measurements(values)
        });
        let session = run_recommendation(table.to_csv(), "");
        assert!(session.get_recommendation().diagnosis.test.has_associations, "{row_count}");
    }
}

#[test]
fn reproducibility_includes_choice_of_k() {
    // Any number of segments divides a round cluster equally well, in any direction.
    let measure_noise = |seed: u64| {
        let table = generate_classes(300, 1, seed, |_, rng| {
            format_measurements((0..6).map(|_| sample_standard_normal(rng)))
        });
        let noise = run_recommendation(table.to_csv(), "");
        assert_eq!(noise.get_k_and_structure().1, Structure::Random);
        noise.get_recommendation().reproducibility.unwrap()
    };
    let reproducibilities = (1..=4).map(measure_noise).collect_vec();
    assert!(reproducibilities.iter().sum::<f64>() / 4.0 < 0.5, "{reproducibilities:?}");
    let table = TableSpec::new_well_separated(&[80; 3]).generate_table(1);
    let clusters = run_recommendation(table.to_csv(), "");
    assert_eq!(clusters.get_recommendation().reproducibility, Some(1.0));
    assert!(clusters.get_recommendation().diagnosis.test.p_value < 0.001);
}

#[test]
fn handful_of_outliers_is_flagged_and_not_counted() {
    let spec = TableSpec { numeric_count: 5, ..TableSpec::new_well_separated(&[200, 200]) };
    let mut table = spec.generate_table(1);
    for (index, row) in table.rows[..8].iter_mut().enumerate() {
        row[..5].fill(format!("{}", 100 + index));
    }
    let session = open_session(table.to_csv(), parse_settings("truth=class")).run_to_completion();
    assert_eq!(session.get_k_and_verdict().0, 2);
    assert_eq!(session.get_clusters("recommended").outliers.as_ref().unwrap().count, 8);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn real_tables_have_no_tiny_clusters_or_false_independence() {
    let session =
        open_file(get_shared_path("data/wild/marketing_campaign.csv"), "").run_until_verdict();
    assert!(session.get_clusters("recommended").sizes.iter().all(|&size| size > 100));
    let session =
        open_file(get_shared_path("data/segmented/sanduiches.xlsx"), "").run_until_verdict();
    assert!(session.get_recommendation().diagnosis.test.has_associations);
}
