//! Tests for choosing and deriving columns, and for the inferences that the page shows.

use itertools::Itertools;
use motley_test_support::browser::Page;
use motley_test_support::paths::{get_case_path, get_repository_path};

use crate::cli::run_cli_cluster;

#[test]
fn eleven_of_116_columns_are_chosen_in_six_actions() {
    let header = (1..=116).map(|column| format!("v{column}")).join(",");
    let format_row = |row: usize| {
        (1..=116).map(|column| row % 3 * 40 + (row * row + 3) * column % 127).join(",")
    };
    let page = Page::start_chromium();
    let table = page
        .write_upload_file("wide.csv", format!("{header}\n{}", (0..90).map(format_row).join("\n")));
    page.cluster_table(&table, "");

    page.click_control("Cluster on these columns");
    page.click_control("Select none");
    page.click_control("v3");
    page.set_field("Search the columns", "v41..v50");
    page.click_control("Select all");
    page.wait_for_text("11 of 116 selected");
    page.click_control("Apply");

    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &["--only", "v3,v41..v50"]));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn inference_is_undone_in_one_click() {
    let table = get_case_path("kinds/coordinates");
    let page = Page::with_table(&table, "");
    page.wait_for_text("Location columns describe the groups");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &[]));
    page.click_control("Cluster on the location too");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &["--no-infer", "location"]));
}

#[test]
fn suggestions_are_accepted_in_one_click() {
    let page = Page::start_chromium();
    for (name, button, flags) in [
        ("transposed", "Transpose", ["--transpose"].as_slice()),
        ("long_format", "Pivot", &["--per", "patient_id", "--pivot", "test=result"]),
        ("size_effect", "Use proportions", &["--row-proportions"]),
    ] {
        let table = get_case_path(&format!("kinds/{name}"));
        page.cluster_table(&table, "");
        page.click_control(button);
        assert!(page.download_labeled_csv() == run_cli_cluster(&table, flags), "{name}");
    }
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn derived_and_recoded_columns_match_cli_flags() {
    let table = get_repository_path("samples/invented-survey.csv");
    let page = Page::with_table(&table, "");
    page.click_control("Details of group 1");
    page.wait_for_text("% mention “");
    page.wait_for_text("Typical answers");
    page.click_control("Columns");
    page.click_control("Add a derived column");
    page.set_field("Name of the new column", "sun");
    page.set_field("Columns to derive from", "beach");
    page.set_field("Columns to derive from", "sunshine");
    page.click_control("Add the column");
    page.click_control("More settings of region");
    page.click_control("north");
    page.click_control("centre");
    page.set_field("Merged level of region", "inland");
    page.click_control("Merge");
    let flags = ["--derive", "sun=sum(beach,sunshine)", "--recode", "region=north,centre:inland"];
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &flags));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}
