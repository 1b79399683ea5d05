//! Tests that fill in the typing tool workbook and recalculate it with LibreOffice Calc.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use itertools::Itertools;
use motley_analysis::formats::Document;
use motley_cluster::model::SavedModel;
use motley_report::export::{ExportFormat, ExportOptions};
use motley_test_support::archives::{build_zip, read_text_entries, read_text_entry};
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{TestSession, open_session, parse_settings};

use crate::models::predict_table;
use crate::office::convert_file;

const SCORE_SHEET_PATH: &str = "xl/worksheets/sheet1.xml";

/// The output cells of one row of the `Score` sheet.
#[derive(Debug, PartialEq)]
struct ScoredRow {
    label: Option<u16>,
    confidence: String,
    response_count: String,
    error_message: String,
}

struct ExportedTypingTool {
    workbook: Vec<u8>,
    model: SavedModel,
}

impl ExportedTypingTool {
    fn from_session(session: &mut TestSession) -> Self {
        let [workbook, model] = [ExportFormat::TypingTool, ExportFormat::TypingModel]
            .map(|export_format| session.export_bytes(export_format, &ExportOptions::default()).0);
        Self { workbook, model: SavedModel::from_json(&model).unwrap() }
    }

    fn read_headers(&self) -> Vec<String> {
        let sheet = Xlsx::new(Cursor::new(&self.workbook)).unwrap().worksheet_range("Score");
        sheet.unwrap().headers().unwrap()[..self.model.iter_column_names().count()].to_vec()
    }

    fn read_score_xml(&self) -> String {
        read_text_entry(&self.workbook, SCORE_SHEET_PATH)
    }

    /// Writes `rows` into the input cells, bypassing data validation as pasting does. Recalculates
    /// the workbook and returns the output of each row.
    fn score_rows(&self, rows: &[Vec<Data>]) -> Vec<ScoredRow> {
        let mut xml = self.read_score_xml();
        for (row_number, row) in (2..).zip(rows) {
            for (column, response) in ('A'..).zip(row) {
                let content = match response {
                    Data::Float(number) => format!("><v>{number}</v>"),
                    Data::String(text) => {
                        format!(r#" t="inlineStr"><is><t xml:space="preserve">{text}</t></is>"#)
                    }
                    Data::Bool(value) => format!(r#" t="b"><v>{}</v>"#, u8::from(*value)),
                    Data::Error(_) => "><f>NA()</f>".to_owned(),
                    _ => continue,
                };
                let start = xml.find(&format!(r#"<c r="{column}{row_number}""#)).unwrap();
                let tag_end = start + xml[start..].find('>').unwrap();
                xml.replace_range(tag_end..=tag_end, &content);
            }
        }
        let mut parts = read_text_entries(&self.workbook);
        parts.iter_mut().find(|(path, _)| path == SCORE_SHEET_PATH).unwrap().1 = xml;
        let recalculated_workbook = convert_file(&build_zip(&parts), "xlsx", "xlsx");
        let sheet = Xlsx::new(Cursor::new(recalculated_workbook))
            .unwrap()
            .worksheet_range("Score")
            .unwrap();
        let parse_scored_row = |row: &[Data]| {
            let results = row[self.model.iter_column_names().count()..].iter().map(Data::to_string);
            let [label, _, confidence, response_count, error_message] =
                results.collect_array().unwrap();
            ScoredRow { label: label.parse().ok(), confidence, response_count, error_message }
        };
        sheet.rows().skip(1).take(rows.len()).map(parse_scored_row).collect()
    }
}

fn create_text_cell(text: &str) -> Data {
    Data::String(text.to_owned())
}

/// The expected labels are the typing model's predictions for the original CSV text.
#[test]
#[ignore = "needs LibreOffice; run `cargo xtask test`"]
fn workbook_matches_model_on_percentages_and_numeric_text() {
    let table = String::from_utf8(read_case_file("faults/percent-text.csv")).unwrap();
    let tool = ExportedTypingTool::from_session(
        &mut open_session(&table, parse_settings("k=3&method=famd&questions=6"))
            .run_to_completion(),
    );
    assert_eq!(tool.read_headers()[..3], ["age", "sex", "ejection_fraction (%)"]);

    let converters: [fn(&str) -> Data; 4] = [
        |cell| match cell.strip_suffix('%') {
            Some(digits) => Data::Float(digits.parse::<f64>().unwrap() / 100.0),
            None => cell.parse().map_or_else(|_| create_text_cell(cell), Data::Float),
        },
        |cell| {
            cell.trim_end_matches('%').parse().map_or_else(|_| create_text_cell(cell), Data::Float)
        },
        create_text_cell,
        |cell| create_text_cell(&format!(" {}\u{a0}", cell.to_uppercase().replace('.', ","))),
    ];
    let lines = table.lines().skip(1).take(200).zip(converters.iter().cycle());
    let rows =
        lines.map(|(line, convert)| line.split(',').skip(1).map(convert).collect()).collect_vec();
    let labels = tool.score_rows(&rows).iter().map(|scored_row| scored_row.label).collect_vec();
    assert_eq!(labels, predict_table(&tool.model, &table).get_cluster_numbers()[..200]);
    assert_eq!(labels.iter().flatten().unique().count(), 3);
}

/// Exports a typing tool for a survey with a rating, a labeled rating, a price, a boolean and a
/// category, each of which separates two clusters.
fn export_survey_tool() -> ExportedTypingTool {
    let format_row = |row: usize| {
        let cluster = row % 2;
        let rating = if row == 4 { 99 } else { 1 + cluster * 2 + row % 3 };
        let price = 1_000 + cluster * 600 + row * 37 % 800;
        let (is_member, size) =
            ((row % 5 + cluster * 3) > 3, ["1-2", "Many"][(row % 7 + cluster * 4) / 6]);
        let stars = 1 + cluster + row % 4 + row / 2 % 2 * (1 - cluster);
        format!(
            "{rating},{stars},\"${},{:03}.50\",{is_member},{size}\n",
            price / 1_000,
            price % 1_000
        )
    };
    let table = format!("rating,stars,price,member,party\n{}", (0..120).map(format_row).join(""));
    let fragment = "k=2&method=famd&questions=5&gaps.rating=99,n/a&label.stars=How was it?&labels.stars=1:Poor,5:Great";
    ExportedTypingTool::from_session(
        &mut open_session(table, parse_settings(fragment)).run_to_completion(),
    )
}

#[test]
fn question_columns_describe_their_valid_responses() {
    let tool = export_survey_tool();
    assert_eq!(
        tool.read_headers(),
        ["rating (1 to 5)", "stars: How was it?", "price ($)", "member", "party"]
    );
    let xml = tool.read_score_xml();
    let validations = xml.split("<dataValidation type=\"").skip(1).collect_vec();
    let types = validations.iter().map(|element| element.split('"').next().unwrap()).collect_vec();
    assert_eq!(types, ["whole", "list", "decimal", "list", "list"]);
    assert!(
        validations[0].contains(r#"sqref="A2:A201"><formula1>1</formula1><formula2>5</formula2>"#)
    );
}

#[test]
#[ignore = "needs LibreOffice; run `cargo xtask test`"]
fn invalid_responses_are_rejected_with_reason() {
    let tool = export_survey_tool();
    let valid_row = vec![
        Data::Float(3.0),
        Data::Float(5.0),
        Data::Float(1_700.5),
        Data::Bool(false),
        create_text_cell("1-2"),
    ];
    let replace_response = |(column, response): &(usize, Data)| {
        let mut row = valid_row.clone();
        row[*column] = response.clone();
        row
    };
    let equivalent_responses = [
        (0, create_text_cell("3")),
        (0, create_text_cell(" 3.0")),
        (1, create_text_cell("great")),
        (2, create_text_cell("$1,700.50")),
        (2, create_text_cell("1700,5")),
        (3, create_text_cell("False")),
    ];
    let missing_responses = [
        (0, Data::Empty),
        (0, Data::Float(99.0)),
        (0, create_text_cell("N/A")),
        (0, create_text_cell(" ")),
    ];
    let invalid_responses = [
        (0, Data::Float(44.0)),
        (0, create_text_cell("44")),
        (0, Data::Float(0.0)),
        (0, Data::Float(2.5)),
        (0, Data::Error(calamine::CellErrorType::NA)),
        (1, create_text_cell("*")),
        (2, Data::Float(170_050.0)),
        (2, Data::Float(-1.0)),
        (2, create_text_cell("1200-1500")),
        (2, create_text_cell("1 2")),
        (2, create_text_cell("50%")),
        (2, create_text_cell("cheap")),
        (2, Data::Error(calamine::CellErrorType::NA)),
        (4, create_text_cell("Few")),
    ];
    let variants = equivalent_responses
        .iter()
        .chain(&missing_responses)
        .chain(&invalid_responses)
        .map(replace_response);
    let scored_rows =
        tool.score_rows(&[valid_row.clone(), Vec::new()].into_iter().chain(variants).collect_vec());
    let [valid_result, empty_result, scored_rows @ ..] = &scored_rows[..] else {
        panic!("{scored_rows:?}")
    };
    assert!(
        valid_result.label.is_some()
            && valid_result.response_count == "5"
            && valid_result.error_message.is_empty(),
        "{valid_result:?}"
    );
    assert!(
        empty_result.label.is_none() && empty_result.error_message.is_empty(),
        "{empty_result:?}"
    );

    let mut scored_rows = scored_rows.iter();
    for (variant, scored_row) in equivalent_responses.iter().zip(&mut scored_rows) {
        assert_eq!(scored_row, valid_result, "{variant:?}");
    }
    for (variant, scored_row) in missing_responses.iter().zip(&mut scored_rows) {
        assert!(
            scored_row.label.is_some() && scored_row.response_count == "4",
            "{variant:?}: {scored_row:?}"
        );
    }
    let reasons = [
        "“rating (1 to 5)” must be a whole number from 1 to 5.",
        "“stars: How was it?” must be one of: 1 = Poor; 2; 3; 4; 5 = Great.",
        "“price ($)” must be a number from $0 to $4,000.",
        "",
        "“party” must be one of: 1-2; Many.",
    ];
    for ((column, response), scored_row) in invalid_responses.iter().zip_eq(scored_rows) {
        let actual = (scored_row.label, &*scored_row.confidence, &*scored_row.error_message);
        assert_eq!(actual, (None, "", reasons[*column]), "{response:?}");
    }
}
