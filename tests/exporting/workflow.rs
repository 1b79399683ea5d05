//! Property tests over random sequences of user actions. After each action, every export must match
//! the displayed result, and every custom cluster name must be retained and refer to the same rows.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::session::query::{
    ExcludeRowsQuery, ListRowsQuery, ProfileSelectionQuery, Query, RowFilter, RowSelection,
};
use motley_analysis::session::{
    HistoryDirection, Project, UndoStack, predict_rows, prepare_prediction_table,
};
use motley_analysis::settings::{Edit, Settings};
use motley_cluster::model::SavedModel;
use motley_report::export::{CopyRowsQuery, ExportFormat, SqlDialect};
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::archives::{build_zip, extract_text};
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::session::{get_method_id, parse_settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::simulated_page::{SimulatedPage, SourceFiles};

const MAIN_SHEET_NAME: &str = "main.csv";
const OTHER_SHEET_NAME: &str = "other.csv";

#[derive(Clone, Debug)]
enum UserAction {
    ChangeSettings(&'static str),
    SetMethod(&'static str),
    Rename(usize),
    Split(usize),
    Merge(usize, usize),
    NavigateHistory(HistoryDirection),
    UpdateFile(FileUpdate),
    VisitOtherSheet,
    /// Saves this export, opens an unrelated table, and then opens the saved file.
    Reopen(ExportFormat),
    Lasso(usize),
}

#[derive(Clone, Copy, Debug)]
enum FileUpdate {
    EditCell,
    AddColumn,
    EditColumn,
    AppendRows,
}

fn generate_actions(count: usize) -> impl Strategy<Value = Vec<UserAction>> {
    use FileUpdate::*;
    use prop::sample::select;
    let changes = vec!["", "k=2", "k=3", "k=5", "seed=1", "where.number_0=<60", "total=number_1"];
    let action = prop_oneof![
        2 => select(changes).prop_map(UserAction::ChangeSettings),
        1 => select(vec!["recommended", "k-modes", "famd"]).prop_map(UserAction::SetMethod),
        3 => (0..9_usize).prop_map(UserAction::Rename),
        1 => (0..9_usize).prop_map(UserAction::Split),
        1 => (0..9_usize, 0..9_usize).prop_map(|(a, b)| UserAction::Merge(a, b)),
        2 => select(vec![HistoryDirection::Undo, HistoryDirection::Undo, HistoryDirection::Redo]).prop_map(UserAction::NavigateHistory),
        2 => select(vec![EditCell, AddColumn, EditColumn, AppendRows]).prop_map(UserAction::UpdateFile),
        1 => Just(UserAction::VisitOtherSheet),
        2 => select(vec![ExportFormat::Settings, ExportFormat::Project, ExportFormat::Model]).prop_map(UserAction::Reopen),
        1 => (2..9_usize).prop_map(UserAction::Lasso),
    ];
    prop::collection::vec(action, count)
}

/// The displayed result: each row's cluster tag and name, and each cluster's color index.
#[derive(Clone)]
struct DisplayedResult {
    rows: Vec<[String; 2]>,
    colors: Vec<usize>,
}

/// An entry of the undo history, with the result that the test expects after restoring it.
#[derive(Clone)]
struct HistoryState {
    source: SourceFiles,
    settings: Settings,
    table: SyntheticTable,
    displayed_result: DisplayedResult,
    /// Maps each custom name to the rows of the cluster that received it, and to all rows that were
    /// clustered at that time.
    named_rows: BTreeMap<String, [BTreeSet<usize>; 2]>,
}

impl DisplayedResult {
    fn find_rows(&self, name: &str) -> BTreeSet<usize> {
        self.rows.iter().positions(|[_, row_name]| row_name == name).collect()
    }

    fn find_clustered_rows(&self) -> BTreeSet<usize> {
        self.rows.iter().positions(|[tag, _]| !tag.is_empty()).collect()
    }
}

/// Creates a ZIP archive of `table` and an unrelated table, which the page treats as the sheets of
/// a workbook.
fn create_file(table: &SyntheticTable) -> SourceFiles {
    let unrelated_table = TableSpec {
        numeric_count: 1,
        categorical_count: 1,
        ..TableSpec::new_well_separated(&[30, 20])
    }
    .generate_table(2);
    SourceFiles::new(
        "tables.zip",
        build_zip(&[
            (OTHER_SHEET_NAME, unrelated_table.to_csv()),
            (MAIN_SHEET_NAME, table.to_csv()),
        ]),
    )
}

fn update_table(table: &mut SyntheticTable, update: FileUpdate, step: usize) {
    match update {
        FileUpdate::EditCell => table.rows[step][0] = table.rows[step + 1][0].clone(),
        FileUpdate::AddColumn => {
            table.header.push(format!("added_{step}"));
            for (index, row) in table.rows.iter_mut().enumerate() {
                row.push(format!("{}.5", index * 37 % (11 + step)));
            }
        }
        FileUpdate::EditColumn => {
            for row in &mut table.rows {
                row[2] += "1";
            }
        }
        FileUpdate::AppendRows => {
            let mut rows = table.rows.iter().step_by(7).cloned().collect_vec();
            for row in &mut rows {
                row[1] += "3";
            }
            table.rows.extend(rows);
        }
    }
}

fn read_labels(file: &[u8]) -> Vec<[String; 2]> {
    let source_table = SourceTable::from_bytes(file, &ReadOptions::default()).unwrap();
    let columns = ["cluster", "group_name"].map(|name| source_table.find_column(name).unwrap());
    (0..source_table.row_count())
        .map(|row| columns.map(|column| source_table.get_cell(row, column).to_owned()))
        .collect()
}

/// Returns the text of `file`, or of all its XML parts if it is an Office file, with `&lt;`, `&gt;`
/// and `&amp;` unescaped.
fn read_text(file: &[u8]) -> String {
    extract_text(file).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// Asserts that every export of `page` matches the displayed result, and returns that result.
fn check_exports(page: &mut SimulatedPage, table: &SyntheticTable) -> DisplayedResult {
    let method = page.get_selected_method();
    let explanation = page.session.get_explanation(method).unwrap();
    let clusters = page.get_clusters().clone();
    let labels = page
        .session
        .get_assignment(method)
        .unwrap()
        .collect_row_labels(page.session.get_prepared_data().unwrap());
    let describe_cluster = |label: u16| {
        let cluster = &explanation.clusters[usize::from(label)];
        [cluster.tag.clone(), cluster.name.clone()]
    };
    let rows =
        labels.iter().map(|label| label.map(describe_cluster).unwrap_or_default()).collect_vec();
    assert!(read_labels(&page.export_bytes(ExportFormat::Csv)) == rows, "CSV");

    let model = SavedModel::from_json(&page.export_bytes(ExportFormat::Model)).unwrap();
    assert!(Project::from_json(&page.export_bytes(ExportFormat::Project)).unwrap().model == model);
    let saved_clusters =
        model.clusters.iter().map(|cluster| (&cluster.name, cluster.size, cluster.color));
    let displayed_clusters = explanation.clusters.iter().zip(&clusters.colors);
    assert!(saved_clusters.eq(displayed_clusters.map(|(cluster, &color)| (
        &cluster.name,
        cluster.size,
        Some(color)
    ))));
    let source_table =
        SourceTable::from_bytes(table.to_csv().as_bytes(), &ReadOptions::default()).unwrap();
    let predictions =
        predict_rows(&model, &prepare_prediction_table(&model, source_table, None).unwrap())
            .unwrap();
    let mut pairs = labels.iter().zip(&predictions.predictions);
    assert!(pairs.all(|(label, prediction)| label.is_none_or(|label| label == prediction.cluster)));

    // The remaining exports are slow for a large table and do not depend on the subsample, so they
    // are skipped for subsampled tables.
    if !page.session.get_prepared_data().unwrap().is_sampled() {
        assert!(read_labels(&page.export_bytes(ExportFormat::Workbook)) == rows, "workbook");
        let sql = ExportFormat::Sql(SqlDialect::Sqlite);
        for export_format in [
            ExportFormat::ByGroup,
            ExportFormat::Deck,
            ExportFormat::Report,
            ExportFormat::Crosstabs,
            sql,
        ] {
            let text = read_text(&page.export_bytes(export_format));
            let unsuppressed_clusters =
                explanation.clusters.iter().filter(|cluster| cluster.size >= 5);
            for cluster in unsuppressed_clusters {
                assert!(text.contains(&cluster.name), "{export_format:?} lacks {}", cluster.name);
            }
        }
    }
    DisplayedResult { rows, colors: clusters.colors }
}

/// Selects every `stride`-th point, and asserts that the selection's profile, row list, copied rows
/// and exclusion all cover the same rows.
fn check_lasso_selection(page: &mut SimulatedPage, stride: usize) {
    let (method, point_count) = (page.get_selected_method(), page.get_clusters().predictions.len());
    let selection = RowSelection::Points((0..point_count as u32).step_by(stride).collect());
    let session = &mut page.session;
    let profile = ProfileSelectionQuery(method, selection.clone()).execute(session).unwrap();
    let excluded_rows =
        ExcludeRowsQuery::Selected(method, selection.clone()).execute(session).unwrap();
    let search = String::new();
    let rows_query = ListRowsQuery {
        method,
        selection,
        filter: RowFilter::All,
        search,
        sort: None,
        page_index: 0,
    };
    let (row_count, rows) = rows_query.find_first_rows(session, usize::MAX).unwrap();
    assert_eq!(session.dataset().find_rows(&excluded_rows), rows);
    assert_eq!(profile.clusters[0].size, row_count);
    assert_eq!(CopyRowsQuery(rows_query).execute(session).unwrap().lines().count(), row_count + 1);
    let expected =
        session.get_prepared_data().unwrap().row_counts.clustered_count as f64 / stride as f64;
    assert!(
        (row_count as f64 / expected - 1.0).abs() < 0.1,
        "{row_count} rows, expected about {expected}"
    );
}

/// Applies `action` to `page`, and returns whether the displayed result must remain unchanged.
fn apply_action(
    page: &mut SimulatedPage,
    state: &mut HistoryState,
    action: &UserAction,
    step: usize,
) -> bool {
    let (method, cluster_count) = (page.get_selected_method(), state.displayed_result.colors.len());
    let mut get_cluster_ref =
        |cluster: usize| page.session.create_anchor(method, cluster % cluster_count).unwrap();
    let edit = match *action {
        UserAction::Split(cluster) => Some(Edit::Split(get_cluster_ref(cluster))),
        UserAction::Merge(a, b) if a % cluster_count != b % cluster_count => {
            Some(Edit::Merge(get_cluster_ref(a), get_cluster_ref(b)))
        }
        _ => None,
    };
    match *action {
        UserAction::ChangeSettings(fragment) => {
            let Settings { k, seed, filters, totals, .. } = parse_settings(fragment);
            page.update_settings(|current_settings| {
                *current_settings =
                    Settings { k, seed, filters, totals, ..current_settings.clone() }
            });
        }
        UserAction::SetMethod(name) if page.session.settings().runs(get_method_id(name)) => {
            page.update_settings(|settings| settings.set_answer(get_method_id(name)));
            assert_eq!(page.get_selected_method(), get_method_id(name));
        }
        UserAction::Rename(cluster) => {
            let (name, cluster) = (format!("Typed {step}"), cluster % cluster_count);
            if let Some(replaced_name) = &page.get_clusters().custom_names[cluster] {
                state.named_rows.remove(replaced_name);
            }
            page.rename_cluster(cluster, &name);
            assert_eq!(page.get_clusters().custom_names[cluster].as_ref(), Some(&name));
            let tag = &page.get_clusters().tags[cluster];
            let rows = state
                .displayed_result
                .rows
                .iter()
                .positions(|[row_tag, _]| row_tag == tag)
                .collect();
            state.named_rows.insert(name, [rows, state.displayed_result.find_clustered_rows()]);
        }
        UserAction::Split(_) | UserAction::Merge(..) => {
            page.update_settings(|settings| settings.edits.extend(edit))
        }
        UserAction::UpdateFile(update) => {
            let names = page.list_custom_names();
            update_table(&mut state.table, update, step);
            assert_eq!(page.drop_table(create_file(&state.table)), Ok(true));
            let retained_names = page.list_custom_names();
            assert!(
                names.iter().all(|name| retained_names.contains(name)),
                "{names:?} {retained_names:?}"
            );
        }
        UserAction::VisitOtherSheet => {
            for sheet in [OTHER_SHEET_NAME, MAIN_SHEET_NAME] {
                page.reread_table(ReadOptions {
                    sheet: Some(sheet.to_owned()),
                    ..Default::default()
                });
            }
            return true;
        }
        UserAction::Reopen(export_format) => return save_and_reopen(page, state, export_format),
        UserAction::Lasso(stride) => {
            check_lasso_selection(page, stride);
            return true;
        }
        UserAction::SetMethod(_) | UserAction::NavigateHistory(_) => return true,
    }
    false
}

/// Saves the export in `export_format`, opens an unrelated table, and then opens the saved file.
/// Returns whether the displayed result must remain unchanged.
fn save_and_reopen(
    page: &mut SimulatedPage,
    state: &mut HistoryState,
    export_format: ExportFormat,
) -> bool {
    let (file, source) = (page.export_bytes(export_format), page.source.clone());
    let other_table = SourceFiles::new("other.csv", "a,b\n1,x\n2,y\n9,y\n");
    assert_eq!(page.drop_table(other_table), Ok(false));
    match export_format {
        ExportFormat::Settings => page.restore_state(&source, &Settings::from_json(&file).unwrap()),
        ExportFormat::Project => page.drop_project(source, &file).unwrap(),
        _ => {
            page.explore_model(source, &file).unwrap();
            // A model stores the displayed names, and also assigns clusters to rows that were
            // filtered out.
            let displayed_result = check_exports(page, &state.table);
            assert_eq!(displayed_result.colors, state.displayed_result.colors);
            let mut rows = state.displayed_result.rows.iter().zip(&displayed_result.rows);
            assert!(rows.all(|(before, after)| before[0].is_empty() || before == after));
            state.named_rows.retain(|name, _| !displayed_result.find_rows(name).is_empty());
            return false;
        }
    }
    true
}

/// Asserts that each custom name is still in the settings and, if it is displayed, overlaps the
/// rows that received it. If `should_update_rows` is true, records its current rows for later
/// checks.
fn check_names(page: &mut SimulatedPage, state: &mut HistoryState, should_update_rows: bool) {
    let (clustered_rows, annotations) =
        (state.displayed_result.find_clustered_rows(), page.get_settings().marks);
    // Name matching estimates the overlap from a sample of 128 rows per cluster, so large tables
    // get a lower threshold.
    let min_overlap = if clustered_rows.len() > 1_000 { 0.65 } else { 0.75 };
    for (name, [rows, previously_clustered_rows]) in &mut state.named_rows {
        assert!(
            annotations.iter().any(|annotation| annotation.name.as_ref() == Some(name)),
            "{name} is lost"
        );
        let current_rows = state.displayed_result.find_rows(name);
        if current_rows.is_empty() {
            continue;
        }
        let [rows_before, rows_after] =
            [&*rows & &clustered_rows, &current_rows & &*previously_clustered_rows];
        let overlap =
            (&rows_before & &rows_after).len() as f64 / (&rows_before | &rows_after).len() as f64;
        assert!(overlap >= min_overlap, "{name} overlaps its rows by {overlap}");
        if should_update_rows {
            (*rows, *previously_clustered_rows) = (current_rows, clustered_rows.clone());
        }
    }
}

fn run_actions(cluster_sizes: &[usize], actions: &[UserAction]) {
    let table = TableSpec {
        separation: 4.0,
        random_level_rate: 0.2,
        ..TableSpec::new_well_separated(cluster_sizes)
    }
    .generate_table(1);
    let mut page = SimulatedPage::from_source(create_file(&table), "truth=class&ignore=class");
    let (displayed_result, settings) = (check_exports(&mut page, &table), page.get_settings());
    let mut history = UndoStack::default();
    let (source, named_rows) = (page.source.clone(), BTreeMap::new());
    history.push(
        HistoryState { source, settings, table, displayed_result, named_rows },
        String::new(),
    );
    for (step, action) in actions.iter().enumerate() {
        if let UserAction::NavigateHistory(direction) = action {
            history.move_cursor(*direction);
            let HistoryState { source, settings, .. } = history.get_current().unwrap();
            page.restore_state(source, settings);
        }
        let mut state = history.get_current().unwrap().clone();
        let is_unchanged = apply_action(&mut page, &mut state, action, step);
        let displayed_result = check_exports(&mut page, &state.table);
        if is_unchanged {
            assert!(
                displayed_result.rows == state.displayed_result.rows,
                "step {step} changed the rows"
            );
            assert_eq!(displayed_result.colors, state.displayed_result.colors, "step {step}");
        }
        (state.displayed_result, state.source) = (displayed_result, page.source.clone());
        state.settings = page.get_settings_with_colors();
        check_names(
            &mut page,
            &mut state,
            matches!(action, UserAction::UpdateFile(_) | UserAction::Reopen(_)),
        );
        if !matches!(action, UserAction::NavigateHistory(_)) {
            history.push(state, String::new());
        }
    }
}

fn create_config(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(create_config(24))]

    #[test]
    fn random_actions_preserve_names_on_small_table(actions in generate_actions(14)) {
        run_actions(&[60, 50, 40, 30], &actions);
    }
}

proptest! {
    #![proptest_config(create_config(2))]

    #[test]
    fn random_actions_preserve_names_on_subsampled_table(actions in generate_actions(8)) {
        let initial_actions = [UserAction::Rename(1), UserAction::Lasso(3), UserAction::UpdateFile(FileUpdate::EditCell)];
        run_actions(&[5_000, 4_000, 3_000], &[&initial_actions[..], &actions].concat());
    }
}
