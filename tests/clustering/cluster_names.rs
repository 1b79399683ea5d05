//! Generated cluster names, checked against the values of the rows.

use std::iter::chain;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use motley_analysis::explanation::{ClusteredTable, Condition};
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::Session;
use motley_report::text::{ClusterName, NamePart, build_cluster_names, generate_cluster_names};
use motley_table::data::{Column, Kind, ValueFormat};
use motley_table::read::SourceTable;
use motley_test_support::paths::{find_real_tables, list_dataset_paths};
use motley_test_support::session::{TestSession, parse_settings};

/// The outcome of checking one name.
struct CheckedName {
    text: String,
    /// The proportion of the cluster that satisfies all parts, or `None` if the name has none.
    coverage: Option<f64>,
}

/// Clusters the table in `bytes` with the settings in `fragment`, and checks every name.
fn check_names(bytes: &[u8], fragment: &str) -> Vec<CheckedName> {
    let settings = parse_settings(fragment);
    let source_table = SourceTable::from_bytes(bytes, &settings.read).unwrap();
    let goal = ComputationGoal::SELECTED_CLUSTERING;
    let mut session =
        TestSession(Session::new(source_table, settings, goal, generate_cluster_names))
            .run_to_completion();
    let method = session.0.report().selected_method.unwrap();
    let explanation = session.0.get_explanation(method).unwrap();
    session.0.with_labeled_table(&session.get_labels_by_id(method), |table| {
        let names = build_cluster_names(&explanation.clusters, table);
        let shown_names = explanation.clusters.iter().map(|cluster| &cluster.name);
        assert!(names.iter().map(|name| &name.text).eq(shown_names));
        assert!(names.iter().map(|name| &name.text).all_unique(), "{names:#?}");
        let mut part_sets = (names.iter().filter(|name| !name.parts.is_empty()))
            .map(|name| name.parts.iter().map(summarize_claim).sorted().collect_vec());
        assert!(part_sets.all_unique(), "{names:#?}");
        names.iter().enumerate().map(|(cluster, name)| check_name(name, cluster, table)).collect()
    })
}

/// Returns what `part` tells a reader, which for "high" and "low" excludes the threshold.
fn summarize_claim(part: &NamePart) -> String {
    match part {
        NamePart::Degree { column, is_high, .. } => format!("{column} {is_high}"),
        _ => format!("{part:?}"),
    }
}

fn check_name(name: &ClusterName, cluster: usize, table: ClusteredTable) -> CheckedName {
    let text = &name.text;
    let columns =
        name.parts.iter().flat_map(NamePart::get_columns).map(|index| table.columns[index]);
    let source_text: String = columns
        .flat_map(|column| {
            column.levels().iter().map(|level| column.show_level(level)).chain([column.title()])
        })
        .collect();
    for symbol in ["=", "≠", "…", &format!("({})", cluster + 1)] {
        assert!(!text.contains(symbol) || source_text.contains(symbol), "{text}");
    }
    let labeled_rows = (0..table.labels.len()).filter(|&row| table.labels[row].is_some());
    let (cluster_rows, mut other_rows): (Vec<_>, Vec<_>) =
        labeled_rows.partition(|&row| table.labels[row] == Some(cluster as u16));
    // An exported name does not compare its cluster with those under five rows, which are suppressed.
    let sizes = table.labels.iter().flatten().counts();
    if cluster_rows.len() >= 5 && sizes.values().filter(|&&size| size >= 5).count() > 1 {
        other_rows.retain(|&row| table.labels[row].is_some_and(|label| sizes[&label] >= 5));
    }
    let mut matching_rows = cluster_rows.clone();
    for part in &name.parts {
        let is_true = read_claim(part, text, table, &other_rows);
        matching_rows.retain(|&row| is_true(row));
    }
    assert!(
        3 * matching_rows.len() >= 2 * cluster_rows.len(),
        "{name:?}: {} of {}",
        matching_rows.len(),
        cluster_rows.len()
    );
    let coverage = matching_rows.len() as f64 / cluster_rows.len() as f64;
    CheckedName { text: text.clone(), coverage: (!name.parts.is_empty()).then_some(coverage) }
}

/// Returns the predicate on rows that a reader takes from `part` of the name `text`. "High" and
/// "low" use a median that is computed here, and numeric bounds are parsed from their display form.
fn read_claim<'a>(
    part: &'a NamePart,
    text: &str,
    table: ClusteredTable<'a>,
    other_rows: &[usize],
) -> Box<dyn Fn(usize) -> bool + 'a> {
    let column = table.columns[part.get_columns().start];
    let is_true: Box<dyn Fn(f64) -> bool> = match part {
        NamePart::Missing { .. } => return Box::new(|row| column.values.get(row).is_none()),
        NamePart::Block { columns, code, min_count } => {
            let level = column.show(*code as f64);
            return Box::new(move |row| {
                let items = table.columns[columns.clone()].iter();
                let levels = items.filter_map(|item| Some(item.show(item.values.get(row)?)));
                levels.filter(|item_level| *item_level == level).count() >= *min_count
            });
        }
        &NamePart::Degree { is_high, .. } => {
            let median = compute_median(table, column, other_rows);
            Box::new(move |value| if is_high { value > median } else { value < median })
        }
        NamePart::Values { condition, .. } => {
            let read = |&operand: &f64| read_operand(column, operand, text);
            let ranges = match condition {
                Condition::AtMost(high) => vec![f64::MIN..=read(high)],
                Condition::AtLeast(low) => vec![read(low)..=f64::MAX],
                Condition::Between(low, high) => vec![read(low)..=read(high)],
                Condition::OneOf(values) => {
                    values.iter().map(|value| read(value)..=read(value)).collect()
                }
                Condition::NotEqual(code) => vec![f64::MIN..=code - 1.0, code + 1.0..=f64::MAX],
                Condition::LessThan(_) => panic!("unexpected condition in {text}"),
            };
            Box::new(move |value| ranges.iter().any(|range| range.contains(&value)))
        }
    };
    Box::new(move |row| column.values.get(row).is_some_and(&is_true))
}

/// Returns the value that the name `text` shows for `operand`.
fn read_operand(column: &Column, operand: f64, text: &str) -> f64 {
    let shown_operand = column.show(operand);
    match &column.value_format {
        ValueFormat::Number { prefix, suffix, .. }
            if column.kind == Kind::Number && column.value_labels.is_empty() =>
        {
            assert!(text.contains(&shown_operand), "{text} lacks {shown_operand}");
            let digits = shown_operand.replacen(prefix, "", 1);
            digits.trim_end_matches(suffix).replace([',', ' '], "").parse().unwrap()
        }
        _ => operand,
    }
}

/// Computes the weighted median of `column` in `rows`.
fn compute_median(table: ClusteredTable, column: &Column, rows: &[usize]) -> f64 {
    let values = rows
        .iter()
        .filter_map(|&row| Some((column.values.get(row)?, f64::from(table.weights.get(row)))));
    let values = values.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let half_weight = values.iter().map(|&(_, weight)| weight).sum::<f64>() / 2.0;
    let find_middle = |values: &mut dyn Iterator<Item = &(f64, f64)>| {
        let mut cumulative_weight = 0.0;
        let reaches_half = |&&(_, weight): &&(f64, f64)| {
            cumulative_weight += weight;
            cumulative_weight >= half_weight
        };
        values.filter(reaches_half).map(|&(value, _)| value).next().unwrap()
    };
    find_middle(&mut values.iter()).midpoint(find_middle(&mut values.iter().rev()))
}

/// Checks the names of each of `paths` under each of `fragments`, and that at most
/// `max_unnamed_proportion` of them state nothing.
fn check_tables(paths: &[PathBuf], fragments: &[&str], max_unnamed_proportion: f64) {
    let check_table = |(path, fragment): (&PathBuf, &&str)| {
        println!("{} with “{fragment}”", Path::new(path.file_name().unwrap()).display());
        let names = check_names(&std::fs::read(path).unwrap(), fragment);
        for name in &names {
            println!("    {}", name.text);
        }
        names
    };
    let names = paths.iter().cartesian_product(fragments).flat_map(check_table).collect_vec();
    let coverages = names.iter().filter_map(|name| name.coverage).collect_vec();
    let unnamed_count = names.len() - coverages.len();
    let min_coverage = coverages.iter().copied().fold(1.0, f64::min);
    println!(
        "{} tables, {} names, {unnamed_count} state nothing, lowest coverage {min_coverage:.3}",
        paths.len(),
        names.len()
    );
    assert!(unnamed_count as f64 <= max_unnamed_proportion * names.len() as f64);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn names_are_true_on_every_real_table() {
    let directories =
        ["article", "exports", "labelled", "labelled-more", "large", "segmented", "wild"];
    check_tables(&find_real_tables(&directories), &[""], 0.01);
}

#[test]
fn names_of_many_clusters_are_true_and_distinct() {
    let real_tables =
        find_real_tables(&["wild/titanic.csv", "segmented/mcdonalds.csv", "wild/StarWars.csv"]);
    check_tables(
        &chain(list_dataset_paths(), real_tables).collect_vec(),
        &["k=8&method=famd", "k=30&method=famd"],
        0.02,
    );
}

fn list_names(csv: &str, fragment: &str) -> Vec<String> {
    check_names(csv.as_bytes(), fragment).into_iter().map(|name| name.text).collect()
}

#[test]
fn block_of_similar_items_is_summarized() {
    let format_row = |row: usize| {
        // A few rows of each cluster deviate in one item, so that no column duplicates another.
        (0..7).map(|item| if (row < 60) != (row % 40 == item) { "yes" } else { "no" }).join(",")
    };
    let header =
        ["red", "tan", "blue", "pink", "grey", "teal", "gold"].map(|color| format!("ok_{color}"));
    let csv = chain([header.join(",")], (0..100).map(format_row)).join("\n");
    assert_eq!(
        list_names(&csv, "k=2&method=gower"),
        ["Yes to all seven (ok red to ok gold)", "No to all seven (ok red to ok gold)"]
    );
}

#[test]
fn name_omits_level_that_only_half_of_the_cluster_has() {
    let format_row = |row: usize| match row {
        0..60 => format!("{},third", 10 + row % 7),
        _ => format!("{},{}", 90 + row % 7, ["first", "third"][row % 2]),
    };
    let csv = chain(["fare,class".to_owned()], (0..100).map(format_row)).join("\n");
    assert_eq!(list_names(&csv, "k=2&method=gower&weight.fare=5")[1], "High fare");
}
