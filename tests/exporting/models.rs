//! Tests for predicting the clusters of new rows with saved models.

use std::iter::chain;

use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::pipeline::ComputationGoal;
use motley_analysis::session::{
    Notice, PredictionSummary, Project, Session, predict_rows, prepare_prediction_table,
};
use motley_analysis::settings::{MethodId, ValidationError};
use motley_cluster::metrics::CrossTabulation;
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportFormat, ExportOptions, LabelColumns};
use motley_report::presentation;
use motley_report::text::generate_cluster_names;
use motley_table::line_numbers::LineNumbers;
use motley_table::read::{BUILT_IN_READER, ReadOptions, SourceTable, read_with_columns};
use motley_test_support::assert_has_notice;
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::paths::{find_real_tables, get_case_path, get_dataset_path};
use motley_test_support::session::{TestSession, open_file, open_session, parse_settings};

/// The summary and the labeled CSV output of a prediction run.
pub struct PredictionOutput {
    pub summary: PredictionSummary,
    output_table: SourceTable,
}

fn read_table(bytes: impl AsRef<[u8]>) -> SourceTable {
    SourceTable::from_bytes(bytes.as_ref(), &ReadOptions::default()).unwrap()
}

/// Exports the model of `method` from `session` as JSON, and loads it again.
pub fn save_and_load_model(session: &mut TestSession, method: MethodId) -> SavedModel {
    SavedModel::from_json(session.export_text(ExportFormat::Model, method).as_bytes()).unwrap()
}

/// Predicts the cluster of each row of the file `table` with `model`, and parses the labeled CSV
/// output.
pub fn predict_table(model: &SavedModel, table: impl AsRef<[u8]>) -> PredictionOutput {
    let (columns, mut file) = (model.list_required_columns(), Vec::new());
    let table =
        read_with_columns(table.as_ref(), &ReadOptions::default(), &columns, BUILT_IN_READER)
            .unwrap();
    let table = prepare_prediction_table(model, table, None).unwrap();
    let predictions = predict_rows(model, &table).unwrap();
    LabelColumns::from_predictions(&predictions)
        .write_csv(&table, &ExportOptions::default(), &mut file)
        .unwrap();
    PredictionOutput { summary: predictions.summary, output_table: read_table(file) }
}

/// Opens a session on `table` with `model` loaded, as `motley cluster --model` does.
pub fn open_with_model(model: &SavedModel, table: impl AsRef<[u8]>) -> TestSession {
    let options = ReadOptions::default();
    let source_table = read_with_columns(
        table.as_ref(),
        &options,
        &model.list_required_columns(),
        BUILT_IN_READER,
    )
    .unwrap();
    let project = Project::from_model(model.clone(), &source_table, options);
    TestSession(Session::with_project(
        source_table,
        project.settings.clone(),
        Some(project),
        ComputationGoal::SELECTED_CLUSTERING,
        generate_cluster_names,
    ))
}

impl PredictionOutput {
    pub fn get_column(&self, name: &str) -> Vec<&str> {
        let column_index = self
            .output_table
            .column_names()
            .iter()
            .position(|column_name| column_name == name)
            .unwrap();
        (0..self.output_table.row_count())
            .map(|row| self.output_table.get_cell(row, column_index))
            .collect()
    }

    pub fn get_cluster_numbers(&self) -> Vec<Option<u16>> {
        self.get_column("cluster").iter().map(|cell| cell.parse().ok()).collect()
    }
}

fn compute_ari(table: &SyntheticTable, cluster_numbers: &[Option<u16>]) -> f64 {
    let parse_class = |row: &Vec<String>| {
        row.iter().find_map(|cell| cell.strip_prefix("class ")?.parse().ok()).unwrap()
    };
    CrossTabulation::new(
        table
            .rows
            .iter()
            .zip(cluster_numbers)
            .map(|(row, number)| (parse_class(row), number.unwrap().into(), 1.0)),
    )
    .compute_ari()
}

/// Splits `full_table` into its even-indexed and odd-indexed rows.
fn split_even_odd(full_table: &SyntheticTable) -> [SyntheticTable; 2] {
    [0, 1].map(|offset| SyntheticTable {
        rows: full_table.rows.iter().skip(offset).step_by(2).cloned().collect(),
        ..full_table.clone()
    })
}

#[test]
fn saved_models_generalize_to_held_out_rows() {
    let full_table =
        TableSpec { missing_rate: 0.03, ..TableSpec::new_well_separated(&[240, 180, 120, 100]) }
            .generate_table(1);
    let [training_table, mut held_out_table] = split_even_odd(&full_table);
    held_out_table.header.reverse();
    for row in &mut held_out_table.rows {
        row.reverse();
    }

    let mut session = open_session(training_table.to_csv(), parse_settings("k=4&truth=class"))
        .run_to_completion();
    for method in session.list_methods() {
        let model = save_and_load_model(&mut session, method);
        assert_eq!(
            predict_table(&model, training_table.to_csv()).get_cluster_numbers(),
            session.get_cluster_numbers(method),
            "{method:?}"
        );
        let batch_predictions = predict_table(&model, held_out_table.to_csv());
        let (training_ari, held_out_ari) = (
            compute_ari(&training_table, &session.get_cluster_numbers(method)),
            compute_ari(&held_out_table, &batch_predictions.get_cluster_numbers()),
        );
        assert!(
            (training_ari - held_out_ari).abs() <= 0.05,
            "{method:?}: {training_ari} and {held_out_ari}"
        );
        assert!(
            batch_predictions.get_column("unusual").iter().filter(|&&cell| cell == "yes").count()
                < held_out_table.rows.len() / 20
        );

        for row in (0..held_out_table.rows.len()).step_by(16) {
            let single_row = predict_table(
                &model,
                SyntheticTable {
                    rows: vec![held_out_table.rows[row].clone()],
                    ..held_out_table.clone()
                }
                .to_csv(),
            );
            for column in ["cluster", "group_confidence", "map_x", "map_y"] {
                assert_eq!(
                    single_row.get_column(column)[0],
                    batch_predictions.get_column(column)[row],
                    "{method:?}, {column}"
                );
            }
        }
    }
}

#[test]
fn predictions_respect_cluster_edits() {
    let full_table = TableSpec::new_well_separated(&[240, 200, 160, 120]).generate_table(1);
    let [training_table, held_out_table] = split_even_odd(&full_table);
    for method in ["", "&method=gower", "&method=spectral"] {
        let fragment =
            format!("k=4&truth=class&edit=merge 2 3&edit=split 2&edit=merge 1 4{method}");
        let mut session =
            open_session(training_table.to_csv(), parse_settings(&fragment)).run_to_completion();
        let method = session.0.report().selected_method.unwrap();
        let model = save_and_load_model(&mut session, method);
        assert_eq!(
            predict_table(&model, training_table.to_csv()).get_column("cluster"),
            session.get_cluster_tags(method)
        );
        let predictions = predict_table(&model, held_out_table.to_csv());
        let expected = [("1", 120), ("2a", 100), ("2b", 80), ("1", 60)]
            .map(|(tag, row_count)| vec![tag; row_count])
            .concat();
        let correct_count = predictions
            .get_column("cluster")
            .into_iter()
            .zip(expected)
            .filter(|(a, b)| a == b)
            .count();
        assert!(correct_count >= 353, "{method}: {correct_count} of 360");
    }
}

#[test]
fn multi_select_column_is_split_in_single_row() {
    let table = std::fs::read_to_string(get_case_path("exports/multi_select")).unwrap();
    let mut session = open_session(&table, parse_settings("")).run_to_completion();
    let (model, numbers) = (
        save_and_load_model(&mut session, MethodId::RECOMMENDED),
        session.get_cluster_numbers(MethodId::RECOMMENDED),
    );
    assert_eq!(predict_table(&model, &table).get_cluster_numbers(), numbers);
    let lines = table.lines().collect_vec();
    for row in 0..20 {
        let single_row = predict_table(&model, format!("{}\n{}\n", lines[0], lines[row + 1]));
        assert_eq!(single_row.get_cluster_numbers(), [numbers[row]], "{}", lines[row + 1]);
    }
}

#[test]
fn survey_labels_reproduce_without_unseen_level_notice() {
    let mut session =
        open_session(crate::build_survey_table(), parse_settings("k=3")).run_to_completion();
    for method in session.list_methods() {
        let predictions =
            predict_table(&save_and_load_model(&mut session, method), crate::build_survey_table());
        assert_eq!(
            predictions.get_cluster_numbers(),
            session.get_cluster_numbers(method),
            "{method:?}"
        );
        let notices = &predictions.summary.notices;
        assert!(
            !notices.iter().any(|notice| matches!(notice, Notice::UnseenLevels { .. })),
            "{notices:?}"
        );
    }
}

#[test]
fn models_reproduce_labels_of_unmodified_tables() {
    let dataset_names = ["invented-orders.csv", "invented-patients.csv", "invented-survey.csv"];
    let real_tables = find_real_tables(&[
        "wild/Financials.csv",
        "wild/titanic.csv",
        "wild/Auto.data",
        "wild/StarWars.csv",
        "wild/bank-additional.csv",
        "wild/Financial Sample.xlsx",
    ]);
    for path in chain(dataset_names.map(get_dataset_path), real_tables) {
        let mut session =
            open_file(&path, "k=3&method=gower,louvain,latent-class").run_to_completion();
        for method in session.list_methods() {
            let predictions = predict_table(
                &save_and_load_model(&mut session, method),
                std::fs::read(&path).unwrap(),
            );
            assert!(
                predictions.get_cluster_numbers() == session.get_cluster_numbers(method),
                "{path:?}, {method:?}"
            );
        }
    }
}

#[test]
fn prediction_reports_differences_from_training_data() {
    let mut session = open_file(get_case_path("gower_basic"), "k=2").run_to_completion();
    for method in session.list_methods() {
        let predictions = predict_table(
            &save_and_load_model(&mut session, method),
            std::fs::read(get_case_path("new_rows")).unwrap(),
        );
        let (predicted_numbers, training_numbers) =
            (predictions.get_cluster_numbers(), session.get_cluster_numbers(method));
        assert_eq!(
            [predicted_numbers[0], predicted_numbers[1], predicted_numbers[4]],
            [training_numbers[0], training_numbers[2], training_numbers[4]],
            "{method:?}"
        );
        assert_has_notice!(
            predictions.summary.notices,
            Notice::UnseenLevels { levels, lines, .. }
                if levels == &["west"] && Some(lines) == LineNumbers::new(4..5).as_ref()
        );
        assert_has_notice!(
            predictions.summary.notices,
            Notice::OutOfRange { column, range, .. } if column == "age" && range == &["20", "60"]
        );
    }
    let error = predict_rows(
        &save_and_load_model(&mut session, MethodId::RECOMMENDED),
        &read_table("age,plan\n20,basic\n"),
    )
    .err()
    .unwrap();
    assert_eq!(error, ValidationError::MissingColumns(vec!["income".into(), "region".into()]));
}

#[test]
fn prediction_flags_distant_row_as_outlier() {
    let table = TableSpec::new_well_separated(&[150, 50]).generate_table(2);
    let model = save_and_load_model(
        &mut open_session(table.to_csv(), parse_settings("k=2&ignore=class")).run_to_completion(),
        MethodId::RECOMMENDED,
    );
    let outlier_row = ["500", "-300", "900", "new", "new", "new", ""].map(str::to_owned).to_vec();
    let predictions = predict_table(
        &model,
        SyntheticTable {
            rows: vec![table.rows[0].clone(), table.rows[199].clone(), outlier_row],
            ..table
        }
        .to_csv(),
    );
    assert_eq!(predictions.get_column("unusual"), ["no", "no", "yes"]);
    assert_eq!(predictions.summary.compute_proportions(1)[1], 0.25);
    assert_eq!(predictions.summary.clusters.iter().map(|(_, size)| size).sum::<usize>(), 3);
}

#[test]
fn model_file_contains_only_disclosed_data() {
    let table = TableSpec::new_well_separated(&[40, 30]).generate_table(3);
    let mut session =
        open_session(table.to_csv(), parse_settings("k=2&truth=class&ignore=number_1"))
            .run_to_completion();
    let disclosures = session.list_methods().into_iter().map(|method| {
        let file = session.export_text(ExportFormat::Model, method);
        assert!(
            !file.contains("number_1") && !file.contains("number 1") && !file.contains("class 0"),
            "{method:?}"
        );
        let disclosure =
            presentation::describe_disclosure(&SavedModel::from_json(file.as_bytes()).unwrap());
        assert_eq!(file.contains("Anchors"), disclosure.contains("Protect it"), "{method:?}");
        (method.name, disclosure)
    });
    let disclosures = disclosures.into_group_map();
    assert!(
        disclosures["k-prototypes"][0].contains("no row")
            && disclosures["gower"][0].contains("2 real rows")
    );
    assert!(disclosures["umap-mixed"][0].contains("70 real rows"));
}

#[test]
fn prediction_flags_extreme_value_despite_empty_columns() {
    let table = TableSpec { numeric_count: 6, ..TableSpec::new_well_separated(&[60, 40]) }
        .generate_table(1);
    let model = save_and_load_model(
        &mut open_session(table.to_csv(), parse_settings("truth=class")).run_to_completion(),
        MethodId::RECOMMENDED,
    );
    let mut new_table = SyntheticTable { rows: table.rows[..3].to_vec(), ..table };
    new_table.rows[0][0] = "999".to_owned();
    for row in &mut new_table.rows {
        row[1..3].fill(String::new());
    }
    let predictions = predict_table(&model, new_table.to_csv());
    assert_eq!(predictions.get_column("unusual"), ["yes", "no", "no"]);
    assert_has_notice!(
        predictions.summary.notices,
        Notice::EmptyColumns { columns, total_column_count: 9 } if columns.len() == 2
    );
}

#[test]
fn nearly_empty_row_gets_prediction() {
    // Each table has two header rows, and its second respondent skipped most questions.
    let format_row = |row: usize| match row {
        1 => "No,,,,\n".to_owned(),
        _ => format!(
            "{},{},{}\n",
            ["Yes", "No"][row % 2],
            ["Up,", ",Heat", "Up,Heat"][row % 3],
            ["f,young", "m,old", "f,old", "m,young", "f,young"][row % 5]
        ),
    };
    let survey = format!(
        "Fan?,Seen?,,Sex,Age\nResponse,Up,Heat,Response,Response\n{}",
        (0..120).map(format_row).join("")
    );
    let real_tables = find_real_tables(&["wild/StarWars.csv"])
        .into_iter()
        .map(|path| std::fs::read(path).unwrap());
    for bytes in chain([survey.into_bytes()], real_tables) {
        let mut session =
            open_session(&bytes, parse_settings("k=3&method=famd")).run_to_completion();
        let model = save_and_load_model(&mut session, "famd".parse().unwrap());
        let lines = bytes.split_inclusive(|&byte| byte == b'\n').collect_vec();
        let columns = model.iter_column_options().collect_vec();
        let source_table = read_with_columns(
            &[lines[0], lines[1], lines[3]].concat(),
            &ReadOptions::default(),
            &columns,
            BUILT_IN_READER,
        );
        assert_eq!(predict_rows(&model, &source_table.unwrap()).unwrap().is_usable, [true]);
    }
}
