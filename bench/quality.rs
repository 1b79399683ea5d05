//! Compares each method's mean ARI against the known classes of the reference tables with that of
//! its Python implementation.
//!
//! `cargo bench --bench quality [-- --tables] [METHOD...]`

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;
use motley::runner::run_to_completion;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::Session;
use motley_analysis::settings::{MethodId, Settings};
use motley_report::text::{DescribedError, generate_cluster_names};
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::benchmarks::{self, PeerResults, compute_mean};

const SEED_COUNT: u64 = 3;
/// The maximum amount by which a method's mean ARI may be below that of its Python implementation.
const MAX_ARI_DEFICIT: f64 = 0.03;
/// The best mean ARI that the reference article reports over its three tables.
const ARTICLE_BEST_ARI: f64 = 0.26;

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).collect_vec();
    let methods =
        arguments.iter().filter(|argument| !argument.starts_with("--")).map(|name| name.parse());
    let settings = Settings { methods: methods.try_collect()?, ..Settings::default() };
    let methods = MethodId::listed().filter(|&method| settings.runs(method)).collect_vec();
    let peers = PeerResults::load_from_reference()?;

    let mut results = BTreeMap::new();
    for (name, table) in &peers.tables {
        let source_table = SourceTable::from_bytes(
            benchmarks::read_reference_table(name)?.as_bytes(),
            &ReadOptions::default(),
        )
        .map_err(DescribedError)?;
        let aris = compute_mean_aris(source_table, table.k, &methods);
        if arguments.iter().any(|argument| argument == "--tables") {
            let format_with_peer = |(method, ari): (&MethodId, &f64)| {
                format!("{ari:5.2} ({:5.2})", table.ari.get(method.name).unwrap_or(&f64::NAN))
            };
            println!("{name:34}{}", methods.iter().zip(&aris).map(format_with_peer).join(" "));
        }
        results.insert(name, aris);
    }

    println!(
        "| Method | Mean ARI | Python baseline | Mean ARI on the article's three datasets |\n|---|---|---|---|"
    );
    let (mut failing_methods, mut best_article_ari) = (Vec::<&MethodId>::new(), f64::MIN);
    for (method_index, method) in methods.iter().enumerate() {
        let compute_directory_mean = |directory: &str| {
            compute_mean(
                results
                    .iter()
                    .filter(|(name, _)| name.starts_with(directory))
                    .map(|(_, aris)| aris[method_index]),
            )
        };
        let (ari, article_ari, peer_ari) = (
            compute_directory_mean(""),
            compute_directory_mean("article/"),
            peers.mean_ari.get(method.name),
        );
        let peer_text = peer_ari.map_or("–".to_owned(), |peer_ari| format!("{peer_ari:.3}"));
        println!("| `{method}` | {ari:.3} | {peer_text} | {article_ari:.3} |");
        failing_methods
            .extend(peer_ari.filter(|&peer_ari| ari < peer_ari - MAX_ARI_DEFICIT).map(|_| method));
        best_article_ari = best_article_ari.max(article_ari);
    }
    ensure!(
        failing_methods.is_empty(),
        "mean ARI is more than `MAX_ARI_DEFICIT` below the Python baseline for: {}",
        failing_methods.iter().join(", ")
    );
    ensure!(
        !settings.methods.is_empty() || best_article_ari >= ARTICLE_BEST_ARI,
        "the best mean ARI on the article's tables is below `ARTICLE_BEST_ARI`"
    );
    Ok(())
}

/// Returns the ARI of each of `methods` against the last column of `source_table`, averaged over
/// `SEED_COUNT` seeds. A failed fit scores 0.
fn compute_mean_aris(source_table: SourceTable, k: usize, methods: &[MethodId]) -> Vec<f64> {
    let truth = source_table.column_names().last().cloned();
    let settings = Settings { truth, k: Some(k), methods: methods.to_vec(), ..Settings::default() };
    let mut session = Session::new(
        source_table,
        settings.clone(),
        ComputationGoal::COMPARISON,
        generate_cluster_names,
    );
    let mut sums = vec![0.0; methods.len()];
    for seed in 0..SEED_COUNT {
        session.apply_settings(Settings { seed, ..settings.clone() });
        run_to_completion(&mut session, None, |_| ());
        for (sum, &method) in sums.iter_mut().zip(methods) {
            let clusters = session.report().get_clusters(method);
            *sum += clusters
                .and_then(|clusters| clusters.class_agreement.as_ref())
                .map_or(0.0, |agreement| agreement.ari);
        }
    }
    sums.iter().map(|sum| sum / SEED_COUNT as f64).collect()
}
