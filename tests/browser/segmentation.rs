//! Three end-to-end segmentation scenarios from a raw data file to the final clusters. Each checks
//! that the saved settings reproduce the result through the CLI.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use motley_test_support::browser::{Key, Page};
use motley_test_support::paths::{find_real_tables, get_dataset_path, get_shared_path};

use crate::cli::run_cli_cluster;

/// Downloads the labeled CSV and the settings, and asserts that the CLI reproduces the CSV from
/// `table` and those settings. Returns the CSV.
fn assert_settings_reproduce_csv(page: &Page, table: &Path) -> String {
    let labeled_csv = page.download_labeled_csv();
    page.click_control("Export");
    page.click_control("Save settings");
    let settings = page.write_upload_file("settings.json", page.take_download().bytes);
    assert!(labeled_csv == run_cli_cluster(table, &["--settings", settings.to_str().unwrap()]));
    assert_eq!(page.collect_console_errors(), [""; 0]);
    String::from_utf8(labeled_csv).unwrap()
}

fn open_cluster_edit_controls(page: &Page, tag: &str) {
    page.wait_for_state("done");
    page.click_control(&format!("Details of group {tag}"));
    page.press_keys(&format!("[data-cluster='{tag}'] summary"), " ");
}

fn wait_for_tags(page: &Page, tags: &[&str]) {
    page.wait_until(&format!("the groups {tags:?}"), || {
        let displayed_tags = page.execute_script("return [...document.querySelectorAll('[data-cluster]')].map((card) => card.dataset.cluster)");
        (displayed_tags == serde_json::json!(tags)).then_some(())
    });
    page.wait_for_state("done");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn churn_segmentation_is_reproducible_from_settings() {
    let table = get_shared_path("data/wild/Telco-Customer-Churn.csv");
    let page = Page::with_table(&table, "");
    assert!(page.get_text(".likely-outcome").contains("“Churn”"));
    page.click_control("Make it an outcome");
    page.set_field("Number of groups", "5");
    wait_for_tags(&page, &["1", "2", "3", "4", "5"]);
    page.set_field("Sort groups by", "Churn rate, highest first");
    page.wait_for_state("done");
    let parse_churn_rate = |summary: &String| {
        summary.strip_prefix("Churn rate: ")?.split('%').next()?.parse::<u32>().ok()
    };
    let rates =
        page.get_texts(".card-summary strong").iter().filter_map(parse_churn_rate).collect_vec();
    page.click_control("Details of group 1");
    assert!(page.get_text(".outcome").contains("95% CI"));
    assert!(rates.iter().rev().is_sorted() && rates[0] >= 3 * rates[rates.len() - 1], "{rates:?}");

    page.click_control("Columns");
    let notice = page.get_text("[data-column=TechSupport] .redundancy-notice");
    assert!(
        notice.contains("“No internet service”") && notice.contains("“InternetService”"),
        "{notice}"
    );
    page.press_keys("[data-column=TechSupport] .redundancy-notice button", " ");
    page.wait_for_text_in("[data-column=TechSupport]", "Reduce its weight");
    assert_settings_reproduce_csv(&page, &table);
}

/// A table of customers, with the columns to use in each step.
struct CustomerScenario {
    table: PathBuf,
    separator: char,
    outcome_column: &'static str,
    total_column: &'static str,
    income_column: &'static str,
    income_limit: &'static str,
    /// The number of rows whose income is missing or exceeds `income_limit`.
    excluded_count: usize,
}

#[test]
fn edited_customer_segmentation_is_reproducible_from_settings() {
    check_customer_scenario(CustomerScenario {
        table: get_dataset_path("invented-customers.csv"),
        separator: ',',
        outcome_column: "owns_home",
        total_column: "basket_value",
        income_column: "income",
        income_limit: "120,000",
        excluded_count: 115,
    });
    for table in find_real_tables(&["wild/marketing_campaign.csv"]) {
        check_customer_scenario(CustomerScenario {
            table,
            separator: '\t',
            outcome_column: "Response",
            total_column: "MntWines",
            income_column: "Income",
            income_limit: "200,000",
            excluded_count: 25,
        });
    }
}

fn check_customer_scenario(scenario: CustomerScenario) {
    let CustomerScenario { table, separator, total_column, excluded_count, .. } = scenario;
    let page = Page::with_table(&table, &format!("#outcome={}", scenario.outcome_column));
    page.click_control("Outcomes and totals");
    page.set_field("Add a total", total_column);
    page.click_control("Filters");
    page.set_field("Column to filter by", scenario.income_column);
    page.press_keys("[aria-label=Value]", &format!("{}{}", scenario.income_limit, Key::Enter));
    page.set_field("Smallest group", "10%");
    page.set_field("Number of groups", "3");
    page.wait_for_text(&format!("{excluded_count} rows were excluded by filter"));
    wait_for_tags(&page, &["1", "2", "3"]);
    assert!(page.get_text(".card-summary").contains(&format!("Total {total_column}: ")));

    page.click_control("Rename group 2");
    page.set_field("Name of group 2", "Regulars");
    page.wait_for_text("2. Regulars");
    let get_card_style = |tag| {
        page.execute_script(&format!(
            "return document.querySelector('[data-cluster=\"{tag}\"]').style.cssText"
        ))
    };
    let original_style = get_card_style("2");
    open_cluster_edit_controls(&page, "1");
    page.click_control("Split group 1");
    wait_for_tags(&page, &["1a", "1b", "2", "3"]);
    page.wait_for_text("2. Regulars");
    assert_eq!(get_card_style("2"), original_style);
    page.wait_for_text("2 of the earlier 3");

    open_cluster_edit_controls(&page, "3");
    page.set_field("Merge group 3 with", "2. Regulars");
    wait_for_tags(&page, &["1a", "1b", "2"]);
    page.click_control("Remove: Split 1");
    wait_for_tags(&page, &["1", "2"]);
    page.click_control("Undo the removal of an edit");
    wait_for_tags(&page, &["1a", "1b", "2"]);
    page.set_field("Number of groups", "1");
    wait_for_tags(&page, &["1"]);
    page.wait_for_text("Merge 2 and 3: not applied");
    page.set_field("Number of groups", "3");
    wait_for_tags(&page, &["1a", "1b", "2"]);
    page.click_control("Rename group 1b");
    page.set_field("Name of group 1b", "Dabblers");
    page.wait_for_text("1b. Dabblers");

    let labeled_csv = assert_settings_reproduce_csv(&page, &table);
    let rows = labeled_csv.lines().map(|line| line.split(separator).collect_vec()).collect_vec();
    assert_eq!(
        rows.iter().filter(|cells| cells.ends_with(&["", "by filter"])).count(),
        excluded_count
    );
    assert!(rows.iter().any(|cells| cells.contains(&"1b") && cells.ends_with(&["Dabblers", ""])));

    let settings = page.write_upload_file("again.json", {
        page.click_control("Save settings");
        page.take_download().bytes
    });
    page.cluster_table(&table, "");
    page.pick_file(&settings);
    page.wait_for_text("Dabblers");
    assert!(page.download_labeled_csv() == labeled_csv.as_bytes());
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn survey_segmentation_is_reproducible_from_settings() {
    let table = get_shared_path("data/wild/StarWars.csv");
    let page = Page::with_table(&table, "");
    page.expand_suggestions();
    assert!(page.get_text(".mostly-missing").contains("351 rows"));
    page.click_control("Columns");
    let first_film = page.get_text("[data-column^='Which of the following']");
    assert!(
        first_film.contains("Episode I The Phantom Menace")
            && first_film.contains("checkbox")
            && first_film.contains("351 ("),
        "{first_film}"
    );
    assert!(page.get_text("[data-column$='Yoda']").contains("not on the scale"));
    page.press_keys(".question-weights label:last-of-type input", " ");
    page.wait_for_state("running");
    page.wait_for_state("done");

    page.click_control("Groups");
    page.expand_suggestions();
    page.click_control("Exclude them");
    page.wait_for_text("351 rows were excluded by hand");
    let labeled_csv = assert_settings_reproduce_csv(&page, &table);
    assert_eq!(labeled_csv.lines().filter(|line| line.ends_with(",,by hand")).count(), 351);
}
