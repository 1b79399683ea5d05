//! Shortens a survey question to its subject.

use itertools::Itertools;

use super::capitalize_first_letter;

/// The maximum length of a subject, in characters.
const MAX_SUBJECT_CHARS: usize = 34;
/// Words that are skipped at the start of a question.
const LEADING_STOP_WORDS: &str = "a about an and any approximately are at average be best by can consider could describes did do does \
    ever extent feel following for generally has have how i if in indicate is it likely many more much my of \
    often on or overall please rate say scale select that the these think this to typically usually was were \
    what when where which who why will with would you your yourself";
/// Words that start a qualifying clause, at which the subject ends.
const CLAUSE_START_WORDS: &str = "after are because before best compared did do does during have if is that when which while would you";
const AUXILIARY_VERBS: &str = "are best did do does is would";
/// Words that are removed from the end of a subject.
const TRAILING_STOP_WORDS: &str = "a an and at by for from in my of on or the to with your";

/// Returns whether the column `title` is a question or a sentence, and not a short label.
pub(super) fn is_question(title: &str) -> bool {
    title.contains('?') || title.split_whitespace().count() > 5
}

/// Extracts the subject of a column `title`: `How much do you spend on fruit?` gives `spending on
/// fruit`. A title that is not a question only loses its numbering and trailing colon.
pub(crate) fn extract_subject(title: &str) -> String {
    extract_limited_subject(title, MAX_SUBJECT_CHARS, CLAUSE_START_WORDS)
}

/// Extracts the subject of `title` as [`extract_subject`] does, but never ends it within a clause.
/// A statement is kept whole, because any of its words can change its meaning.
pub(super) fn extract_whole_subject(title: &str) -> String {
    if !title.contains('?') {
        return trim_title(title).to_owned();
    }
    // In `Which brand do you prefer?`, the subject is the noun phrase before the verb.
    let first_word = trim_title(title).split(' ').next().unwrap_or_default();
    let end_words = if contains_word("what which", first_word) { AUXILIARY_VERBS } else { "" };
    let title = title.replace(" have you ", " ");
    capitalize_first_letter(&extract_limited_subject(&title, title.len(), end_words))
}

/// Removes the question number and any trailing colon or full stop from `title`.
pub(super) fn trim_title(title: &str) -> &str {
    strip_question_number(title.trim()).trim_end_matches([':', '.', ' '])
}

/// Extracts the subject of `title`, in at most `max_chars` characters. It ends before any of `end_words`.
fn extract_limited_subject(title: &str, max_chars: usize, end_words: &str) -> String {
    let title = trim_title(title);
    if !is_question(title) {
        return title.to_owned();
    }
    let question = title.split('?').next().unwrap_or(title);
    let mut depth = 0_usize;
    let unparenthesized_characters = question.chars().filter(|&letter| {
        depth += usize::from(letter == '(');
        let is_outside = depth == 0;
        depth -= usize::from(letter == ')' && depth > 0);
        is_outside
    });
    let question: String = unparenthesized_characters.collect();
    // In `Including bonus, what is your pay`, the question starts after the comma.
    let is_interrogative = |part: &&str| {
        part.split_whitespace()
            .next()
            .is_some_and(|word| contains_word("how what which do are have", word))
    };
    let question = question.split(", ").find(is_interrogative).unwrap_or(&question);
    let words =
        question.split_whitespace().skip_while(|word| contains_word(LEADING_STOP_WORDS, word));
    let words =
        words.map(|word| if contains_word("spend spent", word) { "spending" } else { word });
    let mut length = 0;
    let is_in_subject = |word: &&str| {
        length += word.chars().count() + 1;
        length <= max_chars + 1 && !contains_word(end_words, word)
    };
    let mut words = words.take_while(is_in_subject).collect_vec();
    while words
        .pop_if(|last| {
            contains_word(TRAILING_STOP_WORDS, last) || !last.contains(char::is_alphanumeric)
        })
        .is_some()
    {}
    match words.join(" ") {
        subject if subject.is_empty() => question.chars().take(max_chars).collect(),
        subject => subject.trim_end_matches([',', ':', '.']).to_owned(),
    }
}

/// Removes the question number from a `title` such as `3. Age`, `Q3) Age` or `10.Age`.
fn strip_question_number(title: &str) -> &str {
    let rest = title.strip_prefix(['Q', 'q']).unwrap_or(title);
    let after_digits = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let words = after_digits
        .strip_prefix(['.', ')'])
        .map(str::trim_start)
        .filter(|_| after_digits.len() < rest.len());
    words.filter(|text| text.starts_with(char::is_alphabetic)).unwrap_or(title)
}

/// Returns whether the whitespace-separated `word_list` contains `word`, ignoring ASCII case.
fn contains_word(word_list: &str, word: &str) -> bool {
    word_list.split_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extract_subject_shortens_questions() {
        for (question, expected) in [
            (
                "How much do you spent on fruits and vegetables?",
                "spending on fruits and vegetables",
            ),
            ("3.How often do you shop online ?", "shop online"),
            ("5.Which payment methods do you prefer?", "payment methods"),
            (
                "Including bonus, what is your annual compensation in USD?",
                "annual compensation in USD",
            ),
            ("Do you make a shopping list before making online purchases?", "make a shopping list"),
            ("2.Age group:", "Age group"),
            ("3.5mm_jack", "3.5mm_jack"),
        ] {
            assert_eq!(extract_subject(question), expected);
        }
    }
}
