//! Tests for reading SPSS, Stata, Parquet and JSON files, and gzip and ZIP archives.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use motley_table::data::Kind;
use motley_table::read::{
    CorruptionCause, FileType, NonTabularType, ReadError, ReadNotice, ReadOptions, SourceTable,
};
use motley_test_support::archives::build_zip;
use motley_test_support::paths::read_case_file;
use motley_test_support::{assert_has_notice, reader_invariants};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::properties::create_proptest_config;
use crate::{format_rows, get_read_error, parse_columns, read_table};

const SURVEY_FILE_NAMES: [&str; 5] =
    ["survey.sav", "survey.zsav", "survey.dta", "survey.parquet", "survey-zstd.parquet"];

fn read_typed_case(name: &str) -> Vec<u8> {
    read_case_file(&format!("typed/{name}"))
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut writer = GzEncoder::new(Vec::new(), Compression::fast());
    writer.write_all(bytes).unwrap();
    writer.finish().unwrap()
}

#[test]
fn all_formats_match_csv_cells() {
    let expected: Vec<_> = format_rows(&read_table(read_typed_case("survey.csv")))
        .iter()
        .map(|row| row.replace(".0|", "|"))
        .collect();
    for name in SURVEY_FILE_NAMES {
        let bytes = read_typed_case(name);
        for file_bytes in [compress_gzip(&bytes), build_zip(&[(name, &bytes)]), bytes] {
            assert_eq!(format_rows(&read_table(file_bytes)), expected, "{name}");
        }
    }
}

#[test]
fn column_definitions_come_from_file_metadata() {
    for name in &SURVEY_FILE_NAMES[..3] {
        let parsed_columns = parse_columns(&read_table(read_typed_case(name)), false);
        let (rating, region) = (&parsed_columns[5], &parsed_columns[7]);
        assert_eq!(
            (rating.title(), rating.kind, rating.gaps()),
            ("Trusts the prices", Kind::Ordered, 15)
        );
        assert_eq!([rating.show(0.0), rating.show(4.0)], ["Strongly disagree", "Strongly agree"]);
        assert_eq!((region.kind, region.show(2.0)), (Kind::Category, "South".to_owned()));
        assert_eq!(region.parse_value_range("south"), region.parse_value_range("3"));
        assert_eq!(parsed_columns[8].kind, Kind::Date);
    }
}

#[test]
fn uncommon_data_types_are_read_losslessly() {
    let parquet = read_table(read_typed_case("kinds.parquet"));
    assert_eq!(
        parquet.column_names(),
        ["big", "single", "price", "at", "clock", "flag", "tags", "home.town"]
    );
    assert_eq!(
        format_rows(&parquet),
        [
            "1|5.1|-1.25|2024-03-01 08:30:00.25|18:05:00|true|a;b|Leeds",
            "1152921504606846977|||||||",
            "|2|30|1969-12-31 23:00:00|00:00:01|false|c|Köln"
        ]
    );
    let long_row = format!("{}|5.1|2024-03-01 08:30:00", "x".repeat(3000));
    assert_eq!(
        format_rows(&read_table(read_typed_case("kinds.dta"))),
        [&long_row, "é||", "|2|1959-12-31 23:00:00"]
    );
    assert_eq!(format_rows(&read_table(read_typed_case("release-114.dta"))), ["5.1", "", "2"]);
}

#[test]
fn json_records_parse_from_array_object_or_lines() {
    let records = [r#"{"a":1.5,"b":{"c":"x"},"d":["p","q"]}"#, r#"{"e":true,"a":null}"#];
    let list = format!("[\n {}\n]", records.join(",\n"));
    for text in [records.join("\r\n"), format!(r#"{{"n":2,"data":{list}}}"#), list] {
        let source_table = read_table(text);
        assert_eq!(source_table.column_names(), ["a", "b.c", "d", "e"]);
        assert_eq!(format_rows(&source_table), ["1.5|x|p;q|", "|||true"]);
    }
    assert!(matches!(
        get_read_error("[{\"a\":1},\n{\"a\":"),
        ReadError::Corrupt { file_type: FileType::Json, cause: CorruptionCause::Decoder(message) }
            if message.contains("line 2")
    ));
}

#[test]
fn archive_reader_selects_largest_table_by_default() {
    let archive = build_zip(&[
        ("README.txt", [b'x'; 99].as_slice()),
        ("__MACOSX/._b.csv", &[0; 99]),
        ("a.csv", b"x,y\n1,2"),
        ("b.csv", b"x,y\n3,4\n5,6"),
    ]);
    let source_table = read_table(&archive);
    assert_eq!(format_rows(&source_table), ["3|4", "5|6"]);
    assert_has_notice!(
        source_table.notices(),
        ReadNotice::ArchiveMemberSelected { name, other_members }
            if name == "b.csv" && other_members == &["a.csv", "README.txt"]
    );
    let options = ReadOptions { sheet: Some("a.csv".to_owned()), ..ReadOptions::default() };
    assert_eq!(format_rows(&SourceTable::from_bytes(&archive, &options).unwrap()), ["1|2"]);
    assert_eq!(
        get_read_error(build_zip(&[("a.png", b"")])),
        ReadError::NotATable(NonTabularType::ZipWithoutTable)
    );
    assert_eq!(
        get_read_error(compress_gzip(&compress_gzip(b"x\n1"))),
        ReadError::NotATable(NonTabularType::NestedArchive)
    );
}

#[test]
fn archive_limit_applies_to_uncompressed_size() {
    assert_eq!(
        get_read_error(compress_gzip(&vec![b'1'; 10_000_000]).repeat(61)),
        ReadError::ArchiveTooLarge
    );
}

#[test]
fn truncated_file_is_reported_as_damaged() {
    for bytes in SURVEY_FILE_NAMES
        .map(read_typed_case)
        .into_iter()
        .chain([compress_gzip(&read_typed_case("survey.csv"))])
    {
        let error = get_read_error(&bytes[..bytes.len() * 3 / 4]);
        assert!(matches!(error, ReadError::Corrupt { .. }), "{error:?}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn reader_invariants_hold_for_corrupted_files(
        name in select([&SURVEY_FILE_NAMES[..], &["kinds.parquet", "kinds.dta", "../exports/merged_cells.xlsx"]].concat()),
        mutations in proptest::collection::vec(any::<(Index, u8)>(), 1..6),
    ) {
        let mut bytes = read_typed_case(name);
        for (index, byte) in mutations {
            *index.get_mut(&mut bytes) = byte;
        }
        reader_invariants::check_with_default_options(&bytes);
    }
}
