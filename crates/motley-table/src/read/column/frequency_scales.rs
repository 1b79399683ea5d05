//! Converts frequency responses, such as `twice a week`, `2-3 times a month` and `rarely`, to
//! occurrences per year.

const PERIODS_PER_YEAR: [(&str, f64); 6] = [
    ("hour", 8_760.0),
    ("day", 365.0),
    ("week", 52.0),
    ("month", 12.0),
    ("quarter", 4.0),
    ("year", 1.0),
];

const ANNUAL_RATE_BY_PHRASE: &[(&str, f64)] = &[
    ("never", 0.0),
    ("not at all", 0.0),
    ("less often", 0.3),
    ("less frequently", 0.3),
    ("almost never", 0.2),
    ("hardly ever", 0.2),
    ("rarely", 0.5),
    ("seldom", 0.5),
    ("occasionally", 6.0),
    ("sometimes", 8.0),
    ("annually", 1.0),
    ("yearly", 1.0),
    ("quarterly", 4.0),
    ("monthly", 12.0),
    ("fortnightly", 26.0),
    ("bi weekly", 26.0),
    ("biweekly", 26.0),
    ("weekly", 52.0),
    ("most days", 250.0),
    ("almost daily", 300.0),
    ("daily", 365.0),
    ("everyday", 365.0),
    ("hourly", 8_760.0),
];

const COUNT_BY_WORD: &[(&str, f64)] = &[
    ("once", 1.0),
    ("one", 1.0),
    ("twice", 2.0),
    ("two", 2.0),
    ("other", 2.0),
    ("couple", 2.0),
    ("three", 3.0),
    ("few", 2.5),
    ("four", 4.0),
    ("five", 5.0),
    ("several", 3.2),
    ("multiple", 3.2),
    ("many", 5.5),
];

/// Returns the occurrences per year that `response` denotes. `response` must be lowercase, with
/// hyphens replaced by spaces.
pub(crate) fn parse_annual_rate(response: &str) -> Option<f64> {
    if let Some(&(_, rate)) = ANNUAL_RATE_BY_PHRASE.iter().find(|(word, _)| *word == response) {
        return Some(rate);
    }
    let words: Vec<_> = response.split([' ', '–', '/', '+']).collect();
    let has_any_word = |keywords: &[&str]| words.iter().any(|word| keywords.contains(word));
    let qualifier_factor = match () {
        () if has_any_word(&["less", "fewer", "almost", "nearly"]) => 0.8,
        () if has_any_word(&["more", "least"]) || response.contains('+') => 1.2,
        () => 1.0,
    };
    let is_period = |&&(period, _): &&(&str, f64)| {
        words.iter().any(|word| word.trim_end_matches('s') == period)
    };
    // If two units occur, as in `3 days a week`, the longer one is the period.
    let Some((_, periods_per_year)) = PERIODS_PER_YEAR.iter().rfind(is_period) else {
        return ANNUAL_RATE_BY_PHRASE
            .iter()
            .find(|(word, _)| has_any_word(&[word]) && qualifier_factor != 1.0)
            .map(|(_, rate)| rate * qualifier_factor);
    };
    let parse_count = |word: &&str| {
        word.trim_end_matches('x')
            .parse()
            .ok()
            .or_else(|| Some(COUNT_BY_WORD.iter().find(|(count_word, _)| count_word == word)?.1))
    };
    let compute_mean_count = |words: &[&str]| {
        let counts: Vec<f64> = words.iter().filter_map(parse_count).collect();
        if counts.is_empty() { 1.0 } else { counts.iter().sum::<f64>() / counts.len() as f64 }
    };
    // Split the count from the interval, as in `twice every 3 weeks`.
    let preposition_index =
        words.iter().position(|word| matches!(*word, "every" | "each" | "a" | "per" | "in"));
    let split_index = words
        .iter()
        .rposition(|word| *word == "every")
        .or(preposition_index.map(|_| words.len()))?;
    let (count_words, interval_words) = words.split_at(split_index);
    Some(
        qualifier_factor * periods_per_year * compute_mean_count(count_words)
            / compute_mean_count(interval_words),
    )
    .filter(|rate| rate.is_finite())
}
