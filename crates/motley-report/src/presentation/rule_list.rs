//! The rules of all clusters, as a numbered list.

use motley_analysis::explanation::RuleList;

use crate::text::{Describe, format_percent, pluralize};

/// One rule, formatted.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRow {
    pub cluster: usize,
    pub conditions: String,
    /// The proportion of all rows that the rule applies to.
    pub share: String,
    /// The proportion of those that are in `cluster`.
    pub precision: String,
}

/// Lists the rules of `rule_list`, by cluster and then by size.
pub fn list_rule_rows(rule_list: &RuleList) -> Vec<RuleRow> {
    let rules = rule_list.rules.iter().enumerate();
    let paths = rules.flat_map(|(cluster, rule)| {
        rule.iter().flat_map(|rule| &rule.paths).map(move |path| (cluster, path))
    });
    paths
        .map(|(cluster, path)| RuleRow {
            cluster,
            conditions: path.describe(),
            share: format_percent(path.proportion),
            precision: format_percent(path.precision),
        })
        .collect()
}

/// States the number of rules and their cross-validated agreement.
pub fn describe_rule_list(rule_list: &RuleList) -> String {
    format!(
        "Every row meets exactly one of these {}. In cross-validation, they assign {} of the rows to the correct group.",
        pluralize(rule_list.rules.iter().flatten().map(|rule| rule.paths.len()).sum(), "rule"),
        format_percent(rule_list.agreement)
    )
}
