//! Tests that every action that replaces the user's table, settings or cluster names can be undone.

use std::fs;

use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

/// JavaScript that returns whether the page would warn about unsaved changes before unloading.
const HAS_UNLOAD_WARNING_SCRIPT: &str =
    "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))";
/// Ctrl+Z in WebDriver key codes.
const UNDO_SHORTCUT: &str = "\u{e009}z";

fn open_named_customer_page() -> Page {
    let page = Page::with_table(&get_dataset_path("invented-customers.csv"), "#k=4&method=famd");
    page.click_control("Rename group 2");
    page.set_field("Name of group 2", "Families");
    page.wait_for_text("2. Families");
    page.wait_for_state("done");
    page
}

fn undo_and_assert_restored(page: &Page, change: &str) {
    page.click_control(&format!("Undo {change}"));
    page.wait_for_text("2. Families");
    page.wait_for_state("done");
    assert_eq!(page.get_text(".file-info strong"), "invented-customers.csv");
}

#[test]
fn undo_reverts_every_kind_of_input_change() {
    let page = open_named_customer_page();
    let original_csv = page.download_labeled_csv();
    page.drop_file(&page.write_upload_file("other.csv", "a,b\n1,x\n2,y\n9,y\n"));
    page.wait_for_text("other.csv");
    undo_and_assert_restored(&page, "opening “other.csv”");
    page.paste_text("Dear all,\nthe meeting has moved.\nSee you there.\n");
    page.wait_for_text_in("[role=alert]", "Pasted table");
    page.paste_text("a\tb\n1\tx\n2\ty\n9\ty\n");
    undo_and_assert_restored(&page, "opening “Pasted table”");
    page.execute_script("location.hash = 'sample=penguins&k=2&method=famd'");
    undo_and_assert_restored(&page, "opening “penguins.csv”");
    let settings = r#"{"format": "motley-settings", "version": 2, "settings": {"k": 2, "read": {"header": "none"}}}"#;
    page.pick_file(&page.write_upload_file("other.json", settings));
    undo_and_assert_restored(&page, "opening “other.json”");
    page.click_control("Columns");
    page.set_field("Header row", "No header");
    page.wait_for_element("[data-column='Column 1']");
    page.click_control("Groups");
    undo_and_assert_restored(&page, "the way the file is read");
    assert!(page.download_labeled_csv() == original_csv);
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn undo_history_records_only_committed_edits() {
    let page = open_named_customer_page();
    page.click_control("Rename group 1");
    page.press_keys("[aria-label='Name of group 1']", "Oops\u{e00c}");
    page.press_keys("[aria-label='Number of groups']", "\u{e003}10");
    assert_eq!(page.get_text("[aria-label='Undo the name “Families”']"), "Undo");
    page.press_keys("[aria-label='Number of groups']", "\u{e00c}");

    page.click_control("Details of group 1");
    page.press_keys("[data-cluster='1'] summary", " ");
    page.wait_for_element("[aria-label='Split group 1']");
    page.execute_script("const button = document.querySelector('[aria-label=\"Split group 1\"]'); button.click(); button.click()");
    page.wait_for_element("[data-cluster='1b']");
    page.wait_for_state("done");
    assert_eq!(page.get_texts(".edits .chip span"), ["Split 1"]);
    page.press_keys("nav button", UNDO_SHORTCUT);
    page.wait_for_element("[data-cluster='1']");
    page.click_control("Redo split 1");
    page.wait_for_element("[data-cluster='1b']");

    page.click_control("Outcomes and totals");
    page.set_field("Add a total", "age");
    page.wait_for_text("Total age: ");
    page.click_control("Export");
    page.click_control("Download SQL");
    page.take_download();
    assert_eq!(page.execute_script(HAS_UNLOAD_WARNING_SCRIPT), true);
}

#[test]
fn project_reopens_with_embedded_or_separate_table() {
    let (page, table) = (open_named_customer_page(), get_dataset_path("invented-customers.csv"));
    let expected = page.download_labeled_csv();
    page.click_control("Export");
    page.click_control("Save project");
    let project_without_table = page.write_upload_file("alone.json", page.take_download().bytes);
    page.click_control("Include the table in the project");
    page.click_control("Save project");
    let project_with_table = page.write_upload_file("whole.json", page.take_download().bytes);
    assert!(
        run_cli_cluster(&table, &["--project", project_without_table.to_str().unwrap()])
            == expected
    );

    page.open_site("");
    page.drop_file(&project_with_table);
    assert!(page.download_labeled_csv() == expected);
    assert_eq!(page.get_text(".file-info strong"), "invented-customers.csv");
    page.click_control("Export");
    page.click_control("Save project");
    assert!(page.take_download().bytes == fs::read(&project_with_table).unwrap());
    page.open_site("");
    page.drop_files(&[&table, &project_without_table]);
    page.wait_for_text("2. Families");
    assert!(page.download_labeled_csv() == expected);
}

#[test]
fn link_settings_apply_only_to_first_table() {
    let page = Page::start_chromium();
    page.open_site("#k=2&method=famd");
    page.wait_for_text_in(".notifications", "Discard them");
    page.pick_file(&get_dataset_path("penguins.csv"));
    page.wait_for_text("2 groups in 344 rows");
    page.pick_file(&get_dataset_path("invented-customers.csv"));
    page.wait_for_text_in(".headline h2", "4 well-separated");
}

#[test]
fn reopening_edited_file_keeps_cluster_names() {
    let (page, text) = (
        Page::start_chromium(),
        fs::read_to_string(get_dataset_path("invented-customers.csv")).unwrap(),
    );
    let path = page.write_upload_file("invented-customers.csv", &text);
    page.cluster_table(&path, "#k=4&edit=split+1&rename=2=Families&rename=1b=Half");
    let original_csv = page.download_labeled_csv();
    // The second edit changes a clustered column in every row, so only the model can match the names.
    for (from, to) in [("C-0001,60,", "C-0001,61,"), (".", ".00")] {
        fs::write(&path, text.replace(from, to)).unwrap();
        page.drop_file(&path);
        page.wait_for_text_in(".notifications", "Use default settings");
        let edited_csv = String::from_utf8(page.download_labeled_csv()).unwrap();
        assert!(
            edited_csv.contains(to)
                && edited_csv.contains(",2,Families")
                && edited_csv.contains(",1b,Half")
        );
        undo_and_assert_restored(&page, "opening “invented-customers.csv”");
        assert!(page.download_labeled_csv() == original_csv);
    }
    page.click_control("Redo opening “invented-customers.csv”");
    assert!(String::from_utf8(page.download_labeled_csv()).unwrap().contains(",1b,Half"));
    page.drop_file(&path);
    page.click_control("Use default settings");
    assert!(page.download_labeled_csv() == run_cli_cluster(&path, &[]));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn mismatched_project_stays_pending_until_its_table_opens() {
    let page = open_named_customer_page();
    page.click_control("Export");
    page.click_control("Save project");
    let project = page.write_upload_file("project.json", page.take_download().bytes);
    page.cluster_table(&get_dataset_path("penguins.csv"), "");
    let original_csv = page.download_labeled_csv();
    let settings =
        r#"{"format": "motley-settings", "version": 4, "settings": {"per": "customer"}}"#;
    page.drop_file(&page.write_upload_file("settings.json", settings));
    page.click_control("Discard them");
    page.drop_file(&project);
    page.wait_for_text_in(".notifications", "Discard it");
    page.click_control("Dismiss");
    assert!(page.download_labeled_csv() == original_csv);
    page.drop_file(&get_dataset_path("invented-customers.csv"));
    page.wait_for_text("2. Families");
}

#[test]
fn unload_warning_covers_names_on_earlier_file() {
    let page = open_named_customer_page();
    page.drop_file(&get_dataset_path("penguins.csv"));
    page.wait_for_text("344 rows");
    page.download_labeled_csv();
    assert_eq!(page.execute_script(HAS_UNLOAD_WARNING_SCRIPT), true);
    undo_and_assert_restored(&page, "opening “penguins.csv”");
    page.download_labeled_csv();
    assert_eq!(page.execute_script(HAS_UNLOAD_WARNING_SCRIPT), false);
}

#[test]
fn export_options_persist_across_views() {
    let page = open_named_customer_page();
    page.click_control("Export");
    page.set_field("Database", "DuckDB");
    page.click_control("Include the table in the project");
    page.click_control("Groups");
    page.click_control("Export");
    page.click_control("Download SQL");
    assert!(String::from_utf8(page.take_download().bytes).unwrap().contains("DuckDB"));
    page.click_control("Save project");
    assert!(String::from_utf8(page.take_download().bytes).unwrap().contains("base64"));
}
