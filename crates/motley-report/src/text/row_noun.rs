//! The user's word for a row, such as "customers".

use motley_analysis::settings::Settings;
use motley_table::data::format_thousands;
use serde::{Deserialize, Serialize};

/// Pairs of a singular and a plural suffix. The first pair that matches a word applies.
const SUFFIX_PAIRS: [[&str; 2]; 20] = [
    ["person", "people"],
    ["child", "children"],
    ["human", "humans"],
    ["man", "men"],
    ["mouse", "mice"],
    ["species", "species"],
    ["series", "series"],
    ["fish", "fish"],
    ["staff", "staff"],
    ["movie", "movies"],
    ["ay", "ays"],
    ["ey", "eys"],
    ["oy", "oys"],
    ["y", "ies"],
    ["ss", "sses"],
    ["sh", "shes"],
    ["ch", "ches"],
    ["x", "xes"],
    ["virus", "viruses"],
    ["", "s"],
];

/// The singular and the plural of the word for a row. The default is "row".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowNoun {
    singular: String,
    plural: String,
}

impl Default for RowNoun {
    fn default() -> Self {
        Self::from_text("row")
    }
}

impl RowNoun {
    /// Parses `text`, a value of [`Settings::row_noun`]. Returns the default if it is blank.
    pub fn new(text: Option<&str>) -> Self {
        let is_padding = |character: char| character.is_whitespace() || character == '/';
        match text.unwrap_or_default().trim_matches(is_padding) {
            "" => Self::default(),
            text => Self::from_text(text),
        }
    }

    /// Returns the noun of `settings`.
    pub fn from_settings(settings: &Settings) -> Self {
        Self::new(settings.row_noun.as_deref())
    }

    /// Parses `SINGULAR/PLURAL`, or an English noun in either form.
    fn from_text(text: &str) -> Self {
        if let Some((singular, plural)) = text.split_once('/') {
            return Self { singular: singular.trim().to_owned(), plural: plural.trim().to_owned() };
        }
        let match_suffixes = |&[singular, plural]: &[&str; 2]| {
            let stem = text.strip_suffix(plural).or_else(|| text.strip_suffix(singular))?;
            Some(Self { singular: format!("{stem}{singular}"), plural: format!("{stem}{plural}") })
        };
        SUFFIX_PAIRS.iter().find_map(match_suffixes).expect("the empty suffix matches any text")
    }

    /// Returns the singular, such as `customer`.
    pub fn singular(&self) -> &str {
        &self.singular
    }

    /// Returns the plural, such as `customers`.
    pub fn plural(&self) -> &str {
        &self.plural
    }

    /// Formats `count` with the noun: `1 customer`, `2,240 customers`.
    pub fn format_count(&self, count: usize) -> String {
        let noun = if count == 1 { &self.singular } else { &self.plural };
        format!("{} {noun}", format_thousands(count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_form_gives_both_forms() {
        let parse = |text: &str| {
            let noun = RowNoun::new(Some(text));
            [1, 2_000].map(|count| noun.format_count(count))
        };
        for (singular, plural) in [
            ("customer", "customers"),
            ("company", "companies"),
            ("survey", "surveys"),
            ("business", "businesses"),
            ("woman", "women"),
            ("person", "people"),
            ("bank branch", "bank branches"),
        ] {
            let expected = [format!("1 {singular}"), format!("2,000 {plural}")];
            assert_eq!([parse(singular), parse(plural)], [expected.clone(), expected]);
        }
        assert_eq!(parse("Kunde / Kunden"), ["1 Kunde", "2,000 Kunden"]);
        assert_eq!(parse(" "), ["1 row", "2,000 rows"]);
    }
}
