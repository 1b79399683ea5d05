//! Choosing, deriving and recoding the clustered columns.

use itertools::Itertools;
use motley_analysis::formats::link;
use motley_analysis::settings::{Role, Settings};
use motley_test_support::session::{TestSession, open_session, parse_settings};

use crate::table_kinds::{build_table_report, list_columns_with_role};

const SURVEY: &str = include_str!("../../samples/invented-survey.csv");
const VISITS: &str = "\
a,b,smokes,drinks,born,seen,size
1.5,6,yes,no,2000-07-01,2000-07-11,small
4,,no,no,1990-07-01,1990-08-01,medium
,,yes,yes,,1980-01-01,large
3,0,,,2020-07-01,2020-06-30,huge
";

fn get_values(session: &TestSession, name: &str) -> Vec<Option<f64>> {
    let column = session.0.dataset().find_column(name).unwrap();
    let round_value = |value: f64| (100.0 * value).round() / 100.0;
    (0..4).map(|row| column.values.get(row).map(round_value)).collect()
}

#[test]
fn only_accepts_names_and_ranges() {
    let session = open_session(SURVEY, parse_settings("only=museums..hiking,age"));
    assert_eq!(
        list_columns_with_role(&session, &Role::Used),
        ["museums", "old towns", "local food", "hiking", "age"]
    );
    assert!(list_columns_with_role(&session, &Role::Descriptive).contains(&"beach".to_owned()));
}

#[test]
fn chosen_columns_give_clusters_of_table_without_others() {
    let cluster_table = |table: &str, fragment: &str| {
        open_session(table, parse_settings(fragment))
            .run_until(|_| true)
            .get_partition("recommended")
    };
    let ratings = SURVEY.lines().map(|line| line.split(',').skip(1).take(6).join(",")).join("\n");
    assert_eq!(cluster_table(SURVEY, "only=beach..hiking"), cluster_table(&ratings, ""));
}

#[test]
fn derived_columns_match_hand_calculation() {
    for (formula, expected_values) in [
        ("sum(a,b)", [Some(7.5), Some(4.0), None, Some(3.0)]),
        ("mean(a,b)", [Some(3.75), Some(4.0), None, Some(1.5)]),
        ("product(a,b)", [Some(9.0), None, None, Some(0.0)]),
        ("ratio(a,b)", [Some(0.25), None, None, None]),
        ("difference(a,b)", [Some(-4.5), None, None, Some(3.0)]),
        ("difference(seen,born)", [Some(10.0), Some(31.0), None, Some(-1.0)]),
        ("count(smokes,drinks)", [Some(1.0), Some(0.0), Some(2.0), None]),
        ("any(smokes,drinks)", [Some(1.0), Some(0.0), Some(1.0), None]),
        ("years-since(born,2030-07-01)", [Some(30.0), Some(40.0), None, Some(10.0)]),
    ] {
        let session = open_session(VISITS, parse_settings(&format!("derive=x={formula}")));
        assert_eq!(get_values(&session, "x"), expected_values, "{formula}");
    }
}

#[test]
fn derived_column_replaces_its_inputs() {
    let session = open_session(SURVEY, parse_settings("derive=sun=mean(beach,sunshine)"));
    assert_eq!(list_columns_with_role(&session, &Role::Descriptive)[..2], ["beach", "sunshine"]);
    assert_eq!(list_columns_with_role(&session, &Role::Used).last().unwrap(), "sun");
}

#[test]
fn recoding_merges_levels() {
    let session =
        open_session(VISITS, parse_settings("type.size=category&recode.size=large,HUGE:big"));
    let levels = build_table_report(&session).columns.pop().unwrap().levels;
    assert_eq!(levels.iter().sorted().collect_vec(), ["big", "medium", "small"]);
    let codes = get_values(&session, "size");
    assert_eq!(codes[2], codes[3]);
}

#[test]
fn link_round_trips_column_choice() {
    let settings = parse_settings(
        "only=a,x&derive=x=sum(a,b)&no-infer=location&transpose&per=id&pivot=test=result\
         &blank.a=0&convert.b=100,2&recode.size=large,huge:big",
    );
    assert_ne!(settings, Settings::default());
    assert_eq!(parse_settings(&link::build_link(&settings, Some("survey")).fragment), settings);
}

#[test]
fn recoded_ordinal_column_counts_once() {
    let degrees =
        ["High school", "Some college", "Bachelor's degree", "Master's degree", "Doctorate"];
    let format_row = |row: usize| {
        let level = row * 7 % 5;
        format!(
            "{},{},{}",
            ["low", "medium", "medium", "high", "high"][level],
            degrees[level],
            row % 13
        )
    };
    let table = format!("band,degree,score\n{}", (0..100).map(format_row).join("\n"));
    let session = open_session(table, Settings::default());
    assert_eq!(list_columns_with_role(&session, &Role::Used), ["degree", "score"]);
}
