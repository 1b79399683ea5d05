//! Measures the time from navigation to the first result on a sample table, over a 20 Mbit/s
//! connection.

use anyhow::Result;
use motley_test_support::browser::{Page, measure_initial_load_bytes};

use crate::MissedTargets;

const BYTES_PER_SECOND: f64 = 20e6 / 8.0;

const FIRST_RESULT_SCRIPT: &str =
    "window.firstResultSeconds = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector('.card')) resolve(performance.now() / 1000);
}).observe(document, { subtree: true, childList: true }));";

/// Prints the start-up time. Records a miss in `missed_targets` if it exceeds three times the
/// download time.
///
/// # Errors
/// Returns an error if the page reports no timing.
pub fn run_benchmark(missed_targets: &mut MissedTargets) -> Result<()> {
    let page = Page::start_chromium();
    page.set_network_throughput(BYTES_PER_SECOND);
    page.add_init_script(FIRST_RESULT_SCRIPT);
    page.open_site("#sample=penguins");
    let seconds: f64 = serde_json::from_value(page.execute_script("return firstResultSeconds"))?;
    let (bytes, target) = (measure_initial_load_bytes() as f64, "start-up time");
    let download_seconds = bytes / BYTES_PER_SECOND;
    println!(
        "\nThe first result appears after {seconds:.2} s. Downloading the {:.2} MB app takes {download_seconds:.2} s, and the target is three times that: {}.",
        bytes / 1e6,
        missed_targets.check_target(target, seconds <= 3.0 * download_seconds)
    );
    Ok(())
}
