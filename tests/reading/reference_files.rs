//! Tests that read real-world files and small fixtures with default options.

use std::fs;
use std::path::PathBuf;

use motley_table::data::{Kind, Values};
use motley_table::read::{Header, ParsedColumn, SourceTable};
use motley_test_support::paths::{
    find_real_tables, get_case_path, get_shared_path, list_dataset_paths,
};

use crate::{get_levels, get_numbers, parse_columns, read_table};

struct ParsedTable {
    source_table: SourceTable,
    columns: Vec<ParsedColumn>,
}

impl ParsedTable {
    fn from_path(path: PathBuf) -> Self {
        let source_table = read_table(fs::read(path).unwrap());
        Self { columns: parse_columns(&source_table, false), source_table }
    }

    fn load_real_world_file(name: &str) -> Self {
        Self::from_path(get_shared_path("data/wild").join(name))
    }

    /// Loads the built-in dataset or the real-world file called `name`. Returns `None` for a
    /// real-world file if `../shared` is absent.
    fn load_built_in_or_real_file(name: &str) -> Option<Self> {
        let built_in_path = list_dataset_paths().into_iter().find(|path| path.ends_with(name));
        built_in_path
            .or_else(|| find_real_tables(&[&format!("wild/{name}")]).pop())
            .map(Self::from_path)
    }

    fn find_column(&self, name: &str) -> &ParsedColumn {
        self.columns.iter().find(|column| column.name == name).unwrap()
    }

    fn filter_column_names(&self, predicate: impl Fn(&ParsedColumn) -> bool) -> Vec<&str> {
        self.columns
            .iter()
            .filter(|column| predicate(column))
            .map(|column| column.name.as_str())
            .collect()
    }
}

#[test]
fn files_have_expected_shape_and_kinds() {
    // Each case is (file name, row count, column count, numeric column count, excluded columns).
    let files: [(&str, usize, usize, usize, &[&str]); 18] = [
        ("invented-customers.csv", 1200, 10, 4, &["customer"]),
        ("invented-patients.csv", 600, 10, 5, &["patient"]),
        (
            "invented-survey.csv",
            600,
            18,
            14,
            &["respondent", "survey_weight", "What made your best holiday?"],
        ),
        ("penguins.csv", 344, 8, 5, &[]),
        ("bank-additional.csv", 4119, 21, 9, &[]),
        ("marketing_campaign.csv", 2240, 29, 18, &["ID", "Z_CostContact", "Z_Revenue"]),
        ("Mall_Customers.csv", 200, 5, 3, &["CustomerID"]),
        ("Telco-Customer-Churn.csv", 7043, 21, 3, &["customerID"]),
        ("titanic.csv", 891, 12, 5, &["PassengerId", "Name", "Ticket", "Cabin"]),
        ("adult.data", 5000, 15, 6, &[]),
        ("AirQualityUCI.csv", 9357, 15, 13, &[]),
        ("diagnosis.data", 120, 8, 1, &[]),
        ("QteVie.csv", 36, 24, 22, &["Column 1"]),
        ("Financial Sample.xlsx", 700, 16, 10, &[]),
        ("Financials.csv", 700, 16, 10, &[]),
        ("Hitters.csv", 322, 21, 17, &["Column 1"]),
        ("Auto.data", 397, 9, 7, &["name"]),
        (
            "fifa-raw.csv",
            3000,
            89,
            73,
            &["Column 1", "ID", "Name", "Photo", "Flag", "Club", "Club Logo", "Loaned From"],
        ),
    ];
    for (name, row_count, column_count, numeric_count, excluded_columns) in files {
        let Some(table) = ParsedTable::load_built_in_or_real_file(name) else { continue };
        assert_eq!(
            (table.source_table.row_count(), table.columns.len()),
            (row_count, column_count),
            "{name}"
        );
        assert_eq!(
            table.filter_column_names(|column| column.kind == Kind::Number).len(),
            numeric_count,
            "{name}"
        );
        assert_eq!(
            table.filter_column_names(|column| column.exclusion_reason.is_some()),
            excluded_columns,
            "{name}"
        );
        let has_header = table.source_table.layout().header != Some(Header::None);
        assert_eq!(has_header, !matches!(name, "adult.data" | "diagnosis.data"), "{name}");
    }
}

#[test]
fn columns_have_expected_kind_and_missing_count() {
    let cases = [
        ("invented-customers.csv", "income", Kind::Number, 38),
        ("invented-customers.csv", "owns_home", Kind::Category, 17),
        ("invented-orders.csv", "date", Kind::Date, 0),
        ("invented-patients.csv", "patient", Kind::Identifier, 0),
        ("invented-patients.csv", "symptoms", Kind::Ordered, 0),
        ("invented-trial.csv", "death", Kind::Category, 0),
        ("penguins.csv", "body_mass_g", Kind::Number, 2),
        ("penguins.csv", "sex", Kind::Category, 11),
        ("bank-additional.csv", "default", Kind::Category, 803),
        ("bank-additional.csv", "pdays", Kind::Ordered, 0),
        ("marketing_campaign.csv", "Income", Kind::Number, 24),
        ("marketing_campaign.csv", "Dt_Customer", Kind::Date, 0),
        ("marketing_campaign.csv", "Complain", Kind::Category, 0),
        ("Telco-Customer-Churn.csv", "TotalCharges", Kind::Number, 11),
        ("Telco-Customer-Churn.csv", "SeniorCitizen", Kind::Category, 0),
        ("titanic.csv", "Name", Kind::Identifier, 0),
        ("titanic.csv", "Age", Kind::Number, 177),
        ("titanic.csv", "Embarked", Kind::Category, 2),
        ("adult.data", "Column 2", Kind::Category, 331),
        ("adult.data", "Column 11", Kind::Number, 0),
        ("adult.data", "Column 14", Kind::Category, 97),
        ("AirQualityUCI.csv", "Date", Kind::Date, 0),
        ("AirQualityUCI.csv", "Time", Kind::Circular, 0),
        ("AirQualityUCI.csv", "T", Kind::Number, 366),
        ("AirQualityUCI.csv", "NMHC(GT)", Kind::Number, 8443),
        ("QteVie.csv", "Coût logement", Kind::Number, 0),
        ("Financials.csv", "Discount Band", Kind::Ordered, 0),
        ("Hitters.csv", "Salary", Kind::Number, 59),
        ("Hitters.csv", "League", Kind::Category, 0),
        ("Auto.data", "horsepower", Kind::Number, 5),
        ("Auto.data", "origin", Kind::Category, 0),
        ("fifa-raw.csv", "Joined", Kind::Date, 250),
        ("fifa-raw.csv", "Contract Valid Until", Kind::Date, 40),
    ];
    for (name, column, kind, missing_count) in cases {
        let Some(table) = ParsedTable::load_built_in_or_real_file(name) else { continue };
        let column = table.find_column(column);
        assert_eq!((column.kind, column.gaps()), (kind, missing_count), "{name}: {}", column.name);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn formatted_amounts_parse_to_expected_values() {
    let fifa = ParsedTable::load_real_world_file("fifa-raw.csv");
    let first_row = ["Value", "Wage", "Height", "Weight", "LS"]
        .map(|name| get_numbers(fifa.find_column(name))[0]);
    assert_eq!(first_row, [110_500_000.0, 565_000.0, 67.0, 159.0, 90.0].map(Some));
    assert_eq!(
        get_numbers(&ParsedTable::load_real_world_file("diagnosis.data").columns[0])[0],
        Some(35.5)
    );
    assert_eq!(
        get_levels(ParsedTable::load_real_world_file("QteVie.csv").find_column("Région")).len(),
        7
    );
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn workbook_matches_formatted_csv_within_rounding() {
    let workbook_table = ParsedTable::load_real_world_file("Financial Sample.xlsx");
    let csv_table = ParsedTable::load_real_world_file("Financials.csv");
    assert_eq!(workbook_table.source_table.column_names(), csv_table.source_table.column_names());
    for (a, b) in workbook_table.columns.iter().zip(&csv_table.columns) {
        match (&a.values, &b.values) {
            (Values::Numbers(x), Values::Numbers(y)) => {
                assert!(x.iter().zip(y).all(|(x, y)| (x - y).abs() < 0.00501), "{}", a.name);
            }
            (x, y) => assert_eq!(x, y),
        }
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn survey_export_scales_are_ordered() {
    let survey = ParsedTable::load_real_world_file("StarWars.csv");
    assert_eq!((survey.source_table.row_count(), survey.columns.len()), (1186, 38));
    assert_eq!(survey.find_column("RespondentID").kind, Kind::Identifier);
    assert_eq!(get_levels(survey.find_column("Age")), ["18-29", "30-44", "45-60", "> 60"]);
    assert_eq!(get_levels(survey.find_column("Household Income"))[4], "$150,000+");
    let yoda = survey.columns.iter().find(|column| column.name.ends_with(": Yoda")).unwrap();
    assert_eq!((yoda.kind, get_levels(yoda)[0].as_str()), (Kind::Ordered, "Very unfavorably"));
}

#[test]
fn small_fixtures_parse_as_documented() {
    let table = ParsedTable::from_path(get_case_path("semicolon_decimal_comma"));
    assert_eq!(get_numbers(table.find_column("prix"))[0], Some(10.25));
    assert_eq!(get_levels(table.find_column("teinte")), ["clair", "foncé"]);

    let table = ParsedTable::from_path(get_case_path("missing_markers"));
    assert_eq!(table.columns.iter().map(|column| column.gaps()).collect::<Vec<_>>(), [2, 0, 0]);

    let table = ParsedTable::from_path(get_case_path("id_and_postcode"));
    assert_eq!(
        table.filter_column_names(|column| column.exclusion_reason.is_some()),
        ["customer", "row"]
    );
    assert_eq!(get_levels(table.find_column("postcode")), ["01200", "01300", "94000"]);

    assert_eq!(
        ParsedTable::from_path(get_case_path("no_shared_columns")).source_table.row_count(),
        6
    );
}

/// The expected row count and numeric column count of each table come from the README of the shared
/// data.
#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn clean_tables_keep_all_rows_and_columns() {
    let data_directory = get_shared_path("data");
    let readme = fs::read_to_string(data_directory.join("README.md")).unwrap();
    let (mut subdirectory, mut checked_count) = ("", 0);
    for line in readme.lines().take_while(|line| *line != "## wild/") {
        subdirectory = line.strip_prefix("## ").unwrap_or(subdirectory);
        let ["", name, row_count, numeric_count, ..] =
            line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let (Ok(row_count), Ok(numeric_count)) =
            (row_count.parse::<usize>(), numeric_count.parse::<usize>())
        else {
            continue;
        };
        let source_table =
            read_table(fs::read(data_directory.join(subdirectory).join(name)).unwrap());
        assert_eq!(source_table.row_count(), row_count, "{name}");
        for is_plain in [true, false] {
            let columns = parse_columns(&source_table, is_plain);
            // A numeric column in which 999 encodes "never" is parsed as ordinal, and counts as
            // numeric here.
            let is_numeric = |column: &&ParsedColumn| {
                column.kind == Kind::Number
                    || column.levels() == ["1", "2"] && column.name == "num_dependents"
                    || column.kind == Kind::Ordered
                        && column.levels().last().is_some_and(|last_level| last_level == "999")
            };
            assert_eq!(columns.iter().filter(is_numeric).count(), numeric_count, "{name}");
            for column in &columns {
                let is_weight = column.name == "fnlwgt";
                assert_eq!(column.exclusion_reason.is_some(), is_weight, "{name}: {}", column.name);
                let is_allowed_marker = |marker: &String| !is_plain && marker == "unknown";
                assert!(
                    column.missing_markers.iter().all(is_allowed_marker),
                    "{name}: {}",
                    column.name
                );
            }
        }
        checked_count += 1;
    }
    assert!(checked_count >= 28);
}
