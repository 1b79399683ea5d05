//! Determines the role of each column, and suggests roles from column names.

use motley_table::data::{Column, is_truthy};
use motley_table::name_words::split_name_words;

use crate::settings::{ColumnExclusion, Role, Settings};

/// Words in a column name that suggest an outcome and not a feature.
const OUTCOME_WORDS: &[&str] = &[
    "attrition",
    "churn",
    "churned",
    "converted",
    "conversion",
    "death",
    "deceased",
    "defaulted",
    "diagnosis",
    "died",
    "dropout",
    "exited",
    "fraud",
    "mortality",
    "outcome",
    "readmitted",
    "relapse",
    "renewed",
    "responded",
    "response",
    "retained",
    "subscribed",
    "survived",
    "target",
];

/// Words in a column name that suggest a demographic attribute and not an opinion.
const DEMOGRAPHIC_WORDS: &[&str] = &[
    "age",
    "country",
    "education",
    "ethnicity",
    "gender",
    "income",
    "occupation",
    "race",
    "region",
    "sex",
];

/// Names of a column of classes, which in a table of measurements is probably their outcome.
const CLASS_NAMES: &[&str] =
    &["category", "class", "condition", "disease", "group", "label", "status"];

/// How a column is used unless its own settings decide that.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DefaultUse {
    /// It is used unless type inference excludes it.
    Inferred,
    /// It is one of [`Settings::only`].
    Chosen,
    Descriptive,
}

/// Determines the role of `column`. `exclusion_reason` is the reason, if any, that type
/// inference excludes it.
pub(super) fn determine_role(
    column: &Column,
    exclusion_reason: Option<ColumnExclusion>,
    default_use: DefaultUse,
    settings: &Settings,
) -> Role {
    let column_settings = settings.column(&column.name);
    let is_used = column_settings.used.or((default_use == DefaultUse::Chosen).then_some(true));
    let can_be_used = column.values.vary();
    match exclusion_reason {
        _ if settings.truth.as_ref() == Some(&column.name) => Role::Truth,
        _ if settings.list_outcomes().contains(&column.name) => Role::Outcome,
        _ if settings.row_weights.as_ref() == Some(&column.name) => Role::RowWeights,
        _ if settings
            .survival
            .iter()
            .any(|endpoint| endpoint.get_column_names().contains(&&column.name)) =>
        {
            Role::Survival
        }
        _ if settings.describe.contains(&column.name) => Role::Descriptive,
        None if default_use == DefaultUse::Descriptive && is_used.is_none() => Role::Descriptive,
        _ if is_used == Some(false) => Role::Excluded(ColumnExclusion::ByUser),
        Some(reason) if is_used.is_none() || !can_be_used => Role::Excluded(reason),
        _ if !can_be_used => Role::Excluded(ColumnExclusion::NoVariation),
        _ if column_settings.weight == 0.0 => Role::Excluded(ColumnExclusion::ZeroWeight),
        _ if settings.compute_column_weight(column) == 0.0 => {
            Role::Excluded(ColumnExclusion::ZeroBalance)
        }
        _ => Role::Used,
    }
}

/// Returns whether `column` is probably an outcome: its name contains an outcome word, or it is a
/// yes/no column and `is_last` in the table, or it is named as a class and the table `is_mostly_numeric`.
/// Checkbox columns never qualify.
pub(crate) fn is_likely_outcome(column: &Column, is_last: bool, is_mostly_numeric: bool) -> bool {
    let words = split_name_words(&column.name);
    let has_outcome_name =
        words.len() <= 4 && words.iter().any(|word| OUTCOME_WORDS.contains(&&**word));
    let is_class = is_mostly_numeric
        && matches!(&words[..], [word] if CLASS_NAMES.contains(&&**word))
        && (2..=10).contains(&column.levels().len());
    !column.is_tick_box && (has_outcome_name || is_class)
        || is_last
            && column.levels().len() == 2
            && column.levels().iter().any(|level| is_truthy(level))
            && !column.is_tick_box
}

/// Returns whether the column `title` has at most 8 words and contains a demographic word, such as
/// `age`.
pub fn is_demographic(title: &str) -> bool {
    let words = split_name_words(title);
    words.len() <= 8 && words.iter().any(|word| DEMOGRAPHIC_WORDS.contains(&&**word))
}
