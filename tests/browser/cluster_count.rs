//! Tests for choosing the cluster count: the table of scores by k, the flow diagram and saved
//! snapshots.

use itertools::Itertools;
use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;

use crate::cli::run_cli_cluster;

fn open_cluster_count_section() -> Page {
    let page = Page::with_table(&get_dataset_path("invented-customers.csv"), "");
    page.click_control("Why this many?");
    page
}

fn select_cluster_count(page: &Page, cluster_count: usize) {
    page.click_control(&format!("Show {cluster_count} groups"));
    page.wait_until("one card per cluster", || {
        (page.get_texts("[data-cluster]").len() == cluster_count).then_some(())
    });
    page.wait_for_state("done");
}

#[test]
fn k_score_table_overrides_recommended_k() {
    let page = open_cluster_count_section();
    page.wait_for_text("Motley chooses 4");
    assert!(page.get_text(".k-scores .selected").contains("Motley's choice"));
    let headers = page.get_text(".k-scores thead");
    for statistic in ["BIC", "Entropy", "Silhouette", "Smallest group", "Stability"] {
        assert!(headers.contains(statistic), "{headers}");
    }

    select_cluster_count(&page, 3);
    page.wait_for_text("chose 3");
    page.wait_for_text("choose 4");
    assert_eq!(page.execute_script("return document.activeElement.ariaLabel"), "Show 3 groups");
    assert!(
        page.download_labeled_csv()
            == run_cli_cluster(&get_dataset_path("invented-customers.csv"), &["--k", "3"])
    );
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn flow_diagram_renders_with_custom_names() {
    let page = open_cluster_count_section();
    page.wait_for_canvas_change(".alluvial-plot canvas", &[]);
    page.click_control("Rename group 2");
    page.set_field("Name of group 2", "Families");
    page.click_control("The flow as text");
    page.wait_until("the name, in the flow to six groups", || {
        let flow = page.get_text(".text-alternative[open] table");
        (flow.contains("Families") && flow.contains("6")).then_some(())
    });
}

#[test]
fn two_snapshots_show_row_migration() {
    let page = open_cluster_count_section();
    let mut sizes = Vec::new();
    for (snapshot_count, cluster_count) in [(1, 4), (2, 3)] {
        select_cluster_count(&page, cluster_count);
        let parse_size = |text: &String| text.split(' ').next().unwrap().parse::<usize>().unwrap();
        sizes.push(page.get_texts(".card .size").iter().map(parse_size).collect_vec());
        page.click_control("Pin this solution");
        page.wait_until("the snapshot chip", || {
            (page.get_texts(".snapshots .chip").len() == snapshot_count).then_some(())
        });
    }
    page.wait_for_element(".profile-shifts li");
    let migration_counts = page.execute_script(
        "return [...document.querySelector('.snapshots ~ * .transition-table').tBodies[0].rows]
             .map((row) => [...row.querySelectorAll('td')].map((cell) => Number(cell.textContent)))",
    );
    let migration_counts: Vec<Vec<usize>> = serde_json::from_value(migration_counts).unwrap();
    let row_sums = migration_counts.iter().map(|row| row.iter().sum::<usize>()).collect_vec();
    let column_sums = (0..3)
        .map(|cluster| migration_counts.iter().map(|row| row[cluster]).sum::<usize>())
        .collect_vec();
    assert_eq!(sizes, [row_sums, column_sums]);
    assert!(page.get_text(".profile-shifts").contains('→'));
}
