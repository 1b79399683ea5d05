//! Ranks the education levels that occur in surveys.

/// The keywords of each education level, from lowest to highest.
const EDUCATION_LEVEL_KEYWORDS: [&[&str]; 9] = [
    &["none", "no formal", "no school", "no education", "no qualification", "illiterate"],
    &["primary", "elementary", "basic"],
    &["middle school", "junior high", "lower secondary"],
    &["high school", "highschool", "secondary", "ged", "gcse", "hs grad"],
    &["vocational", "trade", "technical", "apprentice", "post secondary", "a level"],
    &["associate", "2 year"],
    &[
        "bachelor",
        "college",
        "university",
        "undergrad",
        "tertiary",
        "4 year",
        "graduation",
        "higher",
    ],
    &[
        "master",
        "postgrad",
        "post grad",
        "graduate degree",
        "graduate school",
        "graduate or",
        "mba",
        "professional",
    ],
    &["doctor", "phd", "ph.d"],
];
const INCOMPLETE_KEYWORDS: [&str; 6] =
    ["some ", "incomplete", "no degree", "no diploma", "not complete", "without"];
const BELOW_LEVEL_KEYWORDS: [&str; 2] = ["less than", "below"];

/// Returns the rank of the education level in `response`, which must be lowercase, with hyphens
/// replaced by spaces.
pub(crate) fn score_education(response: &str) -> Option<f64> {
    let is_word_start = |offset: usize| !response[..offset].ends_with(char::is_alphabetic);
    let find_first_match = |words: &[&str]| {
        let matches = words.iter().filter_map(|word| {
            Some((
                response.match_indices(word).find(|occurrence| is_word_start(occurrence.0))?.0,
                word.len(),
            ))
        });
        matches.map(|(offset, length)| (offset, std::cmp::Reverse(length))).min()
    };
    // The earliest keyword determines the level, because later ones are usually examples.
    let (_, level_index) = EDUCATION_LEVEL_KEYWORDS
        .iter()
        .enumerate()
        .filter_map(|(level_index, words)| Some((find_first_match(words)?, level_index)))
        .min()?;
    let has_any_keyword = |words: &[&str]| words.iter().any(|word| response.contains(word));
    let deduction = match level_index {
        6 if has_any_keyword(&INCOMPLETE_KEYWORDS) => 2.5,
        _ if has_any_keyword(&BELOW_LEVEL_KEYWORDS) => 0.6,
        _ if has_any_keyword(&INCOMPLETE_KEYWORDS) => 0.4,
        _ => 0.0,
    };
    Some(level_index as f64 - deduction)
}
