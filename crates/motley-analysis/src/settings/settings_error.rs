//! Errors in settings that can be detected without the table's values.

use itertools::Itertools;
use motley_cluster::methods::{MAX_K, OutOfRangeError};

/// The maximum number of questions in a typing tool.
pub const MAX_QUESTION_COUNT: usize = 20;
/// The maximum number of rules.
pub const MAX_RULE_COUNT: usize = 200;
/// The maximum number of column names that an error message lists.
const MAX_LISTED_COLUMN_NAMES: usize = 40;

/// The reason that a setting is invalid. Methods of the public `Settings` return it, so unlike the
/// internal errors it implements [`std::error::Error`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("There is no column “{name}”. The columns are {}.", format_column_names(known_names))]
    UnknownColumn { name: String, known_names: Vec<String> },
    #[error("No columns share the question “{0}”. Give the part of their names before the option.")]
    UnknownQuestion(String),
    #[error("The number of groups must be from 1 to {MAX_K}, not {0}.")]
    ClusterCountOutOfRange(usize),
    #[error("The weight of “{0}” must be a number from 0 to 1000.")]
    WeightOutOfRange(String),
    #[error("A blank in “{0}” must be replaced by a number, such as 0.")]
    InvalidBlankValue(String),
    #[error("The balance must be from 0 (numbers only) to 1 (categories only).")]
    BalanceOutOfRange,
    #[error("A typing tool must have from 1 to {MAX_QUESTION_COUNT} questions.")]
    QuestionCountOutOfRange,
    /// [`Settings::rule_count`](super::Settings::rule_count) is out of range.
    #[error("The number of rules must be from 2 to {MAX_RULE_COUNT}, not {0}.")]
    RuleCountOutOfRange(usize),
    /// There is a target, but the recommendation is not among the methods.
    #[error(
        "A goal needs the recommended method. Add it to the list of methods, or remove the goal."
    )]
    TargetWithoutRecommendation,
    #[error(
        "A pivot needs the column that identifies each row, such as a patient ID. Choose that column."
    )]
    PivotWithoutEntity,
    #[error("There is no setting “{0}”.")]
    UnknownParameter(String),
    #[error(transparent)]
    InvalidParameter(#[from] OutOfRangeError),
}

fn format_column_names(names: &[String]) -> String {
    let quoted_names = names.iter().take(MAX_LISTED_COLUMN_NAMES).map(|name| format!("“{name}”"));
    let suffix = (names.len() > MAX_LISTED_COLUMN_NAMES).then(|| "and others".to_owned());
    quoted_names.chain(suffix).join(", ")
}
