//! The English text of the parts of a name. The default form, `column: value`, guesses no grammar.

use std::ops::Range;

use itertools::Itertools;
use motley_analysis::explanation::{ColumnFormat, Condition};
use motley_table::data::{
    Column, Kind, ValueFormat, is_digits, normalize_level, parse_boolean, question,
};
use motley_table::name_words::{has_name_word, split_name_words};
use motley_table::read::is_ascending_scale;

use super::NamePart;
use super::column_labels::{ColumnLabel, VAGUE_WORDS, find_unselected_code, format_question};
use crate::text::features::describe_condition;
use crate::text::{capitalize_first_letter, format_list};

/// The adjectives for a low and a high value.
type DegreeWords = [&'static str; 2];

const COUNT_DEGREE_WORDS: DegreeWords = ["few", "many"];
const LENGTH_DEGREE_WORDS: DegreeWords = ["short", "long"];
/// Nouns that take specific adjectives, matched against the last word of a label.
const DEGREE_WORDS_BY_NOUN: &[(&str, DegreeWords)] = &[
    ("length duration tenure distance", LENGTH_DEGREE_WORDS),
    ("size area", ["small", "large"]),
    (COUNT_NOUNS, COUNT_DEGREE_WORDS),
];
const COUNT_NOUNS: &str = "children kids visits orders days hours years months rooms";
const COUNT_PREFIXES: &[&str] = &["number of ", "num of ", "num ", "count of ", "n "];
/// Nouns that their adjective replaces: `long tail`, not `long tail length`.
const DEGREE_WORDS_BY_DIMENSION: &[(&str, DegreeWords)] = &[
    ("length", LENGTH_DEGREE_WORDS),
    ("width", ["narrow", "wide"]),
    ("depth", ["shallow", "deep"]),
];
const BIRTH_LABELS: &[&str] = &["year birth", "birth year", "year of birth", "date of birth"];
/// Labels that are omitted before one of [`CLEAR_LEVELS`].
const OMITTED_LABELS: &[&str] = &["sex", "gender", "marital", "marital status"];
const CLEAR_LEVELS: &[&str] = &[
    "female",
    "male",
    "women",
    "men",
    "married",
    "never married",
    "single",
    "divorced",
    "widowed",
];
const NUMBER_WORDS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// The text of one part.
pub(super) enum Phrase {
    /// An adjective and its subject, such as `high` and `income`.
    Degree(&'static str, String),
    /// Ordinary words, which are capitalized at the start of a name.
    Words(String),
    /// Text that starts with a column's label, whose case is kept.
    Labeled(String),
}

/// Joins `phrases` into a name. Those with the same adjective are merged: `High income and savings,
/// older`.
pub(super) fn join_phrases(phrases: &[Phrase]) -> String {
    let list_subjects = |degree: &str| {
        let get_subject = |phrase| match phrase {
            &Phrase::Degree(other_degree, ref subject) if other_degree == degree => Some(subject),
            _ => None,
        };
        format_list(&phrases.iter().filter_map(get_subject).collect_vec())
    };
    let format_phrase = |phrase: &Phrase| match phrase {
        Phrase::Degree(degree, _) => format!("{degree} {}", list_subjects(degree)),
        Phrase::Words(text) | Phrase::Labeled(text) => text.clone(),
    };
    let texts = phrases.iter().map(format_phrase).unique().collect_vec();
    let name = texts.join(if texts.iter().any(|text| text.contains(", ")) { "; " } else { ", " });
    match phrases.first() {
        Some(Phrase::Labeled(_)) => name,
        _ => capitalize_first_letter(&name),
    }
}

/// Builds the phrase for `part`. `labels` has an entry for each of `columns`.
pub(super) fn build_phrase(part: &NamePart, columns: &[&Column], labels: &[ColumnLabel]) -> Phrase {
    let index = part.get_columns().start;
    let (column, label) = (columns[index], &labels[index]);
    match part {
        NamePart::Degree { is_high, .. } => build_degree_phrase(&label.text, column.kind, *is_high),
        NamePart::Values { condition, .. } => build_values_phrase(column, label, condition),
        NamePart::Missing { .. } => Phrase::Labeled(format!("{}: missing", label.text)),
        NamePart::Block { columns: block, code, min_count } => {
            build_block_phrase(column, labels, block, *code, *min_count)
        }
    }
}

/// Returns whether "high" and "low" are unambiguous for `column`. They are not for dates, ranks and
/// codes, or for a scale on which 1 may mean "agree".
pub(super) fn accepts_degree(column: &Column, label: &ColumnLabel) -> bool {
    let list_levels =
        || column.levels().iter().map(|level| column.show_level(level).to_owned()).collect_vec();
    let is_sentence = label.text.split(' ').count() > 5 || label.text.starts_with("I ");
    match column.kind {
        _ if is_one_of(&label.text, BIRTH_LABELS) => column.kind.is_quantitative(),
        _ if label.is_rank || is_sentence || column.is_possibly_nominal => false,
        Kind::Number => column.value_format != ValueFormat::Year && column.value_labels.is_empty(),
        Kind::Duration => true,
        Kind::Ordered => {
            column.is_interval_scaled
                && (column.value_labels.is_empty() || is_ascending_scale(&list_levels()))
        }
        _ => false,
    }
}

fn build_degree_phrase(label: &str, kind: Kind, is_high: bool) -> Phrase {
    let select = |degrees: DegreeWords| degrees[usize::from(is_high)];
    let strip_any_prefix = |prefixes: &[&str]| {
        let has_prefix = |prefix: &&&str| {
            label.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        prefixes.iter().find(has_prefix).map(|prefix| &label[prefix.len()..])
    };
    let words = split_name_words(label);
    let is_listed =
        |word: Option<&String>, nouns: &str| word.is_some_and(|word| has_name_word(word, nouns));
    let (degrees, subject) = if label.eq_ignore_ascii_case("age") {
        return Phrase::Words(select(["younger", "older"]).to_owned());
    } else if label.eq_ignore_ascii_case("height") {
        return Phrase::Words(select(["shorter", "taller"]).to_owned());
    } else if is_one_of(label, BIRTH_LABELS) {
        return Phrase::Words(select(["older", "younger"]).to_owned());
    } else if let Some(subject) = strip_any_prefix(COUNT_PREFIXES) {
        (COUNT_DEGREE_WORDS, subject.to_owned())
    } else if let Some((subject, last_word)) = label.rsplit_once(' ')
        && let Some(&(_, degrees)) =
            DEGREE_WORDS_BY_DIMENSION.iter().find(|(noun, _)| last_word == *noun)
    {
        (degrees, subject.to_owned())
    } else if kind == Kind::Duration {
        (LENGTH_DEGREE_WORDS, label.to_owned())
    } else if is_listed(words.first(), COUNT_NOUNS) {
        (COUNT_DEGREE_WORDS, label.to_owned())
    } else {
        let entry = DEGREE_WORDS_BY_NOUN.iter().find(|(nouns, _)| is_listed(words.last(), nouns));
        (entry.map_or(["low", "high"], |&(_, degrees)| degrees), label.to_owned())
    };
    Phrase::Degree(select(degrees), subject)
}

fn build_values_phrase(column: &Column, label: &ColumnLabel, condition: &Condition) -> Phrase {
    let text = match condition {
        Condition::OneOf(values) => {
            values.iter().map(|&value| format_level(column, value)).join(" or ")
        }
        Condition::NotEqual(value) => format!("not {}", format_level(column, *value)),
        _ => {
            let mut format = ColumnFormat::new(column, condition.list_operands());
            if column.value_format == ValueFormat::Year {
                format.kind = Kind::Date;
            }
            describe_condition(condition, &format)
        }
    };
    let is_self_explanatory = |&value: &f64| {
        let level = column.show(value);
        let is_proper_name = level.len() > 3
            && level.chars().all(char::is_alphabetic)
            && !has_name_word(&level, VAGUE_WORDS);
        is_one_of(&label.text, OMITTED_LABELS) && is_one_of(&level, CLEAR_LEVELS)
            || label.text.eq_ignore_ascii_case("species") && is_proper_name
    };
    match &label.unit {
        _ if label.is_option => {
            let verb = if text == "Yes" { "selected" } else { "did not select" };
            Phrase::Words(format!("{verb} “{}”", label.text))
        }
        _ if condition.list_operands().iter().all(is_self_explanatory) => Phrase::Words(text),
        Some(unit) => Phrase::Labeled(format!("{} ({unit}): {text}", label.text)),
        None => Phrase::Labeled(format!("{}: {text}", label.text)),
    }
}

/// Builds the phrase for at least `min_count` items of `block` with the level `code`. `column` is
/// the first item.
fn build_block_phrase(
    column: &Column,
    labels: &[ColumnLabel],
    block: &Range<usize>,
    code: usize,
    min_count: usize,
) -> Phrase {
    let format_count =
        |count: usize| NUMBER_WORDS.get(count).map_or(count.to_string(), ToString::to_string);
    let items = match min_count == block.len() {
        true => format!("all {}", format_count(min_count)),
        false => format!("at least {min_count} of {}", block.len()),
    };
    let level = format_level(column, code as f64);
    let is_flag = column.levels().len() == 2
        && (0..2).all(|code| parse_boolean(&format_level(column, code.into())).is_some());
    let summary = match parse_boolean(&level).filter(|_| is_flag) {
        Some(true) => format!("Yes to {items}"),
        Some(false) => format!("No to {items}"),
        None => format!("“{level}” for {items}"),
    };
    Phrase::Labeled(match question::split_name(column.title()) {
        Some((question, _)) => format!("{}: {summary}", format_question(question)),
        None => {
            format!("{summary} ({} to {})", labels[block.start].text, labels[block.end - 1].text)
        }
    })
}

/// Formats `value` of `column`: an option of a question as `Yes` or `No`, and a code such as `1.0`
/// as `1`.
fn format_level(column: &Column, value: f64) -> String {
    let level = column.show(value);
    match (find_unselected_code(column), normalize_level(&level)) {
        (Some(code), _) => if value == code { "No" } else { "Yes" }.to_owned(),
        (None, key) if is_digits(&key) && !column.levels().is_empty() => key,
        // A level such as `1=low` holds a code and its label.
        _ => match level.split_once('=') {
            Some((code, label))
                if code.starts_with(|letter: char| letter.is_ascii_digit())
                    && label.contains(char::is_alphabetic) =>
            {
                label.trim().to_owned()
            }
            _ => level.replace("<=", "≤").replace(">=", "≥"),
        },
    }
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[cfg(test)]
mod tests {
    use super::super::column_labels::build_column_labels;
    use super::*;

    fn format_name(columns: &[Column], parts: &[NamePart]) -> String {
        let columns = columns.iter().collect_vec();
        let labels = build_column_labels(&columns);
        join_phrases(&parts.iter().map(|part| build_phrase(part, &columns, &labels)).collect_vec())
    }

    #[test]
    fn degree_phrases_use_noun_specific_adjectives() {
        let part =
            NamePart::Degree { column: 0, is_high: true, condition: Condition::AtLeast(1.0) };
        for (title, expected) in [
            ("AGE", "Older"),
            ("tail_length_cm", "Long tail"),
            ("number_of_loans", "Many loans"),
            ("Income (k$)", "High Income"),
            ("SoT%", "High SoT%"),
        ] {
            assert_eq!(
                format_name(&[Column::numbers(title, [1.0])], std::slice::from_ref(&part)),
                expected
            );
        }
    }

    #[test]
    fn level_phrases_guess_no_grammar() {
        let part = NamePart::Values { column: 0, condition: Condition::OneOf(vec![0.0]) };
        for (title, level, expected) in [
            ("yummy", "No", "yummy: No"),
            ("marital", "married", "Married"),
            ("sex", "M", "sex: M"),
            ("class", "1.0", "class: 1"),
        ] {
            assert_eq!(
                format_name(&[Column::categories(title, [level])], std::slice::from_ref(&part)),
                expected
            );
        }
    }
}
