//! The words and phrases of a column of free text.

use foldhash::HashMap;
use itertools::Itertools;
use motley_table::data::{Kind, Values};
use motley_table::read::{ParsedColumn, SourceTable, UnsuitableReason, has_response};
use unicode_segmentation::UnicodeSegmentation;

use super::MIN_REPORTABLE_ROW_COUNT;

/// A longer table is sampled, and only the start of a longer answer is read.
const MAX_ROW_COUNT: usize = 50_000;
const MAX_ANSWER_BYTES: usize = 2_000;
/// The number of answers that decide whether a column is free text.
const INSPECTED_ANSWER_COUNT: usize = 200;
/// Function words, which are no term on their own and cannot end a phrase.
const STOP_WORDS: &str = "a about after all also am an and any are as at be because been but by can could \
    did do does for from had has have he her his how i i'm i've if in into is it it's its just me more most \
    much my of on or our out really she so some than that the their them then there they this to too up us very \
    was we were what when where which who will with would you your \
    au aus avec con das de del der des du ein eine el en es est et für ich ist je la las le les los mit \
    para por pour que sehr un una und une y zu";
/// Words that are no term on their own, but may start a phrase.
const NEGATIONS: &str = "no not never don't didn't can't wasn't isn't nicht kein keine pas sin";

/// The terms of each answer in one column. Terms that few rows use are omitted.
pub struct TextIndex {
    pub(super) terms: Vec<String>,
    /// The index of each row that has an answer, with the indices of its distinct terms.
    pub(super) answers: Vec<(usize, Vec<u32>)>,
}

impl TextIndex {
    /// Indexes the column at `column_index` of `source_table`.
    pub(crate) fn new(source_table: &SourceTable, column_index: usize) -> Self {
        let (mut indices_by_term, mut row_counts) = (HashMap::default(), Vec::new());
        let mut index_term = |term: String| {
            let index = *indices_by_term.entry(term).or_insert_with(|| {
                row_counts.push(0);
                row_counts.len() as u32 - 1
            });
            row_counts[index as usize] += 1;
            index
        };
        let stop_words = STOP_WORDS.split_whitespace().collect();
        let mut answers = iter_answers(source_table, column_index, MAX_ROW_COUNT)
            .map(|(row, answer)| {
                (row, split_terms(answer, &stop_words).map(&mut index_term).collect_vec())
            })
            .collect_vec();
        let is_reportable = |&index: &u32| row_counts[index as usize] >= MIN_REPORTABLE_ROW_COUNT;
        let mut terms = vec![String::new(); row_counts.len()];
        for (term, index) in indices_by_term.into_iter().filter(|(_, index)| is_reportable(index)) {
            terms[index as usize] = term;
        }
        for (_, term_indices) in &mut answers {
            term_indices.retain(is_reportable);
        }
        Self { terms, answers }
    }

    /// Returns whether `column`, at `column_index` of `source_table`, holds sentences and not names or
    /// codes.
    pub(crate) fn is_free_text(
        source_table: &SourceTable,
        column_index: usize,
        column: &ParsedColumn,
    ) -> bool {
        let is_prose = || {
            let answers = iter_answers(source_table, column_index, INSPECTED_ANSWER_COUNT);
            let is_sentence = |answer: &str| {
                let words = answer.unicode_words().collect_vec();
                let is_capitalized =
                    |word: &&str| word.starts_with(|c: char| c.is_uppercase() || c.is_numeric());
                // An address or a code has no spaces, but neither has Chinese or Japanese text.
                words.len() >= 3
                    && !words[1..].iter().all(is_capitalized)
                    && (answer.contains(' ') || !answer.is_ascii())
            };
            let are_sentences = answers.map(|(_, answer)| is_sentence(answer)).collect_vec();
            3 * are_sentences.iter().filter(|&&is_sentence| is_sentence).count()
                > are_sentences.len()
        };
        match &column.exclusion_reason {
            Some(UnsuitableReason::FreeText | UnsuitableReason::TypeSetByUser(Kind::Text)) => true,
            Some(UnsuitableReason::Urls | UnsuitableReason::TypeSetByUser(_)) | None => false,
            Some(_) if column.kind == Kind::Ranking || column.semantic_type.is_some() => false,
            Some(UnsuitableReason::TooManyLevels { .. }) => is_prose(),
            Some(_) => column.values == Values::Unread && is_prose(),
        }
    }
}

/// Iterates over the answers in at most `max_row_count` evenly spaced rows, with their row indices.
fn iter_answers(
    source_table: &SourceTable,
    column_index: usize,
    max_row_count: usize,
) -> impl Iterator<Item = (usize, &str)> {
    let rows =
        (0..source_table.row_count()).step_by(source_table.row_count().div_ceil(max_row_count));
    let cells = rows.map(move |row| (row, source_table.get_cell(row, column_index)));
    cells
        .filter(|(_, cell)| has_response(cell))
        .map(|(row, cell)| (row, &cell[..cell.floor_char_boundary(MAX_ANSWER_BYTES)]))
}

/// Returns the distinct terms of `answer`: its words, and its phrases of two words that may be joined
/// by one of `stop_words`. No phrase crosses punctuation.
fn split_terms(
    answer: &str,
    stop_words: &foldhash::HashSet<&str>,
) -> impl Iterator<Item = String> + use<> {
    let text = answer.to_lowercase().replace('’', "'");
    let tokens =
        text.split_word_bound_indices().filter(|(_, token)| !token.trim().is_empty()).collect_vec();
    let is_negation = |token: &str| NEGATIONS.split(' ').contains(&token);
    let is_word = |token: &str| {
        token.contains(char::is_alphabetic) && !stop_words.contains(token) && !is_negation(token)
    };
    let mut terms = Vec::new();
    for (index, &(start, token)) in tokens.iter().enumerate() {
        terms.extend(is_word(token).then(|| token.to_owned()));
        let last_token = match tokens[index + 1..] {
            [next, ..] if is_word(next.1) => next,
            [(_, joiner), next, ..] if stop_words.contains(joiner) && is_word(next.1) => next,
            _ => continue,
        };
        let phrase = text[start..last_token.0 + last_token.1.len()].split_whitespace().join(" ");
        terms.extend((is_word(token) || is_negation(token)).then_some(phrase));
    }
    terms.into_iter().unique()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_stop_at_punctuation_and_keep_negations() {
        let stop_words = STOP_WORDS.split_whitespace().collect();
        let terms =
            split_terms("Not cheap, but the VALUE for money; café 24", &stop_words).collect_vec();
        assert_eq!(terms, ["not cheap", "cheap", "value", "value for money", "money", "café"]);
    }
}
