//! The statistics of latent class models, against those of StepMix. `fit_stepmix.py` writes the tables.

use std::f64::consts::TAU;

use itertools::Itertools;
use motley_analysis::session::query::ClassParameters;
use motley_cluster::methods::KScores;
use motley_cluster::random::Seed;
use motley_cluster::stats::normal::sample_standard_normal;
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};
use serde_json::Value;

fn fit_case(name: &str, fragment: &str) -> TestSession {
    let settings = parse_settings(&format!("method=latent-class&{fragment}"));
    open_session(read_case_file(&format!("latent_class/{name}.csv")), settings).run_to_completion()
}

#[test]
fn fit_table_and_posteriors_match_stepmix() {
    let expected: Value =
        serde_json::from_slice(&read_case_file("latent_class/expected.json")).unwrap();
    for name in ["binary", "continuous"] {
        let session = fit_case(name, "");
        let expected_fits = expected[name].as_array().unwrap();
        for (scores, expected) in session.0.report().scores_over_k.iter().zip(expected_fits) {
            let mixture = scores.mixture.unwrap();
            for (key, actual, tolerance) in [
                ("log_likelihood", Some(mixture.log_likelihood), 0.02),
                ("parameter_count", Some(mixture.parameter_count), 0.0),
                ("aic", Some(mixture.compute_aic()), 0.04),
                ("bic", scores.bic, 0.04),
                ("entropy", scores.entropy, 0.002),
            ] {
                let error = actual.unwrap_or_default() - expected[key].as_f64().unwrap_or_default();
                assert!(error.abs() <= tolerance, "{name}, k = {}, {key}: {error}", scores.k);
            }
        }
        assert_eq!(session.get_clusters("latent-class").sizes.len(), 3, "{name}");
        let assignment = session.0.get_assignment(get_method_id("latent-class")).unwrap();
        for (row, expected) in expected_fits[2]["posteriors"].as_array().unwrap().iter().enumerate()
        {
            let actual = assignment
                .get_prediction(session.0.get_prepared_data().unwrap(), row)
                .unwrap()
                .confidence;
            assert!(
                (f64::from(actual) - expected.as_f64().unwrap()).abs() < 0.01,
                "{name}, row {row}"
            );
        }
    }
}

#[test]
fn class_parameters_recover_planted_values() {
    let session = fit_case("continuous", "k=3");
    let parameters = ClassParameters::new(&session.0, get_method_id("latent-class")).unwrap();
    let first_item = &parameters.items[0];
    for (class, [proportion, mean, deviation]) in
        [[0.5, 10.0, 1.5], [0.3, 13.0, 1.0], [0.2, 15.0, 1.2]].into_iter().enumerate()
    {
        assert!((parameters.proportions[class] - proportion).abs() < 0.06);
        assert!((first_item.values[class].unwrap() - mean).abs() < 0.3);
        assert!((first_item.deviations[class].unwrap() - deviation).abs() < 0.2);
        let posteriors = &parameters.average_posteriors[class];
        assert!(posteriors[class] > 0.9 && (posteriors.iter().sum::<f64>() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn bootstrap_test_accepts_only_planted_classes() {
    // The two classes give opposite answers, each with an error in one row of ten.
    let format_row = |row: usize| {
        let answers = [1, 10, 100, 1_000]
            .map(|divisor| usize::from((row * 7_919 / divisor).is_multiple_of(10)) ^ (row % 2));
        format!("{},{},{},{}\n", answers[0], answers[1], answers[2], answers[3])
    };
    let table = format!("a,b,c,d\n{}", (0..300).map(format_row).collect::<String>());
    let session =
        open_session(table, parse_settings("method=latent-class&k=2&blrt")).run_to_completion();
    let fit_table = &session.0.report().fit_table;
    assert_eq!((fit_table[0].blrt_p, fit_table[1].blrt_p), (None, Some(0.01)));
    assert!(fit_table[3].blrt_p > Some(0.05), "{fit_table:?}");
}

fn fit_mixture(table: impl AsRef<[u8]>) -> Vec<KScores> {
    let settings = parse_settings("method=mixture&k=2&blrt");
    open_session(table, settings).run_to_completion().0.report().fit_table.clone()
}

#[test]
fn mixture_likelihood_is_in_original_units() {
    // The maximum log-likelihood of n normal values is −n (ln(2π σ²) + 1) / 2.
    let compute_expected = |values: &[f64]| {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        -count * ((TAU * variance).ln() + 1.0) / 2.0
    };
    let rng = &mut Seed(1).create_rng();
    let scores = (0..500).map(|_| sample_standard_normal(rng)).collect_vec();
    let normal = scores.iter().map(|score| 900.0 + 70.0 * score).collect_vec();
    let log_normal = scores.iter().map(|score| score.exp()).collect_vec();
    for (values, expected) in [
        (&normal, compute_expected(&normal)),
        (&log_normal, compute_expected(&scores) - scores.iter().sum::<f64>()),
    ] {
        let fit_table = fit_mixture(format!("amount\n{}\n", values.iter().join("\n")));
        let actual = fit_table[0].mixture.unwrap().log_likelihood;
        assert!((actual - expected).abs() < 0.1, "{actual} against {expected}");
    }
}

#[test]
fn mixture_bootstrap_test_accepts_only_planted_components() {
    let fit_table = fit_mixture(read_case_file("latent_class/continuous.csv"));
    let p_values = fit_table.iter().map(|scores| scores.blrt_p).collect_vec();
    assert_eq!(p_values[..3], [None, Some(0.01), Some(0.01)]);
    assert!(p_values[3] > Some(0.05), "{p_values:?}");
}
