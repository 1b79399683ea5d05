//! Every CSV dialect of a table gives the same clusters as the standard dialect.

use std::iter::chain;

use motley_test_support::csv_dialects::{CsvDialect, generate_dialects};
use motley_test_support::paths::{find_real_tables, get_dataset_path};
use motley_test_support::session::{iter_method_names, open_file, open_session, parse_settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn clusters_are_identical_across_file_dialects(dialect in generate_dialects()) {
        let [standard_session, dialect_session] = [CsvDialect::STANDARD, dialect].map(|dialect| open_session(dialect.serialize_table(), parse_settings("")).run_to_completion());
        for result in &standard_session.0.report().results {
            prop_assert_eq!(standard_session.get_labels_by_id(result.method), dialect_session.get_labels_by_id(result.method));
        }
    }
}

#[test]
fn unmodified_tables_cluster_with_every_method() {
    let samples = ["invented-patients.csv", "invented-survey.csv", "penguins.csv"];
    for file in chain(samples.map(get_dataset_path), find_real_tables(&["wild"])) {
        let session = open_file(&file, "").run_to_completion();
        assert!(session.has_finite_embeddings(), "{file:?}");
        assert!(
            iter_method_names().all(|method| session.get_clusters(method).sizes.len() > 1),
            "{file:?}"
        );
    }
}
