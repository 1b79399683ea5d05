//! Redundant columns are counted once, while columns that correlate because of clusters keep their
//! weight.

use std::iter::chain;

use itertools::Itertools;
use motley_analysis::settings::{ColumnRedundancy, Role};
use motley_cluster::labels::Label;
use motley_cluster::metrics::CrossTabulation;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::{find_real_tables, get_shared_path};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};
use motley_test_support::synthetic::duplicate_column;

/// Returns the name and redundancy of each redundant column.
fn collect_redundancies(session: &TestSession) -> Vec<(String, ColumnRedundancy)> {
    let columns = session.0.build_table_report().columns.into_iter();
    columns.filter_map(|column| Some((column.name, column.redundancy?))).collect()
}

fn build_csv(header: &str, format_row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..600).map(format_row).join("\n"))
}

fn compute_ari(first: &[Option<Label>], second: &[Option<Label>]) -> f64 {
    let label_pairs =
        first.iter().zip(second).filter_map(|(a, b)| Some(((*a)?.into(), (*b)?.into(), 1.0)));
    CrossTabulation::new(label_pairs).compute_ari()
}

#[test]
fn derived_columns_are_redundant() {
    let text = build_csv("dept,department,is_sales,inches,cm,born,age,month,day", |row| {
        let (department, height) = (row * 7 % 11 % 4, 150.0 + (row * 37 % 101) as f64 * 0.47);
        let (code, label) =
            ([30, 10, 40, 20][department], ["sales", "legal", "stores", "works"][department]);
        let (born, day) = (1940 + row * 13 % 59, row * 5 % 1_097);
        let label = if row == 77 { "legal" } else { label };
        let (dummy, month) = (u8::from(label == "sales"), day % 365 / 31);
        format!(
            "{code},{label},{dummy},{:.0},{height:.0},{born},{},{month},{day}",
            height / 2.54,
            2024 - born
        )
    });
    let expected =
        [("dept", "department"), ("is_sales", "department"), ("inches", "cm"), ("born", "age")]
            .map(|(name, original)| {
                (name.to_owned(), ColumnRedundancy::Column(original.to_owned()))
            });
    assert_eq!(collect_redundancies(&open_session(&text, parse_settings(""))), expected);
    assert_eq!(collect_redundancies(&open_session(&text, parse_settings("plain"))), []);

    let overridden_session = open_session(&text, parse_settings("use=inches"));
    let is_used = |name| {
        overridden_session
            .0
            .get_prepared_data()
            .unwrap()
            .preprocessor
            .iter_column_names()
            .contains(&name)
    };
    assert_eq!(["inches", "cm", "born"].map(is_used), [true, true, false]);
}

#[test]
fn level_shared_by_follow_up_questions_is_masked() {
    let text = build_csv("fuel,car,gears", |row| {
        let format_follow_up = |levels: [&str; 2], period: usize| match row {
            _ if row % 97 == period => String::new(),
            _ if row % 3 == 0 => "No car".to_owned(),
            _ => levels[row / period % 2].to_owned(),
        };
        let car = ["none", "owned", "leased"][row % 3];
        format!(
            "{},{car},{}",
            format_follow_up(["petrol", "diesel"], 5),
            format_follow_up(["stick", "auto"], 7)
        )
    });
    let session = open_session(&text, parse_settings(""));
    assert_eq!(
        collect_redundancies(&session),
        ["fuel", "gears"].map(|name| (
            name.to_owned(),
            ColumnRedundancy::Levels {
                levels: vec!["No car".to_owned()],
                columns: vec!["car".to_owned()]
            }
        ))
    );
    let count_missing = |session: &TestSession| {
        session.prepare_rows().get_row(0).iter().filter(|cell| cell.is_nan()).count()
    };
    assert_eq!(
        (count_missing(&session), count_missing(&open_session(&text, parse_settings("use=fuel")))),
        (2, 1)
    );
}

#[test]
fn columns_correlated_by_clusters_are_not_redundant() {
    for (sizes, separation) in [(vec![300, 300], 8.0), (vec![500, 100], 40.0), (vec![100; 8], 20.0)]
    {
        let spec =
            TableSpec { numeric_count: 8, separation, ..TableSpec::new_well_separated(&sizes) };
        let session = open_session(spec.generate_table(1).to_csv(), parse_settings("truth=class"));
        assert_eq!(collect_redundancies(&session), [], "{sizes:?}");
    }
}

/// Asserts that five duplicates of each of `columns` leave the ARI at 0.9 or more. The last column
/// of `table` must be the known class.
fn assert_clusters_robust_to_duplication(table: &str, columns: &[usize]) {
    let names = table.lines().next().unwrap().split(',').collect_vec();
    let compute_labels = |text: &str| {
        let session =
            open_session(text, parse_settings(&format!("truth={}", names[names.len() - 1])))
                .run_until(|_| true);
        session.get_labels("recommended")
    };
    let original_labels = compute_labels(table);
    for &column in columns {
        let agreement =
            compute_ari(&original_labels, &compute_labels(&duplicate_column(table, column, 5)));
        assert!(agreement >= 0.9, "{}: {agreement}", names[column]);
    }
}

#[test]
fn duplicated_column_preserves_synthetic_clusters() {
    let spec = TableSpec {
        noise_count: 1,
        missing_rate: 0.02,
        ..TableSpec::new_well_separated(&[200, 150, 100])
    };
    assert_clusters_robust_to_duplication(&spec.generate_table(3).to_csv(), &[0, 3, 4, 7]);
}

#[test]
fn duplicated_column_preserves_real_clusters() {
    let real_tables = find_real_tables(&[
        "labelled/penguins.csv",
        "labelled/zoo.csv",
        "labelled/adult.csv",
        "article/bank-notebook.csv",
    ]);
    // Move `species` to the end, in place of `year`, and write missing values as empty cells.
    let format_line = |line: &str| {
        let cells = line.split(',').map(|cell| if cell == "NA" { "" } else { cell }).collect_vec();
        format!("{},{}\n", cells[1..7].join(","), cells[0])
    };
    let penguins = include_str!("../../samples/penguins.csv").lines().map(format_line).join("");
    let real_tables = real_tables.iter().map(|path| std::fs::read_to_string(path).unwrap());
    for table in chain([penguins], real_tables) {
        assert_clusters_robust_to_duplication(&table, &[0, 1, 5]);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn telco_clusters_do_not_reproduce_a_single_column() {
    let path = get_shared_path("data/wild/Telco-Customer-Churn.csv");
    let session = open_file(&path, "outcome=Churn").run_to_completion();
    let (labels, dataset) = (session.get_labels("recommended"), session.0.dataset());
    for column in &dataset.columns {
        let codes =
            (0..labels.len()).map(|row| Some(column.values.get(row)? as Label)).collect_vec();
        let levels = 0..column.levels().len() as Label;
        let one_vs_rest = levels.map(|level| {
            codes.iter().map(|&code| Some((code == Some(level)).into())).collect_vec()
        });
        for split in one_vs_rest.chain([codes.clone()]).filter(|_| !column.levels().is_empty()) {
            assert!(compute_ari(&labels, &split) < 0.9, "{}", column.name);
        }
    }
    assert_eq!(session.0.report().recommendation.as_ref().unwrap().dominant_column, None);
    assert_eq!(dataset.data_selection.column_usages[20].role, Role::Outcome);

    // The default's two segments differ less. The first alternative that is offered separates churn.
    let k = session.get_recommendation().alternative_k[0];
    let alternative = open_file(&path, &format!("outcome=Churn&k={k}")).run_to_completion();
    let labels = alternative.get_labels("recommended");
    let has_churned = |row: &usize| dataset.source_table.get_cell(*row, 20) == "Yes";
    let rows_by_cluster = (0..labels.len()).into_group_map_by(|&row| labels[row]);
    assert!(rows_by_cluster.values().all(|rows| 20 * rows.len() >= labels.len()));
    let rates = rows_by_cluster
        .values()
        .map(|rows| rows.iter().copied().filter(has_churned).count() as f64 / rows.len() as f64);
    let (min_rate, max_rate) = rates.minmax().into_option().unwrap();
    assert!(max_rate >= 3.0 * min_rate, "churn rates range from {min_rate} to {max_rate}");
}
