//! Recognizes the units and multipliers that accompany numbers.

use crate::data::{is_currency, is_currency_symbol};

/// Returns whether `text` has the form of a unit, such as `kg`, `%`, `°C`, `mg/dL`, `m2` or `K €`.
pub(crate) fn is_unit(text: &str) -> bool {
    let is_symbol = |c: char| c.is_alphabetic() || is_currency_symbol(c) || "%‰°/\"".contains(c);
    let name = text.strip_suffix("m2").or_else(|| text.strip_suffix("m3")).unwrap_or(text);
    text.len() <= 16
        && text.starts_with(is_symbol)
        && name.chars().all(|c| is_symbol(c) || " .²³\u{a0}".contains(c))
        && name.split_whitespace().count() <= 2
        && !matches!(text, "st" | "nd" | "rd" | "th")
        && !["or ", "and ", "plus"].iter().any(|word| text.starts_with(word))
}

/// Returns whether `text` is empty, `?`, `~` or a single non-ASCII symbol. Mojibake of one symbol,
/// such as `â‚¬`, also matches.
pub(crate) fn is_empty_or_symbol(text: &str) -> bool {
    let is_mojibake = text.starts_with(['Â', 'â']) && text.chars().count() <= 3;
    let is_excluded = |character: char| character.is_ascii() || "№–—−≤≥".contains(character);
    matches!(text, "?" | "~")
        || !text.contains(is_excluded) && (is_mojibake || text.chars().count() <= 1)
}

/// Parses a leading multiplier from a `suffix` such as `K` or `M €`. Returns its power of ten and
/// the remaining currency.
pub(crate) fn parse_multiplier(suffix: &str) -> Option<(i32, &str)> {
    let (word, rest) =
        suffix.split_at(suffix.find(|c: char| !c.is_alphabetic()).unwrap_or(suffix.len()));
    let power = match word {
        "k" | "K" | "thousand" => 3,
        "m" | "M" | "mn" | "MM" | "Mio" | "million" => 6,
        "b" | "B" | "bn" | "Bn" | "Mrd" | "billion" => 9,
        _ => return None,
    };
    let rest = rest.trim_start_matches('.').trim_start();
    (rest.is_empty() || is_currency(rest)).then_some((power, rest))
}

/// Returns a comparison key for `unit` that ignores case and plurals, so that `year` matches
/// `Years`.
pub(crate) fn normalize_unit(unit: &str) -> String {
    let key = unit.trim_end_matches('.').to_lowercase();
    key.strip_suffix('s').filter(|stem| stem.len() > 1).map_or_else(|| key.clone(), str::to_owned)
}
