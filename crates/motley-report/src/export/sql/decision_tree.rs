//! Approximates a clustering by a decision tree in SQL.

use itertools::Itertools;
use motley_analysis::explanation::{ClusteredTable, Condition, RuleTree};
use motley_table::data::Values;

use super::column_parser::ColumnParser;
use super::syntax::{format_double, render_case};
use crate::export::{ExportContext, ExportError};

/// Thresholds are lowered by this proportion, because a database's rounding may put an equal value
/// slightly below them.
const RELATIVE_TOLERANCE: f64 = 1e-13;

/// Fits a decision tree to the labels in `context` with `fit_tree`, and returns its SQL and its accuracy
/// on the clustered rows. The SQL gives a cluster's entry of `results`. Suppressed rows are excluded
/// from the fit, because a rule would disclose their values.
///
/// # Errors
/// Returns an error if every row is suppressed or a column cannot be parsed in SQL.
pub(crate) fn render_decision_tree(
    context: &ExportContext,
    fit_tree: fn(ClusteredTable) -> RuleTree,
    results: &[String],
    parser: &mut ColumnParser,
) -> Result<(String, f64), ExportError> {
    let labels = context.assignment.collect_row_labels(context.prepared_data);
    let columns = &context.session.dataset().collect_columns();
    let tree = context.with_disclosed_table(fit_tree).ok_or(ExportError::OnlyTinyClusters)?;
    let correct_rows = labels
        .iter()
        .enumerate()
        .filter(|&(row, label)| *label == Some(tree.predict(columns, row)));
    let agreement = correct_rows.count() as f64 / labels.iter().flatten().count() as f64;
    Ok((render_tree(&tree, results, parser)?, agreement))
}

fn render_tree(
    tree: &RuleTree,
    results: &[String],
    parser: &mut ColumnParser,
) -> Result<String, ExportError> {
    let (mut arms, mut node) = (Vec::new(), tree);
    loop {
        match node {
            RuleTree::Leaf(label) => return Ok(render_case(arms, &results[usize::from(*label)])),
            RuleTree::Split { column_index, condition, if_true, if_false } => {
                let predicate = render_condition(*column_index, condition, parser)?;
                let branch = render_tree(if_true, results, parser)?;
                let is_split = matches!(**if_true, RuleTree::Split { .. });
                arms.push((
                    predicate,
                    if is_split { parser.program.define_value(branch) } else { branch },
                ));
                node = if_false;
            }
        }
    }
}

/// Renders `condition` on `column` as a SQL predicate. As in Motley, a missing value satisfies no
/// condition.
fn render_condition(
    column: usize,
    condition: &Condition,
    parser: &mut ColumnParser,
) -> Result<String, ExportError> {
    let (value, format_threshold) = (parser.parse_column(column)?, |threshold: f64| {
        format_double(threshold - RELATIVE_TOLERANCE * threshold.abs())
    });
    Ok(match (&parser.dataset.columns[column].values, condition) {
        (Values::Levels { levels, .. }, _) => {
            let matching_codes =
                (0..levels.len()).filter(|&code| condition.is_satisfied_by(code as f64));
            format!("{value} IN ({})", matching_codes.format(", "))
        }
        (_, Condition::LessThan(threshold)) => {
            format!("{value} < {}", format_threshold(*threshold))
        }
        (_, Condition::AtLeast(threshold)) => {
            format!("{value} >= {}", format_threshold(*threshold))
        }
        _ => unreachable!("`condition` on a numeric column must be a threshold"),
    })
}
