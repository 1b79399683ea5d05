//! Tests for alternatives, goals, rules and the report of a latent class model.

use std::path::PathBuf;

use motley_test_support::browser::Page;
use motley_test_support::paths::get_case_path;
use motley_test_support::synthetic::generate_two_partitions;

use crate::cli::run_cli_cluster;

fn open_two_partitions(fragment: &str) -> (Page, PathBuf) {
    let page = Page::start_chromium();
    let table = page.write_upload_file("two.csv", generate_two_partitions([3, 2], 0));
    page.cluster_table(&table, fragment);
    (page, table)
}

#[test]
fn alternative_becomes_answer_in_one_click() {
    let (page, table) = open_two_partitions("#outcome=buys");
    page.click_control("Alternatives");
    page.wait_for_text_in(".solutions", "% to ");
    page.press_keys(".solution-shortcuts button", " ");
    page.wait_for_text_in(".headline h2", "Alternative 2:");
    let flags = ["--outcome", "buys", "--answer", "alternative-2"];
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &flags));

    page.click_control("Compare");
    page.click_control(
        "Compare only the eight methods of “The Ultimate Guide for Clustering Mixed Data”",
    );
    let count_maps =
        || page.execute_script("return document.querySelectorAll('.method-card').length");
    page.wait_until("ten maps", || (count_maps() == 10).then_some(()));
    page.wait_for_text_in(".families", "k-prototypes");
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &flags));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn goal_and_range_match_cli_flags() {
    let (page, table) = open_two_partitions("");
    page.set_field("Goal: groups that differ on", "buys");
    page.set_field("Number of groups", "2-4");
    page.wait_for_text_in(".target-evaluation", "95% interval");
    page.wait_for_text_in(".headline h2", "that differ on “buys”");
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&table, &["--target", "buys", "--k", "2..4"])
    );
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn rules_can_be_shortened_and_downloaded() {
    let (page, _) = open_two_partitions("#ignore=buys&k=6");
    page.click_control("Rules");
    page.wait_for_text("exactly one of these 6 rules");
    page.click_control("Download rules as SQL");
    assert!(String::from_utf8(page.take_download().bytes).unwrap().contains("set of rules"));
    page.set_field("Number of rules", &page.get_texts("[aria-label='Number of rules'] option")[1]);
    page.wait_for_text("exactly one of these 2 rules");
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn latent_class_model_is_reported() {
    let table = get_case_path("latent_class/binary");
    let page = Page::with_table(&table, "#k=3");
    page.click_control("Advanced");
    page.set_field("Clustering method", "Latent class");
    page.click_control("Model");
    for text in ["-2131.8", "Class proportion", "Assigned to"] {
        page.wait_for_text(text);
    }
    page.click_control("Export");
    page.click_control("Add each row's probability of each group");
    let flags = ["--k", "3", "--answer", "latent-class", "--probabilities"];
    assert!(page.download_labeled_csv() == run_cli_cluster(&table, &flags));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}
