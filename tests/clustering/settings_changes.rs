//! Session behavior when the user changes settings, selections or the input file.

use itertools::Itertools;
use motley_analysis::session::query::{ExcludeRowsQuery, Query, RowSelection};
use motley_analysis::session::{OpenMode, OpenRequest, Session};
use motley_analysis::settings::{Role, Settings, ValidationError};
use motley_report::text::generate_cluster_names;
use motley_table::read::BUILT_IN_READER;
use motley_test_support::generator::TableSpec;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};

fn open_three_clusters(fragment: &str) -> TestSession {
    open_session(
        TableSpec::new_well_separated(&[50, 40, 30]).generate_table(1).to_csv(),
        parse_settings(fragment),
    )
}

fn open_in_mode(text: &str, fragment: &str, mode: OpenMode) -> Result<Session, ValidationError> {
    let (file_name, checkpoints) = Default::default();
    let request = OpenRequest { file_name, mode, settings: parse_settings(fragment), checkpoints };
    request
        .read_table(text.as_bytes(), None, BUILT_IN_READER)?
        .start_session(generate_cluster_names)
}

#[test]
fn assigning_role_replaces_previous_role() {
    let mut settings = parse_settings("truth=class&outcome=other");
    Role::Outcome.assign_to_column("class", &mut settings);
    assert_eq!(settings, parse_settings("outcome=other&outcome=class"));
}

#[test]
fn rereading_keeps_settings_of_remaining_columns() {
    let fragment = "k=2&weight.b=2&truth=c&where.d==1";
    let session = open_in_mode("a,b\n5,x\n2,y\n9,x", fragment, OpenMode::Reread(Vec::new()));
    assert_eq!(session.unwrap().settings(), &parse_settings("k=2&weight.b=2"));
}

#[test]
fn lasso_exclusion_covers_unsampled_rows() {
    let table = TableSpec::new_well_separated(&[9_000, 5_000]).generate_table(1).to_csv();
    let mut session = open_session(table, parse_settings("truth=class")).run_until(|_| true);
    let points = session
        .get_clusters("recommended")
        .predictions
        .iter()
        .positions(|prediction| prediction.cluster == 1);
    let lasso = RowSelection::Points(points.map(|point| point as u32).collect());
    let rows = ExcludeRowsQuery::Selected(get_method_id("recommended"), lasso)
        .execute(&mut session.0)
        .unwrap();
    assert!(session.0.dataset().find_rows(&rows).len().abs_diff(5_000) < 10);
}

#[test]
fn enabling_all_or_no_methods_restores_defaults() {
    let mut all_methods = Settings::default();
    all_methods.switch_method(get_method_id("famd"), false);
    assert!(
        !all_methods.runs(get_method_id("famd"))
            && all_methods.runs(get_method_id("recommended"))
            && all_methods.runs(get_method_id("gower"))
    );
    all_methods.switch_method(get_method_id("famd"), true);
    let mut single_method = parse_settings("method=gower");
    single_method.switch_method(get_method_id("gower"), false);
    assert_eq!([all_methods, single_method], [Settings::default(), Settings::default()]);
}

#[test]
fn invalid_table_opens_unless_replacing_another() {
    let open_and_get_error = |text, fragment, mode| {
        open_in_mode(text, fragment, mode).map(|session| session.get_error().cloned())
    };
    let identical_rows = "a,b\n1,x\n1,x\n1,x";
    assert_eq!(
        open_and_get_error(identical_rows, "", OpenMode::First),
        Ok(Some(ValidationError::AllRowsIdentical))
    );
    assert_eq!(
        open_and_get_error(identical_rows, "", OpenMode::Replace),
        Err(ValidationError::AllRowsIdentical)
    );
    assert_eq!(
        open_and_get_error("a,b\n5,x\n2,y\n9,x", "truth=earlier", OpenMode::Replace),
        Ok(None)
    );
}

#[test]
fn selection_yields_mask_of_points() {
    let session = open_three_clusters("truth=class&k=3&method=gower").run_to_completion();
    let find_selected_points = |selection: RowSelection| {
        let selection_mask = selection.select_points(session.get_clusters("gower"), None)?;
        Some(selection_mask.iter().positions(|&is_selected| is_selected).collect_vec())
    };
    assert_eq!(find_selected_points(RowSelection::All), None);
    assert_eq!(find_selected_points(RowSelection::Points(vec![3, 8])), Some(vec![3, 8]));
    assert_eq!(find_selected_points(RowSelection::Cluster(2)).unwrap().len(), 30);
}
