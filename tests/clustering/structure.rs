//! Detection of the four cluster structures, including cases prone to false negatives or false
//! positives.

use std::iter::chain;

use itertools::Itertools;
use motley::Structure;
use motley_analysis::session::query::{ListRowsQuery, Query, RowFilter, RowSelection};
use motley_analysis::settings::MethodId;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_cluster::stats::normal::sample_standard_normal;
use motley_report::presentation::Headline;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::{find_real_tables, get_shared_path};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};
use motley_test_support::strategy_tables::{format_measurements, generate_classes};
use motley_test_support::synthetic;
use rand::RngExt;

use crate::recommendation::{generate_noisy_csv, run_recommendation};

/// Generates `row_count` rows that cycle through `k` classes. `generate_cells` receives the class.
fn generate_csv(
    row_count: usize,
    k: usize,
    mut generate_cells: impl FnMut(f64, &mut RandomGenerator) -> Vec<f64>,
) -> String {
    let generate_row = |class, rng: &mut _| format_measurements(generate_cells(class, rng));
    generate_classes(row_count, k, 1, generate_row).to_csv()
}

fn get_headline_sentence(session: &TestSession) -> String {
    Headline::new(session.0.report(), MethodId::RECOMMENDED).unwrap().sentence
}

#[test]
fn shuffled_columns_have_random_structure() {
    for seed in 0..3 {
        let shuffled_csv = synthetic::shuffle_columns(&generate_noisy_csv(&[90; 3]), seed);
        let (k, structure) =
            run_recommendation(synthetic::convert_to_normal_scores(&shuffled_csv), "")
                .get_k_and_structure();
        assert!(structure == Structure::Random && k > 1, "{seed}: {structure}");
    }
}

#[test]
fn correlated_unimodal_data_is_reported_as_continuum() {
    for index in [2, 3, 6] {
        let session = run_recommendation(synthetic::generate_unimodal_table(index).csv, "");
        let (k, structure) = session.get_k_and_structure();
        assert!(structure == Structure::Continuum && k > 1, "{index}: {structure}");
        assert!(
            get_headline_sentence(&session)
                .contains(&format!("along “{}", session.get_recommendation().top_columns[0]))
        );
    }
}

#[test]
fn close_clusters_are_reported_as_overlapping() {
    let spec = TableSpec {
        separation: 1.5,
        random_level_rate: 0.6,
        ..TableSpec::new_well_separated(&[400, 400])
    };
    assert_eq!(
        run_recommendation(spec.generate_table(1).to_csv(), "").get_k_and_structure(),
        (2, Structure::Overlapping)
    );
}

#[test]
fn clusters_are_found_despite_common_factor() {
    let session = run_recommendation(
        generate_csv(600, 2, |class, rng| {
            let size = 4.0 * sample_standard_normal(rng);
            [1.0, -1.0, 1.0, -1.0, 0.0]
                .map(|direction| size + 3.0 * direction * class + sample_standard_normal(rng))
                .into()
        }),
        "",
    );
    assert!(session.get_k_and_structure().0 == 2 && session.get_ari() > 0.95);
}

#[test]
fn many_clusters_on_grid_are_counted() {
    for (k, grid_width) in [(16, 4.0), (50, 10.0)] {
        let generate_cells = |class: f64, rng: &mut RandomGenerator| {
            [class % grid_width, (class / grid_width).floor()]
                .map(|coordinate| 10.0 * coordinate + sample_standard_normal(rng))
                .into()
        };
        let session = run_recommendation(generate_csv(50 * k, k, generate_cells), "");
        assert_eq!(session.get_k_and_structure(), (k, Structure::Separate));
        assert!(session.get_ari() > 0.99);
    }
}

#[test]
fn fifty_clusters_in_eight_dimensions_are_counted() {
    let rng = &mut Seed(2).create_rng();
    let centers =
        (0..50).map(|_| [(); 8].map(|()| 4.0 * sample_standard_normal(rng))).collect_vec();
    let generate_cells = |class: f64, rng: &mut RandomGenerator| {
        centers[class as usize].map(|coordinate| coordinate + sample_standard_normal(rng)).into()
    };
    assert_eq!(
        run_recommendation(generate_csv(3_000, 50, generate_cells), "").get_k_and_structure(),
        (50, Structure::Separate)
    );
}

#[test]
fn distant_clusters_cause_no_precision_loss() {
    let generate_cells = |class: f64, rng: &mut RandomGenerator| {
        let common_factor = sample_standard_normal(rng);
        let generate_cell = |column_index: u8| {
            80.0 * ((f64::from(column_index) + class) % 3.0)
                + common_factor
                + sample_standard_normal(rng)
        };
        (0..20).map(generate_cell).collect()
    };
    let session = run_recommendation(generate_csv(3_000, 3, generate_cells), "");
    assert!(session.get_k_and_structure() == (3, Structure::Separate) && session.get_ari() == 1.0);
}

#[test]
fn concentric_rings_are_two_clusters() {
    let generate_cells = |class: f64, rng: &mut RandomGenerator| {
        let (radius, angle) = (
            10.0 + 10.0 * class + sample_standard_normal(rng) / 2.0,
            7.0 * sample_standard_normal(rng),
        );
        vec![radius * angle.cos(), radius * angle.sin()]
    };
    assert_eq!(run_recommendation(generate_csv(1_000, 2, generate_cells), "").get_ari(), 1.0);
}

#[test]
fn bimodal_column_gives_two_clusters_and_is_dominant() {
    let generate_cells = |class: f64, rng: &mut RandomGenerator| {
        [0.0, 7.0, 0.0, 0.0]
            .map(|separation| separation * class + sample_standard_normal(rng))
            .into()
    };
    let session = run_recommendation(generate_csv(400, 2, generate_cells), "");
    assert_eq!(session.get_k_and_structure(), (2, Structure::Separate));
    assert_eq!(session.get_recommendation().dominant_column.as_deref(), Some("measure_1"));
}

#[test]
fn discrete_and_zero_inflated_columns_create_no_clusters() {
    let generate_cells = |_, rng: &mut RandomGenerator| {
        let amount =
            if rng.random_bool(0.4) { 0.0 } else { 50.0 + 8.0 * sample_standard_normal(rng) };
        let flag = f64::from(rng.random_bool(0.5));
        vec![
            amount,
            flag,
            10.0 * (5.0 + sample_standard_normal(rng)).round(),
            sample_standard_normal(rng),
        ]
    };
    assert_eq!(
        run_recommendation(generate_csv(800, 2, generate_cells), "").get_k_and_structure().1,
        Structure::Random
    );
}

#[test]
fn cluster_of_one_per_thousand_is_detected() {
    let spec =
        TableSpec { numeric_count: 5, ..TableSpec::new_well_separated(&[120_000, 79_800, 200]) };
    let session = open_session(spec.generate_table(1).to_csv(), parse_settings("truth=class"))
        .run_until(|_| true);
    assert_eq!(session.get_clusters("recommended").sizes, spec.cluster_sizes);
}

#[test]
fn duplicated_continuous_rows_do_not_change_k() {
    let mut table = TableSpec::new_well_separated(&[10; 5]).generate_table(1);
    let original = run_recommendation(table.to_csv(), "");
    table.rows = table.rows.iter().cycle().take(1_000).cloned().collect();
    for session in [original, run_recommendation(table.to_csv(), "")] {
        assert_eq!((session.get_k_and_structure().0, session.get_ari()), (5, 1.0));
    }
}

#[test]
fn outlier_selection_lists_flagged_rows() {
    let mut table =
        TableSpec { random_level_rate: 0.0, ..TableSpec::new_well_separated(&[200; 2]) }
            .generate_table(1);
    table.rows[7][..5].clone_from_slice(&["120", "-20", "120", "odd", "odd"].map(str::to_owned));
    let mut session =
        open_session(table.to_csv(), parse_settings("truth=class")).run_to_completion();
    assert_eq!(session.get_clusters("recommended").outliers.as_ref().unwrap().count, 1);
    let (method, selection, filter) =
        (MethodId::RECOMMENDED, RowSelection::Outliers, RowFilter::All);
    let query = ListRowsQuery {
        method,
        selection,
        filter,
        search: String::new(),
        sort: None,
        page_index: 0,
    };
    assert_eq!(
        query
            .execute(&mut session.0)
            .unwrap()
            .rows
            .iter()
            .map(|listed_row| listed_row.row_index)
            .collect_vec(),
        [7]
    );
}

#[test]
fn penguin_species_are_recommended_or_nested_alternative() {
    let penguins = include_str!("../../samples/penguins.csv");
    let session = open_session(penguins, parse_settings("truth=species")).run_until_verdict();
    assert!(
        session.get_recommendation().cluster_count == 3
            || session.get_recommendation().nested_cluster_counts.contains(&3)
    );
    assert!(
        session.get_recommendation().cluster_count == 3
            || session.get_recommendation().alternative_k.contains(&3)
    );
    assert!(
        open_session(penguins, parse_settings("truth=species&k=3")).run_until_verdict().get_ari()
            > 0.9
    );
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn unimodal_customer_data_has_no_separate_clusters() {
    let session =
        open_file(get_shared_path("data/wild/marketing_campaign.csv"), "").run_until_verdict();
    assert_ne!(session.get_k_and_structure().1, Structure::Separate);
}

#[test]
fn bic_is_finite_for_collinear_columns_at_large_k() {
    let format_row = |row: usize| {
        let (row, cluster) = (row as i64, row as i64 % 60);
        let (a, b) = (cluster % 8 * 100 + row * 7 % 11, cluster / 8 * 100 + row * 5 % 13);
        format!("{a},{b},{},{}\n", a + b, a - b)
    };
    let csv = format!("a,b,sum,difference\n{}", (0..2_400).map(format_row).collect::<String>());
    let real_sessions = find_real_tables(&["labelled-more/segments.csv"])
        .into_iter()
        .map(|path| open_file(path, "truth=group&method=mixture"));
    for session in chain([open_session(csv, parse_settings("method=mixture"))], real_sessions) {
        let session = session.run_to_completion();
        let scores_by_k = &session.0.report().scores_over_k;
        assert!(scores_by_k.iter().any(|scores| scores.k > 50));
        assert!(
            scores_by_k.iter().all(|scores| scores.bic.is_some_and(f64::is_finite)),
            "{scores_by_k:?}"
        );
    }
}
