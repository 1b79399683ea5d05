//! Times Motley in the browser, with the page's `performance` clock, and on the command line.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use itertools::Itertools;
use motley_test_support::browser::Page;
use serde::Deserialize;
use serde_json::Value;

use crate::memory::{self, ProcessResult};

/// The longest acceptable task on the page's main thread. Users perceive a longer one as a freeze.
pub const MAX_TASK_MILLISECONDS: f64 = 100.0;

const TIMING_SCRIPT: &str = "
    const times = window.times = { first_result: 0, done: 0, longest_task: 0 };
    const getElapsedSeconds = () => (performance.now() - times.drop_time) / 1000;
    addEventListener('drop', () => times.drop_time = performance.now(), true);
    new MutationObserver(() => {
        if (document.querySelector('.card')) times.first_result ||= getElapsedSeconds();
        if (document.querySelector('main[data-state=done]')) times.done ||= getElapsedSeconds();
    }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['data-state'] });
    new PerformanceObserver((tasks) => tasks.getEntries().forEach((task) => {
        if (task.startTime > times.drop_time) times.longest_task = Math.max(times.longest_task, task.duration);
    })).observe({ type: 'longtask' });";

/// Clicks the download button when the run is done, and records the time at which the page starts
/// the download.
const AUTO_DOWNLOAD_SCRIPT: &str = "
    const originalClick = HTMLElement.prototype.click;
    HTMLAnchorElement.prototype.click = function () { times.download = getElapsedSeconds(); originalClick.call(this); };
    new MutationObserver((_, observer) => {
        const button = document.querySelector('main[data-state=done] .actions .primary:enabled');
        if (button) { observer.disconnect(); button.click(); }
    }).observe(document.body, { subtree: true, attributes: true });";

/// The times of the first result and of completion, in seconds since the file was dropped.
#[derive(Deserialize)]
pub struct PageTimings {
    pub first_result: f64,
    pub done: f64,
    /// The longest main-thread task, in milliseconds. The browser reports only tasks of at least 50
    /// ms.
    pub longest_task: f64,
}

/// Starts a browser at the URL `fragment`, drops `table` on the page and waits until the run is
/// done.
///
/// # Errors
/// Returns an error if the page's timings cannot be parsed.
pub fn cluster_in_browser(table: &Path, fragment: &str) -> Result<(Page, PageTimings)> {
    cluster_in_browser_with_script(table, fragment, "")
}

fn cluster_in_browser_with_script(
    table: &Path,
    fragment: &str,
    script: &str,
) -> Result<(Page, PageTimings)> {
    let page = Page::start_chromium();
    page.open_site(fragment);
    page.execute_script("return navigator.serviceWorker.ready.then(() => new Promise((resolve) => setTimeout(resolve, 1500)))");
    page.execute_script(&[TIMING_SCRIPT, script].concat());
    page.drop_file(table);
    // Poll only every 500 ms, because frequent polling would take CPU time from the browser.
    page.wait_until("the run is done", || {
        page.execute_script(
            "return new Promise((resolve) => setTimeout(() => resolve(times.done > 0), 500))",
        )
        .as_bool()
        .filter(|&is_done| is_done)
    });
    let times = serde_json::from_value(page.execute_script("return times"))?;
    Ok((page, times))
}

/// The labeled CSV and the measurements of a browser run with default settings, from file drop to
/// download.
pub struct BrowserRun {
    pub labeled_csv: String,
    pub seconds: f64,
    pub megabytes: f64,
    pub longest_task_milliseconds: f64,
}

/// Clusters `table` in the browser with default settings and downloads the labeled CSV.
///
/// # Errors
/// Returns an error if the download is not UTF-8 or the timings cannot be parsed.
pub fn measure_browser_run(table: &Path) -> Result<(Page, BrowserRun)> {
    let (page, times) = cluster_in_browser_with_script(table, "", AUTO_DOWNLOAD_SCRIPT)?;
    let labeled_csv = String::from_utf8(page.take_download().bytes)?;
    let seconds = serde_json::from_value(page.execute_script("return times.download"))?;
    let (megabytes, longest_task_milliseconds) =
        (memory::read_renderer_peak_megabytes(), times.longest_task);
    Ok((page, BrowserRun { labeled_csv, seconds, megabytes, longest_task_milliseconds }))
}

/// Returns the milliseconds from click to rendered frame on `page` for three actions: zooming the
/// embedding, showing the next page of rows and sorting by a column.
///
/// # Errors
/// Returns an error if the timings cannot be parsed.
pub fn measure_interaction_latencies(page: &Page) -> Result<[f64; 3]> {
    page.click_control("Rows");
    page.wait_for_element(".row-table tbody tr");
    let times = page.execute_script(
        "const waitForFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
         const getRowText = () => document.querySelector('.row-table tbody').textContent;
         const measureLatency = async (buttonSelector, shouldChangeRows) => {
             const start = performance.now(), initialText = getRowText();
             document.querySelector(buttonSelector).click();
             do await waitForFrame(); while (shouldChangeRows && getRowText() === initialText);
             return performance.now() - start;
         };
         return (async () => [
             await measureLatency('[aria-label=\"Zoom in\"]', false),
             await measureLatency('.pagination button:last-child', true),
             await measureLatency('.row-table th:nth-child(4) button', true),
         ])();",
    );
    Ok(serde_json::from_value(times)?)
}

/// Returns the seconds that an already running worker takes to preprocess `table`, fit `method` and
/// assign the rows, as the median over three seeds.
///
/// # Errors
/// Returns an error if the page reports no timing.
pub fn time_method_in_browser(table: &Path, fragment: &str, method: &str) -> Result<f64> {
    let (page, _) = cluster_in_browser(table, &format!("{fragment}&method={method}"))?;
    page.click_control("Compare");
    let time_with_seed = |seed: &str| {
        page.set_field("Seed", seed);
        page.wait_for_state("done");
        page.execute_script(
            "return Number(document.querySelector('[data-seconds]').dataset.seconds)",
        )
        .as_f64()
    };
    ["1", "2", "3"]
        .into_iter()
        .filter_map(time_with_seed)
        .sorted_by(f64::total_cmp)
        .nth(1)
        .context("the page reported `data-seconds` for fewer than two seeds")
}

/// Runs the release CLI on `table` with `flags`, and returns its measurements and JSON output.
///
/// # Errors
/// Returns an error if the command fails or prints invalid JSON.
pub fn run_cli_with_json(table: &Path, flags: &[&str]) -> Result<(ProcessResult, Value)> {
    let run = memory::run_and_measure(create_cluster_command(table)?.arg("--json").args(flags))?;
    let json = serde_json::from_str(&run.output)?;
    Ok((run, json))
}

/// Runs the release CLI on `table` with default settings and writes the labeled table to
/// `output_path`.
///
/// # Errors
/// Returns an error if the command fails.
pub fn run_cli_to_file(table: &Path, output_path: &Path) -> Result<ProcessResult> {
    memory::run_and_measure(create_cluster_command(table)?.arg("--out").arg(output_path))
}

fn create_cluster_command(table: &Path) -> Result<Command> {
    let mut command =
        Command::new(std::env::var_os("MOTLEY").context("run this as `cargo xtask bench`")?);
    command.arg("cluster").arg(table);
    Ok(command)
}
