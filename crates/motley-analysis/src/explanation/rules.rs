//! The rule of each cluster: the paths to its leaves in a [`RuleTree`].

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_table::data::{Column, Kind};
use serde::{Deserialize, Serialize};

use super::{ClusteredTable, ColumnFormat, Condition, RuleTree};

/// Alternative sets of conditions that together approximate the membership of one cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterRule {
    /// The paths, in descending order of size. No row satisfies two paths, of any clusters.
    pub paths: Vec<RulePath>,
    /// The proportion of the cluster that satisfies the rule (recall).
    pub coverage: f64,
    /// The proportion of the rows satisfying the rule that are in the cluster.
    pub precision: f64,
}

/// The conditions that lead to one leaf.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RulePath {
    /// One clause for each column, from the root down.
    pub clauses: Vec<RuleClause>,
    /// The proportion of all rows that satisfies the path.
    pub proportion: f64,
    /// The proportion of those rows that is in the cluster.
    pub precision: f64,
}

/// A split on the way to a leaf: the column's index, its condition, and whether that holds.
type Step<'a> = (usize, &'a Condition, bool);

/// The conditions of a [`RulePath`] on one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleClause {
    pub column: String,
    /// The display title of the column.
    pub column_title: String,
    /// The conditions in the order of their selection. Of two bounds on the same side, the later one
    /// is tighter.
    pub conditions: Vec<Condition>,
    /// The lower and upper bound, if `conditions` have both. In a column of integers, an exclusive
    /// upper bound is replaced by the integer below it.
    pub range: Option<[f64; 2]>,
    /// Whether the column has missing values, and they satisfy the clause.
    pub includes_missing: bool,
    pub format: ColumnFormat,
}

impl ClusterRule {
    /// Returns the rule of each cluster of `table` under `tree`, with its statistics on all rows. A
    /// cluster that has no leaf gets `None`.
    pub(super) fn from_tree(tree: &RuleTree, table: ClusteredTable) -> Vec<Option<Self>> {
        let (sizes, mut paths) = (table.compute_cluster_sizes(), Vec::new());
        let rows = table.iter_labeled_rows().map(|(row, ..)| row).collect();
        collect_paths(tree, table, rows, &mut Vec::new(), &mut paths);
        let total_weight: f64 = sizes.iter().map(|&(_, weight)| weight).sum();
        for (_, path) in &mut paths {
            path.proportion /= total_weight;
        }
        paths.retain(|(_, path)| !path.clauses.is_empty());
        paths.sort_by(|a, b| b.1.proportion.total_cmp(&a.1.proportion));
        let build_rule = |(cluster, &(_, weight)): (Label, &(usize, f64))| {
            let paths = paths
                .extract_if(.., |(label, _)| *label == cluster)
                .map(|(_, path)| path)
                .collect_vec();
            let matched: f64 = paths.iter().map(|path| path.proportion).sum();
            let correct: f64 = paths.iter().map(|path| path.proportion * path.precision).sum();
            (!paths.is_empty()).then(|| Self {
                paths,
                coverage: correct * total_weight / weight,
                precision: correct / matched,
            })
        };
        (0..).zip(&sizes).map(build_rule).collect()
    }
}

/// Appends the label and the path of each leaf of `tree`, which `rows` reach by `steps`. The proportion
/// of a path is its total weight.
fn collect_paths<'a>(
    tree: &'a RuleTree,
    table: ClusteredTable,
    rows: Vec<usize>,
    steps: &mut Vec<Step<'a>>,
    paths: &mut Vec<(Label, RulePath)>,
) {
    match tree {
        RuleTree::Split { column_index, condition, if_true, if_false } => {
            let (true_rows, false_rows) = rows
                .into_iter()
                .partition(|&row| condition.matches_row(table.columns[*column_index], row));
            for (subtree, rows, holds) in
                [(if_true, true_rows, true), (if_false, false_rows, false)]
            {
                steps.push((*column_index, condition, holds));
                collect_paths(subtree, table, rows, steps, paths);
                steps.pop();
            }
        }
        &RuleTree::Leaf(label) => {
            let get_weight = |&row: &usize| f64::from(table.weights.get(row));
            let weight: f64 = rows.iter().map(get_weight).sum();
            let correct_weight: f64 =
                rows.iter().filter(|&&row| table.labels[row] == Some(label)).map(get_weight).sum();
            let build_clause = |index: usize| {
                RuleClause::new(
                    table.columns[index],
                    &steps.iter().copied().filter(|step| step.0 == index).collect_vec(),
                )
            };
            let clauses = steps.iter().map(|step| step.0).unique().map(build_clause).collect();
            paths.push((
                label,
                RulePath { clauses, proportion: weight, precision: correct_weight / weight },
            ));
        }
    }
}

/// Returns the condition that the other non-missing values of `column` satisfy.
fn negate_condition(condition: &Condition, column: &Column) -> Condition {
    match *condition {
        Condition::LessThan(limit) => Condition::AtLeast(limit),
        Condition::AtLeast(low) if column.levels().is_empty() => Condition::LessThan(low),
        Condition::AtLeast(code) => Condition::AtMost(code - 1.0),
        Condition::AtMost(code) => Condition::AtLeast(code + 1.0),
        Condition::NotEqual(code) => Condition::OneOf(vec![code]),
        _ => Condition::NotEqual(condition.list_operands()[0]),
    }
}

/// Returns the levels of `column` that satisfy `conditions`, unless the conditions are shorter.
fn list_remaining_levels(column: &Column, conditions: &[Condition]) -> Option<Vec<f64>> {
    let codes = (0..column.levels().len()).map(|code| code as f64);
    let codes = codes
        .filter(|&code| conditions.iter().all(|condition| condition.is_satisfied_by(code)))
        .collect_vec();
    (!column.levels().is_empty() && codes.len() <= conditions.len()).then_some(codes)
}

impl RuleClause {
    /// Creates the clause of the `steps` on `column`.
    fn new(column: &Column, steps: &[Step]) -> Self {
        let to_condition = |&(_, condition, holds): &Step| {
            if holds { condition.clone() } else { negate_condition(condition, column) }
        };
        let conditions = steps.iter().map(to_condition).collect_vec();
        let conditions = list_remaining_levels(column, &conditions)
            .map_or(conditions, |codes| vec![Condition::OneOf(codes)]);
        let includes_missing = steps.iter().all(|&(_, _, holds)| !holds)
            && (0..column.values.row_count()).any(|row| column.values.get(row).is_none());
        let range = find_range(column, &conditions);
        let operands = conditions.iter().flat_map(Condition::list_operands);
        Self {
            column: column.name.clone(),
            column_title: column.title().to_owned(),
            format: ColumnFormat::new(column, operands.chain(range.into_iter().flatten())),
            range,
            includes_missing,
            conditions,
        }
    }
}

/// Returns the tightest lower and upper bound that `conditions` put on `column`, or `None` unless
/// they include both.
fn find_range(column: &Column, conditions: &[Condition]) -> Option<[f64; 2]> {
    let is_integral = || {
        column.kind == Kind::Number
            && column.as_numbers().iter().all(|value| value.is_nan() || value.fract() == 0.0)
    };
    let low = conditions.iter().rev().find_map(|condition| match *condition {
        Condition::AtLeast(low) => Some(low),
        _ => None,
    })?;
    let high = conditions.iter().rev().find_map(|condition| match *condition {
        Condition::LessThan(limit) if is_integral() => Some(limit - 1.0),
        Condition::LessThan(high) | Condition::AtMost(high) => Some(high),
        _ => None,
    })?;
    Some([low, high])
}
