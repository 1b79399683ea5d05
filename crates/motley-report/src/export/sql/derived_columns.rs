//! Generates SQL for the columns that the user derived from others.

use itertools::Itertools;
use motley_analysis::pipeline::{AppliedDerivation, Dataset};
use motley_table::data::Kind;
use motley_table::derivation::{DAYS_PER_YEAR, Operation};
use motley_table::read::ParsedColumn;

use super::SqlDialect;
use super::program::SqlProgram;
use super::syntax::{format_double, render_case, render_sum};

/// Operands are limited to these magnitudes, because PostgreSQL raises an error if a product or a
/// quotient overflows or underflows.
const MAX_OPERAND: f64 = 1e150;
const MIN_OPERAND: f64 = 1e-150;

/// Returns SQL for each column of `applied`, given the SQL of its parsed `input_values`.
pub(super) fn render_derivation(
    AppliedDerivation { derivation, input_indices, .. }: &AppliedDerivation,
    input_values: &[String],
    dataset: &Dataset,
    dialect: SqlDialect,
    program: &mut SqlProgram,
) -> Vec<String> {
    let define_input = |(&index, value): (&usize, &String)| {
        program.define_value(dialect.cast_to_double(&render_input(&dataset.columns[index], value)))
    };
    let inputs = input_indices.iter().zip(input_values).map(define_input).collect_vec();
    let sum_terms = |render_term: fn(&String) -> String| render_sum(inputs.iter().map(render_term));
    let count = sum_terms(|input| format!("CASE WHEN {input} IS NULL THEN 0 ELSE 1 END"));
    let count = program.define_value(count);
    let require_input = |value: String| format!("CASE WHEN {count} > 0 THEN {value} END");
    let total =
        program.define_value(require_input(sum_terms(|input| format!("COALESCE({input}, 0e0)"))));
    let nonzero_count = sum_terms(|input| format!("CASE WHEN {input} <> 0 THEN 1 ELSE 0 END"));
    let value = match derivation.operation {
        Operation::Sum => total,
        Operation::Mean => format!("{total} / NULLIF({count}, 0)"),
        Operation::Product => inputs[1..].iter().fold(inputs[0].clone(), |product, input| {
            let product = program.define_value(format!("{product} * {input}"));
            program.define_value(render_limited(&product))
        }),
        Operation::Ratio => format!("{} / NULLIF({}, 0)", inputs[0], inputs[1]),
        Operation::Difference => format!("{} - {}", inputs[0], inputs[1]),
        Operation::Count => require_input(nonzero_count),
        Operation::Any => require_input(format!("CASE WHEN {nonzero_count} > 0 THEN 1 ELSE 0 END")),
        Operation::YearsSince => {
            let kind = dataset.columns[input_indices[0]].kind;
            let reference = format_double(derivation.get_reference_value(kind).unwrap_or_default());
            let year_length = format_double(if kind == Kind::Date { DAYS_PER_YEAR } else { 1.0 });
            format!("({reference} - {}) / {year_length}", inputs[0])
        }
        Operation::Proportions => {
            let render_percentage = |input| format!("1e2 * {input} / NULLIF({total}, 0)");
            return inputs.iter().map(render_percentage).collect();
        }
    };
    vec![value]
}

/// Returns SQL for the number that `column` contributes, given the SQL of its parsed `value`.
fn render_input(column: &ParsedColumn, value: &str) -> String {
    let level_values = column.to_derivation_input(&column.to_parse_options()).list_level_values();
    let build_arm = |(code, number): (usize, Option<f64>)| {
        Some((format!("{value} = {code}"), format_double(number?)))
    };
    match level_values.is_empty() {
        true => render_limited(value),
        false => render_case(level_values.into_iter().enumerate().filter_map(build_arm), "NULL"),
    }
}

fn render_limited(value: &str) -> String {
    let [min, max] = [MIN_OPERAND, MAX_OPERAND].map(format_double);
    let arms = [
        (format!("ABS({value}) < {min}"), format_double(0.0)),
        (format!("ABS({value}) > {max}"), format!("SIGN({value}) * {max}")),
    ];
    render_case(arms, value)
}
