//! Tests for opening files exported by survey tools and statistical packages.

use std::iter::chain;
use std::path::PathBuf;

use motley_test_support::browser::Page;
use motley_test_support::paths::{find_real_tables, get_case_path, get_dataset_path};

use crate::cli::run_cli_cluster;

fn get_case_file_path(name: &str) -> PathBuf {
    let (stem, extension) = name.rsplit_once('.').unwrap();
    get_case_path(stem).with_extension(extension)
}

#[test]
fn typed_formats_match_cli_output() {
    let page = Page::start_chromium();
    for name in ["survey.zsav", "survey.dta", "survey.parquet", "survey-zstd.parquet"] {
        let table = get_case_file_path(&format!("typed/{name}"));
        page.cluster_table(&table, "#k=3");
        assert!(page.download_labeled_csv() == run_cli_cluster(&table, &["--k", "3"]), "{name}");
    }
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn page_recovers_from_damaged_typed_file() {
    let page = Page::start_chromium();
    page.open_site("");
    let bytes = std::fs::read(get_case_file_path("typed/survey.parquet")).unwrap();
    page.pick_file(&page.write_upload_file("cut.parquet", &bytes[..bytes.len() / 2]));
    page.wait_for_text("damaged");
    page.pick_file(&get_case_file_path("typed/survey.parquet"));
    page.wait_for_state("done");
}

#[test]
fn file_inferences_can_be_overridden() {
    let page = Page::with_table(&get_case_file_path("exports/form_metadata.xlsx"), "");
    let original_csv = page.download_labeled_csv();
    page.expand_suggestions();
    assert!(page.get_text(".prompt.metadata").contains("Start time"));
    page.execute_script("document.querySelector('.prompt.metadata button').click()");
    page.wait_until("no prompt", || page.get_texts(".prompt.metadata").is_empty().then_some(()));
    assert!(page.download_labeled_csv() != original_csv);

    let table = get_case_file_path("exports/mac_roman.csv");
    page.cluster_table(&table, "");
    page.expand_suggestions();
    page.set_field("Encoding", "macintosh (Mac Roman)");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &["--encoding", "macintosh"]));
}

#[test]
fn survey_exports_match_cli_output() {
    let page = Page::start_chromium();
    let tables = [get_dataset_path("invented-survey.csv"), get_case_file_path("typed/survey.sav")];
    for table in
        chain(tables, find_real_tables(&["exports/personality.sav", "exports/gforms_buying.csv"]))
    {
        page.cluster_table(&table, "");
        assert!(page.download_labeled_csv() == run_cli_cluster(&table, &[]), "{table:?}");
    }
}
