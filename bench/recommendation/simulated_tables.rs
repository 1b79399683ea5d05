//! Benchmarks on the tables of the two simulators, with seeds that the procedure was not designed on.

use anyhow::Result;
use motley::Verdict;
use motley_test_support::benchmarks::compute_mean;

use crate::collections::load_collection;
use crate::known_classes::{ClassResult, record_mean_aris};
use crate::scorecard::{Scorecard, Target, compute_proportion};

/// Records the results on ratings, counts, sparse amounts, heavy tails, and small and wide tables.
///
/// # Errors
/// Returns an error if the tables have not been generated or one cannot be clustered.
pub fn benchmark_non_gaussian_tables(scorecard: &mut Scorecard) -> Result<()> {
    benchmark_collection(scorecard, "non-gaussian", "non-Gaussian", [None, Some(0.905)], 0.91)
}

/// Records the results on mixed tables whose numeric columns are Gaussian within clusters.
///
/// # Errors
/// Returns an error if the tables have not been generated or one cannot be clustered.
pub fn benchmark_gaussian_tables(scorecard: &mut Scorecard) -> Result<()> {
    benchmark_collection(scorecard, "gaussian", "Gaussian", [Some(0.868), Some(0.857)], 0.85)
}

fn benchmark_collection(
    scorecard: &mut Scorecard,
    collection: &str,
    title: &str,
    ari_targets: [Option<f64>; 2],
    true_k_target: f64,
) -> Result<()> {
    let (null_tables, tables): (Vec<_>, Vec<_>) = load_collection(collection)?
        .into_iter()
        .map(|entry| entry.table)
        .partition(|table| table.k == 1);
    let results = scorecard.run_tables(&tables, |table| ClassResult::new(table, scorecard))?;
    let title = format!("{title} simulated tables");
    record_mean_aris(scorecard, &title, &results, Default::default(), ari_targets);
    let proportion = compute_proportion(&results, |result| result.has_true_k);
    scorecard.record_metric("… correct k", proportion, "", Some(Target::AtLeast(true_k_target)));
    let proportion = compute_proportion(&results, |result| result.run.has_verdict(Verdict::None));
    scorecard.record_metric("… verdict `none`", proportion, "", None);
    let hits =
        results.iter().flat_map(|result| result.run.collect_calibration_hits(&result.classes));
    let metric = "… accuracy on rows with a confidence of 85% to 95%";
    scorecard.record_metric(
        metric,
        compute_mean(hits.map(f64::from)),
        "",
        Some(Target::AtLeast(0.85)),
    );

    let results = scorecard.run_tables(&null_tables, |table| ClassResult::new(table, scorecard))?;
    record_false_claims(scorecard, &format!("{title} with one cluster"), &results);
    Ok(())
}

/// Records how often `results`, for tables of one cluster, claim more.
pub fn record_false_claims(scorecard: &mut Scorecard, title: &str, results: &[ClassResult]) {
    let metric = format!("{} {title}: clusters claimed", results.len());
    let proportion = compute_proportion(results, |result| !result.run.has_verdict(Verdict::None));
    scorecard.record_metric(&metric, proportion, "", Some(Target::AtMost(0.05)));
    let proportion = compute_proportion(results, |result| result.run.has_verdict(Verdict::Clear));
    scorecard.record_metric("… verdict `clear`", proportion, "", Some(Target::AtMost(0.01)));
    let proportion = compute_proportion(results, |result| {
        result.run.recommendation.as_ref().is_some_and(|one| one.diagnosis.test.p_value < 0.05)
    });
    scorecard.record_metric("… p-value under 0.05", proportion, "", None);
}
