//! Spreadsheet formulas that validate and score one response. They repeat the data validation
//! checks, which do not apply to pasted values.
//!
//! The formulas contain only numbers, fixed literals and cell references, so user text cannot be
//! injected into them.

use std::ops::Range;

use motley_table::read::DecimalMark;

use super::question::{NumericResponses, Question, ValidResponses};
use crate::export::xlsx::format_column_name;

/// Index of the first cluster's column on the `Points` sheet.
pub(crate) const FIRST_POINTS_COLUMN_INDEX: usize = 3;
/// The value of [`QuestionFormulas::render_status_formula`] for a valid response.
pub(crate) const STATUS_VALID: i8 = 1;
/// The value of [`QuestionFormulas::render_status_formula`] for an invalid response.
pub(crate) const STATUS_INVALID: i8 = -1;

/// A question and its row numbers in the workbook, from which its formulas are generated.
pub(crate) struct QuestionFormulas<'a> {
    pub question: Question<'a>,
    /// The question's row on the sheet `Questions`.
    description_row: usize,
    /// The rows of the question's valid responses on the `Points` sheet.
    response_rows: Range<usize>,
    /// The rows of the question's missing-value codes, which follow `response_rows`.
    pub missing_rows: Range<usize>,
}

/// Cell references for one response. `input` is on the `Score` sheet, and the others are on the
/// `Working` sheet.
pub(crate) struct ResponseCells {
    pub input: String,
    pub text: String,
    pub value: String,
    pub status: String,
}

impl<'a> QuestionFormulas<'a> {
    /// Lays out `question` at `description_row` of the `Questions` sheet, and from
    /// `first_points_row` of the `Points` sheet.
    pub(crate) fn new(
        question: Question<'a>,
        description_row: usize,
        first_points_row: usize,
    ) -> Self {
        let first_missing_row = first_points_row
            + match &question.responses {
                ValidResponses::Numeric(_) => 1,
                ValidResponses::Discrete(discrete_responses) => discrete_responses.spellings.len(),
            };
        Self {
            description_row,
            response_rows: first_points_row..first_missing_row,
            missing_rows: first_missing_row..first_missing_row + question.missing_codes.len(),
            question,
        }
    }

    /// Returns a reference to the first `count` spellings of the valid responses.
    pub(crate) fn render_choices_reference(&self, count: usize) -> String {
        render_spellings_reference(&(self.response_rows.start..self.response_rows.start + count))
    }

    /// Returns the formula that normalizes the input text and strips the unit from a numeric
    /// response.
    pub(crate) fn render_text_formula(
        &self,
        ResponseCells { input, .. }: &ResponseCells,
    ) -> String {
        let (text, row) = (render_normalized_text(input), self.description_row);
        match self.question.responses {
            ValidResponses::Numeric(_) => format!(
                r#"TRIM(SUBSTITUTE(SUBSTITUTE({text},LOWER(Questions!$C${row}),""),LOWER(Questions!$D${row}),""))"#
            ),
            ValidResponses::Discrete(_) => text,
        }
    }

    /// Returns the formula for the response's value. For a numeric question it yields the stored
    /// number, or `""`. For a discrete question it yields the response's row on the `Points` sheet,
    /// or 0.
    pub(crate) fn render_value_formula(
        &self,
        ResponseCells { input, text, .. }: &ResponseCells,
    ) -> String {
        if let ValidResponses::Discrete(_) = self.question.responses {
            return render_lookup(text, &self.response_rows);
        }
        let decimal_mark =
            self.question.column.to_parse_options().decimal_mark.unwrap_or(DecimalMark::Point);
        let mut parse_formula = render_number_parser(text, decimal_mark);
        if self.question.is_percentage() {
            parse_formula += &format!(r#"/IF(ISNUMBER(FIND("%",{input})),100,1)"#);
        }
        format!(
            r#"IF(OR({text}="",ISLOGICAL({input})),"",IF(ISNUMBER({input}),{input},IFERROR({parse_formula},"")))"#
        )
    }

    /// Returns the formula that yields [`STATUS_VALID`], [`STATUS_INVALID`], or 0 for an empty cell
    /// or a missing-value code.
    pub(crate) fn render_status_formula(
        &self,
        ResponseCells { input, text, value, .. }: &ResponseCells,
    ) -> String {
        let is_valid = match &self.question.responses {
            ValidResponses::Numeric(
                numeric_responses @ NumericResponses { valid_range: [min, max], .. },
            ) => {
                let amount = self.render_unit_conversion(numeric_responses, value);
                format!("AND(ISNUMBER({value}),{amount}>={min:?},{amount}<={max:?})")
            }
            ValidResponses::Discrete(_) => format!("{value}>0"),
        };
        let mut status = format!("IF({is_valid},{STATUS_VALID},{STATUS_INVALID})");
        if !self.missing_rows.is_empty() {
            let missing_row = render_lookup(&render_normalized_text(input), &self.missing_rows);
            status = format!("IF({missing_row}>0,0,{status})");
        }
        format!(r#"IF({text}="",0,{status})"#)
    }

    /// Returns the formula for the points that the response in `cells` contributes to the cluster
    /// at `cluster_index`.
    pub(crate) fn render_points_formula(
        &self,
        cells: &ResponseCells,
        cluster_index: usize,
    ) -> String {
        let ResponseCells { value, status, .. } = cells;
        let column = format_column_name(FIRST_POINTS_COLUMN_INDEX + cluster_index);
        let points = match &self.question.responses {
            ValidResponses::Numeric(numeric_responses) => {
                let (amount, row) = (
                    self.render_unit_conversion(numeric_responses, value),
                    self.response_rows.start,
                );
                format!("({amount}-Points!$C${row})*Points!${column}${row}")
            }
            ValidResponses::Discrete(_) => {
                format!(
                    "INDEX(Points!${column}$1:${column}${},{value})",
                    self.response_rows.end - 1
                )
            }
        };
        format!("IF({status}={STATUS_VALID},{points},0)")
    }

    /// Returns the formula that converts the stored `value` to the column's unit. A spreadsheet
    /// stores 70% as 0.7. A bare 70 also means 70%, provided that no training value could be
    /// mistaken for a stored percentage.
    fn render_unit_conversion(&self, numeric_responses: &NumericResponses, value: &str) -> String {
        let max_stored_value = numeric_responses.valid_range[1] / 100.0;
        match self.question.is_percentage() {
            false => format!("N({value})"),
            true if numeric_responses.observed_min > max_stored_value => {
                format!("ROUND(N({value})*IF(N({value})>{max_stored_value:?},1,100),10)")
            }
            true => format!("ROUND(N({value})*100,10)"),
        }
    }
}

/// Returns the formula that lowercases `input` and collapses its spaces. Booleans become `true` or
/// `false` regardless of the spreadsheet's locale.
fn render_normalized_text(input: &str) -> String {
    let text = format!("LOWER(TRIM(SUBSTITUTE({input}&\"\",\"\u{a0}\",\" \")))");
    format!(r##"IFERROR(IF(ISLOGICAL({input}),IF({input},"true","false"),{text}),"#error")"##)
}

/// Returns the formula that parses `text` as a number regardless of the spreadsheet's locale, or
/// yields an error. The mark other than `decimal_mark` is a thousands separator if three digits
/// follow it, and is otherwise the decimal mark.
fn render_number_parser(text: &str, decimal_mark: DecimalMark) -> String {
    let [decimal, thousands_separator] = match decimal_mark {
        DecimalMark::Point => ['.', ','],
        DecimalMark::Comma => [',', '.'],
    };
    let parse = |decimal: char, thousands_separator: char| {
        format!(r#"_xlfn.NUMBERVALUE({text},"{decimal}","{thousands_separator}")"#)
    };
    let character_after_digits =
        format!(r#"MID({text}&"{decimal}",FIND("{thousands_separator}",{text})+4,1)"#);
    let is_grouped =
        format!(r#"IFERROR(OR({character_after_digits}=".",{character_after_digits}=","),TRUE)"#);
    // NUMBERVALUE would read dates, times and percentages, and would ignore spaces.
    let has_separator =
        format!(r#"SUMPRODUCT(--ISNUMBER(FIND({{"-","/",":","%"," "}},{text},2)))>0"#);
    format!(
        "IF({has_separator},NA(),IF({is_grouped},{},{}))",
        parse(decimal, thousands_separator),
        parse(thousands_separator, decimal)
    )
}

/// Returns the formula that finds the row in `rows` of the `Points` sheet whose spelling equals
/// `text`, or yields 0. `4.0` matches `4`.
fn render_lookup(text: &str, rows: &Range<usize>) -> String {
    let spellings = render_spellings_reference(rows);
    format!(
        r#"SUMPRODUCT(MAX(((LOWER({spellings})={text})+({spellings}&".0"={text})>0)*ROW({spellings})))"#
    )
}

fn render_spellings_reference(rows: &Range<usize>) -> String {
    format!("Points!$B${}:$B${}", rows.start, rows.end - 1)
}
