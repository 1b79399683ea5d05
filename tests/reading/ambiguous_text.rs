//! Tests for ambiguous text: fully quoted lines, and cells that resemble spreadsheet error values.

use motley_table::read::{BatchReader, ReadNotice, ReadOptions};
use motley_test_support::paths::read_case_file;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::properties::create_proptest_config;
use crate::{format_rows, get_numbers, infer_column, read_table};

fn read_in_batches(text: &str) -> Vec<String> {
    let mut batches = BatchReader::new(text.as_bytes(), ReadOptions::default(), &[]).unwrap();
    assert!(batches.has_multiple_batches());
    let mut all_rows = format_rows(&batches.read_first_batch().unwrap().parse_table(&[]).unwrap());
    while let Some(batch) = batches.read_next_batch().unwrap() {
        all_rows.extend(format_rows(&batch.parse_table(&[]).unwrap()));
    }
    all_rows
}

#[test]
fn quoted_cell_before_an_empty_cell_is_not_unwrapped() {
    let source_table = read_table(read_case_file("faults/quoted-comment.csv"));
    assert_eq!(
        format_rows(&source_table)[40..],
        ["He said \"fine\", then left|", "Good, but slow|"]
    );
    assert!(source_table.notices().is_empty());
}

#[test]
fn one_column_file_is_unwrapped() {
    let texts = [
        "\"a,b\"\n\"1,\"\"x, y\"\"\"\n\"2,z\"\n",
        "\"a,b\";;\r\n\"1,\"\"x, y\"\"\";;\r\n\"2,z\";;\r\n",
        // A spreadsheet application that uses semicolons as separators quotes only the lines that
        // contain quotes.
        "a,b\n\"1,\"\"x, y\"\"\"\n2,z\n",
    ];
    for text in texts {
        let source_table = read_table(text);
        assert_eq!(format_rows(&source_table), ["1|x, y", "2|z"], "{text}");
        assert_eq!(source_table.notices(), [ReadNotice::LinesUnquoted]);
    }
}

#[test]
fn late_row_with_two_cells_prevents_unwrapping() {
    let text = format!("\"a,b\";\n{}\"1,2\";3\n", "\"1,2\";\n".repeat(2_000));
    assert!(!read_table(text).notices().contains(&ReadNotice::LinesUnquoted));
}

#[test]
fn batches_unwrap_like_the_whole_file() {
    let padding = "x".repeat(200);
    let valid_rows = format!("{padding},1\n\"He said \"\"fine\"\", then left\",\n").repeat(20_000);
    let expected = [format!("{padding}|1"), "He said \"fine\", then left|".to_owned()];
    let actual = read_in_batches(&format!("comment,score\n{valid_rows}"));
    assert!(actual.len() == 40_000 && actual.chunks(2).all(|pair| pair == expected));

    let wrapped_rows = format!("\"{padding},1\"\n").repeat(25_000);
    let actual = read_in_batches(&format!("\"comment,score\"\n{wrapped_rows}"));
    assert!(actual.len() == 25_000 && actual.iter().all(|row| *row == expected[0]));
}

#[test]
fn only_spreadsheet_errors_are_missing_in_a_category() {
    let errors = ["#DIV/0!", "#BEZUG!", "#¿NOMBRE?", "#N/A", "#SPILL!"];
    let column = infer_column(&[&["ok", "#ALERT!", "#WHY?"], &errors[..]].concat());
    assert_eq!(column.levels(), ["#ALERT!", "#WHY?", "ok"]);
    assert_eq!(
        get_numbers(&infer_column(&["1.5", "#ALERT!", "2.5"])),
        [Some(1.5), None, Some(2.5)]
    );
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn valid_csv_with_several_columns_is_never_unwrapped(
        records in vec(("[a\",; ]{1,6}", "[a\",]{0,1}"), 2..6),
        separator in proptest::sample::select(vec![b',', b';', b'\t']),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["comment", "score"]).unwrap();
        writer.write_record(["good", "1"]).unwrap();
        for (comment, score) in records {
            writer.write_record([comment, score]).unwrap();
        }
        let source_table = read_table(writer.into_inner().unwrap());
        prop_assert!(!source_table.notices().contains(&ReadNotice::LinesUnquoted));
    }
}
