//! The recommendation: its clusters, their number and its verdict.

use itertools::Itertools;
use motley::Verdict;
use motley_analysis::scheduler::JobError;
use motley_analysis::settings::MethodId;
use motley_cluster::random::{RandomGenerator, Seed};
use motley_cluster::stats::normal::sample_standard_normal;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::get_case_path;
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};
use motley_test_support::synthetic;
use rand::RngExt;

/// Opens `csv` with `class` as the truth column and `extra_settings`, and runs jobs until there is
/// a verdict.
pub fn run_recommendation(csv: String, extra_settings: &str) -> TestSession {
    open_session(csv, parse_settings(&format!("truth=class&{extra_settings}"))).run_until_verdict()
}

/// Generates well-separated clusters of the given `sizes`, with noise columns and missing values.
pub fn generate_noisy_csv(sizes: &[usize]) -> String {
    TableSpec {
        noise_count: 3,
        random_level_rate: 0.15,
        missing_rate: 0.05,
        ..TableSpec::new_well_separated(sizes)
    }
    .generate_table(1)
    .to_csv()
}

#[test]
fn separated_clusters_are_recovered_with_clear_verdict() {
    for sizes in [&[150, 15][..], &[60; 3], &[200, 100, 50, 25, 20], &[40; 8]] {
        let session = run_recommendation(generate_noisy_csv(sizes), "");
        assert_eq!(session.get_k_and_verdict(), (sizes.len(), Verdict::Clear));
        assert!(session.get_ari() > 0.97, "{sizes:?}");
        assert!(
            (0..sizes.len())
                .all(|cluster| session.0.report().get_stability(cluster).unwrap() > 0.75)
        );
    }
}

#[test]
fn planted_clusters_are_found_in_every_data_type() {
    for table in [8, 11, 14].map(synthetic::generate_planted_table) {
        assert_eq!(
            run_recommendation(table.csv, "").get_k_and_verdict(),
            (table.k, Verdict::Clear),
            "{}",
            table.name
        );
    }
}

#[test]
fn fixed_k_is_evaluated_against_alternatives() {
    let session = run_recommendation(generate_noisy_csv(&[80; 3]), "k=6");
    assert_eq!(
        (session.get_k_and_verdict(), session.get_recommendation().alternative_k[0]),
        ((6, Verdict::Weak), 3)
    );
    assert_eq!(
        run_recommendation(generate_noisy_csv(&[80; 3]), "k=1").get_k_and_verdict(),
        (1, Verdict::Clear)
    );
    assert_eq!(run_recommendation(generate_noisy_csv(&[80; 3]), "k=15").get_k_and_verdict().0, 15);
}

#[test]
fn outliers_do_not_displace_real_clusters() {
    let mut table = TableSpec::new_well_separated(&[100; 3]).generate_table(2);
    for row in &mut table.rows[..2] {
        row[..3].fill("9000".to_owned());
    }
    for fragment in ["", "k=3"] {
        assert!(run_recommendation(table.to_csv(), fragment).get_ari() > 0.97, "{fragment}");
    }
}

#[test]
fn cluster_of_half_percent_is_detected() {
    let spec = TableSpec {
        numeric_count: 6,
        categorical_count: 6,
        noise_count: 4,
        ..TableSpec::new_well_separated(&[12_000, 7_900, 100])
    };
    let table = spec.generate_table(1).to_csv();
    for seed in 0..4 {
        let session = open_session(&table, parse_settings(&format!("truth=class&seed={seed}")))
            .run_until(|_| true);
        assert_eq!(session.get_clusters("recommended").sizes, spec.cluster_sizes, "{seed}");
    }
}

#[test]
fn confidence_is_lowest_for_misclassified_rows() {
    let spec = TableSpec {
        separation: 1.5,
        random_level_rate: 0.6,
        ..TableSpec::new_well_separated(&[300, 300])
    };
    let session = open_session(spec.generate_table(1).to_csv(), parse_settings("truth=class&k=2"))
        .run_until(|_| true);
    let classes = &session.0.report().classes.as_ref().unwrap().point_classes;
    let rows = session.get_clusters("recommended").predictions.iter().zip(classes);
    let rows_by_confidence = rows.sorted_by(|a, b| a.0.confidence.total_cmp(&b.0.confidence));
    let label_matches = rows_by_confidence
        .map(|(prediction, class)| *class == Some(prediction.cluster.into()))
        .collect_vec();
    let count_misclassified =
        |rows: &[bool]| rows.iter().filter(|&&row| row != label_matches[599]).count();
    assert!(
        count_misclassified(&label_matches[..60]) > 10
            && count_misclassified(&label_matches[300..]) < 3
    );
}

#[test]
fn dominant_column_is_reported() {
    let rng = &mut Seed(1).create_rng();
    let mut generate_row = |cluster: usize| {
        let mut draw_value =
            |separation: f64| separation * cluster as f64 + sample_standard_normal(rng);
        format!(
            "{:.3},{:.3},{:.3},class {cluster}\n",
            draw_value(2.0),
            draw_value(12.0),
            draw_value(2.0)
        )
    };
    let table =
        format!("a,b,c,class\n{}", (0..300).map(|row_index| generate_row(row_index % 3)).join(""));
    assert_eq!(
        run_recommendation(table, "k=3").get_recommendation().dominant_column.as_deref(),
        Some("b")
    );
    let evenly_informative_spec = TableSpec {
        separation: 2.0,
        random_level_rate: 0.4,
        ..TableSpec::new_well_separated(&[99; 3])
    };
    assert_eq!(
        run_recommendation(evenly_informative_spec.generate_table(1).to_csv(), "k=3")
            .get_recommendation()
            .dominant_column,
        None
    );
}

#[test]
fn recommendation_precedes_verdict_and_other_methods() {
    let session = open_session(generate_noisy_csv(&[60; 3]), parse_settings("truth=class"))
        .run_until(|_| true);
    assert_eq!(session.0.report().selected_method, Some(MethodId::RECOMMENDED));
    assert_eq!(session.get_recommendation().structure, Err(JobError::Pending));
    assert!(session.0.report().results[1..].iter().all(|result| result.clusters.is_err()));
}

#[test]
fn explicit_method_list_skips_unneeded_jobs() {
    let fragment = "truth=class&k=3&method=famd,spectral&shown=famd";
    let session =
        open_session(generate_noisy_csv(&[60; 3]), parse_settings(fragment)).run_to_completion();
    assert_eq!(
        (&session.0.report().recommendation, &session.get_clusters("spectral").stability),
        (&None, &None)
    );
    assert!(
        session
            .get_clusters("famd")
            .stability
            .clone()
            .unwrap()
            .unwrap()
            .iter()
            .all(|&stability| stability > Some(0.9))
    );
}

#[test]
fn small_tables_get_expected_verdicts() {
    for mode in ["plain", "plain=false"] {
        let run_case = |name: &str| {
            open_file(get_case_path(name), mode).run_until_verdict().get_k_and_verdict()
        };
        assert_eq!(run_case("three_groups"), (3, Verdict::Clear));
        assert_eq!(run_case("three_distinct_rows"), (3, Verdict::Clear));
        assert_eq!(run_case("no_structure").1, Verdict::None);
    }
}

/// Generates a CSV with four clusters. `generate_cell` receives the row's cluster, a per-row latent
/// value in [0, 1) and the column index.
fn generate_wide_csv(
    row_count: usize,
    column_count: usize,
    generate_cell: impl Fn(usize, f64, usize, &mut RandomGenerator) -> String,
) -> String {
    let rng = &mut Seed(3).create_rng();
    let format_row = |row: usize| {
        let latent_value = rng.random();
        let cells = (0..column_count)
            .map(|column| generate_cell(row % 4, latent_value, column, rng))
            .join(",");
        format!("{cells},g{}\n", row % 4)
    };
    let header = (0..column_count).map(|column| format!("item{column}")).join(",");
    format!("{header},class\n{}", (0..row_count).map(format_row).join(""))
}

#[test]
fn wide_table_detects_clusters_without_false_positives() {
    let run_on_baskets = |compute_probability: fn(usize, f64, usize) -> f64| {
        let draw_purchase = |cluster, latent_value, item, rng: &mut RandomGenerator| {
            u8::from(rng.random_bool(compute_probability(cluster, latent_value, item))).to_string()
        };
        run_recommendation(generate_wide_csv(2_000, 600, draw_purchase), "")
    };
    let clustered_session =
        run_on_baskets(|cluster, _, item| if item % 4 == cluster { 0.12 } else { 0.01 });
    assert_eq!(clustered_session.get_k_and_verdict(), (4, Verdict::Clear));
    assert!(clustered_session.get_ari() > 0.97);
    assert_eq!(run_on_baskets(|_, _, _| 0.04).get_k_and_verdict().1, Verdict::None);
    assert_eq!(
        run_on_baskets(|_, purchase_propensity, _| 0.01 + 0.1 * purchase_propensity)
            .get_k_and_verdict()
            .1,
        Verdict::None
    );
}

#[test]
fn clusters_with_many_rare_levels_are_clear() {
    let draw_level = |cluster, _, column, rng: &mut RandomGenerator| match rng.random_bool(0.7) {
        true => format!("L{}", (cluster * 23 + column * 7) % 100),
        false => format!("L{}", rng.random_range(0..100)),
    };
    assert_eq!(
        run_recommendation(generate_wide_csv(2_000, 12, draw_level), "").get_k_and_verdict(),
        (4, Verdict::Clear)
    );
}
