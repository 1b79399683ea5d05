//! Parsing and evaluation of user-entered row filters.

use itertools::Itertools;
use motley_analysis::settings::{Settings, SettingsError, ValidationError};
use motley_table::filter::{FilterError, FilterErrorKind};
use motley_test_support::session::{TestSession, open_session};

const ORDERS_CSV: &str = r#"size,kind,spent,left,seen,price
1,a,10,yes,2020-01-05 09:00,1
2,a,20,no,2020-01-05 23:59,200
3,a,,no,2020-01-06 00:00,1200
4,a,30,,2020-01-31 12:00,30000
51,b,100,yes,2020-02-01 00:00,30000
52,b,140,yes,,0
53,"b, c",100,?,2021-03-05 08:00,5
"#;

fn open_filtered_session(filters: &str) -> TestSession {
    let filters = filters.split(" & ").map(|filter| filter.parse().unwrap()).collect();
    open_session(ORDERS_CSV, Settings { filters, ..Settings::default() })
}

fn assert_selected_rows(cases: &[(&str, &str)]) {
    for (filters, expected_rows) in cases {
        let session = open_filtered_session(filters);
        let prepared_data =
            session.0.get_prepared_data().unwrap_or_else(|| panic!("{:?}", session.0.get_error()));
        let rows = prepared_data.distinct_index_by_row.iter().positions(Option::is_some);
        assert_eq!(rows.map(|row| row + 1).join(""), *expected_rows, "{filters}");
    }
}

#[test]
fn each_filter_operator_selects_matching_rows() {
    assert_selected_rows(&[
        ("spent<30", "12"),
        ("spent<=30", "124"),
        ("spent!=", "124567"),
        ("left!=no", "14567"),
        ("left!=?", "12356"),
        (r#"kind=A,"b, c""#, "12347"),
        ("kind!=b, c & size>3", "456"),
    ]);
}

#[test]
fn date_filter_covers_whole_day_or_month() {
    assert_selected_rows(&[
        ("seen=2020-01-05", "12"),
        ("seen!=Jan 5, 2020", "34567"),
        ("seen<=2020-01-05", "12"),
        ("seen>2020-01-05", "3457"),
        ("seen<2020-01-06", "12"),
        ("seen>=2020-01-06", "3457"),
        ("seen<=2020-01", "1234"),
        ("seen>January 2020", "57"),
        ("seen>2020-01-05 09:00", "23457"),
    ]);
}

#[test]
fn comma_in_number_is_disambiguated_by_column_values() {
    assert_selected_rows(&[
        ("spent=10,140", "16"),
        ("price=30,000", "45"),
        ("price!=30,000", "12367"),
        ("price=1,5", "17"),
        ("price=1, 200", "12"),
        (r#"price!="1,200""#, "124567"),
        ("price>=1,200", "345"),
    ]);
}

#[test]
fn invalid_or_ambiguous_filter_reports_cause() {
    let get_error = |filter| open_filtered_session(filter).0.get_error().cloned().unwrap();
    let levels = ["a", "b", "b, c"].map(str::to_owned).into();
    for (filter, kind) in [
        ("kind=d", FilterErrorKind::UnknownLevel { operand: "d".into(), levels }),
        ("kind<b", FilterErrorKind::UnorderedColumn),
        ("size<5k", FilterErrorKind::InvalidNumber("5k".into())),
        ("size=>3", FilterErrorKind::InvalidNumber(">3".into())),
        ("size<>3", FilterErrorKind::InvalidNumber(">3".into())),
        ("price!=1,200", FilterErrorKind::AmbiguousOperand("1,200".into())),
    ] {
        let expected = FilterError { filter: filter.parse().unwrap(), kind };
        assert_eq!(get_error(filter), ValidationError::Filter(expected));
    }
    assert_eq!(get_error("size>99"), ValidationError::AllRowsExcluded);
    let error = get_error("colour=red");
    let ValidationError::Settings(SettingsError::UnknownColumn { name, .. }) = error else {
        panic!("unexpected error: {error:?}")
    };
    assert_eq!(name, "colour");
}
