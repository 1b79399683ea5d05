//! Groups the columns of a multi-column survey question by parsing their names.

use super::is_digits;

/// Delimiters that survey tools write between a question and an option in a column name.
const OPTION_DELIMITERS: [&str; 5] = [" (choice=", ": ", " [", " - ", "___"];
/// Maximum length, in characters, of a question that is repeated in full with each option.
const MAX_QUESTION_LENGTH: usize = 32;

/// Splits a column `name` into its question and option. Recognizes `Seen: Alien`, `Seen [Alien]`,
/// `Seen - Alien`, `Q5_2`, and the REDCap and LimeSurvey conventions.
pub fn split_name(name: &str) -> Option<(&str, &str)> {
    let delimited_parts = OPTION_DELIMITERS.iter().find_map(|delimiter| name.split_once(delimiter));
    let split_numbered = || name.rsplit_once('_').filter(|(_, option)| is_digits(option));
    let split_subquestion = || name.split_once('[').filter(|(_, option)| option.starts_with("SQ"));
    let (question, option) = delimited_parts.or_else(split_numbered).or_else(split_subquestion)?;
    let option = if name.contains('[') { option.trim_end_matches(']') } else { option };
    let option =
        option.strip_suffix(')').filter(|_| name.contains(OPTION_DELIMITERS[0])).unwrap_or(option);
    Some((question.trim(), option.trim())).filter(|(a, b)| !a.is_empty() && !b.is_empty())
}

/// Returns `name` with its question truncated at a word boundary if it exceeds
/// `MAX_QUESTION_LENGTH`.
pub fn abbreviate_name(name: &str) -> String {
    match split_name(name) {
        Some((question, option)) if is_long_question(question) => {
            let prefix: String = question.chars().take(MAX_QUESTION_LENGTH).collect();
            format!("{}… {option}", prefix.rsplit_once(' ').map_or(&*prefix, |(words, _)| words))
        }
        _ => name.to_owned(),
    }
}

/// Returns whether `question` exceeds `MAX_QUESTION_LENGTH` characters.
pub fn is_long_question(question: &str) -> bool {
    question.chars().nth(MAX_QUESTION_LENGTH).is_some()
}

/// Returns the indices of all `names` with the same question as `names[column]`, or `None` if there
/// are fewer than two.
pub fn find_question_columns(names: &[String], column: usize) -> Option<Vec<usize>> {
    let (question, _) = split_name(&names[column])?;
    let has_same_question = |&other_index: &usize| {
        names[other_index].starts_with(question)
            && split_name(&names[other_index])
                .is_some_and(|(other_question, _)| other_question == question)
    };
    let columns: Vec<_> = (0..names.len()).filter(has_same_question).collect();
    (columns.len() > 1).then_some(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_grouped_by_question() {
        let names =
            ["Seen?: Alien: Resurrection", "age_years", "Q5_1", "Seen? [Up]", "Q5_2", "a: b"]
                .map(str::to_owned);
        assert_eq!(find_question_columns(&names, 0), Some(vec![0, 3]));
        assert_eq!(find_question_columns(&names, 4), Some(vec![2, 4]));
        assert_eq!(
            (find_question_columns(&names, 1), find_question_columns(&names, 5)),
            (None, None)
        );
        assert_eq!(split_name(&names[0]), Some(("Seen?", "Alien: Resurrection")));
        assert_eq!(split_name(&names[3]), Some(("Seen?", "Up")));
    }
}
