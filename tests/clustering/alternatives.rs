//! Alternatives to the recommended solution, the solution for a target, and ranges of k.

use itertools::Itertools;
use motley_analysis::settings::{MethodId, Role};
use motley_cluster::labels::Label;
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::random::Seed;
use motley_cluster::stats::normal::sample_standard_normal;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::get_shared_path;
use motley_test_support::session::{TestSession, open_session, parse_settings};
use motley_test_support::synthetic::generate_two_partitions;

use crate::table_kinds::list_columns_with_role;

fn run_table(table: impl AsRef<[u8]>, fragment: &str) -> TestSession {
    let mut settings = parse_settings(fragment);
    settings.methods = vec![MethodId::RECOMMENDED];
    open_session(table, settings).run_to_completion()
}

fn compute_ari(labels: &[Option<Label>], get_class: impl Fn(usize) -> usize) -> f64 {
    let rows =
        labels.iter().enumerate().map(|(row, label)| (get_class(row), label.unwrap().into(), 1.0));
    CrossTabulation::new(rows).compute_ari()
}

/// Returns the row labels of the recommended solution and of each alternative.
fn collect_solutions(session: &TestSession) -> Vec<Vec<Option<Label>>> {
    let prepared_data = session.0.get_prepared_data().unwrap();
    let alternatives = session
        .0
        .iter_alternatives()
        .map(|(_, assignment)| assignment.collect_row_labels(prepared_data));
    [session.get_labels("recommended")].into_iter().chain(alternatives).collect()
}

#[test]
fn both_independent_partitions_are_found() {
    for (seed, [first_k, second_k]) in (0..).zip([[2, 2], [3, 2], [3, 4], [5, 3]]) {
        let solutions = collect_solutions(&run_table(
            generate_two_partitions([first_k, second_k], seed),
            "alternatives&ignore=buys",
        ));
        for (divisor, k) in [(1, first_k), (first_k, second_k)] {
            let aris = solutions
                .iter()
                .map(|labels| compute_ari(labels, |row| row / divisor % k))
                .collect_vec();
            assert!(aris.iter().any(|&ari| ari > 0.95), "{first_k} × {second_k}: {aris:?}");
        }
    }
}

#[test]
fn alternatives_do_not_change_answer_or_depend_on_outcomes() {
    let table = generate_two_partitions([3, 2], 0);
    let solutions = collect_solutions(&run_table(&table, "alternatives&ignore=buys"));
    assert_eq!(collect_solutions(&run_table(&table, "ignore=buys")), solutions[..1]);
    assert_eq!(collect_solutions(&run_table(&table, "alternatives&outcome=buys")), solutions);
    let selected = run_table(&table, "answer=alternative-3&truth=buys");
    assert_eq!(
        selected.get_labels_by_id(selected.0.report().selected_method.unwrap()),
        solutions[2]
    );
}

#[test]
fn independent_columns_have_no_alternatives() {
    let rng = &mut Seed(0).create_rng();
    let format_row = |_| {
        let [x, y, a, b] = std::array::from_fn(|_| sample_standard_normal(rng));
        format!("{x},{y},{},{}\n", a > 0.0, b > 0.0)
    };
    let table = format!("x,y,a,b\n{}", (0..400).map(format_row).collect::<String>());
    assert_eq!(collect_solutions(&run_table(table, "alternatives")).len(), 1);
}

#[test]
fn missing_alternative_falls_back_to_recommendation() {
    let table = TableSpec::new_well_separated(&[80; 3]).generate_table(1).to_csv();
    let session = run_table(table, "truth=class&k=3&answer=alternative-3");
    assert_eq!(session.0.report().selected_method, Some(MethodId::RECOMMENDED));
}

#[test]
fn target_selects_partition_that_separates_it() {
    // `buys` has the rates 10% and 60% in the two clusters of the second partition.
    let table = generate_two_partitions([3, 2], 0);
    let session = run_table(&table, "target=buys");
    assert_eq!(list_columns_with_role(&session, &Role::Outcome), ["buys"]);
    assert_eq!(session.0.report().selected_method, Some(MethodId::TARGET));
    let labels = session.get_labels_by_id(MethodId::TARGET);
    assert!(compute_ari(&labels, |row| row / 3 % 2) > 0.95);
    let estimates = session.0.report().target.clone().unwrap().estimates.concat();
    let intervals = estimates
        .iter()
        .map(|estimate| estimate.interval.unwrap())
        .sorted_by(|a, b| a[0].total_cmp(&b[0]));
    for ([low, high], rate) in intervals.zip_eq([0.1, 0.6]) {
        assert!((low..high).contains(&rate), "{low} to {high}");
    }

    let (header, rows) = table.split_once('\n').unwrap();
    let reversed = run_table(format!("{header}\n{}", rows.lines().rev().join("\n")), "target=buys");
    assert_eq!(
        reversed.0.report().target.as_ref().unwrap().p_value,
        session.0.report().target.as_ref().unwrap().p_value
    );
}

#[test]
fn random_target_is_not_separated() {
    let is_separated = |&seed: &u64| {
        let mut rng = Seed(seed).create_rng();
        // Many rows are duplicates, which must not make the two halves alike.
        let mut draw_cell = || (1.5 * sample_standard_normal(&mut rng)).round().clamp(-1.0, 1.0);
        let rows = (0..400).map(|_| (0..5).map(|_| draw_cell()).join(",")).join("\n");
        let session = run_table(format!("a,b,c,d,y\n{rows}"), "target=y");
        session.0.report().selected_method != Some(MethodId::RECOMMENDED)
    };
    assert!((0..12).filter(is_separated).count() <= 1);
}

#[test]
fn range_restricts_selection_of_k() {
    let table = TableSpec::new_well_separated(&[80; 5]).generate_table(1).to_csv();
    for (method, range, expected) in [
        ("recommended", "4..6", 5..=5),
        ("recommended", "2-3", 2..=3),
        ("recommended", "10..12", 10..=12),
        ("famd", "6..7", 6..=7),
        ("mixture", "2..4", 2..=4),
        ("latent-class", "2..3", 3..=3),
    ] {
        let settings = parse_settings(&format!("truth=class&method={method}&k={range}"));
        let k = open_session(&table, settings).run_to_completion().get_clusters(method).sizes.len();
        assert!(expected.contains(&k), "{method}, {range}: {k}");
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn campaign_has_segment_that_responds_three_times_as_often() {
    let table = std::fs::read(get_shared_path("data/wild/marketing_campaign.csv")).unwrap();
    let session = run_table(table, "target=Response&k=4..6");
    let sizes = &session.0.report().get_clusters(MethodId::TARGET).unwrap().sizes;
    let estimates = session.0.report().target.clone().unwrap().estimates.concat();
    let (best, size) =
        estimates.iter().zip_eq(sizes).max_by(|a, b| a.0.value.total_cmp(&b.0.value)).unwrap();
    assert!((4..=6).contains(&sizes.len()) && 20 * size >= sizes.iter().sum());
    assert!(best.value >= 3.0 * best.overall, "{best:?}");
}
