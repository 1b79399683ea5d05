//! Parses a categorical column: merges equivalent spellings into levels and detects missing values.

use std::cmp::Reverse;

use itertools::Itertools;

use super::ParsedColumn;
use super::source::ColumnSource;
use crate::data::{Kind, MISSING_CODE, Values, normalize_level};
use crate::read::cell::{missing, number};
use crate::read::notice::InferenceWarning;
use crate::read::{DecimalMark, TypeReason};

/// Tokens that usually denote a missing value, but are a level in some tables.
const AMBIGUOUS_MISSING_TOKENS: &[&str] = &["unknown", "missing"];

struct MergedLevel<'a> {
    key: String,
    /// The most frequent spelling.
    display_text: &'a str,
    distinct_cell_indices: Vec<usize>,
    row_count: usize,
}

/// Parses `source` as a nominal column. `known_missing_markers` lists additional missing-value
/// markers from an earlier parse.
pub(crate) fn parse_categories(
    source: &ColumnSource,
    known_missing_markers: &[String],
) -> ParsedColumn {
    let all_levels = merge_equivalent_cells(source);
    let should_infer_missing = source.parse_options.gap_markers.is_none();
    let context = LevelContext::from_levels(&all_levels);
    let known_keys =
        known_missing_markers.iter().map(|marker| normalize_level(marker)).collect_vec();
    let is_missing = |level: &MergedLevel| {
        source.is_declared_missing(level.display_text)
            || known_keys.contains(&level.key)
            || should_infer_missing && context.is_missing(level, source.is_plain_mode)
    };
    let (missing_levels, levels): (Vec<_>, Vec<_>) = all_levels.into_iter().partition(is_missing);

    let mut codes = vec![MISSING_CODE; source.get_distinct_cells().len()];
    for (code, level) in (0..).zip(&levels) {
        for &cell_index in &level.distinct_cell_indices {
            codes[cell_index] = code;
        }
    }
    let values = Values::Levels {
        levels: levels.iter().map(|level| level.display_text.to_owned()).collect(),
        codes: source.get_dictionary().map_to_rows(|cell_index| codes[cell_index]),
    };
    let reason = TypeReason::Levels { level_count: levels.len() };
    let mut parsed_column = ParsedColumn::new(source, Kind::Category, values, reason);
    parsed_column.missing_markers =
        source.resolve_missing_markers(missing_levels.iter().map(|level| level.display_text));

    if should_infer_missing && !context.is_numeric {
        let is_ambiguous = |level: &&MergedLevel| {
            level.key == "na" || AMBIGUOUS_MISSING_TOKENS.contains(&level.key.as_str())
        };
        parsed_column.notices.extend(missing_levels.iter().filter(is_ambiguous).map(|level| {
            source.create_notice(InferenceWarning::WordAsMissing {
                word: level.display_text.to_owned(),
                cell_count: level.row_count,
            })
        }));
        parsed_column.notices.extend(levels.iter().filter(|level| level.key == "na").map(
            |level| {
                source.create_notice(InferenceWarning::WordAsLevel(level.display_text.to_owned()))
            },
        ));
    }
    parsed_column
}

/// Returns the levels of `source`, including missing-value tokens, sorted by normalized key.
fn merge_equivalent_cells<'a>(source: &ColumnSource<'a>) -> Vec<MergedLevel<'a>> {
    let distinct_cells = source.get_distinct_cells();
    let keyed_indices =
        distinct_cells.iter().map(|distinct_cell| normalize_level(distinct_cell.text)).zip(0..);
    let mut levels: Vec<MergedLevel> = Vec::new();
    let get_frequency_key =
        |index: usize| (Reverse(distinct_cells[index].row_count), distinct_cells[index].text);
    let sorted_indices = keyed_indices.sorted_unstable_by(|(a, i), (b, j)| {
        a.cmp(b).then_with(|| get_frequency_key(*i).cmp(&get_frequency_key(*j)))
    });
    for (key, index) in sorted_indices {
        let distinct_cell = &distinct_cells[index];
        match levels.last_mut().filter(|level| level.key == key) {
            Some(level) => {
                level.distinct_cell_indices.push(index);
                level.row_count += distinct_cell.row_count;
            }
            None => levels.push(MergedLevel {
                key,
                display_text: distinct_cell.text,
                distinct_cell_indices: vec![index],
                row_count: distinct_cell.row_count,
            }),
        }
    }
    levels
}

/// Properties of the unambiguous levels, used to decide whether an ambiguous token is missing.
struct LevelContext {
    valid_level_count: usize,
    is_numeric: bool,
    /// Whether the levels are abbreviations such as `EU` or `Mg`, in which case `NA` is a valid
    /// level.
    is_abbreviated: bool,
    has_plus: bool,
}

impl LevelContext {
    fn from_levels(levels: &[MergedLevel]) -> Self {
        let iter_valid_levels = || {
            levels
                .iter()
                .map(|level| level.display_text)
                .filter(|text| !missing::is_numeric_missing_token(text))
        };
        let is_abbreviation = |text: &str| {
            let is_uppercase = text.bytes().all(|byte| byte.is_ascii_uppercase());
            (2..=5).contains(&text.len())
                && is_uppercase
                && !matches!(text, "YES" | "NO" | "TRUE" | "FALSE" | "MALE")
        };
        let is_number = |text| {
            DecimalMark::ALL.iter().any(|&mark| number::parse_plain_number(text, mark).is_some())
        };
        let has_sodium_symbol = levels.iter().any(|level| level.display_text == "Na");
        let valid_level_count = iter_valid_levels().count();
        Self {
            valid_level_count,
            is_numeric: valid_level_count > 0 && iter_valid_levels().all(is_number),
            is_abbreviated: has_sodium_symbol && iter_valid_levels().all(|text| text.len() <= 2)
                || 2 * iter_valid_levels().filter(|text| is_abbreviation(text)).count()
                    > valid_level_count,
            has_plus: iter_valid_levels().any(|text| text == "+"),
        }
    }

    fn is_missing(&self, level: &MergedLevel, is_plain_mode: bool) -> bool {
        match level.key.as_str() {
            _ if self.is_numeric => missing::is_numeric_missing_token(level.display_text),
            "na" => !self.is_abbreviated,
            // If there is exactly one other level, these tokens are the negative level of a binary
            // column.
            "-" | "--" | "–" | "—" | "." => self.valid_level_count != 1 && !self.has_plus,
            key if AMBIGUOUS_MISSING_TOKENS.contains(&key) => {
                self.valid_level_count > 1 && !is_plain_mode
            }
            _ => missing::is_missing_token(level.display_text),
        }
    }
}
