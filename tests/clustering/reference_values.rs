//! Reference values from R and Python, which plain preprocessing must reproduce.
//!
//! `penguins-exact.json` comes from R's cluster package, prince, kmodes, scikit-learn and
//! umap-learn. It was computed the way that `../shared/reference/exact.py` computes the values for
//! the other tables.

use itertools::Itertools;
use motley_cluster::embedding::EmbeddingKind;
use motley_cluster::labels::Label;
use motley_cluster::linalg::sum_as_f64;
use motley_cluster::metrics::{CrossTabulation, ValidityScores};
use motley_cluster::preprocessing::Standardizer;
use motley_table::data::Values;
use motley_test_support::assertions::{assert_all_close, assert_close};
use motley_test_support::paths::get_shared_path;
use motley_test_support::session::{TestSession, open_session, parse_settings};
use serde_json::{Value, json};

/// A table with its known classes in the column `truth`, and its reference values from R and
/// Python.
struct ReferenceTable {
    csv: String,
    truth: &'static str,
    k: usize,
    expected: Value,
}

fn iter_complete_penguin_lines() -> impl Iterator<Item = &'static str> {
    include_str!("../../samples/penguins.csv").lines().filter(|line| !line.contains("NA"))
}

/// Loads the complete rows of the built-in penguins dataset, without the year column.
fn load_penguins() -> ReferenceTable {
    let csv = iter_complete_penguin_lines().map(|row| row.rsplit_once(',').unwrap().0).join("\n");
    let expected = serde_json::from_str(include_str!("penguins-exact.json")).unwrap();
    ReferenceTable { csv, truth: "species", k: 3, expected }
}

fn load_reference_values(name: &str) -> Value {
    let expected = std::fs::read(get_shared_path("reference/exact.json")).unwrap();
    serde_json::from_slice::<Value>(&expected).unwrap()[name].take()
}

fn load_shared_table(directory: &str, name: &str, truth: &'static str, k: usize) -> ReferenceTable {
    let csv =
        std::fs::read_to_string(get_shared_path(&format!("data/{directory}/{name}.csv"))).unwrap();
    ReferenceTable { csv, truth, k, expected: load_reference_values(name) }
}

fn parse_number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn parse_numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(parse_number).collect()
}

impl ReferenceTable {
    fn run_clustering(&self, extra_settings: &str) -> TestSession {
        open_session(
            &self.csv,
            parse_settings(&format!("plain&k={}&truth={}&{extra_settings}", self.k, self.truth)),
        )
        .run_to_completion()
    }
}

fn compute_class_scores(session: &TestSession) -> ValidityScores {
    let classes = session.0.report().classes.as_ref().unwrap();
    let labels = classes.point_classes.iter().map(|class| class.unwrap() as Label).collect_vec();
    ValidityScores::new(session.get_sample(), &labels)
}

#[track_caller]
fn assert_cost_matches_reference(cost: f64, reference: &Value) {
    // A cost far below the reference would indicate a different cost function.
    let ratio = cost / parse_number(reference);
    assert!((0.95..=1.01).contains(&ratio), "found {cost}, expected {reference}");
}

#[test]
fn penguins_match_r_and_python() {
    assert_reference_values_match(&load_penguins(), "island");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn real_tables_match_r_and_python() {
    assert_reference_values_match(&load_shared_table("article", "heart", "disease", 2), "sex");
    assert_reference_values_match(
        &load_shared_table("article", "fifa", "position", 4),
        "preferred_foot",
    );
    assert_gower_matches(&load_shared_table("labelled", "credit-approval", "decision", 2));
    let heart_categories = ReferenceTable {
        expected: load_reference_values("heart_category_columns_only"),
        ..load_shared_table("article", "heart", "disease", 2)
    };
    assert_kmodes_and_louvain_match(&heart_categories, "k_modes_cost_k_2");
}

#[test]
fn gower_with_missing_values_matches_python() {
    // From Gower's formula in NumPy, `kmedoids.pam` and scikit-learn's `silhouette_score`.
    let expected = json!({ "gower": {
        "row_1_to_rows_2_6": [0.407_765_834, 0.254_932_882, 0.246_986_790, 0.318_664_311, 0.197_891_235],
        "mean_distance": 0.314_554_790,
        "pam_cost": 68.931_845_749,
        "silhouette_of_known_classes": 0.057_961_712,
    }});
    let csv = include_str!("../../samples/invented-patients.csv").to_owned();
    assert_gower_matches(&ReferenceTable { csv, truth: "symptoms", k: 3, expected });
}

#[test]
fn penguin_categories_match_kmodes_and_louvain() {
    // From `KModes` with 20 restarts, and the median of 10 seeds of NetworkX's Louvain, on the
    // columns `species`, `island` and `sex`.
    let expected = json!({ "k_modes_cost": 217.0, "louvain_median_modularity": 0.369_402 });
    let csv = iter_complete_penguin_lines().join("\n");
    assert_kmodes_and_louvain_match(
        &ReferenceTable { csv, truth: "year", k: 3, expected },
        "k_modes_cost",
    );
}

/// `cost_key` is the field of `table.expected` that holds the k-modes cost.
fn assert_kmodes_and_louvain_match(table: &ReferenceTable, cost_key: &str) {
    let mut session = table.run_clustering("method=k-modes&balance=1");
    // `balance=1` doubles the weight of every categorical column.
    assert_cost_matches_reference(session.get_cost("k-modes") / 2.0, &table.expected[cost_key]);

    session.0.apply_settings(parse_settings(&format!(
        "plain&truth={}&method=louvain&balance=1",
        table.truth
    )));
    let modularity =
        session.run_to_completion().get_clusters("louvain").statistics.modularity.unwrap();
    let expected = parse_number(&table.expected["louvain_median_modularity"]);
    assert!((modularity - expected).abs() < 0.02, "found {modularity}, expected {expected}");
}

/// `category` is the column that the reference ARI and AMI compare with the known classes.
fn assert_reference_values_match(table: &ReferenceTable, category: &str) {
    assert_gower_matches(table);
    assert_eigenvalues_costs_and_scores_match(table);
    assert_ari_and_ami_match(table, category);
    assert_umap_trustworthiness_matches(table);
}

fn assert_gower_matches(table: &ReferenceTable) {
    let (session, expected) = (table.run_clustering("method=gower"), &table.expected["gower"]);
    assert_all_close(
        &session.compute_distances_from(1)[1..6],
        &parse_numbers(&expected["row_1_to_rows_2_6"]),
    );

    let (rows, metric) = (session.prepare_rows(), session.get_sample().build_gower_metric());
    let kernel = metric.build_kernel(&rows);
    let sum: f64 = rows.iter().map(|row| sum_as_f64(&kernel.compute_distances(row))).sum();
    assert_close(
        sum / (rows.len() * (rows.len() - 1)) as f64,
        parse_number(&expected["mean_distance"]),
    );

    assert_cost_matches_reference(session.get_cost("gower"), &expected["pam_cost"]);
    let silhouette = compute_class_scores(&session).silhouette.unwrap();
    assert_close(silhouette, parse_number(&expected["silhouette_of_known_classes"]));
}

fn assert_eigenvalues_costs_and_scores_match(table: &ReferenceTable) {
    let (session, expected) =
        (table.run_clustering("method=one-hot,k-prototypes&gamma=0.5"), &table.expected);
    assert_all_close(
        &session.fit_famd().axes.variances,
        &parse_numbers(&expected["famd_eigenvalues"]),
    );
    assert_cost_matches_reference(session.get_cost("one-hot"), &expected["one_hot_inertia"]);
    assert_cost_matches_reference(
        session.get_cost("k-prototypes"),
        &expected["k_prototypes_cost_gamma_0.5"],
    );

    let (scores, expected) =
        (compute_class_scores(&session), &expected["known_classes_in_one_hot_space"]);
    assert_close(scores.davies_bouldin.unwrap(), parse_number(&expected["davies_bouldin"]));
    assert_close(scores.calinski_harabasz.unwrap(), parse_number(&expected["calinski_harabasz"]));
}

fn assert_ari_and_ami_match(table: &ReferenceTable, category: &str) {
    let session = table.run_clustering("method=famd");
    let iter_codes = |name| match &session.0.dataset().find_column(name).unwrap().values {
        Values::Levels { codes, .. } => codes.iter().map(|&code| code as usize),
        _ => panic!("{name} is not a category"),
    };
    let contingency_table = CrossTabulation::new(
        iter_codes(table.truth).zip(iter_codes(category)).map(|(a, b)| (a, b, 1.0)),
    );
    let expected = &table.expected[format!("known_classes_against_{category}")];
    assert_close(contingency_table.compute_ari(), parse_number(&expected["ari"]));
    assert_close(contingency_table.compute_ami(), parse_number(&expected["ami"]));
}

fn assert_umap_trustworthiness_matches(table: &ReferenceTable) {
    let session = table.run_clustering("method=umap-mixed&balance=0");
    let standardized_rows =
        Standardizer::fit(session.get_sample()).transform(&session.get_sample().rows);
    let embedding = session.0.report().embeddings[&EmbeddingKind::Mixed].as_ref().unwrap();
    let actual = compute_trustworthiness(
        &standardized_rows.iter().collect_vec(),
        &embedding.points.iter().collect_vec(),
        15,
    );
    let expected_value = parse_number(&table.expected["umap_of_scaled_numbers_trustworthiness_15"]);
    assert!(
        (actual - expected_value).abs() < 0.02,
        "{}: {actual}, expected {expected_value}",
        table.truth
    );
}

/// Computes the trustworthiness of Venna and Kaski, which penalizes the `k` nearest neighbors in
/// `points` that are not among the nearest in `rows`.
fn compute_trustworthiness(rows: &[&[f32]], points: &[&[f32]], k: usize) -> f64 {
    let sort_by_distance = |rows: &[&[f32]], from: usize| {
        let compute_squared_distance = |to: usize| {
            rows[from].iter().zip(rows[to]).map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
        };
        let others = (0..rows.len())
            .filter(|&to| to != from)
            .map(|to| (compute_squared_distance(to).to_bits(), to));
        others.sorted_unstable().map(|(_, to)| to).collect_vec()
    };
    let compute_penalty = |from: usize| -> usize {
        let true_neighbors = sort_by_distance(rows, from);
        let find_rank =
            |to: &usize| true_neighbors.iter().position(|other| other == to).unwrap() + 1;
        sort_by_distance(points, from)[..k].iter().map(|to| find_rank(to).saturating_sub(k)).sum()
    };
    let n = rows.len();
    1.0 - 2.0 * (0..n).map(compute_penalty).sum::<usize>() as f64
        / (n * k * (2 * n - 3 * k - 1)) as f64
}
