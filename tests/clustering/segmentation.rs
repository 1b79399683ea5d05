//! The segmentation workflow after the first clustering: outcomes, filters, exclusions, edits and
//! size limits.

use itertools::Itertools;
use motley_analysis::explanation::ClusterProfile;
use motley_analysis::pipeline::EditError;
use motley_analysis::session::query::{
    ExcludeRowsQuery, ExplainClustersQuery, ListRowsQuery, Query, RowFilter, RowSelection,
};
use motley_analysis::session::{Report, RunFailure};
use motley_analysis::settings::{MethodId, Settings, ValidationError};
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::presentation::{ClusterCard, Headline};
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::session::{
    TestSession, build_partition, get_method_id, iter_method_names, open_session, parse_settings,
};

const SHOP_CSV: &str = "size,kind,spent,left,seen\n1,a,10,yes,2020-01-05\n2,a,20,no,2020-02-05\n3,a,,no,2020-03-05\n4,a,30,,2020-04-05\n\
    51,b,100,yes,2021-01-05\n52,b,140,yes,\n53,\"b, c\",100,yes,2021-03-05\n";

fn get_profiles(session: &mut TestSession) -> Vec<ClusterProfile> {
    ExplainClustersQuery(session.0.report().selected_method.unwrap())
        .execute(&mut session.0)
        .unwrap()
        .clusters
        .clone()
}

fn export_csv(session: &mut TestSession) -> String {
    let mut file = Vec::new();
    ExportFormat::Csv.write_to(&mut session.0, &ExportOptions::default(), &mut file).unwrap();
    String::from_utf8(file).unwrap()
}

fn apply_settings(mut session: TestSession, settings: Settings) -> TestSession {
    session.0.apply_settings(settings);
    session.run_to_completion()
}

#[test]
fn outcomes_are_profiled_without_being_clustered() {
    let mut session = open_session(
        SHOP_CSV,
        parse_settings("k=2&method=gower&outcome=left&outcome=spent&total=spent"),
    )
    .run_to_completion();
    assert_eq!(
        session.0.get_prepared_data().unwrap().preprocessor.iter_column_names().collect_vec(),
        ["size", "seen", "kind"]
    );
    let clusters = get_profiles(&mut session);
    assert_eq!(
        ClusterCard::new(&clusters[0], &session.0.get_explanation(get_method_id("gower")).unwrap())
            .iter_outcome_sentences()
            .collect_vec(),
        [
            "Left rate: 33% (95% CI: 6% to 79%; overall: 67%)",
            "Mean spent: 20 (95% CI: -4.84 to 44.8; overall: 66.7)",
            "Total spent: 60 (15% of the overall total)"
        ]
    );
    assert_eq!(
        (clusters[1].outcomes[0].value, clusters[1].totals[0].proportion),
        (1.0, Some(0.85))
    );
}

#[test]
fn filtering_rows_equals_deleting_them() {
    let table = TableSpec {
        separation: 2.0,
        random_level_rate: 0.5,
        ..TableSpec::new_well_separated(&[90, 80, 70])
    }
    .generate_table(1);
    let remaining_table = SyntheticTable { rows: table.rows[90..].to_vec(), ..table.clone() };
    let mut filtered_session = open_session(
        table.to_csv(),
        parse_settings("all-methods&ignore=class&where.class=!=class 0"),
    )
    .run_to_completion();
    let expected_csv = export_csv(
        &mut open_session(remaining_table.to_csv(), parse_settings("all-methods&ignore=class"))
            .run_to_completion(),
    );
    let filtered_csv = export_csv(&mut filtered_session);
    assert!(filtered_csv.lines().next().unwrap().ends_with(",set_aside"));
    let excluded_row_suffix =
        format!("class 0,{}by filter", ",".repeat(iter_method_names().count()));
    assert!(filtered_csv.lines().skip(1).take(90).all(|line| line.ends_with(&excluded_row_suffix)));
    itertools::assert_equal(
        filtered_csv.lines().skip(91).map(|line| line.trim_end_matches(',')),
        expected_csv.lines().skip(1),
    );
}

#[test]
fn excluded_rows_are_matched_after_reordering() {
    let mut table = TableSpec::new_well_separated(&[50, 40, 30]).generate_table(1);
    let mut session = open_session(table.to_csv(), parse_settings("k=3&truth=class&method=famd"))
        .run_to_completion();
    let method = session.0.report().selected_method.unwrap();
    let excluded_rows = ExcludeRowsQuery::Selected(method, RowSelection::Cluster(2))
        .execute(&mut session.0)
        .unwrap();
    table.rows.reverse();
    let mut session = open_session(
        table.to_csv(),
        Settings { set_aside: excluded_rows, ..parse_settings("k=2&truth=class&method=famd") },
    )
    .run_to_completion();
    assert_eq!(session.get_partition("famd"), [(31..=70).collect_vec(), (71..=120).collect_vec()]);
    assert_eq!(export_csv(&mut session).matches("class 2,,,by hand").count(), 30);
}

/// Returns two distant clusters, the larger of which consists of two closer subclusters.
fn build_nested_csv() -> String {
    let format_row = |row: usize| {
        let (coarse_offset, fine_offset) =
            [(0, 0), (0, 0), (0, 0), (0, 30), (0, 30), (900, 0), (900, 0)][row % 7];
        let cells = [
            (coarse_offset, 11),
            (coarse_offset, 13),
            (coarse_offset, 17),
            (coarse_offset, 19),
            (fine_offset + coarse_offset, 7),
            (fine_offset + coarse_offset, 9),
        ];
        cells.map(|(center, noise)| center + row * row % noise).iter().join(",")
    };
    format!("a,b,c,d,e,f\n{}", (0..210).map(format_row).join("\n"))
}

fn find_rows_by_residue(residues: &[usize]) -> Vec<usize> {
    (0..210).filter(|row| residues.contains(&(row % 7))).map(|row| row + 1).collect()
}

#[test]
fn split_and_merge_edits_give_expected_partitions() {
    for method in ["", "&method=k-prototypes"] {
        let run_edits = |edits: &str| {
            let session =
                open_session(build_nested_csv(), parse_settings(&format!("k=2{method}{edits}")))
                    .run_to_completion();
            let method = session.0.report().selected_method.unwrap();
            let clusters = session.0.report().get_clusters(method).unwrap();
            (
                clusters.tags.join(" "),
                clusters.sizes.clone(),
                build_partition(&session.get_labels_by_id(method)),
            )
        };
        let split_partition = vec![
            find_rows_by_residue(&[0, 1, 2]),
            find_rows_by_residue(&[3, 4]),
            find_rows_by_residue(&[5, 6]),
        ];
        assert_eq!(
            run_edits("&edit=split 1"),
            ("1a 1b 2".into(), vec![90, 60, 60], split_partition)
        );
        let merged_partition =
            vec![find_rows_by_residue(&[0, 1, 2]), find_rows_by_residue(&[3, 4, 5, 6])];
        assert_eq!(
            run_edits("&edit=split 1&edit=merge 2 and 1b"),
            ("1a 1b".into(), vec![90, 120], merged_partition)
        );
    }
}

#[test]
fn split_overrides_minimum_cluster_size() {
    let session = open_session(build_nested_csv(), parse_settings("k=2&smallest=55&edit=split 2"))
        .run_to_completion();
    assert_eq!(session.get_clusters("recommended").tags, ["1", "2a", "2b"]);
}

fn get_edit_error(report: &Report) -> EditError {
    match report.find_failure() {
        Some(RunFailure::Edit(failed_edit)) => failed_edit.error,
        other => panic!("expected a failed edit, found {other:?}"),
    }
}

#[test]
fn invalid_edit_fails_without_reverting_earlier_edits() {
    let unknown_cluster = EditError::UnknownCluster {
        anchor: "1".parse().unwrap(),
        tags: ["1a", "1b", "2"].map(str::to_owned).into(),
    };
    for (edits, expected) in [
        ("edit=split 1&edit=split 1", unknown_cluster),
        ("edit=split 1&edit=merge 2 2", EditError::SameCluster),
    ] {
        let session =
            open_session(build_nested_csv(), parse_settings(&format!("k=2&method=gower&{edits}")))
                .run_to_completion();
        assert_eq!(get_edit_error(session.0.report()), expected);
        assert_eq!(session.get_clusters("gower").sizes.len(), 3);
    }
    let session =
        open_session("x\n1\n1\n1\n9\n9\n", parse_settings("k=2&edit=split 1")).run_to_completion();
    assert_eq!(get_edit_error(session.0.report()), EditError::Unsplittable);
}

#[test]
fn recommendation_enforces_minimum_cluster_size() {
    let table = TableSpec::new_well_separated(&[300, 200, 88, 12]).generate_table(1).to_csv();
    let compute_sizes = |fragment: &str| {
        let session = open_session(&table, parse_settings(&format!("truth=class&{fragment}")))
            .run_until(|_| true);
        session.get_clusters("recommended").sizes.clone()
    };
    assert_eq!(compute_sizes(""), [300, 200, 88, 12]);
    for (fragment, expected_count, min_size) in
        [("smallest=5%25", 3, 30), ("smallest=101", 2, 101), ("smallest=13&k=3", 3, 13)]
    {
        let sizes = compute_sizes(fragment);
        assert!(
            sizes.len() == expected_count && sizes[expected_count - 1] >= min_size,
            "{fragment}: {sizes:?}"
        );
    }
    assert!(compute_sizes("smallest=30%25&k=4").iter().all(|&size| size >= 180));
    assert_eq!(
        open_session(&table, parse_settings("smallest=301")).0.get_error(),
        Some(&ValidationError::MinClusterSizeTooLarge { min_size: 301, row_count: 600 })
    );
}

#[test]
fn headline_keeps_verdict_when_minimum_size_forces_one_cluster() {
    let table = TableSpec::new_well_separated(&[300, 40]).generate_table(1).to_csv();
    let session =
        open_session(table, parse_settings("truth=class&smallest=50%25")).run_to_completion();
    let sentence = Headline::new(session.0.report(), MethodId::RECOMMENDED).unwrap().sentence;
    assert_eq!(sentence, "All rows are in one group, though the table has well-separated groups.");
}

#[test]
fn unchanged_clusters_keep_their_colors() {
    let session = open_session(build_nested_csv(), parse_settings("k=2")).run_to_completion();
    assert_eq!(session.0.report().changes, None);

    let mut session = apply_settings(
        apply_settings(session, parse_settings("k=2&edit=split 1")),
        parse_settings("k=2&edit=split 1&total=a"),
    );
    let (split_clusters, changes) =
        (session.get_clusters("recommended").clone(), session.0.report().changes.clone().unwrap());
    assert_eq!(changes.transition_counts, [[90, 60, 0, 0], [0, 0, 60, 0], [0, 0, 0, 0]]);
    assert_eq!(
        (&changes.matching_clusters[..], &split_clusters.colors[..]),
        (&[None, None, Some(1)][..], &[0, 2, 1][..])
    );

    let (method, selection) = (MethodId::RECOMMENDED, RowSelection::Moved([Some(0), Some(1)]));
    let moved_rows_query = ListRowsQuery {
        method,
        selection,
        filter: RowFilter::All,
        search: String::new(),
        sort: None,
        page_index: 0,
    };
    let moved_rows = moved_rows_query.execute(&mut session.0).unwrap();
    assert_eq!((moved_rows.total_row_count, moved_rows.rows[0].row_index), (60, 3));

    let restored_session = ["k=9", "k=1", "k=2&edit=split 1"]
        .map(parse_settings)
        .into_iter()
        .fold(session, apply_settings);
    assert_eq!(restored_session.get_clusters("recommended").colors, split_clusters.colors);
}

#[test]
fn question_battery_does_not_dominate_clustering() {
    let format_row = |row: usize| match row % 4 {
        3 => format!("{},,,,", 20 + row % 50),
        _ => format!(
            "{},{}",
            20 + row % 50,
            [3, 5, 7, 11].map(|noise| row % 2 * 20 + row % noise).iter().join(",")
        ),
    };
    let text =
        format!("age,Rate: a,Rate: b,Rate: c,Rate: d\n{}", (0..200).map(format_row).join("\n"));
    let session = open_session(&text, parse_settings("as-one=Rate&ignore=Rate: d"));
    assert_eq!(session.get_sample().column_weights, [1.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0]);

    let session = open_session(&text, parse_settings("")).run_until(|_| true);
    assert_eq!(session.0.report().row_counts.mostly_empty_count, 50);
    assert!(
        session.get_partition("recommended").iter().all(|rows| rows.iter().any(|row| row % 4 != 0))
    );
}
