//! The keywords that identify a row as a total, or a column as dates. Each has a strict test, and a
//! lenient one for callers that also verify the values.

const TOTAL_KEYWORDS: &[&str] = &["total", "totals", "sum", "summe", "gesamt", "totale", "totaal"];
/// Keywords that indicate a total only if the row's numbers equal the sums of other rows.
const WEAK_TOTAL_KEYWORDS: &[&str] = &[
    "subtotal",
    "zwischensumme",
    "insgesamt",
    "zusammen",
    "gesamtergebnis",
    "ensemble",
    "合計",
    "総計",
    "小計",
    "合计",
];

const DATE_KEYWORDS: &[&str] = &["date", "dob", "birthdate", "datum", "fecha", "joined", "born"];
/// Keywords that indicate dates only if the values are plausible Unix timestamps.
const TIMESTAMP_KEYWORDS: &[&str] =
    &["created", "datetime", "modified", "time", "timestamp", "ts", "updated"];

/// Returns whether the whole lowercase `label` names a grand total.
pub(crate) fn is_grand_total_label(label: &str) -> bool {
    label == "grand total" || TOTAL_KEYWORDS.contains(&label)
}

/// Returns whether `word` may indicate a total or subtotal, ignoring ASCII case.
pub(crate) fn is_total_keyword(word: &str) -> bool {
    let mut keywords = TOTAL_KEYWORDS.iter().chain(WEAK_TOTAL_KEYWORDS);
    keywords.any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Returns whether the lowercase `word` of a column name denotes a date.
pub(crate) fn is_date_keyword(word: &str) -> bool {
    DATE_KEYWORDS.contains(&word)
}

/// Returns whether the lowercase `word` of a column name denotes a date or a timestamp.
pub(crate) fn is_timestamp_keyword(word: &str) -> bool {
    is_date_keyword(word) || TIMESTAMP_KEYWORDS.contains(&word)
}
