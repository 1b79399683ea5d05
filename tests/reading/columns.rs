//! Tests for column type inference, missing-value detection, level ordering and column exclusion.

use motley_table::data::{ColumnSummary, Kind, LevelCount};
use motley_table::read::{
    FileLayout, InferenceWarning, ParsedColumn, ReadError, ReadNotice, SourceTable, Typing,
    UnsuitableReason, read_column,
};
use motley_test_support::assert_has_notice;

use crate::{
    build_table_with_column, format_values, get_levels, get_numbers, infer_column,
    parse_cells_with, parse_columns, read_table,
};

fn generate_cells(count: usize, format_cell: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(format_cell).collect()
}

/// Generates 60 ages from 20 to 59, followed by `repeat_count` copies of `value`.
fn generate_ages_with_value(value: &str, repeat_count: usize) -> Vec<String> {
    generate_cells(60 + repeat_count, |row| {
        if row < 60 { (20 + row % 40).to_string() } else { value.to_owned() }
    })
}

fn create_options_for_kind(kind: Kind) -> Typing {
    Typing { kind: Some(kind), ..Typing::default() }
}

#[test]
fn level_variants_merge_into_most_frequent_spelling() {
    let column = infer_column(&["CAFÉ", "tea", " Café", "Café", "cafe\u{301}", "Tea.", "tea"]);
    assert_eq!(get_levels(&column), ["Café", "tea"]);
}

#[test]
fn missing_marker_detection_depends_on_other_values() {
    assert_eq!(infer_column(&["1", "NA", "none", "?", "2"]).missing_markers, ["?", "NA", "none"]);
    assert_eq!(get_levels(&infer_column(&["EU", "NA", "APAC"])), ["APAC", "EU", "NA"]);
    assert_eq!(get_levels(&infer_column(&["male", "NA", "female", "?"])), ["female", "male"]);
    assert_eq!(get_levels(&infer_column(&["M", "NA", "F"])), ["F", "M"]);
    assert_eq!(get_levels(&infer_column(&["None", "Case", "N"])), ["Case", "N", "None"]);
    assert_eq!(get_levels(&infer_column(&["none", "<1l", ">1l"])).len(), 3);
    assert_eq!(get_levels(&infer_column(&["+", "-", "+"])), ["+", "-"]);
}

#[test]
fn explicit_missing_markers_override_inferred_markers() {
    let with_missing_marker =
        |marker: &str| Typing { gap_markers: Some(vec![marker.to_owned()]), ..Typing::default() };
    assert_eq!(
        get_levels(&parse_cells_with(&["EU", "NA", "?"], &with_missing_marker("na"))),
        ["?", "EU"]
    );
    assert_eq!(
        get_numbers(&parse_cells_with(&["0.00", "2.5", "0"], &with_missing_marker("0"))),
        [None, Some(2.5), None]
    );
}

#[test]
fn repeated_sentinel_value_is_missing_unless_overridden() {
    for code in ["999", "-200", "-1", "-99", "9999.9"] {
        let cells = generate_ages_with_value(code, 3);
        let column = infer_column(&cells);
        assert_eq!((column.gaps(), &column.missing_markers), (3, &vec![code.to_owned()]));
        assert_has_notice!(
            column.notices,
            ReadNotice::ColumnWarning(
                _,
                InferenceWarning::SentinelAsMissing { code: sentinel, cell_count: 3 }
            ) if sentinel.to_string() == code
        );

        let no_marker_options = Typing { gap_markers: Some(Vec::new()), ..Typing::default() };
        assert_eq!(parse_cells_with(&cells, &no_marker_options).gaps(), 0);
        assert_eq!(parse_columns(&build_table_with_column("x", &cells), true)[1].gaps(), 0);
    }
    assert_eq!(infer_column(&["1", "2", "5", "98", "98", "99", "99", "3", "4"]).gaps(), 4);
}

#[test]
fn valid_extreme_values_are_not_sentinels() {
    for (value, repeat_count) in [("999", 1), ("99", 3), ("1234", 3), ("0", 3)] {
        assert_eq!(
            infer_column(&generate_ages_with_value(value, repeat_count)).gaps(),
            0,
            "{value}"
        );
    }
    assert_eq!(infer_column(&["-1", "0", "1", "-1", "2"]).gaps(), 0);
    assert_eq!(infer_column(&["$5", "$9", "$99", "$99", "$7"]).gaps(), 0);
}

#[test]
fn majority_sentinel_value_becomes_ordinal_level() {
    let cells = generate_ages_with_value("999", 200);
    let column = infer_column(&cells);
    let expected_levels = (20..60).chain([999]).map(|level| level.to_string()).collect::<Vec<_>>();
    assert_eq!(column.kind, Kind::Ordered);
    assert_eq!(get_levels(&column), expected_levels);
    assert_eq!((column.gaps(), column.exclusion_reason), (0, None));
    assert_eq!(
        get_numbers(&parse_cells_with(&cells, &create_options_for_kind(Kind::Number)))[100],
        Some(999.0)
    );
}

#[test]
fn binary_and_zero_padded_values_are_categorical() {
    assert_eq!(get_levels(&infer_column(&["1", "0", "1.0", "NA", "1"])), ["0", "1"]);
    assert_eq!(get_levels(&infer_column(&["01200", "94000", "=\"01200\""])), ["01200", "94000"]);
    assert_eq!(infer_column(&["0", "0.5", "1"]).kind, Kind::Number);
    assert_eq!(get_levels(&infer_column(&["1", "1", "1", "2", "2", "2"])), ["1", "2"]);
}

#[test]
fn common_scales_are_inferred_as_ordinal() {
    let scales: &[&[&str]] = &[
        &["Low", "Medium", "High"],
        &["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        &["very_dissatisfied", "neutral", "somewhat_satisfied"],
        &["Very unlikely", "Unlikely", "Neutral"],
        &["Not familiar at all", "Slightly familiar", "Extremely familiar"],
        &["Not too distressed", "Somewhat distressed", "Very distressed"],
        &["Very ineffective", "Ineffective", "Effective"],
        &["Strongly oppose", "Neither support nor oppose", "Somewhat support"],
        &["Extremely difficult", "Somewhat difficult", "Somewhat easy"],
        &["Not at all", "Several days", "More than half the days", "Nearly every day"],
        &["None of the time", "Some of the time", "All of the time"],
        &["Definitely not", "Might or might not", "Probably yes"],
        &["None at all", "A moderate amount", "A lot", "A great deal"],
        &["Never", "Rarely", "Often", "Always"],
        &["Under 18", "18-29", "30–44", "45 to 99", "100+"],
        &["<$25,000", "$25,000 - $99,999", "$100,000 or more"],
        &["5-10k", "10k-50k", ">50k"],
        &["0", "1", "2", "3+"],
        &["Stage I", "Stage II", "Stage IV"],
        &["1 - Poor", "2 - Fair", "3 - Good"],
        &["1 - Not at all", "2", "3", "4 - Fully"],
        &["S", "M", "L", "XL"],
    ];
    for scale in scales {
        let cells: Vec<_> = scale.iter().rev().collect();
        let column = infer_column(&cells);
        assert_eq!(column.kind, Kind::Ordered, "{scale:?}");
        assert_eq!(get_levels(&column), *scale);
        assert_eq!(format_values(&column)[0], format!("{} {}", scale.len() - 1, cells[0]));
        assert_eq!(
            parse_columns(&build_table_with_column("x", &cells), true)[1].kind,
            Kind::Category
        );
    }
    assert_eq!(infer_column(&["1 - Single", "2 - Married", "3 - Widowed"]).kind, Kind::Category);
    assert_eq!(infer_column(&["low", "high", "purple"]).kind, Kind::Category);
    assert_eq!(infer_column(&["very sweet", "sour", "slightly bitter"]).kind, Kind::Category);
    assert_eq!(infer_column(&["paid", "unpaid", "not paid"]).kind, Kind::Category);
    assert_eq!(infer_column(&["1-6 months", "1-2 years", "3+ years"]).kind, Kind::Category);
}

#[test]
fn response_outside_ordinal_scale_is_missing() {
    let column = infer_column(&["Agree", "Don’t know", "Disagree", "Neutral"]);
    assert_eq!(get_levels(&column), ["Disagree", "Neutral", "Agree"]);
    assert_has_notice!(
        column.notices,
        ReadNotice::ColumnWarning(_, InferenceWarning::OffScaleLevels(levels))
            if levels == &["Don’t know"]
    );
}

#[test]
fn explicit_level_order_is_applied() {
    let order = ["Fair", "ideal"].map(str::to_owned).to_vec();
    let column =
        parse_cells_with(&["ideal", "new", "fair"], &Typing { order, ..Typing::default() });
    assert_eq!(get_levels(&column), ["fair", "ideal", "new"]);
    assert_has_notice!(
        column.notices,
        ReadNotice::ColumnWarning(_, InferenceWarning::UnlistedLevels(levels))
            if levels == &["new"]
    );
    assert_eq!(
        get_levels(&parse_cells_with(&["10", "9", "-1"], &create_options_for_kind(Kind::Ordered))),
        ["-1", "9", "10"]
    );
}

#[test]
fn uninformative_columns_are_excluded_with_reason() {
    let cases = [
        (
            "x",
            generate_cells(30, |row| (row * 7 % 30 + 1).to_string()),
            Kind::Identifier,
            UnsuitableReason::RowNumbers,
        ),
        (
            "userid",
            generate_cells(6, |row| (row * 31 + 900).to_string()),
            Kind::Identifier,
            UnsuitableReason::NumericIdentifier,
        ),
        (
            "x",
            generate_cells(30, |row| format!("K{row}")),
            Kind::Identifier,
            UnsuitableReason::UniqueValues,
        ),
        (
            "x",
            generate_cells(30, |row| format!("https://example.org/{}", row % 3)),
            Kind::Text,
            UnsuitableReason::Urls,
        ),
        (
            "x",
            generate_cells(30, |row| format!("I had to wait {row} days for it")),
            Kind::Text,
            UnsuitableReason::FreeText,
        ),
        (
            "x",
            generate_cells(900, |row| format!("K{}", row % 300)),
            Kind::Category,
            UnsuitableReason::TooManyLevels { level_count: 300, observed_count: 900 },
        ),
        (
            "x",
            generate_cells(30, |_| "7".to_owned()),
            Kind::Number,
            UnsuitableReason::Constant { value: "7".to_owned() },
        ),
        ("x", generate_cells(30, |_| "NA".to_owned()), Kind::Category, UnsuitableReason::Empty),
        (
            "x",
            generate_cells(90, |row| if row < 3 { format!("{row}.5") } else { String::new() }),
            Kind::Number,
            UnsuitableReason::NearlyEmpty { observed_count: 3, row_count: 90 },
        ),
    ];
    for (name, cells, kind, expected_reason) in cases {
        let source_table = build_table_with_column(name, &cells);
        let column = &parse_columns(&source_table, false)[1];
        assert_eq!((column.kind, column.exclusion_reason.as_ref()), (kind, Some(&expected_reason)));

        let category_column =
            read_column(&source_table, 1, &create_options_for_kind(Kind::Category), false).unwrap();
        assert_eq!(
            category_column.exclusion_reason.is_some(),
            matches!(expected_reason, UnsuitableReason::Constant { .. } | UnsuitableReason::Empty),
            "{expected_reason:?}"
        );
    }
}

#[test]
fn short_unique_column_is_not_identifier() {
    assert_eq!(infer_column(&["1", "2", "3", "4", "5"]).exclusion_reason, None);
    assert_eq!(infer_column(&["red", "blue", "green", "pink", "grey"]).exclusion_reason, None);
}

#[test]
fn forced_kind_matching_no_cell_is_rejected() {
    let error = read_column(
        &build_table_with_column("x", &["red", "blue"]),
        1,
        &create_options_for_kind(Kind::Number),
        false,
    );
    assert!(matches!(error, Err(ReadError::WrongKind { line: 2, .. })));
}

#[test]
fn inferred_parse_options_apply_to_new_rows() {
    let parse_with_inferred_options = |original_cells: &[String], new_cells: &[&str]| {
        parse_cells_with(new_cells, &infer_column(original_cells).to_parse_options())
    };
    let to_strings = |cells: &[&str]| cells.iter().map(|&cell| cell.to_owned()).collect::<Vec<_>>();
    assert_eq!(
        get_numbers(&parse_with_inferred_options(
            &generate_ages_with_value("999", 3),
            &["999", "1"]
        )),
        [None, Some(1.0)]
    );
    let stored_options = Typing { yes_no_code: Some(999.0), ..Typing::default() };
    assert_eq!(format_values(&parse_cells_with(&["5"], &stored_options)), ["1 not 999"]);
    assert_eq!(
        get_numbers(&parse_with_inferred_options(&to_strings(&["1,5", "2"]), &["1,250"])),
        [Some(1.25)]
    );
    assert_eq!(
        get_numbers(&parse_with_inferred_options(&to_strings(&["01/13/1970"]), &["01/02/1970"])),
        [Some(1.0)]
    );
    assert_eq!(
        get_levels(&parse_with_inferred_options(&to_strings(&["EU", "NA"]), &["NA"])),
        ["NA"]
    );
}

#[test]
fn column_summaries_count_every_value() {
    let (low, high) = ("1".to_owned(), "4".to_owned());
    let histogram = ColumnSummary::Histogram { counts: vec![1, 2, 0, 1], min: low, max: high };
    assert_eq!(ColumnSummary::from_column(&infer_column(&["1", "2", "", "2", "4"])), histogram);

    let top_levels =
        [("b", 2), ("a", 1)].map(|(level, count)| LevelCount { level: level.to_owned(), count });
    assert_eq!(
        ColumnSummary::from_column(&infer_column(&["a", "b", "b"])),
        ColumnSummary::Levels { top_levels: top_levels.to_vec(), other_count: 0 }
    );
}

#[test]
fn layout_and_columns_round_trip_through_postcard() {
    let source_table: SourceTable =
        read_table("Title\nday,size\n01/02/2020,low\n03/04/2020,high\n05/06/2020,medium");
    let describe_column = |column: &ParsedColumn| {
        (column.to_parse_options(), ColumnSummary::from_column(column), column.clone())
    };
    let original_values = (
        source_table.layout().clone(),
        parse_columns(&source_table, false).iter().map(describe_column).collect(),
    );
    let bytes = postcard::to_vec(&original_values).unwrap();
    let decoded_values: (FileLayout, Vec<(Typing, ColumnSummary, ParsedColumn)>) =
        postcard::from_bytes(&bytes).unwrap();
    assert_eq!(decoded_values, original_values);
}
