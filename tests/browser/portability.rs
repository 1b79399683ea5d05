//! Tests that the page gives identical output in Firefox and WebKit, offline, and as a single file
//! opened from disk.

use std::fs;

use motley_test_support::browser::{Page, ServerStatus, get_dist_directory};
use motley_test_support::paths::{get_case_path, get_dataset_path};
use tempfile::TempDir;

use crate::cli::run_cli_cluster;

const LIST_CACHE_KEYS_SCRIPT: &str =
    "return navigator.serviceWorker.ready.then(() => caches.keys())";

fn assert_output_matches_cli(page: &Page) {
    let table = get_dataset_path("invented-patients.csv");
    page.pick_file(&table);
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &[]));
}

fn assert_reads_typed_files(page: &Page) {
    let table = get_case_path("typed/survey").with_extension("sav");
    page.pick_file(&table);
    page.wait_for_text("survey.sav");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &[]));
}

#[test]
fn firefox_output_matches_cli() {
    let page = Page::start_firefox();
    page.open_site("");
    assert_output_matches_cli(&page);
}

#[test]
fn standalone_html_clusters_from_file_url() {
    let page = Page::start_chromium();
    page.open_single_file("");
    assert_output_matches_cli(&page);
    assert_reads_typed_files(&page);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs WebKitGTK")]
fn standalone_html_clusters_from_file_url_in_webkit() {
    let page = Page::start_webkit();
    page.open_single_file("");
    // MiniBrowser prompts for a download location, so the test intercepts the download's Blob
    // instead.
    page.execute_script(
        "URL.createObjectURL = (blob) => { window.download = blob; return ''; };
         HTMLAnchorElement.prototype.click = () => {};",
    );
    for table in [
        get_dataset_path("invented-patients.csv"),
        get_case_path("typed/survey").with_extension("sav"),
    ] {
        page.execute_script("window.download = null");
        page.pick_file(&table);
        page.wait_for_element(&format!(
            ".file-info strong[title={:?}]",
            table.file_name().unwrap()
        ));
        page.wait_for_state("done");
        page.click_control("Download labelled CSV");
        let text = page.wait_until("a download", || {
            page.execute_script("return window.download?.text()").as_str().map(str::to_owned)
        });
        let expected = String::from_utf8(run_cli_cluster(&table, &[])).unwrap();
        assert!(text == expected.trim_start_matches('\u{feff}'));
    }
}

#[test]
fn typed_files_open_offline_during_first_visit() {
    let page = Page::start_chromium();
    page.open_site("");
    page.wait_until("the service worker to control the page", || {
        (page.execute_script("return navigator.serviceWorker.controller !== null") == true)
            .then_some(())
    });
    page.server.set_status(ServerStatus::Unreachable);
    assert_reads_typed_files(&page);
}

#[test]
fn offline_cache_updates_atomically() {
    let site_directory = TempDir::new().unwrap();
    for file in fs::read_dir(get_dist_directory()).unwrap().flatten() {
        fs::copy(file.path(), site_directory.path().join(file.file_name())).unwrap();
    }
    let page = Page::with_site_directory(site_directory.path().to_owned());
    page.open_site("");
    let initial_cache_keys = page.execute_script(LIST_CACHE_KEYS_SCRIPT);
    page.server.set_status(ServerStatus::Unreachable);
    page.open_site("");
    assert_output_matches_cli(&page);
    assert_reads_typed_files(&page);

    // Simulate a new release: the WebAssembly module gets a new file name, and the old file no
    // longer exists.
    for name in fs::read_dir(site_directory.path())
        .unwrap()
        .flatten()
        .map(|file| file.file_name().into_string().unwrap())
    {
        let path = site_directory.path().join(&name);
        match name.as_str() {
            "index.html" | "offline.js" => {
                let text = fs::read_to_string(&path).unwrap().replace(".bin", "-new.bin");
                fs::write(
                    path,
                    text.replace("${CACHE_PREFIX}", "${CACHE_PREFIX}new")
                        .replace("<title>Motley", "<title>New"),
                )
                .unwrap();
            }
            _ if name.ends_with(".bin") => {
                fs::rename(&path, site_directory.path().join(name.replace(".bin", "-new.bin")))
                    .unwrap()
            }
            _ => {}
        }
    }
    page.server.set_status(ServerStatus::Up);
    page.open_site("");
    assert_eq!(page.execute_script("return document.title"), "New");
    page.wait_until("only the new release", || {
        Some(page.execute_script(LIST_CACHE_KEYS_SCRIPT))
            .filter(|cache_keys| cache_keys[1].is_null() && *cache_keys != initial_cache_keys)
    });
    page.server.set_status(ServerStatus::Unreachable);
    page.open_site("");
    assert_eq!(page.execute_script("return document.title"), "New");
    assert_output_matches_cli(&page);
}

#[test]
fn cached_site_loads_when_server_fails_or_hangs() {
    let page = Page::start_chromium();
    page.open_site("");
    page.execute_script(LIST_CACHE_KEYS_SCRIPT);
    for server_status in [ServerStatus::Overloaded, ServerStatus::Hanging] {
        page.server.set_status(server_status);
        page.open_site("");
        page.wait_for_element(".drop-zone");
    }
}
