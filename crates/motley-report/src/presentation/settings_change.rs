//! Describes a change of settings, for the label of the Undo command.

use itertools::Itertools;
use motley_analysis::settings::{Mark, Settings};

use crate::text::{pluralize, quote_name};

/// Returns a short phrase for the first difference found between `before` and `after`, to follow
/// the word "Undo".
pub fn describe_change(before: &Settings, after: &Settings) -> String {
    fn find_added_item<'a, T: PartialEq>(before: &[T], after: &'a [T]) -> Option<&'a T> {
        after.iter().find(|item| !before.contains(item))
    }
    let names = before.columns.keys().chain(after.columns.keys()).unique();
    let changed_columns =
        names.filter(|name| before.column(name) != after.column(name)).collect_vec();
    let description = match (
        find_added_item(&before.marks, &after.marks),
        find_added_item(&before.edits, &after.edits),
    ) {
        _ if before.read != after.read => "the way the file is read",
        (Some(Mark { name: Some(name), .. }), _) if !name.is_empty() => {
            return format!("the name {}", quote_name(name));
        }
        (_, Some(edit)) => return edit.to_string(),
        _ if before.marks != after.marks => "the removal of a name",
        _ if before.edits != after.edits => "the removal of an edit",
        _ if before.derived != after.derived => "the change of derived columns",
        _ if before.only != after.only => "the choice of columns",
        _ if before.no_infer != after.no_infer => "the change of automatic detection",
        _ if before.pivot != after.pivot => "the pivot",
        _ if before.filters != after.filters => "the change of filters",
        _ if before.set_aside != after.set_aside => "the change of excluded rows",
        _ if before.target != after.target => "the goal",
        _ if before.rule_count != after.rule_count => "the number of rules",
        _ if before.blrt != after.blrt => "the bootstrap test",
        _ if before.outcomes != after.outcomes => "the change of outcomes",
        _ if before.totals != after.totals => "the change of totals",
        _ if before.per != after.per => "the choice of what a row is",
        _ if before.as_of != after.as_of => "the as-of date",
        _ if before.describe != after.describe => "the change of descriptive columns",
        _ if before.survival != after.survival => "the survival outcome",
        _ if before.row_weights != after.row_weights => "the row weights",
        _ if before.centre_ratings != after.centre_ratings => "the centring of ratings",
        _ if before.title != after.title => "the title",
        _ if before.row_noun != after.row_noun => "the word for a row",
        _ if before.questions != after.questions => "the number of questions",
        _ if before.truth != after.truth => "the change of known classes",
        _ if let [column] = changed_columns[..] => {
            return format!("the change to {}", quote_name(column));
        }
        _ if !changed_columns.is_empty() => {
            return format!("the change to {}", pluralize(changed_columns.len(), "column"));
        }
        _ if (before.k, before.k_range) != (after.k, after.k_range) => "the number of groups",
        _ if before.smallest_group != after.smallest_group => "the smallest group",
        _ if before.keep_totals != after.keep_totals => "the choice about totals",
        _ if before.skip_hidden != after.skip_hidden => "the choice about what is hidden",
        _ if (&before.as_one, &before.in_full) != (&after.as_one, &after.in_full) => {
            "the weight of a question"
        }
        _ if before.balance != after.balance => "the balance",
        _ if before.plain != after.plain => "the treatment of outliers",
        _ if before.seed != after.seed => "the seed",
        _ if before.methods != after.methods => "the choice of methods",
        _ if before.parameters != after.parameters => "a method's setting",
        _ if before.answer != after.answer => "the choice of grouping",
        _ if before.shown != after.shown => "the choice of grouping",
        _ => "the labelled table's columns",
    };
    description.to_owned()
}
