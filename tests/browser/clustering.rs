//! End-to-end tests from a dropped table to its embeddings, scores and labeled CSV.

use std::iter::chain;
use std::path::Path;

use motley_cluster::methods::METHODS;
use motley_test_support::browser::Page;
use motley_test_support::paths::{find_real_tables, get_dataset_path};

use crate::cli::run_cli_cluster;

#[test]
fn compare_view_shows_results_of_every_method() {
    let page = Page::with_table(&get_dataset_path("penguins.csv"), "#k=3&truth=species");
    let labeled_csv = String::from_utf8(page.download_labeled_csv()).unwrap();
    assert!(labeled_csv.lines().next().unwrap().ends_with(",year,cluster,group_name"));
    page.click_control("Compare");
    page.wait_for_element(".maps[aria-busy=false]");
    for method in METHODS {
        page.wait_for_canvas_change(&format!("[data-method={}] canvas", method.name), &[]);
    }
    let cluster_colors = page.count_canvas_colors("[data-method=k-modes] canvas");
    page.set_field("Colour by", "Known classes: species");
    page.wait_for_canvas_change("[data-method=k-modes] canvas", &cluster_colors);
    page.wait_for_text("Chinstrap");

    page.click_control("Scores as text");
    page.click_control("Agreement as text");
    let [scores, agreement] = &page.get_texts(".text-alternative[open] table")[..] else {
        panic!("two tables should be open")
    };
    assert!(
        scores.contains("Silhouette") && scores.contains("ARI") && !scores.contains(" – "),
        "{scores}"
    );
    assert!(METHODS.iter().all(|method| agreement.contains(method.title)), "{agreement}");

    let site_url = page.server.get_base_url();
    assert!(page.collect_requested_urls().iter().all(|url| url.starts_with(&site_url)));
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn download_matches_cli_for_any_worker_count() {
    let table = get_dataset_path("invented-patients.csv");
    let expected = run_cli_cluster(&table, &["--all-methods", "--threads", "3"]);
    let page = Page::start_chromium();
    for core_count in [1, 4] {
        page.set_core_count(core_count);
        page.cluster_table(&table, "#all-methods");
        assert!(
            page.download_labeled_csv() == expected,
            "the files differ with {core_count} workers"
        );
    }
}

#[test]
fn download_matches_cli_for_link_settings() {
    let page = Page::start_chromium();
    let assert_download_matches = |table: &Path, fragment: &str, flags: &str| {
        page.cluster_table(table, fragment);
        let expected = run_cli_cluster(table, &flags.split(' ').collect::<Vec<_>>());
        assert!(page.download_labeled_csv() == expected, "{table:?} differs");
    };
    let penguins_path = get_dataset_path("penguins.csv");
    assert_download_matches(
        &penguins_path,
        "#k=3&truth=species&all-methods",
        "--k 3 --truth species --all-methods",
    );
    for table in find_real_tables(&["article/fifa.csv"]) {
        assert_download_matches(
            &table,
            "#k=4&truth=position&all-methods",
            "--k 4 --truth position --all-methods",
        );
    }
    for table in chain([penguins_path.clone()], find_real_tables(&["wild/QteVie.csv"])) {
        assert_download_matches(
            &table,
            "#plain&seed=7&all-methods",
            "--plain --seed 7 --all-methods",
        );
    }
    for table in chain([penguins_path], find_real_tables(&["wild/Financial Sample.xlsx"])) {
        assert_download_matches(&table, "#method=gower,famd", "--method gower,famd");
    }
}

#[test]
fn page_settings_match_cli_flags() {
    let table = get_dataset_path("penguins.csv");
    let page = Page::with_table(&table, "#method=k-prototypes,famd");
    page.set_field("Number of groups", "5");
    page.click_control("Advanced");
    page.set_field("Known classes", "species");
    page.set_field("Random seed", "12");
    page.wait_for_state("done");
    page.set_field("Clustering method", "k-prototypes");
    page.click_control("Methods to compare");
    page.click_control("FAMD");
    page.click_control("Louvain");
    page.click_control("Method parameters");
    page.set_field("Cost of a mismatch (gamma)", "0.2");
    let flags = "--k 5 --truth species --seed 12 --method k-prototypes,louvain --answer k-prototypes --gamma 0.2";
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&table, &flags.split(' ').collect::<Vec<_>>())
    );

    page.click_control("Try another seed");
    let read_seed_script = "return document.querySelector('[aria-label$=seed]').value";
    page.wait_until("another seed", || {
        (page.execute_script(read_seed_script) != "12").then_some(())
    });
}

#[test]
fn pasted_spreadsheet_cells_load_as_table() {
    let page = Page::start_chromium();
    page.open_site("#k=2&method=gower");
    page.paste_text("size\tkind\n1\ta\n2\ta\n3\ta\n8\tb\n9\tb\n");
    let expected = "size\tkind\tcluster\tcluster_gower\n1\ta\t1\t1\n2\ta\t1\t1\n3\ta\t1\t1\n8\tb\t2\t2\n9\tb\t2\t2\n";
    page.click_control("Export");
    page.click_control("Add the groups' names");
    assert_eq!(String::from_utf8(page.download_labeled_csv()).unwrap(), expected);
}
