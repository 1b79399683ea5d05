//! Tests for the deck, crosstab, typing tool and per-cluster row list exports.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_analysis::session::EvaluateTypingToolQuery;
use motley_analysis::session::query::{ListRowsQuery, Query, RowFilter, RowSelection};
use motley_cluster::model::SavedModel;
use motley_report::export::{CopyRowsQuery, ExportFormat, ExportOptions};
use motley_test_support::archives::read_text_entries;
use motley_test_support::generator::TableSpec;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};
use quick_xml::events::Event;

use crate::build_injection_table;
use crate::models::predict_table;

const SURVEY_CSV: &str = include_str!("../../samples/invented-survey.csv");

fn export_workbook(
    session: &mut TestSession,
    export_format: ExportFormat,
) -> Xlsx<Cursor<Vec<u8>>> {
    Xlsx::new(Cursor::new(session.export_bytes(export_format, &ExportOptions::default()).0))
        .unwrap()
}

/// Exports the deck and returns the path and text of each XML part. Panics if a part is not
/// well-formed.
fn export_deck_parts(session: &mut TestSession) -> Vec<(String, String)> {
    let parts =
        read_text_entries(&session.export_bytes(ExportFormat::Deck, &ExportOptions::default()).0);
    for (_, text) in &parts {
        let mut reader = quick_xml::Reader::from_str(text);
        while reader.read_event().unwrap() != Event::Eof {}
    }
    parts
}

#[test]
fn deliverables_escape_injected_text() {
    let mut session = open_session(
        build_injection_table(),
        parse_settings(
            "k=2&title=</a:t>%26%01\"&rename=1=<b>=1%2B1&slides=summary,groups,rules,map,appendix",
        ),
    )
    .run_to_completion();
    let parts = export_deck_parts(&mut session);
    let slides =
        parts.iter().filter(|(path, _)| path.starts_with("ppt/slides/slide")).collect_vec();
    let titles = [
        "&lt;/a:t&gt;&amp;",
        "Summary",
        "The 2 groups at a glance",
        "Group 1: &lt;b&gt;=1+1",
        "Group 2: ",
        "Rules",
        "Map of the groups",
        "Appendix: method",
        "Appendix: the number of groups",
    ];
    assert_eq!(slides.len(), titles.len());
    for ((_, xml), title) in slides.iter().zip(titles) {
        assert!(xml.split("<a:t>").nth(1).unwrap().starts_with(title), "{title}");
    }
    assert!(parts.iter().all(|(_, xml)| !xml.contains("<script") && !xml.contains("<b>")));
    assert!(parts.iter().any(|(_, xml)| xml.contains("<c:scatterChart>")));

    for export_format in [ExportFormat::Crosstabs, ExportFormat::ByGroup, ExportFormat::TypingTool]
    {
        let mut workbook = export_workbook(&mut session, export_format);
        for sheet in workbook.sheet_names() {
            let formulas = workbook.worksheet_formula(&sheet).unwrap();
            assert!(formulas.cells().all(|(.., formula)| {
                ["cmd", "script", "1+1", "SUM(A1)"].iter().all(|text| !formula.contains(text))
            }));
        }
    }
}

#[test]
fn small_cluster_is_suppressed_in_deck_and_crosstabs() {
    let mut table = TableSpec::new_well_separated(&[60, 40]).generate_table(1);
    table.rows.push(
        ["987.65", "912.34", "955.55", "odd", "odd", "odd", "class 2"].map(str::to_owned).to_vec(),
    );
    let mut session =
        open_session(table.to_csv(), parse_settings("k=3&plain&ignore=class&method=one-hot&slides=summary,outcomes,groups,rules,alternatives,map,appendix"))
            .run_to_completion();
    let texts = export_deck_parts(&mut session).into_iter().flat_map(|(_, xml)| {
        let fragments = xml
            .split("<a:t>")
            .chain(xml.split("<c:v>"))
            .filter_map(|fragment| fragment.split_once('<'));
        fragments
            .map(|(text, _)| text.to_owned())
            .filter(|text| text.parse::<f64>().is_err())
            .collect_vec()
    });
    let deck_text = texts.collect_vec().join(" ").replace("Rousseeuw, 1987", "");
    assert!(
        deck_text.contains("too small to report")
            && ["987", "988", "odd"].iter().all(|value| !deck_text.contains(value)),
        "{deck_text}"
    );
    let crosstabs = export_workbook(&mut session, ExportFormat::Crosstabs)
        .worksheet_range("Crosstabs")
        .unwrap();
    assert!(crosstabs.rows().skip(2).all(|row| row[6] == Data::Empty));
    assert_eq!(
        [3, 6].map(|column| &crosstabs[(1, column)]),
        [&Data::Float(100.0), &Data::Float(1.0)]
    );
}

#[test]
fn typing_model_uses_only_informative_questions() {
    let mut session = open_session(
        SURVEY_CSV,
        parse_settings("k=4&method=famd&describe=age&describe=gender&questions=4"),
    )
    .run_to_completion();
    let accuracy = EvaluateTypingToolQuery(get_method_id("famd")).execute(&mut session.0).unwrap();
    assert!(
        accuracy.cumulative_accuracies[3].1 > 0.9 && accuracy.cumulative_accuracies[0].1 < 0.7,
        "{accuracy:?}"
    );
    assert!(
        accuracy.cumulative_accuracies[..4]
            .iter()
            .all(|(title, _)| !["region", "age"].contains(&&**title))
    );

    let model = SavedModel::from_json(
        &session.export_bytes(ExportFormat::TypingModel, &ExportOptions::default()).0,
    )
    .unwrap();
    let header = SURVEY_CSV.lines().next().unwrap().split(',').collect_vec();
    let select_model_columns = |line: &str| {
        line.split(',')
            .zip(&header)
            .filter(|(_, name)| model.iter_column_names().contains(*name))
            .map(|cell_and_name| cell_and_name.0)
            .join(",")
    };
    let predicted_numbers =
        predict_table(&model, SURVEY_CSV.lines().map(select_model_columns).join("\n"))
            .get_cluster_numbers();
    let agreement_count = predicted_numbers
        .iter()
        .zip(session.get_cluster_numbers(get_method_id("famd")))
        .filter(|&(predicted, expected)| *predicted == expected)
        .count();
    assert!(
        model.iter_column_names().count() == 4
            && (agreement_count as f64 / 600.0 - accuracy.cumulative_accuracies[3].1).abs() < 0.04
    );
}

#[test]
fn uninformative_questions_give_chance_accuracy() {
    let generate_noise =
        |row: usize, item: usize| (row * 7_919 + item * 40_503 + 11).pow(3) % 1_000_003 % 97;
    // The clusters are determined by a date column, which the typing tool never selects as a
    // question.
    let format_row = |row_index: usize| {
        format!(
            "{}-01-{:02},{}\n",
            1950 + row_index % 2 * 60,
            1 + row_index % 28,
            (0..40).map(|item| generate_noise(row_index, item)).join(",")
        )
    };
    let table = format!(
        "born,{}\n{}",
        (0..40).map(|item| format!("n{item}")).join(","),
        (0..100).map(format_row).join("")
    );
    let mut session =
        open_session(table, parse_settings("k=2&method=famd&weight.born=500&questions=20"))
            .run_to_completion();
    assert_eq!(session.get_clusters("famd").sizes, [50, 50]);
    assert!(
        EvaluateTypingToolQuery(get_method_id("famd"))
            .execute(&mut session.0)
            .unwrap()
            .cumulative_accuracies[19]
            .1
            < 0.65
    );
}

#[test]
fn cluster_lists_contain_all_rows() {
    let mut session = open_session(
        SURVEY_CSV,
        parse_settings(
            "k=4&method=famd&rename=2=A/B: [what]? a name that is far too long for a sheet",
        ),
    )
    .run_to_completion();
    let sizes = session.get_clusters("famd").sizes.clone();
    let mut workbook = export_workbook(&mut session, ExportFormat::ByGroup);
    assert_eq!(workbook.sheet_names()[1], "2. A B   what   a name that is");
    assert_eq!(
        workbook.worksheets().iter().map(|(_, rows)| rows.height() - 1).collect_vec(),
        sizes
    );

    let (method, selection) = (get_method_id("famd"), RowSelection::Cluster(1));
    let rows_query = ListRowsQuery {
        method,
        selection,
        filter: RowFilter::All,
        search: String::new(),
        sort: None,
        page_index: 0,
    };
    let copied_text = CopyRowsQuery(rows_query).execute(&mut session.0).unwrap();
    assert_eq!(copied_text.lines().filter(|line| line.ends_with("\t2\t2")).count(), sizes[1]);
    assert_eq!(copied_text.lines().count(), sizes[1] + 1);
}
