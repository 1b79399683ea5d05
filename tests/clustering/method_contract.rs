//! Properties that every clustering method must satisfy. A newly registered method is tested
//! automatically.

use itertools::Itertools;
use motley_analysis::settings::{MethodId, Settings, iter_all_parameters};
use motley_cluster::methods::{FitStatistics, FitTask};
use motley_cluster::random::Seed;
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::session::{
    TestSession, build_partition, iter_method_names, open_session, open_table, parse_settings,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

fn run_methods(table: &SyntheticTable, k: usize, plain: bool) -> TestSession {
    open_session(table.to_csv(), Settings { k: Some(k), plain, ..parse_settings("truth=class") })
        .run_to_completion()
}

/// Generates small tables with numeric, categorical or mixed columns, missing values, duplicate
/// rows and overlapping clusters.
fn generate_any_table() -> impl Strategy<Value = SyntheticTable> {
    let columns = (0..4_usize, 0..4_usize).prop_filter("two columns", |(a, b)| a + b > 1);
    let sizes = prop::collection::vec(12..40_usize, 2..4);
    (
        sizes,
        columns,
        0.0..4.0,
        0.2..1.0,
        prop_oneof![Just(0.0), 0.0..0.25],
        0..20_usize,
        any::<u64>(),
    )
        .prop_map(
            |(
                sizes,
                (numeric_count, categorical_count),
                separation,
                random_level_rate,
                missing_rate,
                duplicate_count,
                seed,
            )| {
                let spec = TableSpec {
                    cluster_sizes: sizes,
                    numeric_count,
                    categorical_count,
                    noise_count: 0,
                    separation,
                    random_level_rate,
                    missing_rate,
                };
                let mut table = spec.generate_table(seed);
                table.rows.extend_from_within(..duplicate_count);
                table
            },
        )
}

fn generate_separated_table() -> impl Strategy<Value = (SyntheticTable, usize)> {
    (prop::collection::vec(40..70_usize, 2..5), any::<u64>()).prop_map(|(sizes, seed)| {
        (TableSpec::new_well_separated(&sizes).generate_table(seed), sizes.len())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..ProptestConfig::default()
    })]

    #[test]
    fn methods_label_every_row_without_empty_clusters(table in generate_any_table(), k in 1..=4_usize, plain: bool) {
        let session = run_methods(&table, k, plain);
        prop_assert!(session.has_finite_embeddings());
        for method in iter_method_names() {
            let (labels, clusters) = (session.get_labels(method), session.get_clusters(method));
            for (row, label) in table.rows.iter().zip(&labels) {
                let is_empty = row[..row.len() - 1].iter().all(String::is_empty);
                prop_assert_eq!(label.is_none(), is_empty, "{}", method);
            }
            let counts = labels.iter().flatten().counts();
            let sizes = (0..k as u16).map(|label| counts.get(&label).copied().unwrap_or(0)).collect_vec();
            prop_assert_eq!(&sizes, &clusters.sizes, "{}", method);
            prop_assert!(sizes.is_sorted_by(|a, b| a >= b) && sizes[k - 1] > 0, "{}", method);

            let scores = clusters.scores.clone().unwrap();
            let statistics = [scores.silhouette, scores.davies_bouldin, scores.calinski_harabasz];
            let FitStatistics { cost, log_likelihood, modularity, .. } = clusters.statistics;
            prop_assert!(statistics.into_iter().chain([cost, log_likelihood, modularity]).flatten().all(f64::is_finite), "{}", method);
            prop_assert!(clusters.predictions.iter().all(|prediction| (0.0..=1.0).contains(&prediction.confidence)), "{}", method);

            let labels_by_cells = table.rows.iter().map(|row| &row[..row.len() - 1]).zip(&labels).into_group_map();
            prop_assert!(labels_by_cells.values().all(|duplicate_labels| duplicate_labels.iter().all_equal()), "{} assigns duplicate rows to different clusters", method);
        }
    }

    #[test]
    fn labels_are_invariant_to_row_order(table in generate_any_table(), k in 2..=4_usize, plain: bool, seed: u64) {
        let mut order = (0..table.rows.len()).collect_vec();
        order.shuffle(&mut Seed(seed).create_rng());
        let rows = order.iter().map(|&row| table.rows[row].clone()).collect();
        let (first, second) = (run_methods(&table, k, plain), run_methods(&SyntheticTable { rows, ..table.clone() }, k, plain));
        for method in iter_method_names() {
            let labels = first.get_labels(method);
            prop_assert_eq!(order.iter().map(|&row| labels[row]).collect_vec(), second.get_labels(method), "{}", method);
        }
    }

    #[test]
    fn separated_clusters_are_found_in_any_unit((table, k) in generate_separated_table(), plain: bool) {
        let mut rescaled_table = table.clone();
        for row in &mut rescaled_table.rows {
            row[0] = format!("{:.4}", row[0].parse::<f64>().unwrap() * 2540.0 + 32.0);
        }
        let (first, second) = (run_methods(&table, k, plain), run_methods(&rescaled_table, k, plain));
        for method in iter_method_names() {
            let ari = first.get_clusters(method).class_agreement.as_ref().unwrap().ari;
            prop_assert!(ari > 0.9, "{}: ARI is {}, expected above 0.9", method, ari);
            prop_assert_eq!(first.get_partition(method), second.get_partition(method), "{}", method);
        }
    }

    #[test]
    fn single_row_and_batch_predictions_are_equal(table in generate_any_table()) {
        let session = open_session(table.to_csv(), parse_settings("truth=class"));
        // Fit on half of the rows, so that the other half is unseen.
        let (rows, training_sample) = (&session.get_sample().rows, session.get_sample().draw_subsample(session.get_sample().rows.len() / 2 + 1, Seed(0)));
        for method in MethodId::all() {
            let parameters = Default::default();
            let task = FitTask::new(&training_sample, Some(2), &parameters, Seed(0));
            let model = (method.fit)(&task).model;
            let single_row_predictions = rows.iter_batches(1).flat_map(|row| model.predict(&row)).collect_vec();
            prop_assert_eq!(model.predict(rows), single_row_predictions, "{}", method);
        }
    }
}

#[test]
fn every_method_respects_column_weights() {
    // The table has two independent clusterings, and the column weights determine which is found.
    let spec = TableSpec::new_well_separated(&[80, 80]);
    let (first, mut second) = (spec.generate_table(1), spec.generate_table(2));
    second.rows = second.rows[..80].iter().interleave(&second.rows[80..]).cloned().collect();
    let header = first
        .header
        .iter()
        .cloned()
        .chain(second.header.iter().map(|name| format!("other_{name}")));
    let rows = first.rows.iter().zip(&second.rows).map(|(a, b)| [&a[..], &b[..]].concat());
    let table = SyntheticTable { header: header.collect(), rows: rows.collect() };

    for (truth, ignored_column, prefix) in
        [("class", "other_class", ""), ("other_class", "class", "other_")]
    {
        let mut settings = parse_settings(&format!("k=2&truth={truth}&ignore={ignored_column}"));
        for name in &first.header {
            settings.column_mut(&format!("{prefix}{name}")).weight = 20.0;
        }
        let session = open_session(table.to_csv(), settings).run_to_completion();
        for method in iter_method_names() {
            let ari = session.get_clusters(method).class_agreement.as_ref().unwrap().ari;
            assert!(ari > 0.8, "{method}: ARI against {truth} is {ari}, expected above 0.8");
        }
    }
}

/// Every third row is doubled, by weight or by duplication. The clusters overlap enough for this to
/// change them.
#[test]
fn row_weight_equals_duplication_at_fixed_k() {
    let spec = TableSpec {
        separation: 1.5,
        random_level_rate: 0.5,
        missing_rate: 0.05,
        ..TableSpec::new_well_separated(&[70, 60, 50])
    };
    for (seed, plain) in [(1, false), (2, false), (3, true)] {
        let original_table = spec.generate_table(seed);
        let counts =
            (0..original_table.rows.len()).map(|row| 1 + usize::from(row % 3 == 0)).collect_vec();
        let mut duplicated_table = original_table.clone();
        duplicated_table.rows.extend(original_table.rows.iter().step_by(3).cloned());
        let weighted_table = original_table
            .to_table()
            .with_weights(counts.iter().map(|&count| count as f64))
            .unwrap();
        let [weighted_session, duplicated_session, unweighted_session] =
            [weighted_table, duplicated_table.to_table(), original_table.to_table()].map(|table| {
                open_table(&table, Settings { k: Some(3), plain, ..parse_settings("truth=class") })
                    .run_to_completion()
            });
        for method in iter_method_names() {
            let labels = weighted_session.get_labels(method);
            assert_eq!(
                labels,
                duplicated_session.get_labels(method)[..counts.len()],
                "{method}, seed {seed}"
            );
            assert_ne!(
                weighted_session.get_clusters(method).predictions[..],
                unweighted_session.get_clusters(method).predictions[..]
            );
            assert_eq!(
                weighted_session.get_clusters(method).sizes.iter().sum::<usize>(),
                labels.iter().flatten().count()
            );
        }
    }
}

#[test]
fn removing_cluster_reassigns_only_its_rows() {
    let session = open_session(
        TableSpec::new_well_separated(&[60, 50, 20]).generate_table(1).to_csv(),
        parse_settings("truth=class"),
    );
    let (sample, parameters) = (session.get_sample(), Default::default());
    for method in MethodId::all() {
        let model = (method.fit)(&FitTask::new(sample, Some(3), &parameters, Seed(0))).model;
        let original_labels = model.predict_labels(&sample.rows);
        let reduced_labels = model.remove_cluster(original_labels[0]).predict_labels(&sample.rows);
        let label_pairs = original_labels
            .iter()
            .zip(&reduced_labels)
            .filter(|(from, _)| **from != original_labels[0])
            .unique();
        assert_eq!(
            (reduced_labels.iter().unique().count(), label_pairs.count()),
            (2, 2),
            "{method}"
        );
    }
}

#[test]
fn parameter_specs_agree_with_default_settings() {
    for spec in MethodId::all().flat_map(|method| method.parameters) {
        let mut settings = Settings::default();
        settings.set_parameter(spec.name, spec.default).unwrap();
        assert_eq!(settings, Settings::default());
        assert!(
            iter_all_parameters().any(|other| (other.name, other.help) == (spec.name, spec.help))
        );
    }
}

#[test]
fn truth_column_does_not_affect_clusters() {
    let table = TableSpec {
        separation: 1.5,
        random_level_rate: 0.6,
        ..TableSpec::new_well_separated(&[50, 50, 50])
    }
    .generate_table(3);
    let [with_truth, without_truth] = ["truth=class", "ignore=class"]
        .map(|fragment| open_session(table.to_csv(), parse_settings(fragment)).run_to_completion());
    assert_eq!(with_truth.0.report().selected_method, without_truth.0.report().selected_method);
    for result in &with_truth.0.report().results {
        assert_eq!(
            with_truth.get_labels_by_id(result.method),
            without_truth.get_labels_by_id(result.method)
        );
    }
}

#[test]
fn method_parameters_change_clusters() {
    let table = TableSpec {
        separation: 1.0,
        random_level_rate: 0.7,
        ..TableSpec::new_well_separated(&[70, 70, 70])
    }
    .generate_table(4);
    let compute_partition = |method: &str, extra_settings: &str| {
        let session = open_session(
            table.to_csv(),
            parse_settings(&format!("truth=class&method={method}&{extra_settings}")),
        );
        build_partition(&session.run_to_completion().get_labels(method))
    };
    let changes = [
        ("k-modes", "bins=2"),
        ("k-modes", "bins=auto"),
        ("umap-mixed", "join=union"),
        ("umap-mixed", "neighbours=50"),
        ("umap-dice", "dice-neighbours=10"),
        ("famd", "axes=6"),
        ("k-prototypes", "gamma=20"),
        ("hierarchical", "linkage=complete"),
        ("density", "min-samples=20"),
    ];
    for (method, change) in changes {
        assert_ne!(
            compute_partition(method, "k=3"),
            compute_partition(method, &format!("k=3&{change}")),
            "{change}"
        );
    }
    assert!(
        compute_partition("louvain", "resolution=2").len() > compute_partition("louvain", "").len()
    );
}

#[test]
fn user_edges_override_fitted_bins() {
    let table = (1..=12).map(|number| format!("{}\n", number * 3)).collect::<String>();
    let mut settings = parse_settings("k=2&method=k-modes&type.size=number");
    settings.column_mut("size").edges = vec![9.0];
    let session = open_session(format!("size\n{table}"), settings).run_to_completion();
    assert_eq!(session.get_partition("k-modes"), [vec![1, 2], (3..=12).collect()]);
}
