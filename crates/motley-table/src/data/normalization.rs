//! Text normalization for cells and categorical levels.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// Trims whitespace and invisible characters from `cell`, and unwraps the spreadsheet text formula
/// `="007"`, which preserves leading zeros.
pub fn trim_cell(cell: &str) -> &str {
    let is_visible_ascii = |byte: &u8| byte.is_ascii_graphic() && *byte != b'=';
    if cell.as_bytes().first().is_some_and(is_visible_ascii)
        && cell.as_bytes().last().is_some_and(is_visible_ascii)
    {
        return cell;
    }
    let is_invisible = |c| matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\0');
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// Returns the comparison key of `text`. Spellings with equal keys are the same level: the key
/// ignores case, whitespace, Unicode normalization form, a trailing period and a `.0` suffix on
/// integers.
pub fn normalize_level(text: &str) -> String {
    let text = trim_cell(text);
    let text = match text.split_once(['.', ',']) {
        Some((integer_part, "0" | "00")) if is_digits(integer_part) => integer_part,
        _ => text
            .strip_suffix('.')
            .filter(|word| word.ends_with(char::is_alphabetic))
            .unwrap_or(text),
    };
    let folded_text = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        // Uppercasing first folds `ß` and `SS` to the same key.
        text.nfkc().collect::<String>().to_uppercase().to_lowercase().replace('’', "'")
    };
    if folded_text.contains(char::is_whitespace) {
        folded_text.split_whitespace().join(" ")
    } else {
        folded_text
    }
}

/// Returns whether `text` is non-empty and consists only of ASCII digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns whether `level` denotes true: `yes`, `y`, `true`, `1` or `ticked`.
pub fn is_truthy(level: &str) -> bool {
    matches!(&*normalize_level(level), "yes" | "y" | "true" | "1" | "ticked")
}

/// Returns whether `level` is what a survey tool writes for an option that was not chosen.
pub fn is_unselected(level: &str) -> bool {
    let unselected_levels =
        ["not selected", "not mentioned", "not checked", "unchecked", "not ticked"];
    unselected_levels.contains(&&*normalize_level(level))
}

/// Returns the truth value of a `level` such as `yes`, `FALSE` or `1`, or `None` for any other.
pub fn parse_boolean(level: &str) -> Option<bool> {
    let is_falsy = matches!(&*normalize_level(level), "no" | "n" | "false" | "0");
    (is_falsy || is_truthy(level)).then_some(!is_falsy)
}
