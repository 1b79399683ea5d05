//! Tests for overriding inferred column settings in the Columns view.

use itertools::Itertools;
use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

/// Returns each line of `csv` truncated to its first `column_count` cells, which removes the added
/// output columns.
fn extract_input_cells(csv: &[u8], column_count: usize) -> Vec<String> {
    let text = String::from_utf8_lossy(csv);
    text.trim_start_matches('\u{feff}')
        .lines()
        .map(|line| line.split(',').take(column_count).join(","))
        .collect()
}

#[test]
fn column_overrides_change_only_output_columns() {
    let table = get_dataset_path("penguins.csv");
    let page = Page::with_table(&table, "#k=4&method=gower");
    let lines: Vec<_> =
        std::fs::read_to_string(&table).unwrap().lines().map(str::to_owned).collect();
    let (mut flags, mut previous_csv) =
        (vec!["--k", "4", "--method", "gower"], page.download_labeled_csv());
    page.click_control("Columns");
    let overrides = [
        ("Type of year", "Category", ["--type", "year=category"]),
        ("Weight of island", "9", ["--weight", "island=9"]),
        ("Role of island", "Excluded", ["--ignore", "island"]),
    ];
    for (field, value, flag) in overrides {
        page.set_field(field, value);
        flags.extend(flag);
        let current_csv = page.download_labeled_csv();
        assert!(current_csv != previous_csv, "{field} changed nothing");
        assert!(
            current_csv == run_cli_cluster(&table, &flags),
            "output for {field} differs from the CLI output for {flag:?}"
        );
        assert_eq!(extract_input_cells(&current_csv, 8), lines);
        previous_csv = current_csv;
    }
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn advanced_column_settings_match_cli_flags() {
    let table = get_dataset_path("invented-patients.csv");
    let page = Page::with_table(&table, "#k=5&method=k-modes,gower");
    page.click_control("Columns");
    page.click_control("More settings of symptoms");
    page.click_control("Move severe earlier");
    page.click_control("More settings of age");
    page.set_field("Missing-value codes of age", "29, 30");
    page.set_field("Bin edges of age", "40, 60");
    page.click_control("Tick sex");
    page.click_control("Tick BMI");
    page.click_control("Exclude");
    let flags = "--k 5 --method k-modes,gower --order symptoms=mild,severe,moderate --gaps age=29,30 --edges age=40,60 --ignore sex --ignore BMI";
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&table, &flags.split(' ').collect::<Vec<_>>())
    );
}

#[test]
fn parsing_inferences_can_be_overridden() {
    let page = Page::start_chromium();
    let rows = (0..60).map(|row| {
        format!(
            "{};{}\n",
            if row % 10 == 0 { -200 } else { 10 + row % 17 },
            ["a", "b"][row as usize % 2]
        )
    });
    page.cluster_table(
        &page.write_upload_file("air.csv", format!("ozone;site\n{}", rows.collect::<String>())),
        "#k=2&method=gower",
    );
    page.click_control("Columns");
    assert_eq!(page.get_text("[data-column=ozone] .missing-count"), "6 (10%)");
    page.click_control("Undo: do not read -200 as missing");
    page.wait_for_text("-200 to 26");

    page.set_field("Header row", "No header");
    page.wait_for_text("61 rows");
    page.wait_for_element("[data-column='Column 1']");
}

#[test]
fn markup_in_names_and_cells_is_escaped() {
    let page = Page::start_chromium();
    let markup = "<img src=x onerror=alert(1)><b>bold</b>";
    let rows = (0..20)
        .map(|row| format!("{},{}\n", row * row, if row < 10 { markup } else { "</td><i>plain" }));
    page.cluster_table(
        &page.write_upload_file(
            "<b>table.csv",
            format!("<u>size</u>,{markup}\n{}", rows.collect::<String>()),
        ),
        "#k=2",
    );
    for view in ["Compare", "Columns", "Groups"] {
        page.click_control(view);
        page.wait_for_text(if view == "Compare" { "Agreement" } else { markup });
        assert_eq!(
            page.execute_script(
                "return document.querySelectorAll('main :is(img, b, i, u)').length"
            ),
            0
        );
    }
    assert_eq!(page.collect_console_errors(), [""; 0]);
}
