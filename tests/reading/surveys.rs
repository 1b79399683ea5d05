//! Tests for multi-row survey headers and blocks of checkbox columns.

use itertools::Itertools;
use motley_table::data::Kind;
use motley_table::read::{Header, ParsedColumn, ReadOptions, SourceTable, Typing, read_column};

use crate::{parse_columns, read_table};

/// Concatenates the level codes of the first `row_count` rows of `column`, with `-` for a missing
/// value.
fn format_codes(column: &ParsedColumn, row_count: usize) -> String {
    (0..row_count)
        .map(|row| column.values.get(row).map_or("-".to_owned(), |code| code.to_string()))
        .join("")
}

#[test]
fn blank_checkbox_is_unchecked_unless_question_is_blank() {
    let rows = "31,Bus,,\n45,,Train,\n27,,,\n52,Bus,Train,\n38,,,on foot\n61,NA,NA,by bike\n";
    for header in [
        "age,Which did you use?,,\nyears,Bus,Train,Other",
        "age,Q1_1,Q1_2,Q1_3",
        "age,Use [Bus],Use [Train],Use [Other]",
    ] {
        let parsed_columns = parse_columns(&read_table(format!("{header}\n{rows}")), false);
        assert_eq!(
            [&parsed_columns[1], &parsed_columns[2]].map(|column| format_codes(column, 6)),
            ["10-100", "01-100"],
            "{header}"
        );
        assert_eq!(
            (parsed_columns[1].levels()[1].as_str(), &parsed_columns[1].exclusion_reason),
            ("ticked", &None)
        );
        assert!(!parsed_columns[3].is_tick_box);
    }
}

#[test]
fn option_header_is_distinguished_from_fully_checked_row() {
    let (header, rows) = ("Sex,Seen?,\n", "f,Up,\nm,,Heat\nf,Up,Heat\nm,,\n");
    let survey = read_table(format!("{header}Response,Up,Heat\n{rows}"));
    assert_eq!(
        (survey.column_names().join("|"), survey.row_count()),
        ("Sex|Seen?: Up|Seen?: Heat".to_owned(), 4)
    );
    assert_eq!(read_table(format!("{header}m,Up,Heat\n{rows}")).row_count(), 5);
    assert_eq!(read_table("Sex,Seen?,,Terms\nResponse,Up,Heat,I agree\nf,Up,,I agree\nm,,Heat,I agree\nf,Up,Heat,\nm,,,I agree\n").row_count(), 4);
}

#[test]
fn qualtrics_header_rows_are_not_data() {
    let ids = r#""{""ImportId"":""QID1""}","{""ImportId"":""QID2"",""choiceId"":""1""}",{"ImportId":"QID3"}"#;
    let (names, questions) = ("Q1,Q2_1,Q2_2", "It was fair,Use? - Bus,Use? - Train");
    let rows = "Agree,Bus,\nDisagree,,Train\nNeutral,,\nAgree,Bus,Train\n";
    let expected = parse_columns(&read_table(format!("{names}\n{rows}")), false);
    assert_eq!(
        (expected[0].kind, format_codes(&expected[1], 4)),
        (Kind::Ordered, "10-1".to_owned())
    );
    let full_export = format!("{names}\n{questions}\n{ids}\n{rows}");
    assert_eq!(parse_columns(&read_table(format!("{names}\n{ids}\n{rows}")), false), expected);
    let mut labeled_columns = parse_columns(&read_table(&full_export), false);
    let labels: Vec<_> =
        labeled_columns.iter_mut().filter_map(|column| column.column.label.take()).collect();
    assert_eq!((labels.join(","), labeled_columns), (questions.to_owned(), expected));

    let question_header_options =
        ReadOptions { header: Some(Header::Line(2)), ..ReadOptions::default() };
    let survey = SourceTable::from_bytes(full_export.as_bytes(), &question_header_options).unwrap();
    assert_eq!((survey.column_names().join(","), survey.row_count()), (questions.to_owned(), 4));
}

#[test]
fn constant_with_missing_values_is_not_checkbox() {
    let table = read_table("age,cost,fee,Dose_1,Dose_2\n31,3,11,5,2\n45,,11,,4\n27,3,,5,\n");
    assert!(parse_columns(&table, false).iter().all(|column| !column.is_tick_box));

    let checkbox_table = read_table("age,Q_1,Q_2\n31,x,\n45,,x\n27,x,x\n");
    let category_options = Typing { kind: Some(Kind::Category), ..Typing::default() };
    assert_eq!(
        format_codes(&read_column(&checkbox_table, 1, &category_options, false).unwrap(), 3),
        "0-0"
    );
}
