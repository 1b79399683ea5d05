//! Tests for the recommended clustering and the follow-up actions offered with it.

use motley_report::presentation::ClusterCard;
use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

#[test]
fn user_can_override_recommended_clustering() {
    let page = Page::start_chromium();
    page.open_site("");
    page.execute_script(
        "new MutationObserver(() => window.wasProvisional ||= /Provisional/.test(document.querySelector('.headline h2')?.textContent))
            .observe(document.body, { subtree: true, childList: true, characterData: true });",
    );
    page.drop_file(&get_dataset_path("invented-customers.csv"));
    page.wait_for_state("done");
    assert_eq!(page.execute_script("return wasProvisional"), true);
    assert!(page.get_text(".headline h2").contains("4 well-separated"));
    assert!(page.get_texts(".card .badge").iter().all(|badge| badge.starts_with("very stable")));

    let alternative_k = page.get_text(".alternative-k .secondary-text + button");
    page.click_control(&format!("{alternative_k} groups"));
    page.wait_for_text("Choose for me");
    page.wait_for_state("done");
    assert_eq!(page.get_texts(".card").len().to_string(), alternative_k);

    page.click_control("Advanced");
    page.set_field("Clustering method", "FAMD");
    page.wait_for_text("by FAMD");
    page.wait_for_element(".card .badge");
    let flags = ["--answer", "famd", "--k", &alternative_k];
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&get_dataset_path("invented-customers.csv"), &flags)
    );
}

#[test]
fn uniform_data_is_reported_as_unclustered() {
    let page = Page::start_chromium();
    let rows = (0..343).map(|row| format!("{},{},{}\n", row % 7, row / 7 % 7, row / 49));
    page.cluster_table(
        &page.write_upload_file("grid.csv", format!("a,b,c\n{}", rows.collect::<String>())),
        "",
    );
    let headline = page.get_text(".headline h2");
    assert!(
        headline.contains("No reproducible groups") && headline.contains("split"),
        "{headline}"
    );
}

#[test]
fn dominant_column_can_be_excluded() {
    let page = Page::start_chromium();
    let format_row = |row_index: usize| {
        format!(
            "{},{},{}\n",
            ["north", "south"][row_index % 2],
            row_index % 2 * 5 + row_index * 7 % 11,
            row_index % 2 * 6 + row_index * 5 % 13
        )
    };
    page.cluster_table(
        &page.write_upload_file(
            "sites.csv",
            format!("site,depth,width\n{}", (0..200).map(format_row).collect::<String>()),
        ),
        "#k=2",
    );
    assert!(page.get_text(".dominant-column").contains("“site”"));
    page.click_control("Run without it");
    page.wait_for_state("done");
    page.click_control("Details of group 1");
    page.wait_for_text(ClusterCard::OTHER_FEATURES_HEADING);
}

#[test]
fn selected_outliers_can_be_excluded() {
    let page = Page::start_chromium();
    let format_row = |row_index: usize| {
        let [a, b, c] =
            [7, 11, 13].map(|step| row_index % 2 * 300 + row_index * step % (step + 30));
        format!("{a},{b},{c}\n")
    };
    let table = format!("a,b,c\n{}0,340,0\n", (0..400).map(format_row).collect::<String>());
    page.cluster_table(&page.write_upload_file("stray.csv", table), "#k=2");
    assert!(page.get_text(".outliers").contains("1 row"));
    page.click_control("Select them");
    page.click_control("Exclude these rows");
    page.wait_for_text("1 row was excluded by hand");
}

#[test]
fn stale_names_and_edits_require_manual_reassignment() {
    let page = Page::with_table(&get_dataset_path("invented-customers.csv"), "");
    let settings_json = r#"{"format": "motley-settings", "version": 2, "settings": {
        "edits": [{"split": "2"}], "labelling": {"group_names": {"1": "Walkers"}}}}"#;
    page.pick_file(&page.write_upload_file("saved.json", settings_json));
    page.wait_for_text("“Walkers” was group 1.");
    page.wait_for_state("done");
    let names = page.get_texts(".card h3");
    assert!(names.len() == 4 && !names.contains(&"Walkers".to_owned()));

    page.set_field("Give Walkers to", &format!("3. {}", names[2]));
    page.wait_for_text("3. Walkers");
    page.click_control("Apply them to these groups");
    page.wait_for_element("[data-cluster='2b']");
    page.wait_for_text("3. Walkers");
    assert!(page.get_texts(".unmatched-names").is_empty());
}
