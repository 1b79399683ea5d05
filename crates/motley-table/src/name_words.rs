//! Splits column names into words, which name-based heuristics match against keywords.

use itertools::Itertools;

/// Inserts a space at each camel-case boundary in `name`: `NumWebVisits` becomes `Num Web Visits`.
pub fn split_camel_case(name: &str) -> String {
    let mut spaced_name = String::new();
    for (previous, letter) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        spaced_name.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced_name.push(letter);
    }
    spaced_name
}

/// Splits the column `name` into lower-case words at non-alphanumeric characters and camel-case
/// boundaries: `CustomerID` gives `customer` and `id`.
pub fn split_name_words(name: &str) -> Vec<String> {
    let spaced_name = split_camel_case(name).to_lowercase();
    let words = spaced_name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// Returns whether the whitespace-separated `word_list` contains `word`.
pub(crate) fn contains_word(word_list: &str, word: &str) -> bool {
    word_list.split_whitespace().any(|candidate| candidate == word)
}

/// Returns whether any word of the column `name` is in the whitespace-separated `word_list`.
pub fn has_name_word(name: &str, word_list: &str) -> bool {
    split_name_words(name).iter().any(|word| contains_word(word_list, word))
}
