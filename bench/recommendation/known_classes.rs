//! Scores tables against their known classes, and benchmarks the reference tables against the best
//! Python baselines.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use motley::Verdict;
use motley_test_support::benchmarks::{self, PeerTableResult, compute_mean};
use motley_test_support::synthetic::LabeledTable;
use serde::Deserialize;

use crate::perturbation::TextTable;
use crate::run::{ClusteringRun, RunGoal};
use crate::scorecard::{Scorecard, Target, compute_proportion};

const DATA_DIRECTORIES: [&str; 4] = ["article", "labelled", "labelled-more", "shapes"];

#[derive(Deserialize)]
struct BaselineResults {
    tables: BTreeMap<String, PeerTableResult>,
}

/// The recommendation for a table with known classes.
pub struct ClassResult {
    /// The run with automatic k, including its verdict.
    pub run: ClusteringRun,
    pub classes: Vec<String>,
    pub has_true_k: bool,
    pub true_k_ari: f64,
    pub automatic_k_ari: f64,
}

impl ClassResult {
    /// Clusters `labeled_table` with its true k and with automatic k.
    ///
    /// # Errors
    /// Returns an error if the table cannot be clustered.
    pub fn new(labeled_table: &LabeledTable, scorecard: &Scorecard) -> Result<Self> {
        let (table, classes) = TextTable::from_labeled_csv(&labeled_table.csv)?;
        let run = ClusteringRun::new(&table, RunGoal::Verdict, 0)?;
        let (automatic_k_ari, k) = (run.compute_ari(&classes), labeled_table.k);
        let has_true_k = run.count_clusters() == k;
        let true_k_ari = match has_true_k || k == 1 {
            true => automatic_k_ari,
            false => {
                ClusteringRun::new(&table, RunGoal::Clusters(Some(k)), 0)?.compute_ari(&classes)
            }
        };
        let line = format!("true k {k:2} {run} ARI {true_k_ari:.2} {automatic_k_ari:.2}");
        scorecard.print_table_result(&labeled_table.name, line);
        Ok(Self { run, classes, has_true_k, true_k_ari, automatic_k_ari })
    }
}

/// Records the mean ARI of `results` with the true k and with automatic k, each with its entry of
/// `baselines` and `targets`.
pub fn record_mean_aris(
    scorecard: &mut Scorecard,
    title: &str,
    results: &[ClassResult],
    baselines: [String; 2],
    targets: [Option<f64>; 2],
) {
    let [true_k_target, automatic_k_target] = targets.map(|target| target.map(Target::AtLeast));
    let ari = compute_mean(results.iter().map(|result| result.true_k_ari));
    let metric = format!("{} {title}: ARI, true k", results.len());
    scorecard.record_metric(&metric, ari, &baselines[0], true_k_target);
    let ari = compute_mean(results.iter().map(|result| result.automatic_k_ari));
    scorecard.record_metric("… automatic k", ari, &baselines[1], automatic_k_target);
}

/// Records the mean ARI on the real reference tables.
///
/// # Errors
/// Returns an error if a table cannot be read or clustered.
pub fn benchmark_reference_tables(scorecard: &mut Scorecard) -> Result<()> {
    benchmark_collection(scorecard, "real", "reference tables", [Some(0.42), Some(0.37)]).map(drop)
}

/// Records the mean ARI and the proportion of `none` verdicts on the shape tables.
///
/// # Errors
/// Returns an error if a table cannot be read or clustered.
pub fn benchmark_shape_tables(scorecard: &mut Scorecard) -> Result<()> {
    let results = benchmark_collection(scorecard, "shapes", "shapes", [Some(0.864), Some(0.842)])?;
    let proportion = compute_proportion(&results, |result| result.run.has_verdict(Verdict::None));
    scorecard.record_metric("… verdict `none`", proportion, "", Some(Target::AtMost(0.1)));
    Ok(())
}

/// Loads the tables of `collection` that have baseline results.
///
/// # Errors
/// Returns an error if a table or the baseline results cannot be read.
pub fn load_reference_tables(collection: &str) -> Result<Vec<LabeledTable>> {
    let load_table = |(name, PeerTableResult { k, .. })| {
        let read_table =
            |directory| benchmarks::read_reference_table(&format!("{directory}/{name}.csv")).ok();
        let csv = DATA_DIRECTORIES.iter().find_map(read_table);
        Ok(LabeledTable { csv: csv.with_context(|| format!("no table {name}"))?, name, k })
    };
    load_baselines(collection)?.into_iter().map(load_table).collect()
}

fn benchmark_collection(
    scorecard: &mut Scorecard,
    collection: &str,
    title: &str,
    targets: [Option<f64>; 2],
) -> Result<Vec<ClassResult>> {
    let tables = load_reference_tables(collection)?;
    let results = scorecard.run_tables(&tables, |table| ClassResult::new(table, scorecard))?;
    let baselines = load_baselines(collection)?;
    let format_best_baseline = |has_automatic_k: bool| {
        let names = baselines.values().next()?.ari.keys();
        let compute_mean_ari = |name| {
            (
                compute_mean(baselines.values().map(|table| *table.ari.get(name).unwrap_or(&0.0))),
                name,
            )
        };
        let means =
            names.filter(|name| name.starts_with("own:") == has_automatic_k).map(compute_mean_ari);
        let (ari, name) = means.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("{ari:.2} ({})", name.trim_start_matches("own:")))
    };
    let baselines = [false, true].map(format_best_baseline).map(Option::unwrap_or_default);
    record_mean_aris(scorecard, title, &results, baselines, targets);
    Ok(results)
}

fn load_baselines(collection: &str) -> Result<BTreeMap<String, PeerTableResult>> {
    let mut collections: BTreeMap<String, BaselineResults> =
        serde_json::from_str(&benchmarks::read_shared_file("reference/rivals.json")?)?;
    Ok(collections.remove(collection).context("rivals.json has no entry for `collection`")?.tables)
}
