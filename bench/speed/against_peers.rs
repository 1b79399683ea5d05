//! Times each method against its Python or R implementation on the reference article's tables.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use motley_report::text::DescribedError;
use motley_table::data::Kind;
use motley_table::read::{ReadOptions, SourceTable, Typing, read_column};
use motley_test_support::paths::get_shared_path;

use crate::timing::{
    MAX_TASK_MILLISECONDS, cluster_in_browser, run_cli_with_json, time_method_in_browser,
};
use crate::{MissedTargets, memory, peers};

const COMPARED_METHODS: [&str; 8] =
    ["gower", "famd", "umap-mixed", "one-hot", "k-modes", "umap-dice", "louvain", "k-prototypes"];
/// The methods that must be at least 20 times as fast as their Python implementations. The others
/// must be at least as fast.
const SLOW_PYTHON_METHODS: [&str; 3] = ["gower", "k-modes", "k-prototypes"];

/// The measurements on one dataset that are reported outside its rows of the comparison table.
struct DatasetResult {
    /// The running time of Python's k-prototypes.
    k_prototypes_seconds: f64,
    python_megabytes: f64,
    motley_megabytes: f64,
}

/// Prints the comparison table and records missed targets in `missed_targets`.
///
/// # Errors
/// Returns an error if a table cannot be read or an external program fails.
pub fn run_benchmark(missed_targets: &mut MissedTargets) -> Result<()> {
    println!(
        "| Dataset | Task | Baseline, s | Chromium, s | Native, s | Speedup in Chromium | Target | ARI of baseline, Motley |\n|---|---|--:|--:|--:|--:|--:|---|"
    );
    let fifa = get_shared_path("data/article/fifa.csv");
    let fifa_result = benchmark_table(missed_targets, "FIFA", &fifa, "position", "4", 40.0)?;
    let bank_result = benchmark_table(
        missed_targets,
        "Bank",
        &get_shared_path("data/article/bank.csv"),
        "subscribed",
        "2",
        20.0,
    )?;

    let [peer_trustworthiness, motley_trustworthiness] = benchmark_umap(missed_targets, &fifa)?;

    let (_, times) = cluster_in_browser(&fifa, "#truth=position")?;
    print_result_row(
        missed_targets,
        ["FIFA", "First result, against `k-prototypes`"],
        [fifa_result.k_prototypes_seconds, times.first_result],
        None,
        10.0,
        "",
    );
    println!(
        "\nPeak memory for the eight methods is {:.0} MB on FIFA and {:.0} MB on Bank, compared with {:.0} MB and {:.0} MB in Python.",
        fifa_result.motley_megabytes,
        bank_result.motley_megabytes,
        fifa_result.python_megabytes,
        bank_result.python_megabytes
    );
    let status = missed_targets.check_target(
        "UMAP's trustworthiness",
        motley_trustworthiness >= peer_trustworthiness - 0.01,
    );
    println!(
        "The single UMAP run's trustworthiness is {motley_trustworthiness:.3}, and umap-learn's is {peer_trustworthiness:.3}: {status}."
    );
    missed_targets.check_target(
        "no long main-thread task on FIFA",
        times.longest_task <= MAX_TASK_MILLISECONDS,
    );
    println!(
        "With default settings, FIFA takes {:.1} s. The longest main-thread task takes {:.0} ms.",
        times.done, times.longest_task
    );
    Ok(())
}

/// Times one UMAP embedding of the numeric columns of `fifa`. Returns the trustworthiness of
/// umap-learn's embedding and of Motley's.
fn benchmark_umap(missed_targets: &mut MissedTargets, fifa: &Path) -> Result<[f64; 2]> {
    let (text, directory) = (extract_numeric_columns(fifa)?, tempfile::tempdir()?);
    let [numeric_path, labeled_path] =
        ["numbers.csv", "labelled.csv"].map(|name| directory.path().join(name));
    std::fs::write(&numeric_path, &text)?;
    let peer_seconds =
        peers::run_python_peers(&numeric_path, &["umap-mixed"])?.seconds["umap-mixed"];
    let motley_seconds = time_method_in_browser(
        &numeric_path,
        "#k=4&truth=position&plain&epochs=500",
        "umap-mixed",
    )?;
    print_result_row(
        missed_targets,
        ["FIFA", "One UMAP of the numeric columns"],
        [peer_seconds, motley_seconds],
        None,
        2.0,
        "",
    );

    let flags =
        "--k 4 --truth position --plain --epochs 500 --method umap-mixed --coordinates --out";
    run_cli_with_json(&numeric_path, &flags.split(' ').chain(labeled_path.to_str()).collect_vec())?;
    peers::compute_trustworthiness(
        &labeled_path,
        text.lines().next().unwrap_or_default().matches(',').count(),
    )
}

/// Times every compared method on the dataset `name` in `file`. `min_speedup` is the target for all
/// methods together.
fn benchmark_table(
    missed_targets: &mut MissedTargets,
    name: &str,
    file: &Path,
    truth: &str,
    k: &str,
    min_speedup: f64,
) -> Result<DatasetResult> {
    let fragment = format!("#k={k}&truth={truth}");
    let (python_results, r_seconds) =
        (peers::run_python_peers(file, &COMPARED_METHODS)?, peers::time_r_faster_pam(file)?);
    let (run, json) = run_cli_with_json(
        file,
        &["--k", k, "--truth", truth, "--method", &COMPARED_METHODS.join(",")],
    )?;
    let (page, times) =
        cluster_in_browser(file, &format!("{fragment}&method={}", COMPARED_METHODS.join(",")))?;
    let motley_megabytes = memory::read_renderer_peak_megabytes();
    drop(page);
    print_result_row(
        missed_targets,
        [name, "**Eight methods**"],
        [python_results.seconds.values().sum(), times.done],
        Some(run.seconds),
        min_speedup,
        "",
    );

    for (method, method_result) in COMPARED_METHODS
        .into_iter()
        .zip(json["methods"].as_array().context("the JSON output has no `methods` array")?)
    {
        let (motley_seconds, native_seconds) =
            (time_method_in_browser(file, &fragment, method)?, method_result["seconds"].as_f64());
        let aris = format!(
            "{:.2}, {:.2}",
            python_results.ari[method],
            method_result["ari"].as_f64().context("a method in the JSON output has no `ari`")?
        );
        let min_speedup = if SLOW_PYTHON_METHODS.contains(&method) { 20.0 } else { 1.0 };
        print_result_row(
            missed_targets,
            [name, &format!("`{method}`")],
            [python_results.seconds[method], motley_seconds],
            native_seconds,
            min_speedup,
            &aris,
        );
        if method == "gower" {
            print_result_row(
                missed_targets,
                [name, "`gower` against R"],
                [r_seconds, motley_seconds],
                native_seconds,
                5.0,
                "",
            );
        }
    }
    Ok(DatasetResult {
        k_prototypes_seconds: python_results.seconds["k-prototypes"],
        python_megabytes: python_results.peak_megabytes,
        motley_megabytes,
    })
}

fn print_result_row(
    missed_targets: &mut MissedTargets,
    [dataset, task]: [&str; 2],
    [peer_seconds, motley_seconds]: [f64; 2],
    native_seconds: Option<f64>,
    min_speedup: f64,
    aris: &str,
) {
    let (native_seconds, speedup) = (
        native_seconds.map_or(String::new(), |seconds| format!("{seconds:.3}")),
        peer_seconds / motley_seconds,
    );
    let status = missed_targets.check_target(&format!("{dataset}: {task}"), speedup >= min_speedup);
    println!(
        "| {dataset} | {task} | {peer_seconds:.2} | {motley_seconds:.3} | {native_seconds} | {speedup:.1} | {min_speedup}, {status} | {aris} |"
    );
}

/// Returns the numeric columns and the last (class) column of `file` as CSV.
fn extract_numeric_columns(file: &Path) -> Result<String> {
    let source_table = SourceTable::from_bytes(&std::fs::read(file)?, &ReadOptions::default())
        .map_err(DescribedError)?;
    let is_number = |&column: &usize| {
        read_column(&source_table, column, &Typing::default(), true)
            .is_ok_and(|column| column.kind == Kind::Number)
    };
    let column_indices = (0..source_table.column_names().len())
        .filter(is_number)
        .chain([source_table.column_names().len() - 1])
        .collect_vec();
    let rows = (0..source_table.row_count()).map(|row| {
        column_indices.iter().map(|&column| source_table.get_cell(row, column)).join(",")
    });
    Ok([column_indices.iter().map(|&column| &source_table.column_names()[column]).join(",")]
        .into_iter()
        .chain(rows)
        .join("\n"))
}
