//! Reference values from SciPy 1.17 and scikit-learn 1.9 for the complete rows of the penguins
//! dataset, without species and year. Their input was Gower's distances or the standardized numeric
//! columns, except that of the mixture, which was the columns in their original units.

use itertools::Itertools;
use motley_cluster::algorithms::gaussian_mixture::CovarianceType;
use motley_cluster::labels::sum_weights_by_cluster;
use motley_cluster::methods::{Fit, FitTask};
use motley_cluster::random::Seed;
use motley_test_support::assertions::assert_all_close;
use motley_test_support::session::{get_method_id, open_session, parse_settings};

const NUMERIC_ONLY_SETTINGS: &str = "ignore=island&ignore=sex";

/// Fits `method` to the penguins dataset. Returns the fit and its cluster sizes in descending
/// order.
fn fit_penguins(method: &str, k: Option<usize>, extra_settings: &str) -> (Fit, Vec<f64>) {
    let rows = include_str!("../../samples/penguins.csv").lines().filter(|row| !row.contains("NA"));
    let settings = parse_settings(&format!("plain&ignore=species&ignore=year&{extra_settings}"));
    let session = open_session(rows.format("\n").to_string(), settings.clone());
    let fit = (get_method_id(method).fit)(&FitTask::new(
        session.get_sample(),
        k,
        &settings.parameters,
        Seed(0),
    ));
    let sizes = sum_weights_by_cluster(
        &fit.model.predict_labels(&session.get_sample().rows),
        &session.get_sample().frequencies,
    );
    (fit, sizes.into_iter().sorted_by(|a, b| b.total_cmp(a)).collect())
}

#[test]
fn linkage_merge_heights_match_scipy() {
    let top_merge_heights = [
        ("ward", [4.843895, 3.539465, 2.185141, 1.648493, 1.582392]),
        ("average", [0.462106, 0.389673, 0.28672, 0.271581, 0.257686]),
        ("complete", [0.804523, 0.668375, 0.493936, 0.447153, 0.390528]),
    ];
    for (linkage, expected) in top_merge_heights {
        let (fit, sizes) = fit_penguins("hierarchical", Some(4), &format!("linkage={linkage}"));
        let merges = fit.dendrogram.unwrap().merges;
        assert_all_close(
            &merges
                .iter()
                .rev()
                .take(expected.len())
                .map(|merge| merge.height.into())
                .collect_vec(),
            &expected,
        );
        assert_eq!(sizes, [107.0, 107.0, 61.0, 58.0], "{linkage}");
    }
}

#[test]
fn hdbscan_clusters_and_noise_match_scikit_learn() {
    let (density_fit, sizes) = fit_penguins("density", None, "min-cluster-size=10&min-samples=5");
    assert_eq!(sizes, [62.0, 61.0, 61.0, 58.0, 24.0, 23.0, 22.0, 22.0]);
    assert!(density_fit.noise_hashes.is_empty());
    let (density_fit, sizes) = fit_penguins(
        "density",
        None,
        &format!("{NUMERIC_ONLY_SETTINGS}&min-cluster-size=20&min-samples=10"),
    );
    // The reference clusters have 213 and 118 rows. Each gains one of the two noise rows.
    assert_eq!((density_fit.noise_hashes.len(), sizes), (2, vec![214.0, 119.0]));
}

#[test]
fn mixture_likelihood_and_bic_match_scikit_learn() {
    // With a fourth numeric column, BIC would select a one-factor covariance, which scikit-learn
    // does not support.
    let (fit, sizes) =
        fit_penguins("mixture", Some(3), &format!("{NUMERIC_ONLY_SETTINGS}&ignore=body_mass_g"));
    let statistics = fit.statistics;
    assert_eq!(
        (statistics.covariance_type, sizes),
        (Some(CovarianceType::Tied), vec![150.0, 119.0, 64.0])
    );
    assert!((statistics.log_likelihood.unwrap() + 8.013824).abs() < 1e-3, "{statistics:?}");
    assert!((statistics.bic.unwrap() - 5435.95).abs() < 1.0, "{statistics:?}");
}
