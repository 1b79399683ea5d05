//! Tests that cluster names, edits and projects are matched to their rows again after a change, or
//! are reported as not applied.

use itertools::Itertools;
use motley_analysis::formats::link;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::{Notice, Project, Session};
use motley_analysis::settings::{MethodId, Settings};
use motley_report::export::ExportFormat;
use motley_report::presentation::collect_clustering_notices;
use motley_report::text::generate_cluster_names;
use motley_table::read::SourceTable;
use motley_test_support::assert_has_notice;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};

const CUSTOMERS_CSV: &str = include_str!("../../samples/invented-customers.csv");
const CLUSTER_NAMES: [&str; 4] = ["Students", "Families", "Pensioners", "Commuters"];
const SELECTED_METHOD: MethodId = MethodId::RECOMMENDED;

fn create_finished_session(
    table: &str,
    settings: Settings,
    project: Option<Project>,
) -> TestSession {
    let source_table = SourceTable::from_bytes(table.as_bytes(), &settings.read).unwrap();
    TestSession(Session::with_project(
        source_table,
        settings,
        project,
        ComputationGoal::SELECTED_CLUSTERING,
        generate_cluster_names,
    ))
    .run_to_completion()
}

fn list_cluster_names(session: &mut TestSession) -> Vec<String> {
    let explanation = session.0.get_explanation(SELECTED_METHOD).unwrap();
    explanation.clusters.iter().map(|cluster| cluster.name.clone()).collect()
}

fn create_named_customer_session() -> TestSession {
    let names =
        (1..).zip(CLUSTER_NAMES).map(|(tag, name)| format!("rename={tag}={name}")).join("&");
    create_finished_session(CUSTOMERS_CSV, parse_settings(&names), None)
}

#[test]
fn names_are_restored_when_clusters_reappear() {
    let mut session =
        create_named_customer_session().with_changed_settings(|settings| settings.k = Some(2));
    assert_has_notice!(collect_clustering_notices(&session.0), Notice::UnmatchedChanges { .. });
    session = session
        .with_changed_settings(|settings| settings.k = Some(3))
        .with_changed_settings(|settings| settings.k = None);
    assert_eq!(list_cluster_names(&mut session), CLUSTER_NAMES);
    session = session.with_changed_settings(|current_settings| {
        current_settings.edits = parse_settings("edit=merge 1 and 2&edit=split 3").edits
    });
    assert_eq!(
        session.get_clusters("recommended").custom_names,
        [None, None, None, Some(CLUSTER_NAMES[3].to_owned())]
    );
    assert_eq!(
        list_cluster_names(&mut session.with_changed_settings(|settings| settings.edits.clear())),
        CLUSTER_NAMES
    );
}

#[test]
fn annotations_and_edits_transfer_only_to_updated_table() {
    let mut session = create_named_customer_session()
        .with_changed_settings(|settings| settings.edits.push("merge 3 and 4".parse().unwrap()));
    let (saved_settings, original_labels): (Settings, _) =
        (session.save_and_load(ExportFormat::Settings), session.get_labels("recommended"));
    let removed_rows =
        original_labels.iter().positions(|&label| label == Some(0)).take(150).collect_vec();
    let remaining_lines = CUSTOMERS_CSV
        .lines()
        .enumerate()
        .filter(|(line, _)| !removed_rows.contains(&line.wrapping_sub(1)));
    let updated_session = create_finished_session(
        &remaining_lines.map(|(_, text)| text).join("\n"),
        saved_settings.clone(),
        None,
    );
    let clusters = updated_session.get_clusters("recommended");
    let students_index = clusters
        .custom_names
        .iter()
        .position(|name| name.as_deref() == Some(CLUSTER_NAMES[0]))
        .unwrap();
    assert_eq!((clusters.sizes.len(), clusters.colors[students_index]), (3, 0));
    assert!(
        students_index > 0
            && clusters.sizes[students_index]
                .abs_diff(session.get_clusters("recommended").sizes[0] - 150)
                < 5
    );

    let unrelated_session =
        create_finished_session(include_str!("../../samples/penguins.csv"), saved_settings, None);
    assert!(unrelated_session.get_clusters("recommended").custom_names.iter().all(Option::is_none));
    assert_has_notice!(
        collect_clustering_notices(&unrelated_session.0),
        Notice::UnmatchedChanges { names, edits }
            if names.contains(&("1".to_owned(), "Students".to_owned()))
                && edits.iter().any(|edit| edit.to_string() == "merge 3 and 4")
    );
}

#[test]
fn generated_names_after_change_match_fresh_run() {
    let new_settings = parse_settings("where.owns_home==yes&outcome=age");
    let mut session = create_finished_session(CUSTOMERS_CSV, Settings::default(), None);
    list_cluster_names(&mut session);
    assert_eq!(
        list_cluster_names(
            &mut session.with_changed_settings(|settings| *settings = new_settings.clone())
        ),
        list_cluster_names(&mut create_finished_session(CUSTOMERS_CSV, new_settings, None))
    );
}

#[test]
fn serialized_settings_preserve_names_of_shown_method() {
    let mut session = open_session(
        CUSTOMERS_CSV,
        parse_settings("method=gower,famd&k=4&shown=famd&rename.famd=2=Mine"),
    )
    .run_to_completion();
    let link_settings = link::parse_settings(
        &link::build_link(&session.0.build_anchored_settings(), Some("customers")).fragment,
    );
    for settings in [link_settings.unwrap(), session.save_and_load(ExportFormat::Settings)] {
        assert_eq!(settings.shown, Some(get_method_id("famd")));
        assert_eq!(
            open_session(CUSTOMERS_CSV, settings)
                .run_to_completion()
                .get_clusters("famd")
                .custom_names[1]
                .as_deref(),
            Some("Mine")
        );
    }
    assert!(
        !link::build_link(&session.0.build_anchored_settings(), None).fragment.contains("Mine")
    );
}

#[test]
fn project_keeps_saved_clusters_when_refit_differs() {
    let mut session =
        create_finished_session(CUSTOMERS_CSV, parse_settings("k=3&edit=split 1"), None);
    // Simulates a later release, in which the saved settings no longer reproduce the model's
    // clusters.
    let project = Project {
        settings: parse_settings("seed=5"),
        ..session.save_and_load(ExportFormat::Project)
    };
    let reopened_session =
        create_finished_session(CUSTOMERS_CSV, project.settings.clone(), Some(project));
    assert!(reopened_session.0.report().edit_log.loaded_model_ari.is_some());
    assert_eq!(
        reopened_session.get_cluster_tags(SELECTED_METHOD),
        session.get_cluster_tags(SELECTED_METHOD)
    );
    let edited_session = reopened_session
        .with_changed_settings(|settings| settings.edits.push("merge 1a and 1b".parse().unwrap()));
    assert_eq!(edited_session.get_clusters("recommended").tags, ["1a", "2", "3"]);
    assert!(
        edited_session
            .with_changed_settings(|settings| (settings.k, settings.edits) = (Some(2), Vec::new()))
            .0
            .report()
            .edit_log
            .loaded_model_ari
            .is_none()
    );
}
