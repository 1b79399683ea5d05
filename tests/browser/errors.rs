//! Tests for invalid files, cancellation and worker crashes.

use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

#[test]
fn invalid_file_error_preserves_open_table() {
    let page = Page::with_table(&get_dataset_path("penguins.csv"), "#k=3&method=gower");
    let original_csv = page.download_labeled_csv();
    let files: [(&str, &[u8], &str); 5] = [
        ("nothing.csv", b"", "empty"),
        ("header.csv", b"age,town\n", "no rows"),
        ("one.csv", b"age,town\n31,Leeds\n", "one row"),
        ("photo.png", &page.capture_screenshot(), "picture"),
        ("same.csv", b"age,town\n31,Leeds\n31,Leeds\n31,Leeds\n", "the same"),
    ];
    for (name, bytes, cause) in files {
        page.pick_file(&page.write_upload_file(name, bytes));
        page.wait_for_text_in("[role=alert]", name);
        assert!(page.get_text("[role=alert]").contains(cause), "{}", page.get_text("[role=alert]"));
        page.wait_for_state("error");
        assert_eq!(page.get_text(".file-info strong"), "penguins.csv");
    }
    page.click_control("Dismiss");
    assert!(page.download_labeled_csv() == original_csv);

    page.set_field("Number of groups", "400");
    page.wait_for_text_in("[role=alert]", "400");
    page.set_field("Number of groups", "3");
    assert!(page.download_labeled_csv() == original_csv);
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

/// Patches `Worker.postMessage` so that the JavaScript `replacement_script` runs in place of
/// dispatching a job to a worker. Workers still start. Calling `restorePostMessage()` in the page
/// removes the patch.
fn intercept_worker_jobs(page: &Page, replacement_script: &str) {
    page.execute_script(&format!(
        "const originalPostMessage = Worker.prototype.postMessage;
         window.restorePostMessage = () => Worker.prototype.postMessage = originalPostMessage;
         Worker.prototype.postMessage = function (...args) {{
             if (args[0]?.[0]?.RunJob) {{ {replacement_script} }} else {{ originalPostMessage.apply(this, args); }}
         }};"
    ));
}

#[test]
fn canceled_run_resumes_to_same_result() {
    let (page, table) = (Page::start_chromium(), get_dataset_path("penguins.csv"));
    page.open_site("#k=3&method=gower,famd");
    intercept_worker_jobs(&page, "");
    page.pick_file(&table);
    page.wait_for_text("Finding groups: Gower");
    page.click_control("Cancel");
    page.wait_for_text("Cancelled.");
    page.execute_script("restorePostMessage()");
    page.click_control("Continue");
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&table, &["--k", "3", "--method", "gower,famd"])
    );
}

#[test]
fn worker_crash_fails_only_its_method() {
    let page = Page::start_chromium();
    page.open_site("#k=3&method=gower,famd");
    intercept_worker_jobs(
        &page,
        "restorePostMessage(); setTimeout(() => this.dispatchEvent(new MessageEvent('message', { data: { Uncaught: 'RangeError: out of memory' } })));",
    );
    page.pick_file(&get_dataset_path("penguins.csv"));
    page.wait_for_state("done");
    page.click_control("Compare");
    assert!(page.get_text("[data-method=gower]").contains("memory"));
    page.wait_for_canvas_change("[data-method=famd] canvas", &[]);
}
