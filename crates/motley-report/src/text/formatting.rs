//! Formats numbers, names and lists for use in sentences.

use std::fmt::Display;

use itertools::Itertools;
use motley_table::data::format_thousands;
use motley_table::line_numbers::LineNumbers;

use super::Describe;

/// A longer list is truncated to this many items, unless that would omit only one.
const MAX_LISTED_ITEMS: usize = LineNumbers::MAX_STORED_LINES - 1;

/// Formats `count` followed by `noun`, in the plural unless `count` is 1: `1 row`, `2 rows`.
pub fn pluralize(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", format_thousands(count), if count == 1 { "" } else { "s" })
}

/// Formats `proportion` as a whole percentage. Values that would round to 0% or 100% without being
/// exactly 0 or 1 become `<1%` and `>99%`.
pub fn format_percent(proportion: f64) -> String {
    match (proportion * 100.0).round() {
        0.0 if proportion > 0.0 => "<1%".to_owned(),
        100.0 if proportion < 1.0 => ">99%".to_owned(),
        percentage => format!("{percentage}%"),
    }
}

/// Formats `score` with two decimal places, or as an integer if it is at least 100. `None` becomes
/// a dash.
pub fn format_score(score: Option<f64>) -> String {
    match score {
        None => "–".to_owned(),
        Some(score) if score >= 100.0 => format_thousands(score.round() as usize),
        // Adding zero normalizes a rounded −0 to 0.
        Some(score) => format!("{:.2}", (score * 100.0).round() / 100.0 + 0.0),
    }
}

/// Formats the p-value `p` with three decimal places, or as `< 0.001`.
pub(crate) fn format_p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// Formats the p-value `p` as `p = 0.012` or `p < 0.001`.
pub(crate) fn format_p_statement(p: f64) -> String {
    let value = format_p_value(p);
    format!("p {}{value}", if value.starts_with('<') { "" } else { "= " })
}

/// Returns `text` with its first character in upper case.
pub fn capitalize_first_letter(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Truncates `text` to at most `max_chars` characters, ending in an ellipsis if it was truncated.
pub(crate) fn truncate_with_ellipsis(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars - 1).collect::<String>().trim_end().to_owned() + "…",
        None => text.to_owned(),
    }
}

/// Wraps `name` in typographic double quotes.
pub fn quote_name(name: &str) -> String {
    format!("“{name}”")
}

pub(super) fn quote_names(names: &[String]) -> Vec<String> {
    names.iter().map(|name| quote_name(name)).collect()
}

/// Formats `items` as an English list: `a, b and c`, or `a, b, c, d, e and 7 more`.
pub fn format_list(items: &[impl Display]) -> String {
    format_partial_list(items, items.len())
}

/// Formats a list of `total_count` items, of which `first_items` is a prefix.
fn format_partial_list(first_items: &[impl Display], total_count: usize) -> String {
    match first_items {
        _ if total_count > MAX_LISTED_ITEMS + 1 => {
            format!(
                "{} and {} more",
                first_items[..MAX_LISTED_ITEMS].iter().join(", "),
                format_thousands(total_count - MAX_LISTED_ITEMS)
            )
        }
        [] => String::new(),
        [item] => item.to_string(),
        [leading_items @ .., last] => format!("{} and {last}", leading_items.iter().join(", ")),
    }
}

/// Formats the numbers of `lines`: `lines 4 and 9`.
pub(super) fn format_line_list(lines: &LineNumbers) -> String {
    let noun = if lines.row_count() == 1 { "line" } else { "lines" };
    format!("{noun} {}", format_partial_list(lines.first_lines(), lines.row_count()))
}

/// The text is a noun phrase, such as `2 rows (lines 4 and 9)`.
impl Describe for LineNumbers {
    fn describe(&self) -> String {
        format!("{} ({})", pluralize(self.row_count(), "row"), format_line_list(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatters_produce_english_text() {
        assert_eq!([pluralize(1, "row"), pluralize(1_234_567, "row")], ["1 row", "1,234,567 rows"]);
        assert_eq!(
            [0.0, 0.001, 0.256, 0.999, 1.0].map(format_percent),
            ["0%", "<1%", "26%", ">99%", "100%"]
        );
        assert_eq!(format_list(&[1, 2, 3]), "1, 2 and 3");
        assert_eq!(format_list(&[1, 2, 3, 4, 5, 6, 7]), "1, 2, 3, 4, 5 and 2 more");
        let format_lines = |end| LineNumbers::new(4..end).map(|lines| lines.describe());
        assert_eq!(
            (format_lines(4), format_lines(5).unwrap()),
            (None, "1 row (line 4)".to_owned())
        );
        assert_eq!(format_lines(104).unwrap(), "100 rows (lines 4, 5, 6, 7, 8 and 95 more)");
    }
}
