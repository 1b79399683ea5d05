//! The cluster cards and headlines that all output formats share.

use itertools::Itertools;
use motley_report::export::{ExportContext, ExportOptions, plots};
use motley_report::presentation::{
    ClusterCard, Headline, list_sort_keys, sort_clusters_by_statistic,
};
use motley_report::text::{Title, describe_feature_comparison};
use motley_test_support::session::{get_method_id, open_session, parse_settings};

/// Returns 20 rows, five of them with `left` = yes, and three distant rows that all have it.
fn build_churn_csv() -> String {
    let format_row = |row: usize| match row {
        ..20 => {
            format!("{},{},{}\n", 20 + row % 7, 5 + row % 3, if row < 5 { "yes" } else { "no" })
        }
        _ => format!("{},{},yes\n", 60 + row, 40 + row % 3),
    };
    format!("age,visits,left\n{}", (0..23).map(format_row).join(""))
}

#[test]
fn cards_compare_outcomes_on_common_scale() {
    let mut session =
        open_session(build_churn_csv(), parse_settings("k=2&method=gower&outcome=left"))
            .run_to_completion();
    let explanation = session.0.get_explanation(get_method_id("gower")).unwrap();
    let clusters = &explanation.clusters;
    let [large_card, small_card] =
        [0, 1].map(|cluster| ClusterCard::new(&clusters[cluster], &explanation));
    assert_eq!((&*large_card.size, &*small_card.size), ("20 rows (87%)", "3 rows (13%)"));
    assert_eq!([&large_card, &small_card].map(|card| card.outcomes[0].positions[1]), [0.25, 1.0]);
    assert_eq!(
        large_card.iter_outcome_sentences().collect_vec(),
        ["Left rate: 25% (95% CI: 11% to 47%; overall: 35%)"]
    );
    assert_eq!(sort_clusters_by_statistic(&list_sort_keys(clusters)[0], clusters), [1, 0]);
    assert_eq!(
        Headline::new(session.0.report(), get_method_id("gower")).unwrap().sentence,
        "2 groups in 23 rows, by Gower."
    );
}

#[test]
fn small_cluster_statistics_are_suppressed_in_exports() {
    let mut session =
        open_session(build_churn_csv(), parse_settings("k=2&method=gower&outcome=left"))
            .run_to_completion();
    let explanation =
        ExportContext::from_redacted_clustering(&mut session.0, &ExportOptions::default())
            .unwrap()
            .explanation;
    for cluster in &explanation.clusters {
        let card = ClusterCard::new(cluster, &explanation);
        assert!(
            card.suppression_note.is_some()
                && card.features.is_empty()
                && card.iter_outcome_sentences().count() == 0
        );
    }
    assert_eq!(explanation.clusters[1].format_title(), "2. Group 2");

    for has_example_rows in [false, true] {
        let files = plots::render_plot_files(
            &mut session.0,
            &ExportOptions { example_rows: has_example_rows, ..ExportOptions::default() },
        )
        .unwrap();
        let (_, profiles) = files.tables.iter().find(|(name, _)| name == "profiles").unwrap();
        assert_eq!(profiles.contains("\t81\t"), has_example_rows, "{profiles}");
    }
}

#[test]
fn headline_is_provisional_until_verdict_is_ready() {
    let session =
        open_session(build_churn_csv(), parse_settings("ignore=left")).run_until(|_| true);
    let get_caveat = |report| Headline::new(report, get_method_id("recommended")).unwrap().caveat;
    assert_eq!(get_caveat(&session.0.report().clone()).as_deref(), Some("Provisional"));
    assert_eq!(
        Headline::new(session.run_to_completion().0.report(), get_method_id("recommended"))
            .unwrap()
            .caveat,
        None
    );
}

#[test]
fn feature_sentences_are_accurate_for_dirty_data() {
    let format_row = |row: usize| match row {
        0 => "1e15,late,u".to_owned(),
        1..150 => {
            format!("{},{},u", 190 + row % 3, if row.is_multiple_of(3) { "late" } else { "" })
        }
        _ => format!("{},early,v", 20 + row % 3),
    };
    let table =
        (0..290).map(format_row).fold("cost,train,kind".to_owned(), |text, row| text + "\n" + &row);
    let mut session =
        open_session(table, parse_settings("k=2&method=gower&use=train")).run_to_completion();
    let clusters = &session.0.get_explanation("gower".parse().unwrap()).unwrap().clusters;
    let has_feature_sentence = |prefix| {
        clusters[0]
            .features
            .iter()
            .any(|feature| describe_feature_comparison(feature).starts_with(prefix))
    };
    assert!(
        has_feature_sentence("late for 100% (based on 50 non-missing values;")
            && has_feature_sentence("median 191"),
        "{:?}",
        clusters[0].features
    );
}

#[test]
fn report_keeps_cluster_count_from_before_edits() {
    let session =
        open_session(include_str!("../../samples/penguins.csv"), parse_settings("edit=split 1"))
            .run_to_completion();
    assert_eq!(
        (session.0.report().k_before_edits, session.get_clusters("recommended").sizes.len()),
        (Some(3), 4)
    );
}
