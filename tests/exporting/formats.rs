//! Backward compatibility tests: every released version of every stored format loads without data
//! loss. Never edit an existing fixture; add a new one.

use itertools::Itertools;
use motley_analysis::formats::{Document, DocumentCorruption, DocumentError, link};
use motley_analysis::pipeline::{ComputationGoal, Dataset};
use motley_analysis::session::{Project, Session};
use motley_analysis::settings::{GroupSize, Labelling, Mark, Settings};
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::text::generate_cluster_names;
use motley_table::data::Kind;
use motley_table::read::SourceTable;
use motley_test_support::session::TestSession;
use serde_json::Value;

use crate::models::predict_table;

fn read_fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
fn version_1_settings_and_links_load() {
    let settings = Settings::from_json(read_fixture("settings-1.json").as_bytes()).unwrap();
    assert_eq!(
        (settings.k, settings.seed, settings.plain, settings.balance),
        (Some(3), 7, true, 0.25)
    );
    assert_eq!(
        (&settings.parameters, settings.methods.len(), settings.truth.as_deref()),
        (&link::parse_settings("gamma=2").unwrap().parameters, 2, Some("sex"))
    );
    let (age, symptoms) = (settings.column("age"), settings.column("symptoms"));
    assert_eq!(
        (age.weight, age.edges, age.typing.gap_markers),
        (2.0, vec![40.0, 60.0], Some(vec!["999".to_owned()]))
    );
    assert_eq!((symptoms.typing.kind, symptoms.typing.order.len()), (Some(Kind::Ordered), 3));
    assert_eq!(settings.column("BMI").used, Some(false));
    assert_eq!(link::parse_settings(read_fixture("link-1.txt").trim()), Ok(settings));
}

#[test]
fn version_1_model_predictions_are_unchanged() {
    for method in [
        "gower",
        "famd",
        "one-hot",
        "k-modes",
        "k-prototypes",
        "umap-mixed",
        "louvain",
        "latent-class",
        "recommended",
    ] {
        assert_predictions_match_fixture("model-1", method);
    }
}

#[test]
fn version_2_settings_and_links_load() {
    let settings = Settings::from_json(read_fixture("settings-2.json").as_bytes()).unwrap();
    assert_eq!([&settings.outcomes, &settings.totals], [&["left"], &["age"]]);
    assert_eq!(settings.filters.iter().join("; "), "age is at least 21; pet is not dog");
    // The clusters that these edits refer to may have changed since version 2, so the references
    // load as unresolved (`?`).
    assert_eq!(format!("{:#}", settings.edits.iter().format("; ")), "split 1?; merge 1b? and 2?");
    assert_eq!(
        (settings.smallest_group, settings.as_one.first()),
        (Some(GroupSize::Percent(5.0)), Some(&"Used".to_owned()))
    );
    assert!(settings.labelling.names);
    assert_eq!(settings.marks, [Mark::naming("1a?".parse().unwrap(), "Walkers")]);
    let source_table =
        SourceTable::from_bytes(read_fixture("model-2/new-rows.csv").as_bytes(), &settings.read)
            .unwrap();
    assert_eq!(Dataset::new(source_table).find_rows(&settings.set_aside), [1]);
    assert_eq!(Settings::from_json(settings.to_json().as_bytes()), Ok(settings.clone()));
    assert_eq!(
        link::parse_settings(read_fixture("link-2.txt").trim()),
        Ok(Settings { labelling: Default::default(), marks: Vec::new(), ..settings })
    );
}

#[test]
fn version_2_edits_apply_to_explicit_method() {
    let mut file: Value = read_fixture("settings-2.json").parse().unwrap();
    file["settings"]["methods"] = ["gower"].into();
    let settings = Settings::from_json(file.to_string().as_bytes()).unwrap();
    assert_eq!(settings.edits, ["split 1", "merge 1b and 2"].map(|edit| edit.parse().unwrap()));
    assert_eq!(
        link::parse_settings("v=2&method=gower&edit=split+1").unwrap().edits,
        settings.edits[..1]
    );
}

#[test]
fn version_2_model_predictions_are_unchanged() {
    for method in ["edited", "spectral"] {
        assert_predictions_match_fixture("model-2", method);
    }
}

#[test]
fn version_3_settings_and_links_load() {
    let file: Value = read_fixture("settings-3.json").parse().unwrap();
    let settings = Settings::from_json(file.to_string().as_bytes()).unwrap();
    assert_json_contains(
        &settings.to_json().parse::<Value>().unwrap()["settings"],
        &file["settings"],
    );
    assert_eq!(settings.survival.as_ref().unwrap().to_string(), "follow_up_days,death=1");
    assert_eq!((settings.title.as_deref(), settings.questions), (Some("Phenotypes"), Some(3)));
    assert!(settings.labelling.all_methods && settings.marks[0].group.has_rows());
    let link_settings = link::parse_settings(read_fixture("link-3.txt").trim()).unwrap();
    assert_eq!(
        Settings {
            marks: Vec::new(),
            labelling: Labelling { names: false, ..settings.labelling },
            ..settings
        },
        link_settings
    );
}

#[test]
fn version_3_model_predictions_are_unchanged() {
    for method in ["recommended", "kamila", "typing"] {
        assert_predictions_match_fixture("model-3", method);
    }
    assert_predictions_match_fixture("model-3/owners", "recommended");
}

/// Checks that `labeled_csv` equals the fixture `fixture_name`, apart from the wording of generated
/// cluster names, which are regenerated on every run.
fn assert_labels_match_fixture(labeled_csv: &str, fixture_name: &str) {
    const TYPED_NAMES: [&str; 4] = ["", "Mildest", "Frail", "Stable"];
    let normalize = |text: &str| {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        let records =
            reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect_vec());
        let mut rows = records.collect_vec();
        let name_index = rows[0].iter().position(|header| header == "group_name").unwrap();
        let names = rows.iter().map(|row| row[name_index].clone()).unique().collect_vec();
        for name in rows[1..].iter_mut().map(|row| &mut row[name_index]) {
            if !TYPED_NAMES.contains(&name.as_str()) {
                *name =
                    format!("generated {}", names.iter().position(|other| other == name).unwrap());
            }
        }
        rows
    };
    assert_eq!(normalize(labeled_csv), normalize(&read_fixture(fixture_name)));
}

#[test]
fn projects_restore_saved_clusters() {
    for version in [3, 4] {
        let file = read_fixture(&format!("project-{version}.json"));
        let mut project = Project::from_json(file.as_bytes()).unwrap();
        let (table, settings) = (project.table.take().unwrap(), project.settings.clone());
        let labeled_csv = export_labels(&table.bytes, settings, Some(project));
        assert_labels_match_fixture(&labeled_csv, &format!("project-{version}.csv"));
    }
}

/// Without a saved model, cluster names, edits and excluded rows are resolved only by their stored
/// row hashes.
#[test]
fn version_4_settings_and_links_load() {
    let table =
        Project::from_json(read_fixture("project-4.json").as_bytes()).unwrap().table.unwrap();
    let settings = Settings::from_json(read_fixture("settings-4.json").as_bytes()).unwrap();
    assert_labels_match_fixture(&export_labels(&table.bytes, settings, None), "project-4.csv");
    let link_settings = link::parse_settings(read_fixture("link-4.txt").trim()).unwrap();
    assert_eq!(link_settings.as_of, "2025-12-31".parse().ok());
    assert_eq!(link_settings.methods.iter().join(","), "recommended,famd");
    assert_eq!((&*link_settings.marks[0].group.tag, link_settings.marks[0].colour), ("1", Some(4)));
}

#[test]
fn version_4_model_predictions_are_unchanged() {
    assert_predictions_match_fixture("model-4", "recommended");
    let file: Value = read_fixture("model-4/recommended.json").parse().unwrap();
    let serialized_json = SavedModel::from_json(file.to_string().as_bytes()).unwrap().to_json();
    assert_json_contains(&serialized_json.parse::<Value>().unwrap()["model"], &file["model"]);
}

fn export_labels(table: &[u8], settings: Settings, project: Option<Project>) -> String {
    let source_table = SourceTable::from_bytes(table, &settings.read).unwrap();
    let mut session = TestSession(Session::with_project(
        source_table,
        settings,
        project,
        ComputationGoal::SELECTED_CLUSTERING,
        generate_cluster_names,
    ))
    .run_to_completion();
    String::from_utf8(session.export_bytes(ExportFormat::Csv, &ExportOptions::default()).0).unwrap()
}

fn assert_predictions_match_fixture(directory: &str, method: &str) {
    let model =
        SavedModel::from_json(read_fixture(&format!("{directory}/{method}.json")).as_bytes())
            .unwrap();
    let (predictions, expected) = (
        predict_table(&model, read_fixture(&format!("{directory}/new-rows.csv"))),
        read_fixture(&format!("{directory}/{method}.csv")),
    );
    let added_columns = ["cluster", "group_confidence", "unusual", "map_x", "map_y"]
        .map(|name| predictions.get_column(name));
    let lines = (0..added_columns[0].len())
        .map(|row| added_columns.each_ref().map(|cells| cells[row]).join(","));
    assert_eq!(lines.collect_vec(), expected.lines().skip(1).collect_vec(), "{method}");
}

#[test]
fn damaged_or_newer_file_reports_specific_error() {
    let model = read_fixture("model-1/gower.json");
    let get_load_error = |text: &str| SavedModel::from_json(text.as_bytes()).unwrap_err();
    assert!(matches!(get_load_error(&model[..model.len() / 2]), DocumentError::Corrupted { .. }));
    assert_eq!(
        get_load_error(&model.replacen("\"width\":", "\"width\":1", 1)),
        DocumentError::Corrupted { kind: "model", cause: DocumentCorruption::ChecksumMismatch }
    );
    assert!(matches!(
        get_load_error(&model.replace("\"version\":1", "\"version\":99")),
        DocumentError::UnsupportedVersion { file_version: 99, .. }
    ));
    assert_eq!(get_load_error("a,b\n1,2\n"), DocumentError::WrongFormat { kind: "model" });
    assert!(
        SavedModel::from_json(format!("\u{feff}{}", model.replace("},", "},\r\n  ")).as_bytes())
            .is_ok()
    );

    let edited_json =
        read_fixture("settings-1.json").replace("\"gamma\": \"2\"", "\"gamma\": \"-2\"");
    assert!(matches!(
        Settings::from_json(edited_json.as_bytes()),
        Err(DocumentError::Corrupted { cause: DocumentCorruption::InvalidJson(message), .. })
            if message.contains("gamma")
    ));
}

/// Detects a change to a serialized field name or type, even one with which the fixtures would
/// still load.
#[test]
fn version_2_fields_round_trip_under_same_names() {
    let mut settings: Value = read_fixture("settings-2.json").parse().unwrap();
    settings["settings"]["methods"] = ["gower"].into();
    let serialized_json = Settings::from_json(settings.to_string().as_bytes()).unwrap().to_json();
    // Later versions store the cluster names under `groups`.
    settings["settings"]["labelling"].as_object_mut().unwrap().remove("group_names");
    assert_json_contains(
        &serialized_json.parse::<Value>().unwrap()["settings"],
        &settings["settings"],
    );
    for model in ["edited", "spectral"].map(|name| read_fixture(&format!("model-2/{name}.json"))) {
        let serialized_json = SavedModel::from_json(model.as_bytes()).unwrap().to_json();
        let [actual_json, expected_json] =
            [serialized_json, model].map(|text| text.parse::<Value>().unwrap());
        assert_json_contains(&actual_json["model"], &expected_json["model"]);
    }
}

/// Asserts recursively that `actual` contains every field of `expected` with an equal value.
/// `actual` may have additional fields.
fn assert_json_contains(actual: &Value, expected: &Value) {
    assert_eq!(actual.is_object(), expected.is_object());
    match (actual, expected) {
        (_, Value::Object(fields)) => {
            for (name, field) in fields {
                assert_json_contains(actual.get(name).expect(name), field);
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len());
            for (actual, expected) in actual.iter().zip(expected) {
                assert_json_contains(actual, expected);
            }
        }
        _ => assert_eq!(actual, expected),
    }
}
