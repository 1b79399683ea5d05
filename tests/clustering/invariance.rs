//! Changes to a table that must not change the recommendation, for every strategy.

use itertools::Itertools;
use motley::Structure;
use motley_cluster::labels::Label;
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::random::Seed;
use motley_test_support::generator::SyntheticTable;
use motley_test_support::strategy_tables::generate_strategy_tables;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use crate::recommendation::run_recommendation;

/// Returns the label of each row of `table`, and the structure.
fn recommend(table: &SyntheticTable) -> (Vec<Label>, Structure) {
    let session = run_recommendation(table.to_csv(), "");
    let labels = session.get_labels("recommended").into_iter().map(Option::unwrap).collect();
    (labels, session.get_k_and_structure().1)
}

fn compute_ari(first: &[Label], second: &[Label]) -> f64 {
    CrossTabulation::from_labels(first, &second[..first.len()], &vec![1.0; first.len()])
        .compute_ari()
}

/// Shuffles the rows and columns, changes the unit of each measurement, renames the levels and
/// duplicates every row. Also returns the original index of each row.
fn recode_table(table: &SyntheticTable, seed: u64) -> (SyntheticTable, Vec<usize>) {
    let rng = &mut Seed(seed).create_rng();
    let mut column_order = (0..table.header.len()).collect_vec();
    let mut row_order = (0..table.rows.len()).cycle().take(2 * table.rows.len()).collect_vec();
    column_order.shuffle(rng);
    row_order.shuffle(rng);
    let recode_cell = |cell: &String, column: usize| match cell.parse::<f64>() {
        Ok(value) if cell.contains('.') => format!("{:.4}", value * (1.5 + column as f64)),
        Ok(_) => cell.clone(),
        Err(_) => cell.chars().rev().collect(),
    };
    let recode_row = |&row: &usize| {
        column_order.iter().map(|&column| recode_cell(&table.rows[row][column], column)).collect()
    };
    let header = column_order.iter().map(|&column| table.header[column].clone()).collect();
    (SyntheticTable { header, rows: row_order.iter().map(recode_row).collect() }, row_order)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn recommendation_is_invariant_to_recoding(seed: u64) {
        for (strategy, table) in generate_strategy_tables(seed) {
            let (recoded_table, original_indices) = recode_table(&table, seed);
            let ((labels, structure), recoded) = (recommend(&table), recommend(&recoded_table));
            let expected = original_indices.iter().map(|&row| labels[row]).collect_vec();
            prop_assert_eq!((compute_ari(&expected, &recoded.0), recoded.1), (1.0, structure), "{:?}", strategy);
        }
    }
}

#[test]
fn typo_outlier_and_noise_column_barely_change_clusters() {
    for (strategy, table) in generate_strategy_tables(1).into_iter().skip(1) {
        let [mut with_typo, mut with_outlier, mut with_noise] = [(); 3].map(|()| table.clone());
        with_typo.rows[5][1] = "3300".to_owned();
        with_outlier.rows[5][..6].fill("900".to_owned());
        with_noise.header.push("noise".to_owned());
        for (index, row) in with_noise.rows.iter_mut().enumerate() {
            row.push(format!("{}", Seed(0).derive_for_index(index).0 % 1_000));
        }
        let labels = recommend(&table).0;
        for (index, changed_table) in [with_typo, with_outlier, with_noise].iter().enumerate() {
            let ari = compute_ari(&labels, &recommend(changed_table).0);
            assert!(ari > 0.9, "{strategy:?}, change {index}: {ari}");
        }
    }
}
