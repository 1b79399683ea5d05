//! Three end-to-end scenarios from a dropped file to its deliverables. Each checks that the saved
//! project reproduces the deliverables through the CLI.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use motley_test_support::browser::Page;
use motley_test_support::paths::{find_real_tables, get_dataset_path};

use crate::appearance::assert_accessible;

/// Downloads `files`, and asserts that the CLI reproduces each from `table` and the saved project.
/// Returns the path of the saved model.
///
/// Each of `files` is (button name, CLI flag, file name). The first button must be in the current
/// view; the others are in the Export view.
fn assert_deliverables_match_cli(
    page: &Page,
    table: &Path,
    files: &[(&str, &str, &str)],
) -> PathBuf {
    page.wait_for_state("done");
    let mut downloads = Vec::new();
    for (button, ..) in files {
        page.click_control(button);
        downloads.push(page.take_download().bytes);
        page.click_control("Export");
    }
    page.click_control("Save model");
    let model = page.write_upload_file("model.json", page.take_download().bytes);
    page.click_control("Save project");
    let project = page.write_upload_file("project.json", page.take_download().bytes);

    let output_directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_motley"));
    command.current_dir(&output_directory).arg("cluster").arg(table).arg("--project").arg(project);
    let output =
        command.args(files.iter().flat_map(|&(_, flag, name)| [flag, name])).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for ((button, _, name), bytes) in files.iter().zip(downloads) {
        assert!(
            bytes == std::fs::read(output_directory.path().join(name)).unwrap(),
            "{button} differs"
        );
    }
    assert_eq!(page.collect_console_errors(), [""; 0]);
    model
}

const DECK_EXPORT: (&str, &str, &str) = ("Download slides", "--deck", "deck.pptx");
const CROSSTABS_EXPORT: (&str, &str, &str) = ("Download crosstabs", "--crosstab", "crosstabs.xlsx");
const LABELED_CSV_EXPORT: (&str, &str, &str) = ("Download labelled CSV", "--out", "out.csv");

#[test]
fn weighted_survey_deliverables_match_cli() {
    check_survey_scenario(&get_dataset_path("invented-survey.csv"), None);
    for table in find_real_tables(&["exports/personality.sav"]) {
        check_survey_scenario(&table, Some("same answer"));
    }
}

/// `expected_prompt` is text that the page must show once the demographic columns are descriptive.
fn check_survey_scenario(table: &Path, expected_prompt: Option<&str>) {
    let page = Page::with_table(table, "#k=5&title=Five+kinds+of+people");
    page.click_control("Weight the rows by it");
    page.click_control("Only describe");
    if let Some(prompt) = expected_prompt {
        page.expand_suggestions();
        page.wait_for_text(prompt);
    }
    page.wait_for_text_in(".profiles tbody th", "description only");
    page.wait_for_state("done");
    assert!(page.get_text(".card .size").contains("weighted"));

    page.click_control("Crosstabs");
    page.wait_for_text("Effective base");
    assert_accessible(&page, "the crosstabs");
    page.click_control("Typing tool");
    page.set_field("Questions", "8");
    page.wait_for_text("With 8 questions");
    assert_accessible(&page, "the typing tool");
    assert_deliverables_match_cli(
        &page,
        table,
        &[
            ("Download typing tool", "--typing-tool", "tool.xlsx"),
            CROSSTABS_EXPORT,
            DECK_EXPORT,
            LABELED_CSV_EXPORT,
        ],
    );
}

/// The tables of a trial, and the text that the page must show for them.
struct TrialScenario {
    tables: [PathBuf; 2],
    row_counts: [usize; 2],
    fragment: &'static str,
    event_condition: &'static str,
    skewed_column: &'static str,
    /// The notice about columns that are empty in the second cohort.
    expected_notice: Option<&'static str>,
}

#[test]
fn trial_model_replicates_on_second_cohort() {
    check_trial_scenario(&TrialScenario {
        tables: ["invented-trial.csv", "invented-trial-second-cohort.csv"].map(get_dataset_path),
        row_counts: [360, 150],
        fragment: "#describe=sex",
        event_condition: "death: 1",
        skewed_column: "NT-proBNP",
        expected_notice: None,
    });
    let real_tables =
        find_real_tables(&["exports/liver_trial.csv", "exports/liver_second_cohort.csv"]);
    if let Ok(tables) = real_tables.try_into() {
        check_trial_scenario(&TrialScenario {
            tables,
            row_counts: [312, 106],
            fragment: "#describe=trt",
            event_condition: "status: 2",
            skewed_column: "bili",
            expected_notice: Some("8 of the model's"),
        });
    }
}

fn check_trial_scenario(scenario: &TrialScenario) {
    let TrialScenario {
        tables: [table, second_cohort],
        row_counts: [row_count, second_row_count],
        ..
    } = scenario;
    let page = Page::with_table(table, scenario.fragment);
    page.click_control(&format!("The event is {}", scenario.event_condition));
    page.wait_for_text("Log-rank test");
    page.wait_for_state("done");
    page.wait_for_canvas_change(".survival canvas", &[]);
    assert_accessible(&page, "the curves");

    page.click_control("Table 1");
    page.wait_for_text(&format!("(n = {row_count})"));
    page.click_control("Copy for Word");
    page.wait_for_text("Table 1 is copied");
    let html = page.execute_script("return navigator.clipboard.read().then(async ([item]) => (await item.getType('text/html')).text())");
    assert!(
        ["<table", &format!("{}, median [IQR]", scenario.skewed_column), "SMD"]
            .iter()
            .all(|substring| html.as_str().unwrap().contains(substring))
    );
    let model = assert_deliverables_match_cli(
        &page,
        table,
        &[LABELED_CSV_EXPORT, CROSSTABS_EXPORT, DECK_EXPORT],
    );

    page.open_site("");
    page.drop_files(&[&model, second_cohort]);
    page.click_control("Explore these groups");
    page.wait_for_text("(ARI)");
    if let Some(notice) = scenario.expected_notice {
        page.wait_for_text(notice);
    }
    page.wait_for_state("done");
    assert!(
        page.get_text(".replication")
            .contains(&format!("{row_count} (100%) → {second_row_count} (100%)"))
    );
    page.wait_for_canvas_change(".survival canvas", &[]);
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn order_line_model_reports_customer_migration() {
    check_orders_scenario(&get_dataset_path("invented-orders.csv"), 119, "category", "K-003");
    for table in find_real_tables(&["exports/order_lines.csv"]) {
        check_orders_scenario(&table, 92, "DEALSIZE", "Reims Collectables");
    }
}

/// `category_column` is aggregated as proportions by default. `customer` is renamed in the later
/// table.
fn check_orders_scenario(
    table: &Path,
    customer_count: usize,
    category_column: &str,
    customer: &str,
) {
    let page = Page::with_table(table, "#k=3");
    page.click_control("Make one row per customer");
    page.wait_for_text(&format!("{customer_count} rows"));
    page.click_control("Columns");
    page.click_control(&format!("Mix of {category_column}"));
    page.wait_for_state("done");
    assert!(page.get_texts(&format!("[data-column^={category_column}]")).is_empty());
    assert_accessible(&page, "the aggregation settings");

    page.click_control("Groups");
    page.click_control("Details of group 1");
    page.click_control("Rows");
    let size: usize = page.get_text(".card .size").split(' ').next().unwrap().parse().unwrap();
    page.wait_for_text(&format!("1 to 20 of {size} rows"));
    page.click_control("Copy all these rows");
    page.wait_for_text("Copied");
    assert_eq!(page.read_clipboard().lines().count(), size + 1);
    page.click_control("Download these rows");
    assert_eq!(String::from_utf8(page.take_download().bytes).unwrap().lines().count(), size + 1);
    let model = assert_deliverables_match_cli(
        &page,
        table,
        &[
            LABELED_CSV_EXPORT,
            ("Download a sheet per group", "--by-group", "lists.xlsx"),
            DECK_EXPORT,
        ],
    );

    let lines = String::from_utf8_lossy(&std::fs::read(table).unwrap()).into_owned();
    let later_table = lines.lines().map(|line| line.replace(customer, "A new firm")).join("\n");
    page.open_site("");
    page.drop_files(&[&model, &page.write_upload_file("later.csv", later_table)]);
    let migration_text = page.get_text(".migration-table");
    assert!(
        migration_text.contains("A new firm new")
            && migration_text.contains(&format!("{customer} gone")),
        "{migration_text}"
    );
}

#[test]
fn sample_model_offers_its_follow_up_table() {
    let page = Page::with_table(&get_dataset_path("invented-customers.csv"), "#k=2&method=famd");
    page.click_control("Samples");
    page.click_control("Orders");
    page.click_control("Make one row per customer");
    page.wait_for_text("days since last order");
    page.wait_for_state("done");
    page.click_control("Export");
    page.click_control("Save model");
    page.pick_file(&page.write_upload_file("model.json", page.take_download().bytes));
    page.click_control("Try the sample orders, a month later");
    assert!(page.get_text(".migration-table").contains("K-124 new"));
    page.set_viewport(360, 800, 1.0);
    assert!(
        page.execute_script("return document.documentElement.scrollWidth").as_u64() <= Some(360)
    );
}
