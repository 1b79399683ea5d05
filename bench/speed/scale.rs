//! Measures how time and memory scale with the row and column counts, on planted tables with
//! default settings.

use anyhow::Result;
use itertools::Itertools;
use motley_report::text::{capitalize_first_letter, format_thousands};

use crate::MissedTargets;
use crate::tables::PlantedTable;
use crate::timing::{
    BrowserRun, MAX_TASK_MILLISECONDS, measure_browser_run, measure_interaction_latencies,
    run_cli_to_file,
};

struct ScaleMeasurement {
    seconds: f64,
    megabytes: f64,
    ari: f64,
    /// The Jaccard index between the smallest planted cluster and its best match.
    smallest_cluster_jaccard: f64,
    longest_task_milliseconds: f64,
}

/// Prints the scaling table and records missed targets in `missed_targets`.
///
/// # Errors
/// Returns an error if a table cannot be written or a run fails.
pub fn run_benchmark(missed_targets: &mut MissedTargets) -> Result<()> {
    println!(
        "\n| Rows × columns | Chromium, s | Native, s | Peak memory, MB | Latency of zoom, next page of rows, sort, ms | ARI | Jaccard index of the smallest cluster | Longest task, ms |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    let row_scaling_results: Vec<_> = [10_000, 100_000, 1_000_000]
        .into_iter()
        .map(|row_count| measure_table(row_count, 20))
        .try_collect()?;
    let column_scaling_results: Vec<_> = [50, 500]
        .into_iter()
        .map(|column_count| measure_table(5_000, column_count))
        .try_collect()?;

    let million_row_result = &row_scaling_results[2];
    let mut size_pairs = row_scaling_results
        .iter()
        .tuple_windows()
        .chain(column_scaling_results.iter().tuple_windows());
    let is_linear =
        size_pairs.all(|(a, b)| b.seconds <= 10.0 * a.seconds && b.megabytes <= 10.0 * a.megabytes);
    let targets = [
        ("a million rows with an ARI of 0.95", million_row_result.ari >= 0.95),
        (
            "a cluster with 0.5% of the rows is recovered despite sampling",
            row_scaling_results[1..]
                .iter()
                .all(|measurement| measurement.smallest_cluster_jaccard > 0.9),
        ),
        ("ten times the rows or columns take at most ten times the time and memory", is_linear),
        (
            "no long main-thread task",
            row_scaling_results
                .iter()
                .chain(&column_scaling_results)
                .all(|measurement| measurement.longest_task_milliseconds <= MAX_TASK_MILLISECONDS),
        ),
    ];
    println!();
    for (target, is_met) in targets {
        println!(
            "- {}: {}",
            capitalize_first_letter(target),
            missed_targets.check_target(target, is_met)
        );
    }
    Ok(())
}

fn measure_table(row_count: usize, column_count: usize) -> Result<ScaleMeasurement> {
    let table = PlantedTable::generate_mixed(row_count, column_count)?;
    let (page, BrowserRun { labeled_csv, seconds, megabytes, longest_task_milliseconds }) =
        measure_browser_run(table.file.path())?;
    let [zoom, next_page, sort] = measure_interaction_latencies(&page)?;
    drop(page);

    let contingency_table = table.cross_tabulate(&labeled_csv)?;
    let smallest_cluster_jaccard = contingency_table
        .compute_jaccard_matrix()
        .last()
        .into_iter()
        .flatten()
        .copied()
        .fold(0.0, f64::max);
    let native_seconds =
        run_cli_to_file(table.file.path(), tempfile::NamedTempFile::new()?.path())?.seconds;
    let ari = contingency_table.compute_ari();
    println!(
        "| {} × {column_count} | {seconds:.1} | {native_seconds:.1} | {megabytes:.0} | {zoom:.0}, {next_page:.0}, {sort:.0} | {ari:.3} | {smallest_cluster_jaccard:.2} | {longest_task_milliseconds:.0} |",
        format_thousands(row_count)
    );
    Ok(ScaleMeasurement {
        seconds,
        megabytes,
        ari,
        smallest_cluster_jaccard,
        longest_task_milliseconds,
    })
}
