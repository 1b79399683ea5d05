//! The typed readers, compared with the values that pyarrow, pyreadstat and pandas read.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use jiff::civil::{DateTime, date};
use motley::internals::data::{Kind, Values};
use motley::internals::read::{Grid, Typing, read_column};

use crate::support::case_file;
use crate::{columns, grid, numbers, refusal, rows};

const SECONDS_PER_DAY: f64 = 86_400.0;

fn read_case(path: &str) -> Grid {
    grid(case_file(path))
}

fn list_kinds(grid: &Grid) -> Vec<Kind> {
    columns(grid, false).iter().map(|column| column.kind).collect()
}

/// `expected` is a column of a file that `write_expected.py` wrote.
fn assert_column_equals(grid: &Grid, index: usize, expected: &[&str], file_name: &str) {
    let [name, value_type, label, levels, cells @ ..] = expected else { panic!("{file_name}") };
    let context = format!("{file_name}, column {name}");
    assert_eq!((&*grid.names()[index], grid.rows()), (*name, cells.len()), "{context}");

    // A Stata file declares no missing codes, so the codes that Motley infers from labels are kept.
    let gap_markers = file_name.ends_with(".dta").then(Vec::new);
    let kind = (*value_type == "number").then_some(Kind::Number);
    let column =
        read_column(grid, index, &Typing { kind, gap_markers, ..Typing::default() }, true).unwrap();
    let actual_levels = match column.kind {
        Kind::Ordered => column.levels().join("|"),
        _ => column.value_labels.iter().map(|(code, label)| format!("{code}={label}")).join("|"),
    };
    assert_eq!(column.label.as_deref().unwrap_or(""), *label, "{context}");
    assert_eq!(actual_levels, *levels, "{context}");
    if matches!(*value_type, "date" | "duration") {
        assert_eq!(column.kind, Kind::Date, "{context}");
    }

    for (row, cell) in cells.iter().enumerate() {
        if *value_type == "text" {
            assert_eq!(grid.cell(row, index), *cell, "{context}, row {row}");
            continue;
        }
        let actual = column.values.get(row);
        let Some(actual) = actual.filter(|_| !cell.is_empty()) else {
            assert_eq!((actual, *cell), (None, ""), "{context}, row {row}");
            continue;
        };
        let is_equal = if *value_type == "number" {
            let expected: f64 = cell.parse().unwrap();
            // A 32-bit float is read as its shortest decimal: 5.1, not 5.099999904632568.
            actual == expected || f64::from(actual as f32) == expected
        } else {
            let seconds = cell.parse().unwrap_or_else(|_| {
                let moment: DateTime = cell.parse().unwrap();
                moment.duration_since(date(1970, 1, 1).into()).as_secs_f64()
            });
            (actual * SECONDS_PER_DAY - seconds).abs() <= 1e-14 * seconds.abs()
        };
        assert!(is_equal, "{context}, row {row}: {actual}, expected {cell}");
    }
}

#[test]
fn cells_and_labels_equal_pyarrow_and_pyreadstat() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let entries = ["typed", "faults"].map(|name| fs::read_dir(cases.join(name)).unwrap());
    let mut compared_count = 0;
    for path in entries.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let file_name = path.file_name().unwrap().to_str().unwrap();
        if ![".sav", ".zsav", ".dta", ".parquet"].iter().any(|end| file_name.ends_with(end)) {
            continue;
        }
        let expected = case_file(&format!("typed/expected/{file_name}.csv"));
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&expected[..]);
        let records: Vec<_> = reader.into_records().try_collect().unwrap();
        let grid = grid(fs::read(&path).unwrap());
        assert_eq!(grid.names().len(), records[0].len(), "{file_name}");
        for index in 0..grid.names().len() {
            let expected = records.iter().map(|record| &record[index]).collect_vec();
            assert_column_equals(&grid, index, &expected, file_name);
        }
        compared_count += 1;
    }
    assert_eq!(compared_count, fs::read_dir(cases.join("typed/expected")).unwrap().count());
}

#[test]
fn user_missing_date_is_missing_and_exported_unchanged() {
    let grid = read_case("faults/spss-missing-date.sav");
    let visit = &columns(&grid, false)[3];
    assert_eq!((visit.gaps(), grid.cell(0, 3)), (30, "1900-01-01"));
    assert_eq!(read_column(&grid, 3, &visit.typing(), true).unwrap().gaps(), 30);
}

#[test]
fn default_nominal_measure_does_not_make_ratings_categories() {
    let [nominal, scale] = ["nominal", "scale"]
        .map(|measure| columns(&read_case(&format!("faults/spss-ratings-{measure}.sav")), false));
    assert_eq!(nominal[0].kind, Kind::Number);
    assert_eq!(nominal, scale);

    use Kind::{Category, Number, Ordered};
    let expected = [Category, Category, Ordered, Ordered, Ordered, Number, Number];
    assert_eq!(list_kinds(&read_case("typed/measures.sav")), expected);
}

#[test]
fn pandas_index_is_an_identifier() {
    for name in ["filtered", "sampled"] {
        let grid = read_case(&format!("faults/pandas-{name}.parquet"));
        let expected = [Kind::Number, Kind::Number, Kind::Category, Kind::Identifier];
        assert_eq!(list_kinds(&grid), expected);
        assert!(columns(&grid, true)[3].left_out.is_some());
    }
}

#[test]
fn every_json_orient_gives_the_same_table() {
    for orient in ["columns", "index", "lines", "records", "split", "table", "values"] {
        let grid = read_case(&format!("typed/json/{orient}.json"));
        let mut columns = columns(&grid, false);
        if matches!(orient, "columns" | "index" | "split" | "table") {
            assert_eq!(columns.remove(0).kind, Kind::Identifier, "{orient}");
            assert_eq!([0, 1, 2].map(|row| grid.cell(row, 0)), ["10", "2", "7"], "{orient}");
        }
        let [size, plan, seen] = &columns[..] else { panic!("{orient}: {:?}", grid.names()) };
        if orient != "values" {
            assert_eq!([&size.name, &plan.name, &seen.name], ["size", "plan", "seen"]);
        }
        assert_eq!(numbers(size), [Some(1.5), None, Some(-2.25)], "{orient}");
        let plans = [0, 1, 2].map(|row| plan.show(plan.values.get(row).unwrap()));
        assert_eq!(plans, ["pro", "free", "basic"], "{orient}");
        assert_eq!(seen.kind, Kind::Date, "{orient}");
        assert_eq!(numbers(seen), [Some(-1_767.0), Some(19_728.0), None], "{orient}");
        if orient == "table" {
            assert_eq!(plan.kind, Kind::Ordered);
            assert_eq!(plan.levels(), ["free", "basic", "pro"]);
        }
    }
}

#[test]
fn python_json_layouts_agree() {
    let [records, split, lists, with_nan] =
        ["pandas-records", "pandas-split", "dict-of-lists", "python-nan"]
            .map(|name| read_case(&format!("faults/{name}.json")));
    assert_eq!((records.rows(), &*rows(&records)[0]), (300, "3.84|8.13|y|2022-09-15"));
    assert_eq!(rows(&split), rows(&records));
    assert_eq!(columns(&lists, false), columns(&records, false)[..3]);
    assert_eq!((with_nan.rows(), &*rows(&with_nan)[3]), (300, "|0.04|z"));
}

#[test]
fn nested_json_objects_are_oriented_without_type_evidence() {
    let by_column = r#"{"a":{"0":1,"1":2},"b":{"0":3,"1":4},"c":{"0":5,"1":6}}"#;
    let by_row = r#"{"0":{"a":1,"b":3,"c":5},"1":{"a":2,"b":4,"c":6}}"#;
    for text in [by_column, by_row] {
        assert_eq!(rows(&grid(text)), ["1|3|5", "2|4|6"]);
    }
    let by_year = r#"{"2020":{"x":1,"y":2,"z":3},"2021":{"x":4,"z":6}}"#;
    assert_eq!(rows(&grid(by_year)), ["x|1|4", "y|2|", "z|3|6"]);
    assert_eq!(grid(r#"[["a","a"],[1,2]]"#).names(), ["a", "a (2)"]);
    assert!(refusal("[[1,2],3]").to_string().contains("for each row"));
}

#[test]
fn non_finite_json_literals_are_missing_outside_strings() {
    let text = r#"[{"a":NaN,"b":"x\" NaN é"},{"a":-Infinity,"b":"Infinity"},{"a":-1}]"#;
    assert_eq!(rows(&grid(text)), ["|x\" NaN é", "|Infinity", "-1|"]);
}

#[test]
fn json_integers_are_dates_only_with_evidence() {
    let read_days = |name: &str, values: [i64; 2]| {
        let column = columns(&grid(format!(r#"{{"{name}":{values:?}}}"#)), false).remove(0);
        (column.kind == Kind::Date).then_some(column.column.values)
    };
    let noons = [19_728 * 86_400 + 43_200, 19_730 * 86_400 + 43_200];
    let expected = Some(Values::Numbers(vec![19_728.5, 19_730.5]));
    for units_per_second in [1, 1_000, 1_000_000, 1_000_000_000] {
        assert_eq!(read_days("paid_at", noons.map(|noon| noon * units_per_second)), expected);
    }
    assert_eq!(read_days("x", noons.map(|noon| noon * 1_000)), expected);
    assert_eq!(read_days("x", noons), None);
    assert_eq!(read_days("order_id", noons.map(|noon| noon * 1_000)), None);
    assert_eq!(read_days("response_time", [350, 12_000]), None);
    assert_eq!(read_days("wait_time", [4 * 86_400_000, 8 * 86_400_000]), None);
    assert_eq!(read_days("x", [4_006_381_333_931, 5_901_234_123_457]), None);
}

#[test]
fn iso_durations_in_json_are_durations() {
    let grid = grid(r#"{"wait":["P4DT12H0M0S",null,"P-1DT18H0M0S"]}"#);
    assert_eq!(numbers(&columns(&grid, false)[0]), [Some(4.5), None, Some(-0.25)]);
}
