//! Approximate nearest-neighbor search, compared with exhaustive search.

use itertools::Itertools;
use motley_cluster::distance::metric::Metric;
use motley_cluster::distance::neighbors::find_all_neighbors;
use motley_cluster::preprocessing::Sample;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::get_shared_path;
use motley_test_support::session::{open_file, open_session, parse_settings};

const NEIGHBOR_COUNT: usize = 15;

/// Computes the proportion of returned neighbors that are no farther than the true
/// `NEIGHBOR_COUNT`th neighbor, over every 20th row.
fn compute_recall(sample: &Sample, metric: &Metric) -> f64 {
    let (neighbors, kernel) = (
        find_all_neighbors(&sample.rows, metric, NEIGHBOR_COUNT),
        metric.build_kernel(&sample.rows),
    );
    let checked_rows = (0..neighbors.len()).step_by(20);
    let correct_counts = checked_rows.clone().map(|row| {
        let distances = kernel.compute_distances(sample.rows.get_row(row));
        let max_distance =
            distances.iter().copied().sorted_by(f32::total_cmp).nth(NEIGHBOR_COUNT).unwrap();
        assert!(
            neighbors[row]
                .iter()
                .all(|neighbor| neighbor.distance == distances[neighbor.index as usize])
        );
        assert!(neighbors[row].iter().map(|neighbor| neighbor.index).all_unique());
        neighbors[row].iter().filter(|neighbor| neighbor.distance <= max_distance).count()
    });
    correct_counts.sum::<usize>() as f64 / (checked_rows.count() * NEIGHBOR_COUNT) as f64
}

#[test]
fn recall_is_high_with_noise_and_missing_values() {
    let spec = TableSpec {
        noise_count: 5,
        missing_rate: 0.05,
        separation: 2.0,
        ..TableSpec::new_well_separated(&[4_000, 3_000, 1_000])
    };
    let session = open_session(spec.generate_table(1).to_csv(), parse_settings("truth=class"));
    let recall = compute_recall(session.get_sample(), &session.get_sample().build_gower_metric());
    assert!(recall > 0.97, "{recall}");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn recall_is_high_on_real_tables() {
    for name in ["large/adult-full", "large/bank-full", "large/diamonds", "article/bank"] {
        let path = get_shared_path(&format!("data/{name}.csv"));
        let session = open_file(path, "");
        for metric in [
            session.get_sample().build_gower_metric(),
            session.get_sample().build_balanced_gower_metric(),
        ] {
            let recall = compute_recall(session.get_sample(), &metric);
            assert!(recall > 0.97, "{name}: {recall}");
        }
    }
}
