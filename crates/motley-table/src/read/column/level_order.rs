//! Orders the levels of a categorical column by the user's list, the file's metadata or a known
//! scale.

use std::collections::HashMap;

use itertools::Itertools;

use super::ordinal_scales::{LevelRank, infer_ranks, parse_value_rank, rank_levels};
use super::source::ColumnSource;
use super::{ParsedColumn, levels};
use crate::data::{Kind, MISSING_CODE, Values, normalize_level};
use crate::read::TypeReason;
use crate::read::notice::InferenceWarning;

/// Phrases that denote a non-response, which has no rank on a scale.
const NON_RESPONSE_PHRASES: &[&str] = &[
    "don't know",
    "dont know",
    "do not know",
    "not sure",
    "unsure",
    "no opinion",
    "prefer not",
    "refused",
    "no answer",
    "not applicable",
    "does not apply",
    "can't say",
    "(n/a)",
    "no response",
    "not answered",
    "not asked",
    "weiss nicht",
    "keine angabe",
    "sais pas",
    "sans opinion",
    "sans réponse",
    "prononce pas",
    "no sabe",
    "no sé",
    "no contesta",
    "no aplica",
    "ns/nc",
    "não sei",
    "não sabe",
    "não se aplica",
    "não respond",
];

/// Returns whether `response` is a non-response such as `don't know` or `refused`.
pub(crate) fn is_non_response(response: &str) -> bool {
    let key = normalize_level(response);
    NON_RESPONSE_PHRASES.iter().any(|phrase| key.contains(phrase))
        || matches!(&*key, "missing" | "refusal" | "dk" | "n/a")
}

/// Converts a nominal `parsed_column` to ordinal if its levels match a known scale. Non-responses
/// then become missing values.
pub(crate) fn infer_order(source: &ColumnSource, parsed_column: ParsedColumn) -> ParsedColumn {
    let is_off_scale =
        |level: &String| source.parse_options.gap_markers.is_none() && is_non_response(level);
    let (off_scale_levels, scale_levels): (Vec<_>, Vec<_>) =
        parsed_column.levels().iter().cloned().partition(is_off_scale);
    // With only two levels, the order does not affect distances.
    let Some(ranks) = infer_ranks(&scale_levels).filter(|ranks| ranks.len() > 2) else {
        return parsed_column;
    };
    let mut parsed_column = if off_scale_levels.is_empty() {
        parsed_column
    } else {
        let mut parsed_column = levels::parse_categories(source, &off_scale_levels);
        parsed_column
            .notices
            .push(source.create_notice(InferenceWarning::OffScaleLevels(off_scale_levels)));
        parsed_column
    };
    parsed_column = sort_levels_by_rank(parsed_column, &ranks);
    parsed_column.reason = TypeReason::KnownScale(parsed_column.levels().to_vec());
    parsed_column
}

/// Reads an ordered categorical. Returns `None` unless the file declares an order of levels.
pub(crate) fn read_declared_order(source: &ColumnSource) -> Option<ParsedColumn> {
    let order = &source.get_metadata()?.level_order;
    if order.is_empty() {
        return None;
    }
    let should_exclude_non_responses =
        source.parse_options.gap_markers.is_none() && !source.is_plain_mode;
    let is_excluded = |level: &&String| should_exclude_non_responses && is_non_response(level);
    let non_responses = order.iter().filter(is_excluded).cloned().collect_vec();
    let mut parsed_column = levels::parse_categories(source, &non_responses);
    let indices: HashMap<_, _> =
        order.iter().map(|level| normalize_level(level)).zip(0_u32..).collect();
    let get_rank = |level: &String| {
        (indices.get(&normalize_level(level)).map_or(f64::INFINITY, |&index| index.into()), 0)
    };
    let ranks = parsed_column.levels().iter().map(get_rank).collect_vec();
    parsed_column = sort_levels_by_rank(parsed_column, &ranks);
    parsed_column.reason = TypeReason::DeclaredOrder(parsed_column.levels().to_vec());
    if !non_responses.is_empty() {
        parsed_column
            .notices
            .push(source.create_notice(InferenceWarning::OffScaleLevels(non_responses)));
    }
    Some(parsed_column)
}

/// Converts `parsed_column` to ordinal unconditionally. Levels are sorted by the user's order if
/// there is one, and otherwise by value or by a known scale.
pub(crate) fn parse_as_ordered(source: &ColumnSource, parsed_column: ParsedColumn) -> ParsedColumn {
    let levels = parsed_column.levels();
    let specified_keys =
        source.parse_options.order.iter().map(|level| normalize_level(level)).collect_vec();
    let (ranks, warning) = if specified_keys.is_empty() {
        let ranks = rank_levels(levels, parse_value_rank).or_else(|| infer_ranks(levels));
        let warning = ranks.is_none().then_some(InferenceWarning::NoKnownOrder);
        (ranks.unwrap_or_else(|| vec![(0.0, 0); levels.len()]), warning)
    } else {
        let find_index = |level: &String| {
            let key = normalize_level(level);
            specified_keys.iter().position(|specified_key| *specified_key == key)
        };
        let unlisted_levels =
            levels.iter().filter(|level| find_index(level).is_none()).cloned().collect_vec();
        let warning = (!unlisted_levels.is_empty())
            .then_some(InferenceWarning::UnlistedLevels(unlisted_levels));
        (
            levels
                .iter()
                .map(|level| (find_index(level).unwrap_or(specified_keys.len()) as f64, 0))
                .collect(),
            warning,
        )
    };
    let mut parsed_column = sort_levels_by_rank(parsed_column, &ranks);
    parsed_column.reason = TypeReason::OrderedByUser;
    parsed_column.notices.extend(warning.map(|warning| source.create_notice(warning)));
    parsed_column
}

fn sort_levels_by_rank(mut parsed_column: ParsedColumn, ranks: &[LevelRank]) -> ParsedColumn {
    if let Values::Levels { levels, codes } = &mut parsed_column.column.values {
        let compare_ranks = |&a: &usize, &b: &usize| {
            ranks[a].0.total_cmp(&ranks[b].0).then(ranks[a].1.cmp(&ranks[b].1))
        };
        let order = (0..levels.len()).sorted_by(compare_ranks).collect_vec();
        let mut new_codes = vec![MISSING_CODE; order.len()];
        for (new_code, &old_code) in (0..).zip(&order) {
            new_codes[old_code] = new_code;
        }
        for code in codes.iter_mut().filter(|code| **code != MISSING_CODE) {
            *code = new_codes[*code as usize];
        }
        *levels = order.iter().map(|&old_code| std::mem::take(&mut levels[old_code])).collect();
    }
    parsed_column.column.kind = Kind::Ordered;
    parsed_column
}
