//! Tests that the site starts from a subdirectory or from disk, and shows an error when it cannot
//! start.

use std::fs;

use motley_test_support::browser::{Page, get_dist_directory};
use motley_test_support::paths::get_dataset_path;
use tempfile::TempDir;

use crate::cli::run_cli_cluster;

#[test]
fn site_starts_from_subdirectory_without_external_requests() {
    let page = Page::start_chromium();
    page.open_site("");
    page.wait_for_state("empty");
    page.wait_until("the service worker", || (page.server.get_requests().len() >= 3).then_some(()));

    let site_url = page.server.get_base_url();
    let urls = page.collect_requested_urls();
    assert_eq!(urls.iter().filter(|url| !url.ends_with("offline.js")).count(), 2, "{urls:?}");
    assert!(urls.iter().all(|url| url.starts_with(&site_url)), "{urls:?}");
    assert_eq!(page.collect_console_errors(), [""; 0]);
    assert_eq!(page.get_texts("#loading, #startup-error").concat(), "");
}

#[test]
fn single_file_starts_from_disk_without_requests() {
    let page = Page::start_chromium();
    page.open_single_file("");
    page.wait_for_state("empty");

    let urls = page.collect_requested_urls();
    assert!(matches!(&urls[..], [file] if file.ends_with("/motley.html")), "{urls:?}");
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn startup_failure_shows_error_message() {
    let incomplete_site_directory = TempDir::new().unwrap();
    fs::copy(
        get_dist_directory().join("index.html"),
        incomplete_site_directory.path().join("index.html"),
    )
    .unwrap();

    let page = Page::with_site_directory(incomplete_site_directory.path().to_owned());
    page.navigate_to(&page.server.get_base_url());

    page.wait_for_text_in("#startup-error", "WebAssembly");
    assert!(!page.get_text("body").contains("Loading"));
}

/// Opens the site and waits until the warm-up has finished. The script variable `warmUpWorker` is a
/// promise of the worker that ran it.
fn open_site_after_warm_up() -> Page {
    let page = Page::start_chromium();
    page.add_init_script(
        "window.warmUpWorker = new Promise((resolve) => window.Worker = class extends Worker {
            constructor(url) {
                super(url);
                this.addEventListener('message', ({ data }) => data[0] === 'WarmUpFinished' && resolve(this));
            }
        });",
    );
    page.open_site("");
    page.execute_script("warmUpWorker.then(() => window.isWarmedUp = true)");
    page.wait_until("the warm-up to finish", || {
        (page.execute_script("return window.isWarmedUp") == true).then_some(())
    });
    page
}

#[test]
fn crashed_warm_up_worker_is_replaced() {
    let page = open_site_after_warm_up();
    page.execute_script(
        "return warmUpWorker.then((worker) => worker.dispatchEvent(new ErrorEvent('error')))",
    );
    page.pick_file(&get_dataset_path("penguins.csv"));
    page.wait_for_state("done");
}

#[test]
fn warm_up_worker_output_matches_cli() {
    let page = open_site_after_warm_up();
    // The table is long enough to be read and written in several chunks.
    let (header, rows) = include_str!("../../samples/penguins.csv").split_once('\n').unwrap();
    let table = page.write_upload_file("long.csv", format!("{header}\n{}", rows.repeat(300)));
    page.pick_file(&table);
    page.wait_for_state("done");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &[]));
}
