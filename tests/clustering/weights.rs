//! Row weights change estimates but not the sample size.

use itertools::Itertools;
use motley::{Column, Table, Verdict, cluster};
use motley_cluster::preprocessing::NumericFeature;
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::session::{get_method_id, open_table, parse_settings};

/// Builds the given `rows` of a two-cluster table with a long-tailed numeric column, an ordinal
/// column, a categorical column and an outcome.
fn build_table(rows: &[usize]) -> Table {
    let compute_amount =
        |&row: &usize| if row == 7 { 5e4 } else { (row / 30 * 90 + row * row % 23) as f64 };
    let grades = ["low", "fair", "high", "top"];
    let columns = [
        Column::numbers("amount", rows.iter().map(compute_amount)),
        Column::ordered("grade", grades, rows.iter().map(|row| grades[row / 30 * 2 + row % 7 / 5])),
        Column::categories("shop", rows.iter().map(|row| ["a", "b", "c"][row / 30 + row % 5 / 3])),
        Column::categories("left", rows.iter().map(|row| if row % 4 == 0 { "yes" } else { "no" })),
    ];
    Table::new(columns).unwrap()
}

#[test]
fn preprocessing_and_profiles_treat_weights_as_frequencies() {
    let get_frequency = |row: usize| [3, 1, 1, 2][row % 4];
    let rows = (0..60).collect_vec();
    let duplicated_rows =
        rows.iter().flat_map(|&row| std::iter::repeat_n(row, get_frequency(row))).collect_vec();
    let weighted_table =
        build_table(&rows).with_weights(rows.iter().map(|&row| get_frequency(row) as f64)).unwrap();
    let [mut weighted_session, mut duplicated_session, unweighted_session] =
        [weighted_table, build_table(&duplicated_rows), build_table(&rows)].map(|table| {
            open_table(&table, parse_settings("k=2&method=gower&outcome=left&total=amount"))
                .run_to_completion()
        });

    let [actual, expected, unweighted_features] =
        [&weighted_session, &duplicated_session, &unweighted_session]
            .map(|session| &session.0.get_prepared_data().unwrap().preprocessor.numeric_features);
    let get_spread =
        |features: &[NumericFeature]| features[0].tail_compression.as_ref().unwrap().spread;
    assert!(
        (get_spread(actual) - get_spread(expected)).abs() < 1e-9
            && (get_spread(actual) - get_spread(unweighted_features)).abs() > 0.1
    );
    assert!(
        actual[1].ranks == expected[1].ranks && actual[1].ranks != unweighted_features[1].ranks
    );

    let [actual, expected] = [&mut weighted_session, &mut duplicated_session]
        .map(|session| session.0.get_explanation(get_method_id("gower")).unwrap());
    for (actual, expected) in actual.clusters.iter().zip(&expected.clusters) {
        assert_eq!(
            (actual.proportion, &actual.features, &actual.totals),
            (expected.proportion, &expected.features, &expected.totals)
        );
        let [actual, expected] = [actual, expected].map(|cluster| &cluster.outcomes[0]);
        let compute_width = |interval: Option<[f64; 2]>| interval.map(|[low, high]| high - low);
        assert!(
            actual.value == expected.value
                && compute_width(actual.interval) > compute_width(expected.interval)
        );
    }
    assert_eq!(actual.clusters.iter().map(|cluster| cluster.size).sum::<usize>(), 60);
    for (actual, expected) in actual.columns.iter().zip(&expected.columns) {
        assert_eq!((&actual.lines, &actual.histograms), (&expected.lines, &expected.histograms));
    }
}

#[test]
fn verdict_is_invariant_to_weight_scale() {
    let noise_table = TableSpec {
        separation: 0.0,
        random_level_rate: 1.0,
        ..TableSpec::new_well_separated(&[80, 80])
    }
    .generate_table(1);
    let clustered_table = TableSpec::new_well_separated(&[80, 80]).generate_table(1);
    let compute_verdict = |table: &SyntheticTable, scale: f64| {
        let weights = (0..160).map(|row| scale * f64::from(1 + row % 3));
        let table = table.to_table().with_weights(weights).unwrap();
        cluster(&table, &parse_settings("truth=class")).unwrap().verdict.unwrap()
    };
    for scale in [0.001, 1.0, 5_000.0] {
        assert_eq!(
            [&noise_table, &clustered_table].map(|table| compute_verdict(table, scale)),
            [Verdict::None, Verdict::Clear]
        );
    }
}
