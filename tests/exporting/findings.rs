//! Tests of the deck's figures, against values that are computed from the table, and of the choice
//! of slides.

use std::process::Command;

use itertools::Itertools;
use motley_report::export::{ExportFormat, ExportOptions};
use motley_test_support::archives::read_text_entries;
use motley_test_support::assertions::assert_all_close;
use motley_test_support::paths::get_dataset_path;
use motley_test_support::session::{open_session, parse_settings};

const FRAGMENT: &str =
    "k=3&method=famd&only=x,y&row-noun=customer&outcome=bought&outcome=spend&total=spend";

/// One row of the test table. The clusters have 90, 60 and 30 rows.
struct Customer {
    cluster: usize,
    x: usize,
    weight: f64,
    /// 1 for a purchase, 0 for none, or `None` if it is missing.
    purchase: Option<f64>,
    spend: f64,
}

fn generate_customers() -> Vec<Customer> {
    let create_customer = |row: usize| {
        let cluster = usize::from(row >= 90) + usize::from(row >= 150);
        Customer {
            cluster,
            x: cluster * 100 + row * 7 % 23,
            weight: (1 + row % 3 + cluster) as f64,
            purchase: (row % [4, 11, 13][cluster] != 1)
                .then(|| f64::from(row % 10 < [1, 7, 4][cluster])),
            spend: (20 + row * 13 % 50 + cluster * cluster * 40) as f64,
        }
    };
    (0..180).map(create_customer).collect()
}

fn export_deck(customers: &[Customer], fragment: &str) -> Vec<u8> {
    let format_row =
        |(row, Customer { cluster, x, weight, purchase, spend }): (usize, &Customer)| {
            let bought = purchase.map_or("", |purchase| ["no", "yes"][purchase as usize]);
            format!("{x},{},{weight},{bought},{spend}\n", cluster % 2 * 100 + row * 5 % 19)
        };
    let table =
        format!("x,y,w,bought,spend\n{}", customers.iter().enumerate().map(format_row).join(""));
    let mut session = open_session(table, parse_settings(fragment)).run_to_completion();
    assert_eq!(session.get_clusters("famd").sizes, [90, 60, 30]);
    session.export_bytes(ExportFormat::Deck, &ExportOptions::default()).0
}

/// Returns the content of each `tag` element in `xml`.
fn list_element_texts(xml: &str, tag: &str) -> Vec<String> {
    xml.split(&format!("<{tag}>"))
        .skip(1)
        .map(|part| part.split_once('<').unwrap().0.to_owned())
        .collect()
}

/// Returns the text runs of each slide of `deck`. The first is the slide's title.
fn read_slides(deck: &[u8]) -> Vec<Vec<String>> {
    let slides = read_text_entries(deck)
        .into_iter()
        .filter(|(path, _)| path.starts_with("ppt/slides/slide"));
    slides.map(|(_, xml)| list_element_texts(&xml, "a:t")).collect()
}

/// Returns the cells of the table row of `cluster` on `slide`, after the cluster's name.
fn find_cells(slide: &[String], cluster: usize) -> &[String] {
    let index = slide.iter().position(|text| text.starts_with(&format!("{}. ", cluster + 1)));
    &slide[index.unwrap() + 1..]
}

fn format_percent(proportion: f64) -> String {
    format!("{:.0}%", 100.0 * proportion)
}

#[test]
fn lift_and_share_of_total_match_table() {
    let customers = generate_customers();
    for is_weighted in [false, true] {
        let weighting = if is_weighted { "&row-weights=w" } else { "" };
        let slides = read_slides(&export_deck(
            &customers,
            &format!("{FRAGMENT}{weighting}&slides=summary,outcomes"),
        ));
        let [_, summary, _, purchases, mean_spend, total_spend] = &slides[..] else {
            panic!("{slides:?}")
        };
        // Returns the weighted sum over `cluster`, or over all rows for `None`.
        let sum_values =
            |cluster: Option<usize>, get_value: &dyn Fn(&Customer) -> Option<f64>| -> f64 {
                let members = customers
                    .iter()
                    .filter(|customer| cluster.is_none_or(|cluster| customer.cluster == cluster));
                members
                    .filter_map(|customer| {
                        Some(get_value(customer)? * if is_weighted { customer.weight } else { 1.0 })
                    })
                    .sum()
            };
        let compute_share = |cluster, get_value: &dyn Fn(&Customer) -> Option<f64>| {
            sum_values(Some(cluster), get_value) / sum_values(None, get_value)
        };
        let compute_rate = |cluster| {
            sum_values(cluster, &|customer| customer.purchase)
                / sum_values(cluster, &|customer| customer.purchase.and(Some(1.0)))
        };
        for cluster in 0..3 {
            let size = compute_share(cluster, &|_| Some(1.0));
            let purchase_share = compute_share(cluster, &|customer| customer.purchase);
            let lift = compute_rate(Some(cluster)) / compute_rate(None);
            let cells = find_cells(purchases, cluster);
            assert_eq!(
                cells[..3],
                [format_percent(size), format_percent(purchase_share), format!("{lift:.2}")]
            );
            assert!(
                cells[3].starts_with(&format_percent(compute_rate(Some(cluster)))),
                "{cells:?}"
            );

            let spend_share = compute_share(cluster, &|customer| Some(customer.spend));
            let spend_lift = format!("{:.2}", spend_share / size);
            assert_eq!(
                find_cells(mean_spend, cluster)[1..3],
                [format_percent(spend_share), spend_lift.clone()]
            );
            let cells = find_cells(total_spend, cluster);
            assert!(
                cells[1] == spend_lift && cells[2].starts_with(&format_percent(spend_share)),
                "{cells:?}"
            );
        }
        let [lowest, highest] = [0, 1].map(|cluster| format_percent(compute_rate(Some(cluster))));
        assert!(
            summary[0].ends_with(&format!("from {lowest} in group 1 to {highest} in group 2")),
            "{summary:?}"
        );
        let missing_count = customers.iter().filter(|customer| customer.purchase.is_none()).count();
        assert!(purchases.concat().contains(&format!("{missing_count} customers with no value")));
    }
}

#[test]
fn cluster_chart_compares_with_all_rows() {
    let customers = generate_customers();
    let deck = export_deck(&customers, &format!("{FRAGMENT}&slides=groups"));
    let parts = read_text_entries(&deck);
    let (_, chart) = parts.iter().find(|(path, _)| path == "ppt/charts/chart1.xml").unwrap();
    // Each series has its name, the labels and then the values.
    let series =
        chart.split("<c:ser>").skip(1).map(|xml| list_element_texts(xml, "c:v")).collect_vec();
    assert_eq!([&series[0][0], &series[1][0]], ["This group", "All customers"]);
    let max_x = customers
        .iter()
        .filter(|customer| customer.cluster == 0)
        .map(|customer| customer.x)
        .max()
        .unwrap();
    let label_index =
        series[0].iter().position(|label| *label == format!("x: {max_x} or less")).unwrap();
    let values = series.iter().map(|texts| texts[label_index + texts.len() / 2].parse().unwrap());
    assert_all_close(&values.collect_vec(), &[1.0, 90.0 / 180.0]);
    assert_eq!(list_element_texts(chart, "a:t"), ["Share with this characteristic"]);
}

#[test]
fn slides_flag_selects_sections() {
    let list_titles = |flags: &[&str]| {
        let output = Command::new(env!("CARGO_BIN_EXE_motley"))
            .arg("cluster")
            .arg(get_dataset_path("invented-customers.csv"))
            .args([
                "--k",
                "2",
                "--outcome",
                "income",
                "--rename",
                "1=A",
                "--rename",
                "2=B",
                "--deck",
                "-",
            ])
            .args(flags)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        read_slides(&output.stdout).into_iter().skip(1).map(|texts| texts[0].clone()).collect_vec()
    };
    let default_titles = list_titles(&[]);
    assert!(default_titles[0].starts_with("Summary: Mean income ranges from"));
    assert_eq!(
        default_titles[1..],
        [
            "The 2 groups at a glance",
            "Mean income by group",
            "Group 1: A",
            "Group 2: B",
            "Rules for assigning a group",
            "Other ways to group the rows"
        ]
    );
    assert_eq!(
        list_titles(&["--slides", "appendix,groups"]),
        ["Group 1: A", "Group 2: B", "Appendix: method", "Appendix: the number of groups"]
    );
}
