//! The syntax of the comma-separated lists in flags, links and text fields.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::Itertools;

/// Splits the comma-separated `text` into trimmed, non-empty items. An item that contains a comma
/// must be in double quotes.
pub fn split_list(text: &str) -> Vec<String> {
    let normalized_text = text.replace(", \"", ",\"");
    // An item may contain a line break, so the terminator is a byte that UTF-8 never contains.
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .terminator(csv::Terminator::Any(0xFF))
        .from_reader(normalized_text.trim().as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Joins `items` with commas and quotes them where needed. This is the inverse of [`split_list`].
pub fn join_list(items: &[impl Display]) -> String {
    items.iter().map(|item| quote_item(item.to_string(), &[',', '"'])).join(", ")
}

/// The error for a list item that has no colon between its value and its label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairSyntaxError;

/// Parses `text` such as `1:Yes, 2:No` into a map from value to label. Each pair is split at the
/// first `: `, or else at the first `:`, so a value may contain a colon.
///
/// # Errors
/// Returns an error if an item has no colon.
pub fn split_pairs(text: &str) -> Result<BTreeMap<String, String>, PairSyntaxError> {
    let parse_pair = |item: &String| {
        let (value, label) = item.split_once(": ").or_else(|| item.split_once(':'))?;
        Some((value.trim().to_owned(), label.trim().to_owned()))
    };
    let pairs: Option<_> = split_list(text).iter().map(parse_pair).collect();
    pairs.ok_or(PairSyntaxError)
}

/// Formats `pairs` as `value: label` items in the syntax that [`split_pairs`] parses.
pub fn join_pairs(pairs: impl IntoIterator<Item = (impl Display, impl Display)>) -> String {
    join_list(&pairs.into_iter().map(|(value, label)| format!("{value}: {label}")).collect_vec())
}

/// Parses merged levels such as `a,b:new; c:other` into a map from each level to its new name. An item
/// that contains a comma, a colon or a semicolon must be in double quotes.
///
/// # Errors
/// Returns an error if a group lacks its levels or its new name.
pub fn split_recodes(text: &str) -> Result<BTreeMap<String, String>, RecodeSyntaxError> {
    let mut recodes = BTreeMap::new();
    for group in split_unquoted(text, ';').filter(|group| !group.trim().is_empty()) {
        let new_level = split_unquoted(group, ':').skip(1).last().ok_or(RecodeSyntaxError)?;
        let levels = split_list(&group[..group.len() - new_level.len() - 1]);
        let new_level = split_list(new_level).join(", ");
        if levels.is_empty() || new_level.is_empty() {
            return Err(RecodeSyntaxError);
        }
        recodes.extend(levels.into_iter().map(|level| (level, new_level.clone())));
    }
    Ok(recodes)
}

/// Formats `recodes` in the syntax that [`split_recodes`] parses.
pub fn join_recodes(recodes: &BTreeMap<String, String>) -> String {
    let quote_level = |level: &String| quote_item(level.clone(), &[',', '"', ':', ';']);
    let format_group = |new_level: &String| {
        let levels =
            recodes.iter().filter(|&(_, other)| other == new_level).map(|(level, _)| level);
        format!("{}: {}", levels.map(quote_level).join(", "), quote_level(new_level))
    };
    recodes.values().unique().map(format_group).join("; ")
}

/// The error for merged levels that are not written as `a,b:new`.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("write the levels, a colon and their new name, as in A,B:NEW")]
pub struct RecodeSyntaxError;

/// Splits `text` at each `delimiter` outside double quotes.
fn split_unquoted(text: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |character| {
        is_quoted ^= character == '"';
        character == delimiter && !is_quoted
    })
}

fn quote_item(item: String, special_characters: &[char]) -> String {
    match item.contains(special_characters) {
        true => format!("\"{}\"", item.replace('"', "\"\"")),
        false => item,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_round_trip_preserves_commas_and_quotes() {
        let items = ["low", "$1,000 to $2,000", "5\" tall"];
        assert_eq!(split_list(&join_list(&items)), items);
        assert!(split_list("").is_empty());
    }

    #[test]
    fn recodes_round_trip_levels_with_delimiters() {
        let recodes = split_recodes("a,\"9:00; late\":x; b:\"y: z\"").unwrap();
        let expected = [("9:00; late", "x"), ("a", "x"), ("b", "y: z")];
        assert!(recodes.iter().map(|(level, name)| (&**level, &**name)).eq(expected));
        assert_eq!(split_recodes(&join_recodes(&recodes)), Ok(recodes));
        assert!(["a,b", ":x", "a:"].iter().all(|text| split_recodes(text).is_err()));
    }
}
