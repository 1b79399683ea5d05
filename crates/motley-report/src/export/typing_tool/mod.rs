//! Exports the typing tool as a workbook whose formulas predict the cluster of rows that are typed
//! or pasted into it.

mod formulas;
mod question;

use std::io::Write;

use itertools::Itertools;
use motley_analysis::pipeline::Dataset;
use motley_analysis::session::{TypingTool, TypingToolAccuracy};
use motley_cluster::model::{Classifier, SavedCluster};

use self::formulas::{
    FIRST_POINTS_COLUMN_INDEX, QuestionFormulas, ResponseCells, STATUS_INVALID, STATUS_VALID,
};
use self::question::{DiscreteResponses, Question, ValidResponses, round_to_significant_digits};
use super::ExportError;
use super::xlsx::{
    self, CellStyle, CellValue, DataValidation, Sheet, ValidationConstraint, build_note_row,
    format_column_name,
};
use crate::presentation::describe_suppressed_clusters;
use crate::text::{Title, format_percent};

/// The input rows. Users add more by copying the last row down on the `Score` and `Working` sheets.
const INPUT_ROWS: std::ops::RangeInclusive<usize> = 2..=201;
/// The first of the three rows that precede the questions on the `Points` sheet.
const TAG_ROW_NUMBER: usize = 2;
const NAME_ROW_NUMBER: usize = 3;
const INTERCEPT_ROW_NUMBER: usize = 4;

/// A block of columns, one per question, at the start of the `Working` sheet. The blocks are
/// followed by the count of valid responses, the position of the first invalid response and the
/// cluster scores.
#[derive(Clone, Copy)]
enum ColumnBlock {
    Text,
    Value,
    Status,
}

struct WorkingSheetLayout {
    question_count: usize,
    cluster_count: usize,
}

/// Writes the workbook for `tool`, which was fitted on `dataset`, to `writer`.
///
/// # Errors
/// Returns an error if the model is not a scorecard, a worksheet limit is exceeded or writing
/// fails.
pub(crate) fn write_typing_tool(
    tool: &TypingTool,
    dataset: &Dataset,
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let TypingTool { model, accuracy } = tool;
    let Classifier::Scorecard(scorecard) = &model.model.classifier else {
        return Err(ExportError::TypingToolUnavailable);
    };
    let find_column = |(feature_index, name): (usize, &str)| {
        Some((dataset.columns.iter().position(|column| column.name == name)?, feature_index))
    };
    let mut questions = Vec::<QuestionFormulas>::new();
    for (column_index, feature_index) in
        model.iter_column_names().enumerate().filter_map(find_column).sorted()
    {
        let item = &scorecard.items[feature_index];
        let question = Question::new(dataset, column_index, model, feature_index, item);
        let first_row =
            questions.last().map_or(INTERCEPT_ROW_NUMBER + 1, |last| last.missing_rows.end);
        questions.push(QuestionFormulas::new(question, questions.len() + 2, first_row));
    }
    let (clusters, suppressed_tags): (Vec<_>, Vec<_>) =
        model.clusters.iter().cloned().enumerate().partition_map(|(index, cluster)| match accuracy
            .cluster_indices
            .contains(&index)
        {
            true => itertools::Either::Left(cluster),
            false => itertools::Either::Right(cluster.tag),
        });
    let layout =
        WorkingSheetLayout { question_count: questions.len(), cluster_count: clusters.len() };
    let sheets = [
        build_score_sheet(&questions, &layout),
        build_questions_sheet(&questions, &suppressed_tags),
        build_accuracy_sheet(accuracy),
        build_confusion_sheet(accuracy, &clusters),
        build_points_sheet(&questions, &scorecard.intercepts, &clusters),
        build_working_sheet(&questions, &layout),
    ];
    xlsx::write_workbook(sheets.into(), writer)
}

impl WorkingSheetLayout {
    fn get_cell(&self, block: ColumnBlock, question_index: usize, row: usize) -> String {
        format!(
            "{}{row}",
            format_column_name(block as usize * self.question_count + question_index)
        )
    }

    fn get_response_cells(&self, question_index: usize, row: usize) -> ResponseCells {
        let [text, value, status] = [ColumnBlock::Text, ColumnBlock::Value, ColumnBlock::Status]
            .map(|block| self.get_cell(block, question_index, row));
        let input = format!("Score!{}{row}", format_column_name(question_index));
        ResponseCells { input, text, value, status }
    }

    /// Returns references to the count of valid responses, the position of the first invalid
    /// response and the score range in `row`.
    fn get_result_cells(&self, row: usize) -> [String; 3] {
        let [valid_count, first_invalid, first_score, last_score] =
            [0, 1, 2, 1 + self.cluster_count].map(|offset| {
                format!("{}{row}", format_column_name(3 * self.question_count + offset))
            });
        [valid_count, first_invalid, format!("{first_score}:{last_score}")]
    }
}

fn build_score_sheet<'a>(
    questions: &'a [QuestionFormulas],
    layout: &'a WorkingSheetLayout,
) -> Sheet<'a> {
    let build_row = move |row: usize| {
        let [valid_count, first_invalid, scores] =
            layout.get_result_cells(row).map(|cell| format!("Working!{cell}"));
        let blank_unless_scored =
            |formula: String| format!(r#"IF(OR({valid_count}=0,{first_invalid}>0),"",{formula})"#);
        let look_up_best_cluster = |points_row: usize| {
            let [first, last] = [0, layout.cluster_count - 1]
                .map(|cluster| format_column_name(FIRST_POINTS_COLUMN_INDEX + cluster));
            blank_unless_scored(format!(
                "INDEX(Points!${first}${points_row}:${last}${points_row},MATCH(MAX({scores}),{scores},0))"
            ))
        };
        let [heading, valid_responses] = ["A", "B"].map(|column| {
            format!(
                "INDEX(Questions!${column}$2:${column}${},{first_invalid})",
                questions.len() + 1
            )
        });
        let error_message =
            format!(r#"IF({first_invalid}=0,"","“"&{heading}&"” must be "&{valid_responses}&".")"#);
        let results = [
            (look_up_best_cluster(TAG_ROW_NUMBER), ""),
            (look_up_best_cluster(NAME_ROW_NUMBER), ""),
            (blank_unless_scored(format!("1/SUMPRODUCT(EXP({scores}-MAX({scores})))")), "0%"),
            (blank_unless_scored(valid_count.clone()), ""),
            (error_message, ""),
        ];
        let inputs = questions.iter().map(|formulas| {
            CellValue::Empty(get_input_format(&formulas.question)).with_style(CellStyle::Input)
        });
        inputs.chain(results.map(|(formula, format)| CellValue::Formula(formula, format))).collect()
    };
    let headings =
        questions.iter().map(|formulas| formulas.question.format_heading()).collect_vec();
    let widths = headings.iter().map(|heading| heading.chars().count().clamp(9, 24) + 2);
    let widths = widths.chain([8, 50, 13, 13, 70]).collect_vec();
    let results = ["Group", "Name", "Confidence", "Answers read", "Problem"].map(str::to_owned);
    Sheet {
        validations: questions.iter().enumerate().map(build_validation).collect(),
        ..Sheet::new(
            "Score",
            &widths,
            headings.into_iter().chain(results),
            INPUT_ROWS.map(build_row),
        )
    }
}

/// Returns the number format of an input cell. Discrete responses other than an integer range are
/// formatted as text, so that a typed `1-2` or `true` is not converted.
fn get_input_format(question: &Question) -> &'static str {
    match question.responses {
        ValidResponses::Numeric(_) if question.is_percentage() => "0.0%",
        ValidResponses::Discrete(DiscreteResponses { integer_range: None, .. }) => "@",
        _ => "",
    }
}

fn build_validation((question_index, formulas): (usize, &QuestionFormulas)) -> DataValidation {
    let question = &formulas.question;
    let constraint = match &question.responses {
        ValidResponses::Numeric(numeric_responses) => {
            let divisor = if question.is_percentage() { 100.0 } else { 1.0 };
            ValidationConstraint::Decimal(
                numeric_responses
                    .valid_range
                    .map(|bound| round_to_significant_digits(bound / divisor)),
            )
        }
        ValidResponses::Discrete(DiscreteResponses { integer_range: Some(range), .. }) => {
            ValidationConstraint::Integer(*range)
        }
        ValidResponses::Discrete(discrete_responses) => ValidationConstraint::List(
            formulas.render_choices_reference(discrete_responses.choice_count),
        ),
    };
    let column = format_column_name(question_index);
    DataValidation {
        range: format!("{column}{}:{column}{}", INPUT_ROWS.start(), INPUT_ROWS.end()),
        constraint,
        message: format!("Enter {}.", question.describe_valid_responses()),
    }
}

fn build_working_sheet<'a>(
    questions: &'a [QuestionFormulas],
    layout: &'a WorkingSheetLayout,
) -> Sheet<'a> {
    let build_row = move |row: usize| {
        let cells = (0..questions.len()).map(|index| layout.get_response_cells(index, row));
        let responses = questions.iter().zip(cells).collect_vec();
        let mut formulas = Vec::new();
        formulas
            .extend(responses.iter().map(|(question, cells)| question.render_text_formula(cells)));
        formulas
            .extend(responses.iter().map(|(question, cells)| question.render_value_formula(cells)));
        formulas.extend(
            responses.iter().map(|(question, cells)| question.render_status_formula(cells)),
        );
        let statuses = [0, questions.len() - 1]
            .map(|index| layout.get_cell(ColumnBlock::Status, index, row))
            .join(":");
        formulas.push(format!("COUNTIF({statuses},{STATUS_VALID})"));
        formulas.push(format!("IFERROR(MATCH({STATUS_INVALID},{statuses},0),0)"));
        for cluster in 0..layout.cluster_count {
            let column = format_column_name(FIRST_POINTS_COLUMN_INDEX + cluster);
            let terms = responses
                .iter()
                .map(|(question, cells)| question.render_points_formula(cells, cluster));
            formulas.push(format!("Points!${column}${INTERCEPT_ROW_NUMBER}+{}", terms.format("+")));
        }
        formulas.into_iter().map(|formula| CellValue::Formula(formula, "")).collect()
    };
    let blocks = ["text", "value", "status"].into_iter().cartesian_product(questions);
    let header = blocks
        .map(|(block, formulas)| format!("{}: {block}", formulas.question.column.name))
        .chain(["Answers read", "First invalid answer"].map(str::to_owned))
        .chain((1..=layout.cluster_count).map(|cluster| format!("Score {cluster}")));
    Sheet::new("Working", &[14], header, INPUT_ROWS.map(build_row))
}

/// Builds the sheet that describes each question. `suppressed_tags` identifies the clusters that
/// the tool never assigns.
fn build_questions_sheet<'a>(
    questions: &'a [QuestionFormulas],
    suppressed_tags: &[String],
) -> Sheet<'a> {
    let build_row = |QuestionFormulas { question, .. }: &'a QuestionFormulas| {
        let descriptions = [question.format_heading(), question.describe_valid_responses()];
        let descriptions =
            descriptions.map(|text| CellValue::OwnedText(text).with_style(CellStyle::Wrapped));
        descriptions.into_iter().chain(question.get_unit_affixes().map(CellValue::Text)).collect()
    };
    let usage = "Type or paste answers into the yellow cells of the sheet “Score”. Leave a cell empty if there is no answer. A row with an invalid answer is not assigned to a group, and the column “Problem” gives the reason.";
    let suppression_note = describe_suppressed_clusters(suppressed_tags)
        .map(|sentence| format!("{sentence} The tool assigns only the other groups."));
    let mut rows: Vec<Vec<CellValue<'a>>> = questions.iter().map(build_row).collect();
    rows.extend([Vec::new(), build_note_row(usage.to_owned())]);
    if let Some(sentence) = suppression_note {
        rows.push(build_note_row(sentence));
    }
    Sheet::new(
        "Questions",
        &[50, 60, 12],
        ["Question", "Valid answers", "Unit prefix", "Unit suffix"],
        rows,
    )
}

fn build_points_sheet<'a>(
    questions: &'a [QuestionFormulas],
    intercepts: &[f64],
    clusters: &'a [SavedCluster],
) -> Sheet<'a> {
    let build_leading_row = |name, cells: Vec<CellValue<'a>>| {
        [name, "", ""].map(CellValue::Text).into_iter().chain(cells).collect_vec()
    };
    let format_points = |points: &[f64]| {
        points.iter().map(|&value| CellValue::Formatted(value, "0.000")).collect_vec()
    };
    let tags = clusters.iter().map(|SavedCluster { tag, .. }| {
        tag.parse().map_or(CellValue::Text(tag), CellValue::Number)
    });
    let names = clusters
        .iter()
        .map(|cluster| CellValue::Text(&cluster.name).with_style(CellStyle::Wrapped));
    let mut rows = vec![
        build_leading_row("Group", tags.collect()),
        build_leading_row("Name", names.collect()),
        build_leading_row("Starting points", format_points(intercepts)),
    ];
    for QuestionFormulas { question, .. } in questions {
        let mut add_row = |response: &'a str, mean: CellValue<'a>, points: &[f64]| {
            let labels =
                [CellValue::OwnedText(question.format_heading()), CellValue::Text(response)];
            let labels = labels.into_iter().map(|label| label.with_style(CellStyle::Wrapped));
            rows.push(labels.chain([mean]).chain(format_points(points)).collect());
        };
        match &question.responses {
            ValidResponses::Numeric(numeric_responses) => {
                let mean = CellValue::Formatted(numeric_responses.mean, "0.00");
                add_row("each unit above the mean", mean, &numeric_responses.points_per_unit);
            }
            ValidResponses::Discrete(discrete_responses) => {
                for (spelling, points) in &discrete_responses.spellings {
                    add_row(spelling, CellValue::Text(""), points);
                }
            }
        }
        for code in &question.missing_codes {
            add_row(code, CellValue::Text("Missing"), &[]);
        }
    }
    let footnote = "A row is assigned to the group with the most points. An empty cell or a missing value adds no points.";
    rows.extend([Vec::new(), build_note_row(footnote.to_owned())]);
    let header = ["Question", "Answer", "Mean"].map(str::to_owned).into_iter();
    let header = header.chain(clusters.iter().map(|cluster| format!("Points for {}", cluster.tag)));
    Sheet::new("Points", &[40, 26, 10, 18], header, rows)
}

fn build_accuracy_sheet(
    TypingToolAccuracy { cumulative_accuracies, question_count, baseline_accuracy, .. }: &TypingToolAccuracy,
) -> Sheet<'_> {
    let rows = (1..).zip(cumulative_accuracies).map(|(count, (title, accuracy))| {
        let emphasis =
            if count == *question_count { CellStyle::HighlightHigh } else { CellStyle::Plain };
        vec![
            CellValue::Number(count as f64),
            CellValue::Text(title).with_style(CellStyle::Wrapped),
            CellValue::Formatted(*accuracy, "0.0%").with_style(emphasis),
        ]
    });
    let footnote = format!(
        "The number of questions in the tool is {question_count}. Accuracy is the share of rows that are assigned to the correct group in five-fold cross-validation, with the questions selected again in each fold. Without any question, it would be {}.",
        format_percent(*baseline_accuracy)
    );
    Sheet::new(
        "Accuracy",
        &[11, 70, 15],
        ["Questions", "Question added", "Accuracy"],
        rows.chain([Vec::new(), build_note_row(footnote)]),
    )
}

fn build_confusion_sheet<'a>(
    accuracy: &'a TypingToolAccuracy,
    clusters: &'a [SavedCluster],
) -> Sheet<'a> {
    let rows = clusters.iter().zip(&accuracy.confusion_matrix).enumerate().map(
        |(true_index, (cluster, proportions))| {
            let build_cell = |(predicted_index, &proportion): (usize, &f64)| {
                CellValue::Percentage(proportion).with_style(if predicted_index == true_index {
                    CellStyle::HighlightHigh
                } else {
                    CellStyle::Plain
                })
            };
            [CellValue::OwnedText(cluster.format_title())]
                .into_iter()
                .chain(proportions.iter().enumerate().map(build_cell))
                .collect()
        },
    );
    let header = ["Actual group".to_owned()]
        .into_iter()
        .chain(clusters.iter().map(|cluster| format!("Assigned to {}", cluster.tag)));
    Sheet::new("Confusion", &[62, 10], header, rows)
}
