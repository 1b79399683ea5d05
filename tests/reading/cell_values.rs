//! Tests for parsing and formatting numbers and dates in common notations.

use motley_table::data::Kind;
use motley_table::read::{
    DateOrder, DecimalMark, InferenceWarning, ParsedColumn, ReadNotice, Typing,
};
use motley_test_support::assert_has_notice;

use crate::{
    build_table_with_column, get_numbers, infer_column, parse_cells_with, parse_columns, read_table,
};

fn format_display_values(column: &ParsedColumn) -> Vec<String> {
    get_numbers(column).into_iter().map(|value| column.show(value.unwrap())).collect()
}

#[test]
fn numbers_parse_in_common_notations() {
    let cases: &[([&str; 3], [f64; 3])] = &[
        (["1,5", "1.234,5", "-,5"], [1.5, 1234.5, -0.5]),
        (["1,234", "1,234,567", "12"], [1234.0, 1_234_567.0, 12.0]),
        (["4,53,375.00", "1'234.5", "1 234"], [453_375.0, 1234.5, 1234.0]),
        (["1.5", "2,5", "3504."], [1.5, 2.5, 3504.0]),
        (["$(4,533.75)", " $-   ", "-$5"], [-4533.75, 0.0, -5.0]),
        (["(12)", "-", "1,200.50"], [-12.0, 0.0, 1200.5]),
        (["5,- €", "- €", "7,25€"], [5.0, 0.0, 7.25]),
        (["Rs.50", "Rs. 1,200.5", "7"], [50.0, 1200.5, 7.0]),
        (["−3", "4-", "+5"], [-3.0, -4.0, 5.0]),
        (["1e3", "2.5E-2", "1,5e+2"], [1000.0, 0.025, 150.0]),
        (["€110.5M", "€565K", "€0"], [110_500_000.0, 565_000.0, 0.0]),
        (["1.1k", "2M", "900"], [1100.0, 2e6, 900.0]),
        (["1.8m", "2 m", "1.75"], [1.8, 2.0, 1.75]),
        (["12%", "7.5 %", "-1%"], [12.0, 7.5, -1.0]),
        (["1 year", "2 years", "10 Years"], [1.0, 2.0, 10.0]),
        (["5'7", "6' 2\"", "5'"], [67.0, 74.0, 60.0]),
        (["88+2", "70+0", "65"], [90.0, 70.0, 65.0]),
    ];
    for (cells, values) in cases {
        assert_eq!(get_numbers(&infer_column(cells)), values.map(Some), "{cells:?}");
    }
}

#[test]
fn codes_and_mixed_units_are_not_numbers() {
    let cases = [
        ["1a", "2b", "3c", "4d"],
        ["5 kg", "11 lb", "6 kg", "12 lb"],
        ["$5", "€6", "$7", "€8"],
        ["1.2.3", "1.2.10", "2.0.1", "2.1.0"],
        ["A1", "A2", "A3", "A4"],
    ];
    for cells in cases {
        assert_eq!(infer_column(&cells).kind, Kind::Category, "{cells:?}");
    }
}

#[test]
fn ambiguous_decimal_mark_is_resolved_or_reported() {
    let resolved_columns = parse_columns(&read_table("a;b\n1.234;0,5\n2.345;1,5"), false);
    assert_eq!(get_numbers(&resolved_columns[0]), [Some(1234.0), Some(2345.0)]);

    let cells = ["1.234", "2.345"];
    assert_has_notice!(
        infer_column(&cells).notices,
        ReadNotice::ColumnWarning(
            _,
            InferenceWarning::AmbiguousDecimalMark {
                parsed_value: 1.234,
                alternative_value: 1234.0,
                alternative: DecimalMark::Comma,
                ..
            }
        )
    );
    let overridden_column = parse_cells_with(
        &cells,
        &Typing { decimal_mark: Some(DecimalMark::Comma), ..Typing::default() },
    );
    assert_eq!(
        (get_numbers(&overridden_column)[0], overridden_column.notices.len()),
        (Some(1234.0), 0)
    );
}

#[test]
fn unparsable_cell_becomes_missing_with_notice() {
    let column = infer_column(&["1", "2", "twelve", "4"]);
    assert_eq!(get_numbers(&column), [Some(1.0), Some(2.0), None, Some(4.0)]);
    assert_has_notice!(
        column.notices,
        ReadNotice::InvalidCell { line: 4, column, text, .. }
            if column == "x" && text == "twelve"
    );
}

#[test]
fn censored_value_parses_as_detection_limit() {
    let mut cells: Vec<_> = (10..30).map(|n| format!("{n}.5")).collect();
    cells.push("<5".to_owned());
    let column = infer_column(&cells);
    assert_eq!(get_numbers(&column)[20], Some(5.0));
    assert_has_notice!(
        column.notices,
        ReadNotice::ColumnWarning(_, InferenceWarning::CensoredValues { example, .. })
            if example == "<5"
    );
}

#[test]
fn dates_parse_in_common_formats() {
    let date_strings = [
        "2021-03-15",
        "2021/3/15",
        "15/03/2021",
        "3/15/21",
        "15.03.2021",
        "15.03.21",
        "15-Mar-21",
        "March 15th, 2021",
        "Mon, 15 Mar 2021",
        "15. März 2021",
        "15MAR2021",
        "20210315",
        "2021-03-15 00:00:00",
        "2021-03-15T01:00:00+01:00",
        "3/15/2021 12:00 AM",
        "2021年3月15日",
    ];
    for date_string in date_strings {
        let column = infer_column(&[date_string, "NA"]);
        assert_eq!(
            (column.kind, get_numbers(&column)),
            (Kind::Date, vec![Some(18_701.0), None]),
            "{date_string}"
        );
    }
    assert_eq!(
        format_display_values(&infer_column(&["2021-03", "Apr 2021", "2022"])),
        ["1 Mar 2021", "1 Apr 2021", "1 Jan 2022"]
    );
    assert_eq!(
        format_display_values(&infer_column(&["18.00.00", "6:30 pm", "0:05:09"])),
        ["18:00", "18:30", "00:05"]
    );
}

#[test]
fn serial_dates_are_detected_by_column_name() {
    let infer_with_name =
        |name| parse_columns(&build_table_with_column(name, &["44270", "44300"]), false).remove(1);
    assert_eq!(format_display_values(&infer_with_name("Start date"))[0], "15 Mar 2021");
    assert_eq!(infer_with_name("salary").kind, Kind::Number);
}

#[test]
fn date_order_is_inferred_from_whole_column() {
    let resolved_column = infer_column(&["01/02/2024", "01/13/2024"]);
    assert_eq!(
        (format_display_values(&resolved_column)[0].as_str(), resolved_column.notices.len()),
        ("2 Jan 2024", 0)
    );

    let cells = ["01/02/2024", "03/04/2024"];
    assert_has_notice!(
        infer_column(&cells).notices,
        ReadNotice::ColumnWarning(
            _,
            InferenceWarning::AmbiguousDateOrder {
                // 1 February 2024 and 2 January 2024, in days since 1970.
                parsed_value: 19_754.0,
                alternative_value: 19_724.0,
                alternative: DateOrder::MonthFirst,
                ..
            }
        )
    );
    let overridden_column = parse_cells_with(
        &cells,
        &Typing { date_order: Some(DateOrder::MonthFirst), ..Typing::default() },
    );
    assert_eq!(
        (format_display_values(&overridden_column)[0].as_str(), overridden_column.notices.len()),
        ("2 Jan 2024", 0)
    );
}

#[test]
fn displayed_values_follow_column_format() {
    assert_eq!(infer_column(&["$5.00", "$9,000.00"]).show(1619.7), "$1,620");
    assert_eq!(infer_column(&["$5.00", "$90.00"]).show(-12.5), "-$12.50");
    assert_eq!(infer_column(&["5 kg", "90 kg"]).show(71.26), "71.3 kg");
    assert_eq!(infer_column(&["5%", "90%"]).show(0.04321), "0.0432%");
    assert_eq!(infer_column(&["1957", "1984"]).show(1970.4), "1970");
    assert_eq!(infer_column(&["100.01", "100.09"]).show(100.052), "100.052");
    assert_eq!(infer_column(&["5'7", "6'1"]).show(71.8), "6'0\"");
}

#[test]
fn point_thousands_separators_imply_decimal_comma() {
    let detect_decimal_mark = |text: &str| {
        crate::read_table(text).layout().decimal_mark.map(|decimal_mark| decimal_mark.symbol())
    };
    assert_eq!(detect_decimal_mark("a;b\n1.5;1.234.567\n2;2.000.000"), Some(','));
    assert_eq!(detect_decimal_mark("a;b\n1.5;1.234\n2;2.000"), Some('.'));
}
