//! Tests for applying a saved model's survival outcome, column roles and row weights to a second
//! table.

use itertools::Itertools;
use motley_analysis::session::query::Query;
use motley_analysis::session::{DroppedRole, Notice, RoleError};
use motley_analysis::settings::{InvalidWeight, RowWeightError, SurvivalError};
use motley_cluster::model::SavedModel;
use motley_report::presentation::{ReplicationQuery, collect_clustering_notices, tables};
use motley_report::text::Describe;
use motley_table::line_numbers::LineNumbers;
use motley_test_support::assert_has_notice;
use motley_test_support::assertions::assert_all_close;
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};

use crate::models::{open_with_model, predict_table, save_and_load_model};

fn fit_model(table: &str, fragment: &str) -> SavedModel {
    save_and_load_model(
        &mut open_session(table, parse_settings(&format!("method=famd&{fragment}")))
            .run_to_completion(),
        get_method_id("famd"),
    )
}

/// Returns the event count of the survival outcome of `session`, or `Err` with the reason that the
/// outcome is unavailable.
fn count_events(session: &TestSession) -> Result<usize, RoleError> {
    assert_eq!(session.0.get_error(), None);
    let reason =
        collect_clustering_notices(&session.0).into_iter().find_map(|notice| match notice {
            Notice::SurvivalDropped(reason) => Some(reason),
            _ => None,
        });
    match &session.0.dataset().data_selection.survival_data {
        Some(survival_data) => {
            assert_eq!(reason, None);
            Ok(survival_data
                .observations
                .iter()
                .flatten()
                .filter(|(_, had_event)| *had_event)
                .count())
        }
        None => Err(reason.unwrap()),
    }
}

#[test]
fn cohort_reports_survival_or_unavailability_reason() {
    let trial = include_str!("../../samples/invented-trial.csv");
    let model = fit_model(trial, "k=3&survival=follow_up_days,death=1");
    let read_cohort = |name: &str| read_case_file(&format!("faults/cohort-{name}.csv"));
    let yes_no_csv = String::from_utf8(read_cohort("yes-no")).unwrap();
    let expected = yes_no_csv.lines().filter(|line| line.ends_with(",yes")).count();
    for name in ["yes-no", "upper-case"] {
        let mut session = open_with_model(&model, read_cohort(name)).run_to_completion();
        assert_eq!(count_events(&session), Ok(expected));
        let table = ReplicationQuery.execute(&mut session.0).unwrap().table;
        assert!(table.rows[1].0.starts_with("Survival at"), "{name}");
    }
    let mut session = open_with_model(&model, read_cohort("no-events")).run_to_completion();
    let reason = count_events(&session).unwrap_err();
    assert!(matches!(reason, RoleError::Survival(SurvivalError::NoEvents { .. })), "{reason:?}");
    assert_eq!(
        ReplicationQuery.execute(&mut session.0).unwrap().findings[0],
        Notice::SurvivalDropped(reason).describe()
    );
}

/// Builds a CSV table of 12 rows in two clusters. `headers` names the last two columns, and the
/// last cycles through the space-separated `values`.
fn build_cohort_table(headers: &str, values: &str) -> String {
    let rows = (0..12).zip(values.split(' ').cycle());
    let mut rows =
        rows.map(|(row, value)| format!("{},{},{value}", row / 6 * 50 + row, 30 + row * 7 % 11));
    format!("x,{headers}\n{}\n", rows.join("\n"))
}

#[test]
fn event_is_matched_only_where_unambiguous() {
    let to_strings = |values: &str| values.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let create_column_name = || "STATUS".to_owned();
    let create_unmatched_error = |level: &str, values| {
        RoleError::Survival(SurvivalError::UnmatchedEventLevel {
            column: create_column_name(),
            level: level.to_owned(),
            values: to_strings(values),
        })
    };
    let recoded_error = SurvivalError::RecodedEvents {
        column: create_column_name(),
        values: to_strings("1 2"),
        fitted_values: to_strings("0 1"),
    };
    let no_events_error =
        SurvivalError::NoEvents { column: create_column_name(), values: to_strings("alive") };
    for (training_values, event, new_values, expected) in [
        ("1 0 0", "1", "TRUE FALSE FALSE", Ok(4)),
        ("yes no no", "yes", "1 0 0", Ok(4)),
        ("yes no no", "no", "1 0 0", Ok(8)),
        ("dead alive", "dead", "DEAD Censored Censored", Ok(4)),
        ("0 1 2", "1,2", "1 0 0", Ok(4)),
        ("0 1", "1", "0 1 2", Ok(4)),
        ("0 1", "1", "1 2", Err(RoleError::Survival(recoded_error))),
        ("1 2", "1", "yes no", Err(create_unmatched_error("1", "no yes"))),
        ("1 2", "2", "0 1", Err(create_unmatched_error("2", "0 1"))),
        ("dead alive", "dead", "died alive", Err(create_unmatched_error("dead", "alive died"))),
        ("dead alive", "dead", "alive", Err(RoleError::Survival(no_events_error))),
        ("0 1", "1", "", Err(RoleError::EmptyColumn(create_column_name()))),
    ] {
        let fragment = format!("k=2&survival=follow_up,status={event}");
        let model = fit_model(&build_cohort_table("follow_up,status", training_values), &fragment);
        let session = open_with_model(&model, build_cohort_table("Follow Up,STATUS", new_values));
        assert_eq!(count_events(&session), expected, "{training_values} to {new_values}");
    }
}

#[test]
fn unusable_roles_are_dropped_with_a_notice() {
    let create_column_name = || "z".to_owned();
    let get_lines = |first_line| LineNumbers::new((first_line..14).step_by(3)).unwrap();
    let negative_times =
        SurvivalError::NegativeTimes { column: create_column_name(), lines: get_lines(2) };
    let missing_weights = RowWeightError::InvalidValues(InvalidWeight::Missing, get_lines(3));
    for (fragment, headers, values, expected) in [
        (
            "survival=y,z=1",
            "y,other",
            "1 2",
            Notice::SurvivalDropped(RoleError::MissingColumn(create_column_name())),
        ),
        (
            "survival=z,y=30",
            "y,z",
            "-1 5 9",
            Notice::SurvivalDropped(RoleError::Survival(negative_times)),
        ),
        (
            "row-weights=z",
            "y,z",
            "1  2",
            Notice::WeightsDropped(RoleError::InvalidWeights {
                column: create_column_name(),
                error: missing_weights,
            }),
        ),
        (
            "outcome=z",
            "y,other",
            "1 2",
            Notice::RoleDropped {
                role: DroppedRole::Outcome,
                reason: RoleError::MissingColumn(create_column_name()),
            },
        ),
        (
            "total=z&ignore=z",
            "y,z",
            "a b",
            Notice::RoleDropped {
                role: DroppedRole::Total,
                reason: RoleError::NonNumericColumn(create_column_name()),
            },
        ),
    ] {
        let model = fit_model(&build_cohort_table("y,z", "1 2.5 4"), &format!("k=2&{fragment}"));
        let session =
            open_with_model(&model, build_cohort_table(headers, values)).run_to_completion();
        assert_eq!(collect_clustering_notices(&session.0)[0], expected, "{fragment}");
    }
}

#[test]
fn table_with_fewer_rows_than_clusters_opens() {
    let table = build_cohort_table("y,z", "1 2.5 4");
    let two_rows = table.lines().step_by(7).chain(table.lines().skip(1).take(1)).join("\n");
    let session = open_with_model(&fit_model(&table, "k=3"), two_rows).run_to_completion();
    assert_eq!(session.get_clusters("famd").sizes, [1, 1]);
}

#[test]
fn outcome_is_compared_across_spellings() {
    let model = fit_model(&build_cohort_table("y,smokes", "yes no no"), "k=2&outcome=smokes");
    let mut session =
        open_with_model(&model, build_cohort_table("y,SMOKES", "1 0")).run_to_completion();
    let lines =
        ReplicationQuery.execute(&mut session.0).unwrap().table.iter_text_rows().collect_vec();
    assert_eq!(lines[2][..2], ["SMOKES: 1", "33% → 50%"]);
}

#[test]
fn weighted_model_compares_weighted_proportions() {
    // The first six rows form one cluster, with weight 6 of 24 in the training table and 24 of 30
    // in the new table.
    let mut model = fit_model(
        &build_cohort_table("y,w", "1 1 1 1 1 1 3 3 3 3 3 3"),
        "k=2&ignore=y&row-weights=w",
    );
    let new_table = build_cohort_table("y,W", "4 4 4 4 4 4 1 1 1 1 1 1");
    let predictions = predict_table(&model, &new_table);
    let cluster_index = usize::from(predictions.get_cluster_numbers()[0].unwrap() - 1);
    assert_all_close(&predictions.summary.compute_proportions(cluster_index), &[0.8, 0.25]);
    let mut session = open_with_model(&model, &new_table).run_to_completion();
    let table = ReplicationQuery.execute(&mut session.0).unwrap().table;
    assert!(table.rows[0].1.iter().any(|cell| cell.text == "6 (25%) → 6 (80%)"));

    let mut merged_summary = predictions.summary.clone();
    merged_summary.merge_batch(predict_table(&model, build_cohort_table("y,w", "1")).summary);
    assert_all_close(&merged_summary.compute_proportions(cluster_index), &[30.0 / 42.0, 0.25]);

    let unweighted_predictions = predict_table(&model, build_cohort_table("y,other", "1"));
    assert_all_close(
        &unweighted_predictions.summary.compute_proportions(cluster_index),
        &[0.5, 0.25],
    );
    assert_has_notice!(unweighted_predictions.summary.notices, Notice::WeightsDropped(_));
    let headers = tables::build_prediction_table(&unweighted_predictions.summary)
        .iter_text_rows()
        .next()
        .unwrap();
    assert_eq!(headers[2..], ["Share now", "Weighted share when fitted"]);

    // Models saved before format version 4 have no cluster weights.
    for cluster in &mut model.clusters {
        cluster.weight = None;
    }
    let predictions = predict_table(&model, &new_table);
    assert_all_close(&predictions.summary.compute_proportions(cluster_index), &[0.5, 0.5]);
    assert_has_notice!(predictions.summary.notices, Notice::FittedWeightsUnknown);
}
