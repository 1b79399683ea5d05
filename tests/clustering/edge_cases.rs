//! Small edge-case tables. Exact values are checked with plain preprocessing, and qualitative
//! results with both plain and robust preprocessing.

use itertools::Itertools;
use motley_analysis::session::Notice;
use motley_analysis::settings::{Role, ValidationError};
use motley_cluster::embedding::LevelGraph;
use motley_cluster::preprocessing::{BinCount, IndicatorEncoder};
use motley_table::data::Kind;
use motley_table::line_numbers::LineNumbers;
use motley_table::read::{ReadOptions, SourceTable, read_column};
use motley_test_support::assertions::{assert_all_close, assert_close};
use motley_test_support::paths::get_case_path;
use motley_test_support::session::{
    TestSession, iter_method_names, open_file, open_session, parse_settings,
};

const PREPROCESSING_MODES: [&str; 2] = ["plain", "plain=false"];
const BASIC_EIGENVALUES: [f64; 4] = [2.575118, 2.353905, 1.053278, 0.017699];

fn open_case(name: &str, fragment: &str) -> TestSession {
    open_file(get_case_path(name), fragment)
}

#[track_caller]
fn assert_distances(session: &TestSession, expected: &[(usize, usize, f64)]) {
    for &(from, to, distance) in expected {
        assert_close(session.compute_distance(from, to), distance);
    }
}

/// Asserts that the leading FAMD eigenvalues are `expected`, and that the remaining ones are zero.
#[track_caller]
fn assert_nonzero_eigenvalues(session: &TestSession, expected: &[f64]) {
    let eigenvalues = session.fit_famd().axes.variances;
    let (leading_eigenvalues, remaining_eigenvalues) = eigenvalues.split_at(expected.len());
    assert_all_close(leading_eigenvalues, expected);
    assert_all_close(remaining_eigenvalues, &vec![0.0; remaining_eigenvalues.len()]);
}

#[test]
fn gower_distance_matches_reference_for_european_csv() {
    let session = open_case("semicolon_decimal_comma", "plain");
    assert_all_close(&session.compute_distances_from(1), &[0.0, 0.075, 0.483333, 1.0, 0.333333]);
}

#[test]
fn gower_distance_skips_missing_value_markers() {
    let session = open_case("missing_markers", "plain");
    assert_distances(&session, &[(1, 3, 0.416667), (1, 4, 0.5), (2, 5, 0.0)]);
}

#[test]
fn clustering_excludes_id_and_ignored_postcode() {
    let session = open_case("id_and_postcode", "plain&k=2&ignore=postcode").run_to_completion();
    assert_eq!(session.get_partition("gower"), [[1, 3, 5, 7, 9, 11], [2, 4, 6, 8, 10, 12]]);
    assert_close(session.get_cost("gower"), 0.2);
    assert_close(session.get_silhouette("gower"), 0.972536);
    assert_close(session.fit_famd().axes.total_variance, 2.0);
}

#[test]
fn gower_and_famd_match_reference_values() {
    let mut session = open_case("gower_basic", "plain");
    let upper_triangle =
        (1..5).flat_map(|row| session.compute_distances_from(row).split_off(row)).collect_vec();
    assert_all_close(
        &upper_triangle,
        &[0.4375, 1.0, 0.4375, 0.75, 0.5625, 0.625, 0.6875, 0.5625, 0.75, 0.8125],
    );
    assert_nonzero_eigenvalues(&session, &BASIC_EIGENVALUES);
    assert_close(session.fit_famd().axes.total_variance, 6.0);

    let mut weighted_settings = parse_settings("plain");
    weighted_settings.column_mut("age").weight = 3.0;
    weighted_settings.column_mut("plan").weight = 0.0;
    session.0.apply_settings(weighted_settings);
    assert_all_close(&session.compute_distances_from(1), &[0.0, 0.45, 1.0, 0.35, 0.4]);
    for mode in PREPROCESSING_MODES {
        assert!(open_case("gower_basic", mode).run_to_completion().has_finite_embeddings());
    }
}

#[test]
fn gower_distance_scales_non_positive_columns_by_range() {
    let session = open_case("negative_and_zero_max", "plain");
    assert_all_close(
        &session.compute_distances_from(1),
        &[0.0, 0.116667, 0.833333, 0.833333, 0.333333],
    );
}

#[test]
fn gower_distance_keeps_precision_at_large_offset() {
    let session = open_case("large_offset", "plain");
    assert_all_close(&session.compute_distances_from(1), &[0.0, 0.05, 0.1, 0.4, 0.95, 1.0]);
}

#[test]
fn constant_and_empty_columns_are_excluded() {
    let session = open_case("constant_and_empty_columns", "plain");
    assert_nonzero_eigenvalues(&session, &BASIC_EIGENVALUES);
    assert_close(session.compute_distance(1, 2), 0.4375);
    let columns = session.0.build_table_report().columns;
    let excluded_columns = columns.iter().filter(|column| matches!(column.role, Role::Excluded(_)));
    itertools::assert_equal(
        excluded_columns.map(|column| &column.name),
        ["version", "country", "notes"],
    );
}

#[test]
fn gower_distance_respects_ordinal_level_order() {
    let ordinal_session = open_case("ordinal_levels", "plain&type.grade=ordered");
    assert_distances(&ordinal_session, &[(1, 2, 0.25), (1, 3, 0.5), (2, 3, 0.25)]);
    let nominal_session = open_case("ordinal_levels", "plain");
    assert_distances(&nominal_session, &[(1, 2, 0.5), (1, 3, 0.5), (2, 3, 0.5)]);
}

#[test]
fn rows_with_missing_cells_are_clustered() {
    let session = open_case("missing_cells", "plain");
    assert_all_close(
        &session.compute_distances_from(1),
        &[0.0, 0.416667, 0.75, 0.666667, 0.583333],
    );
    assert_distances(&session, &[(2, 5, 0.125), (4, 5, 0.75), (3, 3, 0.0)]);
    for mode in PREPROCESSING_MODES {
        let session = open_case("missing_cells", mode).run_to_completion();
        assert!(
            iter_method_names()
                .all(|method| session.get_labels(method).iter().flatten().count() == 5)
        );
    }
}

#[test]
fn rows_without_shared_columns_get_mean_distance() {
    let session = open_case("no_shared_columns", "plain");
    assert_distances(&session, &[(1, 3, 0.0625), (2, 4, 0.125)]);
    let defined_distances =
        (1..=5).array_combinations().skip(1).map(|[a, b]| session.compute_distance(a, b));
    assert_close(session.compute_distance(1, 2), defined_distances.sum::<f64>() / 9.0);
    for mode in PREPROCESSING_MODES {
        let session = open_case("no_shared_columns", &format!("{mode}&k=2")).run_to_completion();
        assert_eq!(session.get_partition("gower"), [vec![1, 3], vec![2, 4, 5]]);
        assert_eq!(session.get_labels("gower")[5], None);
        assert!(
            session.get_notices().contains(&Notice::EmptyRows(LineNumbers::new(7..8).unwrap()))
        );
    }
}

#[test]
fn methods_cluster_tables_of_one_column_type() {
    let numeric_session = open_case("numbers_only", "plain&k=2").run_to_completion();
    assert_close(numeric_session.compute_distance(1, 2), 0.1125);
    assert_close(numeric_session.get_cost("gower"), 0.425);
    assert_close(numeric_session.get_silhouette("gower"), 0.873251);
    assert_close(numeric_session.get_cost("k-prototypes"), numeric_session.get_cost("one-hot"));
    assert_close(numeric_session.fit_famd().axes.total_variance, 2.0);

    let categorical_session = open_case("categories_only", "plain&k=2").run_to_completion();
    assert_close(categorical_session.compute_distance(1, 3), 0.333333);
    assert_close(categorical_session.get_silhouette("k-modes"), 0.777778);
    assert_eq!(
        ["k-modes", "k-prototypes"].map(|method| categorical_session.get_cost(method)),
        [2.0; 2]
    );

    for (name, mode) in
        ["numbers_only", "categories_only"].into_iter().cartesian_product(PREPROCESSING_MODES)
    {
        let session = open_case(name, &format!("{mode}&k=2")).run_to_completion();
        for method in ["gower", "famd", "k-prototypes"] {
            assert_eq!(session.get_partition(method), [[1, 2, 3], [4, 5, 6]], "{name}, {method}");
        }
        assert!(iter_method_names().all(|method| session.get_clusters(method).sizes.len() == 2));
    }
}

#[test]
fn cluster_count_is_limited_by_distinct_rows() {
    for mode in PREPROCESSING_MODES {
        let session = open_case("three_distinct_rows", &format!("{mode}&k=3")).run_to_completion();
        for method in iter_method_names() {
            assert_eq!(session.get_clusters(method).sizes, [12, 12, 12], "{method}");
        }
        assert_eq!((session.get_cost("gower"), session.get_silhouette("gower")), (0.0, 1.0));
        assert!(session.has_finite_embeddings());
        let excess_k_session = open_case("three_distinct_rows", &format!("{mode}&k=5"));
        assert_eq!(
            excess_k_session.0.get_error(),
            Some(&ValidationError::TooManyClusters { requested_k: 5, distinct_row_count: 3 })
        );
    }
}

#[test]
fn identical_rows_fail_validation() {
    for mode in PREPROCESSING_MODES {
        assert_eq!(
            open_case("all_rows_same", mode).0.get_error(),
            Some(&ValidationError::AllRowsIdentical)
        );
    }
}

#[test]
fn skewed_column_yields_requested_cluster_count() {
    for (mode, k) in PREPROCESSING_MODES.into_iter().cartesian_product(2..=8) {
        let session =
            open_case("skewed_amounts", &format!("{mode}&k={k}&method=gower,k-prototypes"))
                .run_to_completion();
        assert_eq!(session.get_clusters("k-prototypes").sizes.len(), k);
        if k == 2 {
            assert_eq!(session.get_partition("gower")[0], (1..20).step_by(2).collect_vec());
        }
        if k == 3 {
            assert!(session.get_partition("gower").contains(&vec![20]), "{mode}");
            assert_eq!(
                session.get_clusters("gower").notices[0],
                Notice::OutlierClusters(vec![("3".to_owned(), 1)])
            );
        }
        if let ("plain", 2 | 3) = (mode, k) {
            assert_close(session.get_silhouette("gower"), [0.924949, 0.949933][k - 2]);
        }
    }
}

#[test]
fn row_without_shared_levels_is_clustered() {
    for mode in PREPROCESSING_MODES {
        let session = open_case("no_common_category", mode).run_to_completion();
        assert_eq!(session.compute_distances_from(9)[..8], [1.0; 8]);
        assert!(
            session.has_finite_embeddings()
                && iter_method_names().all(|method| session.get_labels(method)[8].is_some())
        );
    }
}

#[test]
fn clusters_are_invariant_to_column_units() {
    let odd_and_even = [[1, 3, 5, 7], [2, 4, 6, 8]];
    let session = open_case("unit_dominance", "plain&k=2&gamma=1").run_to_completion();
    assert_eq!(
        [session.get_partition("gower"), session.get_partition("k-prototypes")],
        [odd_and_even; 2]
    );
    assert_close(session.get_cost("gower"), 0.655738);
    assert_close(session.get_silhouette("gower"), 0.840611);
    assert_close(session.get_cost("k-prototypes"), 7.996002);
    let low_gamma_session = open_case("unit_dominance", "plain&k=2&gamma=0.5").run_to_completion();
    assert_close(low_gamma_session.get_cost("k-prototypes"), 7.201049);

    let text = std::fs::read_to_string(get_case_path("unit_dominance")).unwrap();
    for mode in PREPROCESSING_MODES {
        let [in_units, in_thousands] = [text.clone(), text.replace("000,", ",")].map(|text| {
            open_session(text, parse_settings(&format!("{mode}&k=2"))).run_to_completion()
        });
        assert!(
            iter_method_names()
                .all(|method| in_units.get_partition(method) == in_thousands.get_partition(method))
        );
    }
}

#[test]
fn level_graph_distinguishes_same_named_levels() {
    for mode in PREPROCESSING_MODES {
        let session =
            open_case("shared_level_names", &format!("{mode}&ignore=rank&method=louvain"))
                .run_to_completion();
        assert_eq!(session.get_partition("louvain"), [[1, 2, 3], [4, 5, 6]]);
        assert_close(session.get_clusters("louvain").statistics.modularity.unwrap(), 0.5);
        // Duplicate rows share one node, whose edge weights equal their frequency.
        let graph = LevelGraph::new(session.get_sample(), BinCount::Automatic);
        assert_eq!(graph.binned_rows.weights.iter().sum::<f32>() as usize + graph.levels.len(), 10);
        assert_eq!(graph.graph.compute_degrees().iter().sum::<f64>() / 2.0, 12.0);
    }
}

#[test]
fn indicators_stay_distinct_when_names_collide() {
    let session = open_case("colliding_names", "plain");
    assert_eq!(IndicatorEncoder::fit_famd(session.get_sample()).levels.len(), 4);
    assert_nonzero_eigenvalues(&session, &[1.754298, 1.0, 0.245702]);
}

#[test]
fn methods_find_three_clusters_in_any_row_order() {
    let ordered_partition = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]];
    let shuffled_partition = [[1, 5, 9, 12], [2, 4, 7, 10], [3, 6, 8, 11]];
    for (name, expected) in
        [("three_groups", ordered_partition), ("three_groups_shuffled", shuffled_partition)]
    {
        let session = open_case(name, "plain&method=gower").run_to_completion();
        let silhouettes =
            session.0.report().scores_over_k.iter().map(|scores| scores.score).collect_vec();
        assert_all_close(&silhouettes[..3], &[0.378833, 0.984220, 0.811639]);
        assert_close(session.get_cost("gower"), 0.093023);
        for mode in PREPROCESSING_MODES {
            let session = open_case(name, mode).run_to_completion();
            for method in iter_method_names() {
                assert_eq!(session.get_partition(method), expected, "{method}");
            }
            let louvain =
                open_case(name, &format!("{mode}&ignore=girth&method=louvain")).run_to_completion();
            assert_eq!(louvain.get_partition("louvain"), expected);
            assert_close(louvain.get_clusters("louvain").statistics.modularity.unwrap(), 0.666667);
        }
    }
}

#[test]
fn unstructured_table_gives_reproducible_labels() {
    for mode in PREPROCESSING_MODES {
        let [first, second] = [
            open_case("no_structure", &format!("{mode}&k=2")),
            open_case("no_structure", &format!("{mode}&k=2")),
        ]
        .map(TestSession::run_to_completion);
        assert!(
            iter_method_names().all(|method| first.get_labels(method) == second.get_labels(method))
        );
        assert_close(first.get_cost("gower"), 2.0);
        assert_close(first.get_silhouette("gower"), 0.174603);
    }
}

#[test]
fn preprocessor_transforms_new_rows_consistently() {
    let session = open_case("gower_basic", "plain");
    let bytes = std::fs::read(get_case_path("new_rows")).unwrap();
    let source_table = SourceTable::from_bytes(&bytes, &ReadOptions::default()).unwrap();
    let parse_column =
        |index| read_column(&source_table, index, &Default::default(), true).unwrap();
    let columns = (0..4).map(parse_column).map(|parsed_column| parsed_column.column).collect_vec();
    assert_eq!(columns[0].kind, Kind::Category);
    let (training_rows, new_rows) = (
        session.prepare_rows(),
        session.0.get_prepared_data().unwrap().preprocessor.transform(&columns).unwrap(),
    );
    assert_eq!(new_rows.select_rows(&[0, 1, 4]), training_rows.select_rows(&[0, 2, 4]));

    let metric = session.get_sample().build_gower_metric();
    let kernel = metric.build_kernel(&training_rows);
    assert_eq!(kernel.compute_distances(new_rows.get_row(2))[0], 0.25);
    assert_eq!(
        [
            kernel.compute_distances(new_rows.get_row(3))[2],
            kernel.compute_distances(new_rows.get_row(3))[0]
        ],
        [0.5, 1.0]
    );

    let famd = session.fit_famd();
    let projection = famd.axes.transform(&famd.indicators.transform(&new_rows));
    assert_all_close(
        &projection.get_row(0)[..2].iter().map(|&x| x.abs().into()).collect_vec(),
        &[1.276194, 2.026563],
    );
}
