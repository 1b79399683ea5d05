//! Times Motley with default settings, from input file to labeled file, against a short pandas and
//! k-means script.

use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use motley_cluster::stats::distribution::EmpiricalDistribution;
use motley_test_support::paths::get_shared_path;
use tempfile::NamedTempFile;

use crate::tables::PlantedTable;
use crate::timing::{measure_browser_run, run_cli_to_file};
use crate::{MissedTargets, peers};

/// The minimum ARI at which the planted clusters count as recovered.
const MIN_ARI: f64 = 0.9;
const MILLION_ROW_MEMORY_LIMIT_MEGABYTES: f64 = 800.0;
/// Tables that take a second or two are timed this many times and the median is used, because a
/// single timing is noisy.
const SHORT_RUN_REPETITIONS: usize = 7;

#[derive(PartialEq)]
enum Platform {
    Chromium,
    Native,
}

struct SpeedMeasurement {
    page_seconds: f64,
    native_seconds: f64,
    megabytes: f64,
}

/// Prints the comparison table and records missed targets in `missed_targets`.
///
/// # Errors
/// Returns an error if a table cannot be written or an external program fails.
pub fn run_benchmark(missed_targets: &mut MissedTargets) -> Result<()> {
    println!(
        "| Dataset | Script, s | Chromium, s | Native, s | Speedup | Target | Peak memory in Chromium, MB | ARI |\n|---|--:|--:|--:|--:|---|--:|--:|"
    );
    let benchmark_planted_table =
        |missed_targets: &mut MissedTargets, name, table: PlantedTable, platform, target| {
            benchmark_table(
                missed_targets,
                name,
                table.file.path(),
                Some(&table),
                Some((platform, target)),
            )
        };
    let million_row_result = benchmark_planted_table(
        missed_targets,
        "1,000,000 × 20",
        PlantedTable::generate_mixed(1_000_000, 20)?,
        Platform::Chromium,
        2.0,
    )?;
    benchmark_planted_table(
        missed_targets,
        "12,000 × 1,200, market baskets",
        PlantedTable::generate_baskets(12_000, 1_200)?,
        Platform::Native,
        2.0,
    )?;
    let categorical_table = PlantedTable::generate_categorical(12_000, 20, 150)?;
    benchmark_planted_table(
        missed_targets,
        "12,000 × 20, 150 levels per column",
        categorical_table,
        Platform::Native,
        10.0,
    )?;
    let get_article_path =
        |name: &str| get_shared_path(&format!("data/article/{}.csv", name.to_lowercase()));
    for name in ["FIFA", "Bank"] {
        benchmark_table(
            missed_targets,
            name,
            &get_article_path(name),
            None,
            Some((Platform::Chromium, 1.0)),
        )?;
    }
    let heart_result =
        benchmark_table(missed_targets, "Heart", &get_article_path("Heart"), None, None)?;
    println!();
    for (target, is_met) in [
        (
            "A million rows in under 800 MB",
            million_row_result.megabytes < MILLION_ROW_MEMORY_LIMIT_MEGABYTES,
        ),
        (
            "Heart in Chromium within twice Motley's native time",
            heart_result.page_seconds <= 2.0 * heart_result.native_seconds,
        ),
    ] {
        println!("- {target}: {}", missed_targets.check_target(target, is_met));
    }
    Ok(())
}

fn benchmark_table(
    missed_targets: &mut MissedTargets,
    name: &str,
    file: &Path,
    planted_table: Option<&PlantedTable>,
    target: Option<(Platform, f64)>,
) -> Result<SpeedMeasurement> {
    let output_file = NamedTempFile::with_suffix(".csv")?;
    let measure_once = |_| -> Result<[f64; 4]> {
        let (script_seconds, native_seconds) = (
            peers::time_baseline_script(file)?,
            run_cli_to_file(file, output_file.path())?.seconds,
        );
        let (_, page_run) = measure_browser_run(file)?;
        Ok([script_seconds, native_seconds, page_run.seconds, page_run.megabytes])
    };
    let runs: Vec<_> = (0..if planted_table.is_some() { 1 } else { SHORT_RUN_REPETITIONS })
        .map(measure_once)
        .try_collect()?;
    let [script_seconds, native_seconds, page_seconds, megabytes] = std::array::from_fn(|index| {
        EmpiricalDistribution::new(runs.iter().map(|run| run[index]).collect(), None)
            .compute_median()
    });
    let measurement = SpeedMeasurement { page_seconds, native_seconds, megabytes };
    let ari = planted_table
        .map(|table| table.cross_tabulate(&fs::read_to_string(&output_file)?))
        .transpose()?;
    let ari = ari.map(|contingency_table| contingency_table.compute_ari());
    let is_native = matches!(target, Some((Platform::Native, _)));
    let speedup =
        script_seconds / if is_native { native_seconds } else { measurement.page_seconds };
    let target = target.map_or(String::new(), |(_, min_speedup)| {
        let status = missed_targets
            .check_target(name, speedup >= min_speedup && ari.is_none_or(|ari| ari >= MIN_ARI));
        format!("{min_speedup} {}, {status}", if is_native { "native" } else { "in Chromium" })
    });
    let ari = ari.map_or(String::new(), |ari| format!("{ari:.3}"));
    println!(
        "| {name} | {script_seconds:.2} | {:.2} | {native_seconds:.2} | {speedup:.1} | {target} | {:.0} | {ari} |",
        measurement.page_seconds, measurement.megabytes
    );
    Ok(measurement)
}
