//! The content of the overview screen and of the table of scores by k.

use std::iter::chain;

use itertools::Itertools;
use motley_analysis::explanation::ProfileStatistic;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::Session;
use motley_analysis::session::query::{GetClusterFlowQuery, Query};
use motley_report::text::generate_cluster_names;
use motley_table::name_words::split_name_words;
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::assertions::assert_close;
use motley_test_support::generator::TableSpec;
use motley_test_support::paths::{find_real_tables, get_dataset_path};
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};

fn run_session(table: impl AsRef<[u8]>, fragment: &str, goal: ComputationGoal) -> TestSession {
    let source_table = SourceTable::from_bytes(table.as_ref(), &ReadOptions::default()).unwrap();
    TestSession(Session::new(source_table, parse_settings(fragment), goal, generate_cluster_names))
        .run_to_completion()
}

#[test]
fn scores_by_k_match_fixed_k_runs() {
    let table = TableSpec::new_well_separated(&[90, 60, 50]).generate_table(1).to_csv();
    let mut automatic_k_session = run_session(&table, "ignore=class", ComputationGoal::ALL);
    for k in [2, 3] {
        let fixed_k_session = open_session(&table, parse_settings(&format!("ignore=class&k={k}")))
            .run_to_completion();
        let scores = automatic_k_session
            .0
            .report()
            .scores_over_k
            .iter()
            .find(|scores| scores.k == k)
            .unwrap();
        assert_close(scores.silhouette.unwrap(), fixed_k_session.get_silhouette("recommended"));
        let min_size = *fixed_k_session.get_clusters("recommended").sizes.iter().min().unwrap();
        assert_close(scores.smallest.unwrap(), min_size as f64 / 200.0);
    }
    let stages = GetClusterFlowQuery.execute(&mut automatic_k_session.0).unwrap();
    assert_eq!([stages[0].k, stages[1].k], [2, 3]);
    for (stage, next_stage) in stages.iter().tuple_windows() {
        for (index, cluster) in stage.clusters.iter().enumerate() {
            assert_eq!(
                cluster.size,
                next_stage
                    .clusters
                    .iter()
                    .map(|next_cluster| next_cluster.inflow_counts[index])
                    .sum::<usize>()
            );
        }
    }
}

#[test]
fn rating_profile_shows_mean_and_top_two_box() {
    let format_row =
        |row: usize| format!("{},{}\n", row / 10 * 100 + row, [1, 2, 2, 4, 5][row % 5]);
    let table = format!("size,satisfaction\n{}", (0..20).map(format_row).join(""));
    let mut session = open_session(table, parse_settings("k=1&method=famd")).run_to_completion();
    let explanation = session.0.get_explanation(get_method_id("famd")).unwrap();
    let rating = explanation.columns.iter().find(|column| column.name == "satisfaction").unwrap();
    let (statistic, cell) = (&rating.lines[0].statistic, rating.lines[0].cells[0]);
    assert_eq!(*statistic, ProfileStatistic::Rating);
    assert_eq!((cell.value, cell.top_two_proportion), (Some(2.8), Some(0.4)));
}

#[test]
fn answer_setting_selects_method() {
    let table = TableSpec::new_well_separated(&[40, 30]).generate_table(1).to_csv();
    let session =
        run_session(table, "ignore=class&answer=k-modes", ComputationGoal::SELECTED_CLUSTERING);
    assert_eq!(session.0.report().selected_method, Some(get_method_id("k-modes")));
}

#[test]
fn short_cluster_names_have_distinct_word_sets() {
    let dataset_names = ["invented-customers.csv", "invented-patients.csv", "invented-survey.csv"];
    let real_tables = find_real_tables(&[
        "exports/gforms_buying.csv",
        "exports/personality.sav",
        "wild/StarWars.csv",
    ]);
    for path in chain(dataset_names.map(get_dataset_path), real_tables) {
        let table = std::fs::read(path).unwrap();
        let mut session =
            run_session(table, "k=8&method=famd", ComputationGoal::SELECTED_CLUSTERING);
        let explanation = session.0.get_explanation(get_method_id("famd")).unwrap();
        let names = explanation.clusters.iter().map(|cluster| &cluster.name).collect_vec();
        assert!(names.iter().all(|name| name.chars().count() <= 60), "{names:?}");
        let collect_sorted_words =
            |name: &&String| split_name_words(name).into_iter().sorted().collect_vec();
        assert!(names.iter().map(collect_sorted_words).all_unique(), "{names:?}");
    }
}
