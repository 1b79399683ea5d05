//! Tests for downloading exports, models and settings and for copying links, and that doing so
//! makes no external request.

use std::process::Command;

use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

#[test]
fn exports_match_cli_without_sending_or_storing_data() {
    let table = get_dataset_path("invented-patients.csv");
    let page = Page::with_table(&table, "#k=3");
    page.click_control("Map options");
    let image_exports = [("Save map as PNG", &b"\x89PNG"[..]), ("Save map as SVG", b"<svg")];
    for (button, signature) in image_exports {
        page.click_control(button);
        assert!(page.take_download().bytes.starts_with(signature), "{button}");
    }
    page.click_control("Copy Profiles");
    assert!(page.read_clipboard().starts_with("Column\tImportance\t1. "));

    page.click_control("Export");
    page.wait_for_text("nothing of the columns that were excluded");
    for option in ["Add each row's confidence", "Add each row's map coordinates"] {
        page.click_control(option);
    }
    let output_directory = tempfile::tempdir().unwrap();
    let files = [
        ("Download CSV", "--out", "out.csv"),
        ("Download Excel workbook", "--out", "out.xlsx"),
        ("Save model", "--save", "model.json"),
        ("Download SQL", "--sql", "groups.sql"),
        ("Save settings", "--save-settings", "settings.json"),
    ];
    for (button, flag, name) in files {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motley"));
        command.arg("cluster").arg(&table).args([
            "--k",
            "3",
            "--names",
            "--confidence",
            "--coordinates",
            flag,
            name,
        ]);
        assert!(command.current_dir(&output_directory).output().unwrap().status.success());
        page.click_control(button);
        assert!(
            page.take_download().bytes
                == std::fs::read(output_directory.path().join(name)).unwrap(),
            "{button} differs from {flag}"
        );
    }
    page.click_control("Download report");
    assert_eq!(page.take_download().name, "invented-patients-report.html");

    let is_site_file =
        |path: &str| ["/", "/offline.js", ".bin"].iter().any(|suffix| path.ends_with(suffix));
    assert!(
        page.server.get_requests().iter().all(|path| is_site_file(path)),
        "{:?}",
        page.server.get_requests()
    );
    assert!(
        page.collect_requested_urls()
            .iter()
            .all(|url| url.starts_with(&page.server.get_base_url()))
    );
    assert_eq!(page.collect_console_errors(), [""; 0]);
    let storage_contents = page.execute_script(
        "return (async () => [
             localStorage.length + sessionStorage.length + document.cookie.length + (await indexedDB.databases()).length,
             (await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()))).flat().map((request) => request.url),
         ])()",
    );
    assert_eq!(storage_contents[0], 0);
    assert!(
        storage_contents[1]
            .as_array()
            .unwrap()
            .iter()
            .all(|url| is_site_file(url.as_str().unwrap())),
        "{storage_contents}"
    );
}

#[test]
fn saved_model_predicts_new_rows_after_reload() {
    let table = get_dataset_path("penguins.csv");
    let page = Page::with_table(&table, "#k=3&ignore=year");
    page.click_control("Export");
    page.click_control("Save model");
    let model = page.write_upload_file("model.json", page.take_download().bytes);

    page.open_site("");
    page.pick_file(&model);
    page.wait_for_text_in(".drop-zone", "bill_length_mm");
    page.drop_file(&page.write_upload_file("few.csv", "sex,island\nmale,Dream\n"));
    page.wait_for_text_in("[role=alert]", "bill_length_mm");
    page.drop_file(&table);
    page.wait_for_text("344 new rows");
    page.wait_for_canvas_change(".embedding-viewport canvas", &[]);

    let output_path = page.write_upload_file("out.csv", "");
    let assign_output = Command::new(env!("CARGO_BIN_EXE_motley"))
        .arg("assign")
        .args([&model, &table])
        .arg("--out")
        .arg(&output_path)
        .output();
    assert!(assign_output.unwrap().status.success());
    assert!(page.download_labeled_csv() == std::fs::read(output_path).unwrap());

    page.click_control("Close model");
    page.pick_file(&page.write_upload_file("cut.json", &std::fs::read(model).unwrap()[..900]));
    page.wait_for_text_in("[role=alert]", "damaged");
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn saved_settings_reproduce_result_in_page_and_cli() {
    let table = get_dataset_path("penguins.csv");
    let page = Page::with_table(&table, "#k=5&method=k-modes&bins=3&weight.sex=4");
    let expected = page.download_labeled_csv();
    page.click_control("Export");
    page.click_control("Save settings");
    let settings = page.write_upload_file("settings.json", page.take_download().bytes);
    assert!(run_cli_cluster(&table, &["--settings", settings.to_str().unwrap()]) == expected);

    page.cluster_table(&table, "#k=2&method=gower");
    page.pick_file(&settings);
    page.wait_for_text("5 groups");
    assert!(page.download_labeled_csv() == expected);

    page.open_site("");
    page.pick_file(&settings);
    page.wait_for_text_in(".notifications", "Discard them");
    page.pick_file(&table);
    assert!(page.download_labeled_csv() == expected);
}

#[test]
fn link_includes_cell_values_only_for_built_in_datasets() {
    let page = Page::start_chromium();
    page.open_site("#gaps.island=Dream");
    page.click_control("Penguins");
    page.set_field("Number of groups", "4");
    let expected = page.download_labeled_csv();
    page.click_control("Export");
    page.click_control("Copy link");
    page.navigate_to(&page.read_clipboard());
    assert!(page.download_labeled_csv() == expected);

    page.cluster_table(&get_dataset_path("penguins.csv"), "#k=2&gaps.island=Dream&ignore=year");
    page.click_control("Export");
    page.wait_for_text("contain values from your table: the missing-value codes of “island”");
    page.wait_for_text("names from your table: “year”");
    page.click_control("Copy link");
    assert_eq!(
        page.read_clipboard(),
        format!("{}#v=4&k=2&ignore=year", page.server.get_base_url())
    );
}

#[test]
fn unload_warns_only_with_unsaved_changes() {
    let has_unload_warning_script =
        "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    let page = Page::with_table(&get_dataset_path("penguins.csv"), "#k=2&method=gower");
    assert_eq!(page.execute_script(has_unload_warning_script), true);
    page.download_labeled_csv();
    assert_eq!(page.execute_script(has_unload_warning_script), false);
    page.set_field("Smallest group", "2");
    assert_eq!(page.execute_script(has_unload_warning_script), true);
}
