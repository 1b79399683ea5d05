//! Short labels for the columns in a name. A label keeps the spelling and case of the title's words.

use itertools::Itertools;
use motley_table::data::{Column, is_digits, is_unselected, normalize_level, question};
use motley_table::name_words::{has_name_word, split_camel_case};

use crate::text::subject::{extract_whole_subject, is_question, trim_title};

/// Words that mark the shared part of a grid's titles as an instruction, which a label omits.
const INSTRUCTION_WORDS: &str =
    "you your these following please each rate rank select how which what";
const AMOUNT_PREFIXES: &str = "amt mnt";
/// A parenthesis of at most this many characters at the end of a title is taken as its unit.
const MAX_UNIT_CHARS: usize = 8;
const UNIT_WORDS: &[&str] =
    &["mm", "cm", "km", "g", "kg", "lb", "lbs", "mg", "ml", "pct", "usd", "eur", "gbp"];
/// Short words that are not abbreviations of a part of a column's name.
const SHORT_WORDS: &[&str] =
    &["of", "to", "in", "at", "on", "is", "per", "age", "day", "job", "web", "num", "amt", "mnt"];
/// Words that make an option or a level ambiguous without its question.
pub(super) const VAGUE_WORDS: &str =
    "other others unknown none no yes know above normal low medium high good bad new";
/// The levels that survey tools write for an option that was chosen.
const SELECTED_LEVELS: &[&str] = &["selected", "mentioned", "checked", "ticked"];

/// What a name calls one column.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ColumnLabel {
    pub text: String,
    /// The unit that the title ends in, which matters only beside a number.
    pub unit: Option<String>,
    /// Whether the values are ranks, for which a low number is a high position.
    pub is_rank: bool,
    /// Whether `text` is one option of a question, which a row has or has not selected.
    pub is_option: bool,
}

/// Returns a label for each of `columns`. Those that would be equal keep their whole title.
pub(super) fn build_column_labels(columns: &[&Column]) -> Vec<ColumnLabel> {
    let mut labels = columns.iter().map(|column| build_label(column)).collect_vec();
    let counts = labels.iter().map(|label| label.text.to_lowercase()).counts();
    for (label, column) in labels.iter_mut().zip(columns) {
        if counts[&label.text.to_lowercase()] > 1 {
            (label.unit, label.is_option) = (None, false);
            label.text = match question::split_name(column.title()) {
                Some((question, option)) if !is_digits(option) => {
                    format!("{} ({option})", trim_title(question))
                }
                _ => column.title().to_owned(),
            };
        }
    }
    labels
}

fn build_label(column: &Column) -> ColumnLabel {
    let title = column.title();
    let is_rank = has_name_word(title, "rank ranks ranked ranking") && !column.is_nominal();
    let option_level = find_unselected_code(column)
        .map(|code| column.show(1.0 - code))
        .filter(|level| !SELECTED_LEVELS.contains(&&*normalize_level(level)));
    let grid_item = question::split_name(title).filter(|(_, option)| !is_digits(option));
    let (text, unit) = match (&option_level, grid_item) {
        (Some(option), _) if is_vague_option(option) => (format!("{title} ({option})"), None),
        (Some(option), _) => (option.clone(), None),
        (None, Some((question, option))) => {
            (format_grid_item(column, question, option, is_rank), None)
        }
        (None, None) if is_question(title) => (extract_whole_subject(title), None),
        (None, None) => split_unit(&expand_amount(separate_words(trim_title(title)))),
    };
    let option = option_level.as_deref().or(grid_item.map(|(_, option)| option));
    let is_option = find_unselected_code(column).is_some() && option == Some(&text);
    let text = if text.is_empty() { title.to_owned() } else { text };
    ColumnLabel { text: text.split_whitespace().join(" "), unit, is_rank, is_option }
}

/// Returns whether `option` cannot be understood without its question.
fn is_vague_option(option: &str) -> bool {
    option.split_whitespace().count() <= 4 && has_name_word(option, VAGUE_WORDS)
        || option.chars().filter(|letter| letter.is_alphabetic()).count() < 3
}

/// Rewrites a `label` such as `Amt Books` as `Books amount`.
fn expand_amount(label: String) -> String {
    match label.split_once(' ') {
        Some((prefix, subject)) if has_name_word(prefix, AMOUNT_PREFIXES) => {
            format!("{subject} amount")
        }
        _ => label,
    }
}

/// Returns the code of the level that means "not selected", if `column` is one option of a question.
pub(super) fn find_unselected_code(column: &Column) -> Option<f64> {
    (column.levels().len() == 2)
        .then(|| [0.0, 1.0].into_iter().find(|&code| is_unselected(&column.show(code))))?
}

/// Returns the label of the `option` of a grid `question`. The option is always kept.
fn format_grid_item(column: &Column, question: &str, option: &str, is_rank: bool) -> String {
    let (subject, option) = (format_question(question), option.replace('_', " "));
    let is_instruction = question.contains('?') || has_name_word(question, INSTRUCTION_WORDS);
    if is_vague_option(&option) || !is_instruction && !column.is_tick_box {
        format!("{subject} ({option})")
    } else if is_rank {
        format!("{option} rank")
    } else {
        option
    }
}

/// Returns the label of a `question` that several columns share.
pub(super) fn format_question(question: &str) -> String {
    separate_words(&extract_whole_subject(question))
}

/// Puts spaces between the words of a `title` such as `NumWebVisits` or `bill_length`. An
/// abbreviation such as `SibSp` or `npxG` is not split.
fn separate_words(title: &str) -> String {
    let is_word = |word: &str| {
        let is_long = word.len() > 3
            && word.chars().skip(1).all(char::is_lowercase)
            && word.contains(['a', 'e', 'i', 'o', 'u', 'y']);
        is_long || SHORT_WORDS.contains(&&*word.to_lowercase())
    };
    let split_token = |token: &str| match split_camel_case(token) {
        words if words.split(' ').all(is_word) => words,
        _ => token.to_owned(),
    };
    let has_dotted_words = title.contains('.')
        && !title.contains(|letter: char| letter == ' ' || letter.is_ascii_digit());
    let is_separator =
        |letter: char| letter == '_' || letter == ' ' || letter == '.' && has_dotted_words;
    // A code such as `q7_2` is quoted as it is.
    match title.rsplit_once('_') {
        Some((_, suffix)) if is_digits(suffix) => title.to_owned(),
        _ => title.split(is_separator).filter(|token| !token.is_empty()).map(split_token).join(" "),
    }
}

/// Splits a trailing unit from `title`: `Income (k$)` or `bill length mm`.
fn split_unit(title: &str) -> (String, Option<String>) {
    let parenthesized = title.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let parts = parenthesized
        .filter(|(_, unit)| unit.chars().count() <= MAX_UNIT_CHARS)
        .or_else(|| title.rsplit_once(' ').filter(|(_, unit)| UNIT_WORDS.contains(unit)));
    match parts {
        Some((stem, unit)) if !stem.trim().is_empty() => {
            (stem.trim().trim_end_matches(" in").to_owned(), Some(unit.to_owned()))
        }
        _ => (title.to_owned(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_texts<const N: usize>(titles: [&str; N]) -> Vec<String> {
        let columns = titles.map(|title| Column::numbers(title, [1.0]));
        build_column_labels(&columns.each_ref()).into_iter().map(|label| label.text).collect()
    }

    #[test]
    fn labels_keep_abbreviations_and_options() {
        assert_eq!(
            build_texts(["SoT%", "SibSp", "TotalCharges", "tail_length_cm", "q7_2"]),
            ["SoT%", "SibSp", "Total Charges", "tail length", "q7_2"]
        );
        assert_eq!(
            build_texts(["Share 100 points between these [Price]", "Seen: Alien"]),
            ["Price", "Seen (Alien)"]
        );
    }

    #[test]
    fn labels_of_different_columns_differ() {
        assert_eq!(build_texts(["Score (pre)", "Score (post)"]), ["Score (pre)", "Score (post)"]);
    }
}
