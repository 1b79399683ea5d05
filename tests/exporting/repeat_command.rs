//! Tests that the CLI command printed in the methods paragraph reproduces the settings when run
//! through a shell.

use std::fs;
use std::process::Command;

use motley_analysis::formats::{Document, format_command};
use motley_analysis::settings::Settings;
use motley_table::data::Kind;
use motley_table::read::{ReadOptions, SourceTable};
use motley_test_support::session::parse_settings;
use tempfile::TempDir;

const SPECIAL_CHARACTER_NAMES: [&str; 20] = [
    "-x",
    "--k",
    "-",
    "--",
    "-1",
    "- it's",
    "=ls",
    "a=b",
    "<age>",
    "a<",
    "a>=b",
    "a.b,c",
    "$HOME `pwd` $(pwd)",
    "\"quoted\" \\ !",
    "*",
    "~ #1; a&b|c",
    "100%2C+",
    "größe 年齢",
    "two  spaces",
    "line\nbreak",
];

/// Builds a CSV table with the numeric columns `x` and `y`, followed by one numeric column for each
/// of `names`.
fn build_table(names: &[String]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["x", "y"].into_iter().chain(names.iter().map(String::as_str))).unwrap();
    for row in 0..30 {
        let cells = (0..names.len() + 2).map(|column| 1 + row % 2 * 20 + row * (column + 3) % 11);
        writer.write_record(cells.map(|cell| cell.to_string())).unwrap();
    }
    writer.into_inner().unwrap()
}

/// Runs the CLI command generated from `expected` on `table`, and asserts that the settings saved
/// by the CLI equal `expected`.
fn assert_round_trip(table: &[u8], expected: &Settings) {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("TABLE"), table).unwrap();
    let command = format_command(expected);
    let arguments = command.strip_prefix("motley ").unwrap();
    let script = format!("\"$0\" {arguments} --save-settings saved.json");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_motley")]).current_dir(&directory);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    let saved_json = fs::read(directory.path().join("saved.json")).unwrap();
    assert_eq!(&Settings::from_json(&saved_json).unwrap(), expected, "{command}");
}

#[test]
fn command_round_trips_special_characters_in_names() {
    let table = build_table(&SPECIAL_CHARACTER_NAMES.map(str::to_owned));
    let names = SourceTable::from_bytes(&table, &ReadOptions::default()).unwrap().column_names()
        [2..]
        .to_vec();
    assert_eq!((names.len(), &*names[0]), (SPECIAL_CHARACTER_NAMES.len(), "-x"));

    let setters: [fn(&mut Settings, &str); 6] = [
        |settings, name| settings.column_mut(name).used = Some(false),
        |settings, name| settings.column_mut(name).typing.kind = Some(Kind::Category),
        |settings, name| settings.column_mut(name).typing.gap_markers = Some(Vec::new()),
        |settings, name| settings.column_mut(name).weight = 2.5,
        |settings, name| settings.outcomes.push(name.to_owned()),
        |settings, name| settings.describe.push(name.to_owned()),
    ];
    for setter in setters {
        let mut expected = parse_settings("k=2&method=famd");
        for name in &names {
            setter(&mut expected, name);
        }
        assert_round_trip(&table, &expected);
    }
    let single_column_settings = Settings {
        truth: Some(names[0].clone()),
        row_weights: Some(names[1].clone()),
        ..parse_settings("k=2&method=famd")
    };
    assert_round_trip(&table, &single_column_settings);
}

#[test]
fn ambiguous_column_name_requires_a_settings_file() {
    let mut ambiguous_settings = Settings::default();
    ambiguous_settings.column_mut("a=b>").weight = 2.0;
    assert_eq!(
        format_command(&ambiguous_settings),
        "motley cluster TABLE --settings SETTINGS.json"
    );
}
