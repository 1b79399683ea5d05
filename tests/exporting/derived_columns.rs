//! Tests that models repeat the inferences, derivations and recodings of their table.

use itertools::Itertools;
use motley_analysis::settings::MethodId;
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{open_session, parse_settings};

use crate::models::{open_with_model, predict_table, save_and_load_model};

const DERIVATIONS: &str = "k=4&derive=total=sum(a,b)&derive=average=mean(a,rating)\
    &derive=area=product(a,b)&derive=rate=ratio(total,b)&derive=wait=difference(seen,born)\
    &derive=habits=count(smokes,drinks)&derive=habit=any(smokes,drinks)\
    &derive=age=years-since(born,2030-01-01)&recode.town=Ash,Elm:East&blank.c=0";

fn build_patient_table() -> String {
    let format_row = |row: usize| {
        let omit_every =
            |period: usize, cell: String| if row % period == 3 { String::new() } else { cell };
        let cells = [
            omit_every(11, (row % 3 * 20 + row * 7 % 13).to_string()),
            omit_every(7, (row * 5 % 17).to_string()),
            omit_every(5, (row * 3 % 23).to_string()),
            ["low", "medium", "high"][row / 2 % 3].to_owned(),
            omit_every(13, ["yes", "no"][row % 3 / 2].to_owned()),
            omit_every(13, ["Yes", "No"][row % 2].to_owned()),
            format!("{}-0{}-1{}", 1950 + row * 11 % 47, 1 + row % 9, row % 8),
            format!("2020-0{}-2{}", 1 + row % 7, row % 5),
            ["Ash", "Elm", "Oak", "Yew"][row / 3 % 4].to_owned(),
        ];
        cells.join(",")
    };
    format!("a,b,c,rating,smokes,drinks,born,seen,town\n{}", (0..150).map(format_row).join("\n"))
}

/// Iterates over tables, each with the settings that make its columns inferred or derived.
pub fn iter_derived_tables() -> impl Iterator<Item = (String, &'static str)> {
    let cases = [
        ("blank_means_none", ""),
        ("top_ranks", ""),
        ("rank_in_cell", ""),
        ("zero_no_answer", ""),
        ("durations", ""),
        ("circular", ""),
        ("size_effect", "derive=share=proportions()"),
        ("mixed_units", "convert.hematocrit_min=100,4&only=bmi..hematocrit_min"),
    ];
    let read_case = |(name, fragment): (&str, &'static str)| {
        (String::from_utf8(read_case_file(&format!("kinds/{name}.csv"))).unwrap(), fragment)
    };
    cases.into_iter().map(read_case).chain([(build_patient_table(), DERIVATIONS)])
}

#[test]
fn model_assigns_few_rows_as_it_did_in_whole_table() {
    for (table, fragment) in iter_derived_tables() {
        let context = format!("{} {fragment}", table.lines().next().unwrap());
        let mut session = open_session(&table, parse_settings(fragment)).run_to_completion();
        let model = save_and_load_model(&mut session, MethodId::RECOMMENDED);
        let expected = session.get_cluster_numbers(MethodId::RECOMMENDED);
        assert_eq!(predict_table(&model, &table).get_cluster_numbers(), expected, "{context}");
        // Three rows are too few to repeat any inference.
        let first_rows = table.lines().take(4).join("\n");
        assert_eq!(
            predict_table(&model, first_rows).get_cluster_numbers(),
            expected[..3],
            "{context}"
        );
        let reopened = open_with_model(&model, &table).run_to_completion();
        assert_eq!(reopened.get_cluster_numbers(MethodId::RECOMMENDED), expected, "{context}");
    }
}

#[test]
fn model_pivots_new_lines() {
    let table = String::from_utf8(read_case_file("kinds/long_format.csv")).unwrap();
    let settings = parse_settings("per=patient_id&pivot=test=result");
    let mut session = open_session(&table, settings).run_to_completion();
    let model = save_and_load_model(&mut session, MethodId::RECOMMENDED);
    let expected = session.get_cluster_numbers(MethodId::RECOMMENDED);
    assert_eq!(
        predict_table(&model, table.lines().take(21).join("\n")).get_cluster_numbers(),
        expected[..4]
    );
}
